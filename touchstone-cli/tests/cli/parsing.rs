use indoc::{formatdoc, indoc};

use crate::repo::{Repo, row};

#[test]
fn syntax_newer_than_the_grammar_is_measured() {
    let code = indoc! {"
        type Set[T any] []T
        func Next(x int) *int { if x > 0 { return new(x + step()) }; return nil }
        func (s Set[T]) Map[U any](f func(T) U) { for range s { visit[int](1) } }
        func step() int { return 1 }
        func visit[T any](T) {}"};
    let repo = Repo::new(&[]);
    repo.stage(&[("a.go", code)]).run("check --staged --gate deadcode").finds(0, &[]);
    let metrics = repo.run("metrics").exits(0);
    let rows: Vec<_> =
        metrics.json["functions"].as_array().unwrap().iter().map(|f| row(f, "name cyclomatic")).collect();
    assert_eq!(rows, ["Next 2", "Set.Map 2", "step 1", "visit 1"]);
    assert!(repo.run("mutate --staged --list").rows("mutants", "description").contains(&"`+` becomes `-`".to_owned()));
}

#[test]
fn an_old_error_elsewhere_does_not_hide_a_changed_function() {
    let broken = "func old( {\n}\n";
    let repo = Repo::new(&[("a.go", broken)]);
    repo.stage(&[("a.go", &format!("{broken}func unused() {{}}"))])
        .run("check --staged --gate deadcode")
        .finds(1, &["dead unused"]);
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_give_the_clean_result() {
    let code =
        "\u{feff}package m\r\n\r\nfunc Add(a, b int) int {\r\n\tsum := a + // é\r\n\t\tb\r\n\treturn sum\r\n}\r\n";
    let test = "\u{feff}package m\r\nimport \"testing\"\r\nfunc TestAdd(t *testing.T) {\r\n\tif Add(2, 3) != 5 { t.Fail() }\r\n}\r\n";
    let repo = Repo::new(&[]);
    let run = repo.commit(&[("add.go", code), ("add_test.go", test)]).run("check --base main").finds(0, &[]);
    assert_eq!(run.rows("functions", "line coverage"), ["3 1.0"]);
    let plus = code.find('+').unwrap();
    assert_eq!(run.rows("mutants", "start_byte line status killed_by")[0], format!("{plus} 4 killed TestAdd"));
}

#[test]
fn a_repaired_file_may_end_in_any_way() {
    let repo = Repo::new(&[]);
    for end in ["", "\n", "\n\n"] {
        let python = formatdoc! {"
            class A[T = int]:
                def f(*self, a=1):
                    return a{end}"};
        repo.write(&[
            ("a.py", &python),
            (
                "a.go",
                &formatdoc! {"
                    package m
                    var A = new(1 + 1)
                    type B int{end}"},
            ),
        ]);
        repo.run("check --gate deadcode,complexity").finds(1, &["dead A"]);
    }
}

#[test]
fn a_file_past_the_limits_is_unmeasured() {
    let chain = |length| format!("def test_f(a):\n    assert a{}\n", " and a".repeat(length));
    let check = |path, text: &str, gate| {
        Repo::new(&[]).commit(&[(path, text)]).run(&format!("check --base main --gate {gate}"))
    };
    check("test_a.py", &chain(20_000), "tamper").exits(4).says("nests over 1000 deep");
    check("test_a.py", &chain(300), "tamper").exits(0);
    check("a.py", &"x = 1\n".repeat(1_500_000), "complexity").exits(4).says("over 8 MB");
}

#[test]
fn python_and_php_that_the_grammars_reject_are_measured() {
    let cases = [
        (
            "a.py",
            indoc! {"
                def f[T = int](a):
                    return a + 1 if a else step()
                def step(): pass
                f(1)
            "},
        ),
        (
            "a.py",
            indoc! {"
                lazy import json
                def f(a):
                    return a + 1 if a else step()
                def step(): pass
                f(1)
            "},
        ),
        (
            "a.py",
            indoc! {"
                def f(a):
                    b = (a.
                real +
                1)
                    return b if a else step()
                def step(): pass
                f(1)
            "},
        ),
        (
            "a.php",
            indoc! {"
                <?php
                function f($a) { (void) step(); return $a ? $a + 1 : 0; }
                function step() {}
                f(1);
            "},
        ),
        (
            "a.php",
            indoc! {"
                <?php
                function f($a) { $b = <<<A
                  A1 {$a} \\u $a[0]
                  A;
                 return $a ? $a + 1 : step(); }
                function step() {}
                f(1);
            "},
        ),
    ];
    for (path, code) in cases {
        let repo = Repo::new(&[]);
        repo.stage(&[(path, code)]).run("check --staged --gate deadcode").finds(0, &[]);
        let metrics = repo.run("metrics").exits(0);
        let rows: Vec<_> =
            metrics.json["functions"].as_array().unwrap().iter().map(|f| row(f, "name cyclomatic")).collect();
        assert_eq!(rows, ["f 2", "step 1"], "{code}");
        let mutants = repo.run("mutate --staged --list").rows("mutants", "description");
        assert!(mutants.contains(&"`+` becomes `-`".to_owned()), "{code}");
    }
}

#[test]
fn in_python_and_php_only_an_error_inside_the_change_is_unmeasured() {
    let cases = [
        ("a.py", "def old():\n    if (:\n", "def unused(): pass\n", "def f():\n    return 1 +\n"),
        ("a.php", "<?php\nfunction old() { if ( }\n", "function unused() {}\n", "function f() { return 1 + ; }\n"),
    ];
    for (path, old, sound, broken) in cases {
        let repo = Repo::new(&[(path, old)]);
        repo.stage(&[(path, &format!("{old}{sound}"))])
            .run("check --staged --gate deadcode")
            .finds(1, &["dead unused"]);
        repo.stage(&[(path, &format!("{old}{broken}"))]);
        for gate in ["deadcode", "crap", "mutation"] {
            repo.run(&format!("check --staged --gate {gate}")).finds(4, &["unmeasured"]);
        }
    }
}

#[test]
fn a_void_cast_in_any_spelling_leaves_a_heredoc_whole() {
    for cast in ["", "(void) g();", "(VOID) g();", "( void ) g();"] {
        let code = formatdoc! {"
            <?php
            function f($a) {{ {cast} return <<<A
              {{$a->g($a && $b ? 1 : 2)}}
              A;
            }}
        "};
        let metrics = Repo::new(&[("a.php", &code)]).run("metrics").json;
        assert_eq!(crate::repo::row(&metrics["functions"][0], "name cyclomatic"), "f 3", "{cast}");
    }
}

#[test]
fn text_in_another_encoding_is_neither_sliced_nor_garbled() {
    let repo = Repo::new(&[]);
    std::fs::write(repo.root.join("a.py"), b"# coding: latin-1\n@route('\xe9')\ndef f(a):\n    return not a['\xe9']\n")
        .unwrap();
    std::fs::write(repo.root.join("test_a.py"), b"@mark  # \xe9\ndef test_f(): pass\n").unwrap();
    repo.run("check --gate deadcode,tamper").finds(0, &[]);
    assert_eq!(repo.run("mutate --list").rows("mutants", "replacement"), ["None", "\"mutant\""]);
}
