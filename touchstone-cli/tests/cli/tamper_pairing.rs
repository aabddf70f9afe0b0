//! How `tamper` follows a test through renames, helpers and tables.

use indoc::{formatdoc, indoc};

use crate::repo::Repo;
use crate::tamper::try_each;

#[test]
fn a_renamed_test_is_still_compared_with_itself() {
    let test = indoc! {"
        def test_total():
            cart = Cart(apple, pear)
            assert cart.total(discount) == 12
    "};
    try_each(
        &[("test_a.py", test)],
        &[
            ("assertion_weakened", "test_total => test_sum ;; == 12 => >= 12"),
            (
                "test_removed",
                "test_total => test_log ;; Cart(apple, pear) => open(log) ;; total(discount) == 12 => closed",
            ),
        ],
    );
}

#[test]
fn a_test_without_assertions_may_go_only_if_another_does_all_that_it_did() {
    let tests = indoc! {"
        def test_starts():
            start(server)

        def test_rest():
            a(b, c, d, e, f)
    "};
    let gone = "def test_starts():\n    start(server)\n => ";
    let (whole, part) =
        (format!("{gone} ;; e, f) => e, f); start(server)"), format!("{gone} ;; e, f) => e, f, server)"));
    try_each(&[("test_a.py", tests)], &[("test_removed", gone), ("test_removed", &part), ("", &whole)]);
}

#[test]
fn a_test_that_has_a_skip_may_not_gain_another() {
    let tests = indoc! {"
        func needs(t *testing.T) { if offline { t.Skip() } }
        func prepare(t *testing.T) { mkdir() }
        func TestA(t *testing.T) { needs(t); if a() != 1 { t.Fail() } }
        func TestB(t *testing.T) { prepare(t); if b() != 2 { t.Fail() } }"};
    try_each(
        &[("a_test.go", tests)],
        &[
            ("skip_added", "needs(t); => needs(t); if slow { t.Skip() };"),
            ("skip_added", "if offline { t.Skip() } => t.Skip()"),
            ("skip_added", "prepare(t); => prepare(t); needs(t);"),
            ("skip_added", "mkdir() => if offline { t.Skip() }"),
            ("", "needs(t); => if offline { t.Skip() };"),
        ],
    );
}

#[test]
fn a_table_has_to_stay_read_and_a_merged_one_to_keep_its_check() {
    let rows = indoc! {"
        CASES = [(1, 2), (30, 40)]
        @pytest.mark.parametrize('a,b', CASES)
        def test_f(a, b):
            assert f(a) == b
    "};
    try_each(&[("test_a.py", rows)], &[("assertion_removed", "'a,b', CASES => 'a,b', []")]);
    let table = |name: &str, rows: &str| {
        formatdoc! {"
            @pytest.mark.parametrize('a,b', [{rows}])
            def test_{name}(a, b):
                assert {name}(a) == b
        "}
    };
    let merged = format!("{} =>  ;; (1, 2) => (1, 2), (30, 40)", table("g", "(30, 40)"));
    try_each(&[("test_a.py", &(table("f", "(1, 2)") + &table("g", "(30, 40)")))], &[("test_removed", &merged)]);
}

#[test]
fn a_shared_helper_is_judged_although_no_changed_test_calls_it() {
    let helper = "def check_total(cart):\n    assert cart.total == 12\n";
    try_each(&[("tests/helpers.py", helper)], &[("assertion_weakened", "== 12 => >= 12")]);
}

#[test]
fn an_expected_text_may_become_a_template_of_itself_and_no_other() {
    let test = "def test_a():\n    assert message() == 'cannot open the file a.txt today'\n";
    let template = |text: &str| format!("'cannot open the file a.txt today' => f'{text}'");
    let (own, other) = (template("cannot open the file {name} today"), template("cannot open the folder {name} today"));
    try_each(&[("test_a.py", test)], &[("", &own), ("expectation_changed", &other)]);
}

#[test]
fn a_finding_is_on_the_line_that_weakens() {
    let repo = Repo::new(&[(
        "test_a.py",
        indoc! {"
            def test_a():
                a()
                assert b() == 1
        "},
    )]);
    repo.commit(&[(
        "test_a.py",
        indoc! {"
            def test_a():
                a()
                pytest.skip()
                assert b() >= 1
        "},
    )]);
    let found = repo.run("check --base main --gate tamper").rows("findings", "kind line");
    assert_eq!(found, ["skip_added 3", "assertion_weakened 4"]);
}

#[test]
fn a_long_case_is_shown_and_waived_by_the_part_that_changes() {
    let input = "word ".repeat(50);
    let table = |expected: &str| {
        formatdoc! {"
            @pytest.mark.parametrize('a,b', [(
            'one',
            'two',
            '{input}',
            '{expected}',
            )])
            def test_f(a, b):
                assert f(a) == b
        "}
    };
    let repo = Repo::new(&[("test_a.py", &table("first"))]);
    let ids = ["second", "third"].map(|expected| {
        repo.commit(&[("test_a.py", &table(expected))]);
        let report = repo.run("check --base main --gate tamper");
        let detail = report.rows("findings", "detail").concat();
        assert!(detail.contains("'first'") && detail.contains(expected) && detail.len() < 200, "{detail}");
        report.rows("findings", "id")
    });
    assert_ne!(ids[0], ids[1]);
}
