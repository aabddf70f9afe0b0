//! A kill is a change of behaviour, and a change that has no mutant is tried with the old code.

use indoc::{formatdoc, indoc};

use crate::python::project;
use crate::repo::Repo;

const MUTATE: &str = "mutate --base main";

#[test]
fn a_test_that_reads_the_source_kills_nothing() {
    let test = indoc! {"
        from shop import fee

        def test_runs():
            fee.fee(1)

        def test_rule_is_there():
            fee.fee(1)
            assert 'return total * 9' in open(fee.__file__).read()
    "};
    let repo = project("", &[]);
    let run = repo
        .commit(&[("src/shop/fee.py", "def fee(total):\n    return total * 9\n"), ("tests/test_a.py", test)])
        .run(MUTATE);
    assert_eq!(run.exits(1).rows("mutants", "status"), ["survived"; 3]);
}

#[test]
fn a_failure_at_the_sessions_end_kills_and_an_open_file_is_read_anew() {
    let conftest = indoc! {"
        from shop import pool

        def pytest_sessionfinish(session):
            if pool.OPEN:
                session.exitstatus = 1
    "};
    let test = indoc! {"
        from shop import pool

        NAMES = open('names.txt')

        def test_use():
            assert pool.use(NAMES.read()) == 'a'
    "};
    let pool = |body: &str| format!("OPEN = []\ndef use(name):\n    OPEN.append(name)\n{body}");
    let repo = project("", &[("src/shop/pool.py", &pool("")), ("names.txt", "a")]);
    let closing = pool("    OPEN.remove(name)\n    return name\n");
    repo.commit(&[("src/shop/pool.py", &closing), ("conftest.py", conftest), ("tests/test_pool.py", test)]);
    assert_eq!(repo.run(MUTATE).exits(0).rows("mutants", "status"), ["killed"; 2]);
}

#[test]
fn deleted_lines_that_no_test_misses_keep_the_score_from_high() {
    let refund = |guard: &str| format!("func Refund(total int) int {{\n{guard}\treturn total\n}}");
    let test = |total: i32| format!("func TestRefund(t *testing.T) {{ if Refund({total}) != {total} {{ t.Fail() }} }}");
    let guarded = refund("\tif total < 0 {\n\t\treturn 0\n\t}\n");
    let repo = Repo::new(&[(".mutation-gated", ""), ("a.go", &guarded), ("a_test.go", &test(1))]);
    repo.commit(&[("a.go", &refund(""))]).run("check --base main").finds(0, &["unnoticed_change Refund"]);
    assert_eq!(repo.run("score").json["verdict"], "medium");

    let plan = r#"{"items": [{"change": "Simplify Refund", "kind": "preserves", "test": "TestRefund"}]}"#;
    repo.write(&[("../plan.json", plan)]).run("check --base main --plan ../plan.json").finds(0, &[]);
    assert_eq!(repo.run("score").json["verdict"], "high");

    repo.commit(&[("b_test.go", &test(-1).replace("TestRefund", "TestDebt"))]).run(MUTATE).finds(0, &[]);
}

#[test]
fn a_go_test_that_only_pins_the_source_kills_nothing() {
    let source = "package m\n\nfunc Fee(total int) bool { return total > 1000 }\n";
    let test = formatdoc! {r#"
        func TestPinned(t *testing.T) {{
            Fee(1)
            if text, _ := os.ReadFile("fee.go"); string(text) != {source:?} {{
                t.Fail()
            }}
        }}
    "#};
    let test = format!("package m\nimport (\"os\"; \"testing\")\n{test}");
    let run = Repo::new(&[]).commit(&[("fee.go", source), ("fee_test.go", &test)]).run(MUTATE).exits(1);
    assert_eq!(run.rows("mutants", "status"), ["uncovered"; 5]);
}

#[test]
fn an_edit_is_tried_by_itself_although_its_line_has_mutants() {
    let source = |total: &str| format!("def total(a, b):\n    return {total}\n");
    let test = "from shop.cart import total\n\ndef test_total():\n    assert total(2, 3) == 5\n";
    let repo = project("", &[("src/shop/cart.py", &source("a + b")), ("tests/test_cart.py", test)]);
    repo.commit(&[("src/shop/cart.py", &source("abs(a + b)"))]).run(MUTATE).finds(0, &["unnoticed_change total"]);
    repo.commit(&[("tests/test_cart.py", &format!("{test}    assert total(-2, 1) == 1\n"))]).run(MUTATE).finds(0, &[]);
}

#[test]
fn old_code_that_calls_a_deleted_function_is_not_noticed_for_that_alone() {
    let checked = "def checked(n):\n    assert n\n    return n\n\ndef order(n):\n    return [checked(n)]\n";
    let test = "from shop.cart import order\n\ndef test_order():\n    assert order(2) == [2]\n";
    let repo = project("", &[("src/shop/cart.py", checked), ("tests/test_cart.py", test)]);
    repo.commit(&[("src/shop/cart.py", "def order(n):\n    return [n]\n")])
        .run(MUTATE)
        .finds(0, &["unnoticed_change order"]);
    repo.commit(&[("tests/test_cart.py", &format!("{test}    assert order(0) == [0]\n"))]).run(MUTATE).finds(0, &[]);
}
