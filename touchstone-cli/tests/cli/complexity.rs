use indoc::indoc;

use crate::repo::{Repo, row};

fn metrics(files: &[(&str, &str)], fields: &str) -> Vec<String> {
    let run = Repo::new(files).run("metrics").exits(0);
    run.json["functions"].as_array().unwrap().iter().map(|function| row(function, fields)).collect()
}

#[test]
fn each_construct_has_its_cyclomatic_and_cognitive_cost() {
    let cases = [
        ("", "1 0"),
        ("if a {} else if b {} else {}", "3 3"),
        ("if a {} else { if b {} }", "3 4"),
        ("for range x { for { if a {} } }", "4 6"),
        (
            indoc! {"
                switch x { case 1, 2: if a {}
                case 3:
                default: }"},
            "4 3",
        ),
        ("switch x.(type) { case int:\ndefault: }", "2 1"),
        (
            indoc! {"
                select { case <-a:
                case b <- 1:
                default: }"},
            "3 1",
        ),
        ("_ = a && b && c", "3 1"),
        ("_ = a && b || c && d", "4 3"),
        ("_ = a && (b && c) && !(d && e)", "5 2"),
        ("go func() { if a {} }()", "2 2"),
        ("L: for { continue L }; goto L", "2 3"),
        ("f(); f()", "1 1"),
    ];
    let code: Vec<String> = cases.iter().map(|(body, _)| format!("func f() {{ {body} }}")).collect();
    assert_eq!(metrics(&[("a.go", &code.join("\n"))], "cyclomatic cognitive"), cases.map(|(_, costs)| costs));
}

#[test]
fn namesakes_keep_separate_identities() {
    let code = indoc! {"
        func init() {}
        func init() { if a {} }
        func (A) Do() {}
        func (*B[T]) Do() {}
        var hook = func() { for {} }"};
    let found = metrics(&[("a/util/u.go", code), ("b/util/u.go", "func init() {}")], "path name cyclomatic");
    let expected = ["init 1", "init#2 2", "A.Do 1", "B.Do 1", "hook.func 2"].map(|rest| format!("a/util/u.go {rest}"));
    assert_eq!(found, [&expected[..], &["b/util/u.go init 1".to_owned()]].concat());
}

#[test]
fn metrics_follow_an_edit_and_a_deletion_after_they_were_remembered() {
    let repo = Repo::new(&[("a.py", "def f(a): pass\n"), ("b.py", "def g(): pass\n")]);
    let rows = || -> Vec<String> {
        let metrics = repo.run("metrics").exits(0).json;
        metrics["functions"].as_array().unwrap().iter().map(|f| row(f, "name cyclomatic")).collect()
    };
    assert_eq!([rows(), rows()], [["f 1", "g 1"]; 2]);
    repo.write(&[("a.py", "def f(a): return a or 1\n")]).git("rm b.py");
    assert_eq!(rows(), ["f 2"]);
}

#[test]
fn overloads_modules_and_namespaces_keep_separate_identities() {
    let php = indoc! {"
        <?php
        namespace A { function f() {} }
        namespace B { function f($a) { return new class { function m($a) { if ($a) {} } }; } }
    "};
    let files = [
        (
            "a/u.py",
            indoc! {"
                @overload
                def f(a: int): ...
                def f(a): return a or 1
            "},
        ),
        ("b/u.py", "def f(): pass\n"),
        ("c.php", php),
    ];
    let expected = ["a/u.py f 1", "a/u.py f#2 2", "b/u.py f 1", "c.php f 1", "c.php f#2 2"];
    assert_eq!(metrics(&files, "path name cyclomatic"), expected);
}
