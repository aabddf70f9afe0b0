use crate::repo::{Repo, row};

#[test]
fn syntax_newer_than_the_grammar_is_measured() {
    let code = "type Set[T any] []T\nfunc Next(x int) *int { if x > 0 { return new(x + step()) }; return nil }\n\
                func (s Set[T]) Map[U any](f func(T) U) { for range s { visit[int](1) } }\n\
                func step() int { return 1 }\nfunc visit[T any](T) {}";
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
        let python = format!("class A[T = int]:\n    def f(*self, a=1):\n        return a{end}");
        repo.write(&[("a.py", &python), ("a.go", &format!("package m\nvar A = new(1 + 1)\ntype B int{end}"))]);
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
