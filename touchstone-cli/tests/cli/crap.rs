use indoc::formatdoc;

use crate::repo::{ADD, ADD_TEST, Repo};

/// A function of that complexity.
fn grade(name: &str, complexity: usize, last: &str) -> String {
    let branches: String = (1..complexity)
        .map(|n| {
            formatdoc! {"
                \tif n == {n} {{
                \t\treturn {n}0
                \t}}
            "}
        })
        .collect();
    formatdoc! {"
        func {name}(n int) int {{
        {branches}\treturn {last}
        }}"}
}

/// Runs the first `tested` branches, and the end.
fn testing(name: &str, tested: usize) -> String {
    format!("func TestGrade(t *testing.T) {{ for n := 0; n <= {tested}; n++ {{ {name}(n) }} }}")
}

#[test]
fn a_new_function_gets_its_status_from_its_score() {
    let repo = Repo::new(&[]);
    for (complexity, tested, code, status) in [(6, 9, 0, "ok"), (8, 9, 0, "soft"), (9, 9, 1, "hard")] {
        repo.stage(&[("a.go", &grade("Grade", complexity, "0")), ("a_test.go", &testing("Grade", tested))]);
        assert_eq!(
            repo.run("check --staged").exits(code).rows("functions", "crap status"),
            [format!("{complexity}.0 {status}")]
        );
    }
    repo.stage(&[("a_test.go", "func TestGrade(t *testing.T) { Grade(1) }")]);
    insta::assert_snapshot!(repo.text("check --staged").exits(1).text);
}

#[test]
fn a_simple_function_of_a_program_needs_no_test() {
    let repo = Repo::new(&[]);
    let program = |complexity| format!("func main() {{ grade(1) }}\n{}", grade("grade", complexity, "0"));
    repo.stage(&[("main.go", &program(5))]).run("check --staged").finds(0, &[]);
    repo.stage(&[("main.go", &program(6))]).run("check --staged").finds(1, &["needs_tests grade"]);
}

#[test]
fn an_old_function_may_be_touched_but_not_made_worse() {
    let repo = Repo::new(&[("a.go", &grade("Grade", 10, "0")), ("a_test.go", &testing("Grade", 4))]);
    let check = |code: &str, test: &str| repo.stage(&[("a.go", code), ("a_test.go", test)]).run("check --staged");
    check(&grade("Grade", 10, "-1"), &testing("Grade", 4)).finds(0, &["legacy Grade"]);
    check(&grade("Mark", 10, "-1"), &testing("Mark", 4)).finds(0, &["legacy Mark"]);
    check(&grade("Grade", 11, "0"), &testing("Grade", 99)).finds(0, &["legacy Grade"]);
    check(&grade("Grade", 10, "-1"), &testing("Grade", 2)).finds(1, &["hard Grade"]);
    check(&grade("Grade", 12, "0"), &testing("Grade", 99)).finds(1, &["hard Grade"]);
}

#[test]
fn a_changed_continuation_line_must_run() {
    let code = |added| grade("Grade", 10, "0").replace("return 90", &format!("return 90 +\n\t\t\t{added}"));
    let repo = Repo::new(&[("a.go", &code(1)), ("a_test.go", &testing("Grade", 8))]);
    repo.stage(&[("a.go", &code(2))]).run("check --staged").finds(1, &["hard Grade"]);
}

#[test]
fn a_red_base_blocks_neither_its_repair_nor_other_work() {
    let test = format!("{}\nfunc TestZero(t *testing.T) {{ if Grade(0) != 0 {{ panic(1) }} }}", testing("Grade", 4));
    let repo = Repo::new(&[("a.go", &grade("Grade", 10, "-1")), ("a_test.go", &test)]);
    repo.stage(&[ADD, ADD_TEST]).run("check --staged").finds(0, &["test_left_out TestZero"]);
    repo.stage(&[("a.go", &grade("Grade", 10, "0"))]).run("check --staged").finds(0, &["legacy Grade"]);
}

#[test]
fn a_new_red_case_is_not_excused_by_an_old_one() {
    let test = |cases| {
        format!(
            "func TestTable(t *testing.T) {{ for _, name := range []string{{{cases}}} {{ t.Run(name, (*testing.T).Fail) }} }}"
        )
    };
    let repo = Repo::new(&[("a_test.go", &test("\"old\""))]);
    repo.stage(&[("a_test.go", &test("\"old\", \"new\""))]).run("check --staged").finds(1, &["test_failed TestTable"]);
}

#[test]
fn a_test_that_flips_is_left_out() {
    let flaky =
        "func TestFlaky(t *testing.T) { if os.Mkdir(os.Getenv(\"SCRATCH\")+\"/once\", 0o700) == nil { t.Fail() } }";
    let repo = Repo::new(&[("flaky_test.go", flaky)]);
    repo.stage(&[ADD, ADD_TEST]).run("check --staged").finds(0, &["test_left_out TestFlaky"]);
}

#[test]
fn a_test_that_was_red_before_it_moved_is_still_left_out() {
    let repo = Repo::new(&[("a/a_test.go", "func TestRed(t *testing.T) { t.Fail() }")]);
    repo.git("mv a b");
    repo.run("check --staged").finds(0, &["test_left_out TestRed"]);
}

#[test]
fn a_test_that_minds_the_probes_still_counts() {
    let code = "type P struct{ X, Y int }\nfunc NewP(x int) *P { p := &P{X: x}; p.Y = x * 2; return p }";
    let test = "func TestNew(t *testing.T) { if testing.AllocsPerRun(9, func() { NewP(1) }) != 0 { t.Fail() } }";
    Repo::new(&[]).stage(&[("a.go", code), ("a_test.go", test)]).run("check --staged").finds(0, &[]);
}
