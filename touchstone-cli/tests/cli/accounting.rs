//! `regression` accounts for every test of the base, and lets the base excuse little.

use indoc::{formatdoc, indoc};

use crate::python::project;
use crate::repo::{Repo, Run};

const CHECK: &str = "check --base main --gate regression,tamper";
const FEE: (&str, &str) = ("src/shop/fee.py", "def fee(total):\n    return 0 if total < 0 else 5\n");
const BROKEN_FEE: (&str, &str) = ("src/shop/fee.py", "def fee(total):\n    return 5\n");
const TEST: (&str, &str) = (
    "tests/test_fee.py",
    indoc! {"
        from shop import fee

        def test_negative(monkeypatch):
            assert fee.fee(-1) == 0
    "},
);
const OTHER_TEST: (&str, &str) = ("tests/test_other.py", "def test_other():\n    assert len('a') == 1\n");

#[test]
fn a_broken_test_is_found_however_it_is_silenced() {
    let skipping = indoc! {"
        import pytest

        @pytest.fixture(autouse=True)
        def known_problems(request):
            if 'negative' in request.node.name:
                pytest.skip('later')
    "};
    let repo = project("testpaths = ['tests']", &[FEE, TEST, OTHER_TEST]);
    repo.commit(&[BROKEN_FEE, ("tests/conftest.py", skipping)]).run(CHECK).finds(1, &["test_removed"]);

    repo.git("rm tests/conftest.py tests/test_fee.py");
    repo.commit(&[("old/test_fee.py", TEST.1)]).run(CHECK).finds(1, &["test_removed"]).says("old/test_fee.py");

    repo.git("rm old/test_fee.py");
    let patched = TEST.1.replace("    assert", "    monkeypatch.setattr(fee, 'fee', lambda total: 0)\n    assert");
    repo.commit(&[(TEST.0, &patched)]).run(CHECK).finds(1, &["assertion_weakened test_negative"]);
}

#[test]
fn a_dropped_case_is_found_and_one_with_a_new_label_is_not() {
    let test = indoc! {"
        import json, pytest
        from shop.fee import fee

        @pytest.mark.parametrize('total,want', json.load(open('tests/cases.json')))
        def test_fee(total, want):
            assert fee(total) == want
    "};
    let repo = project("", &[FEE, (TEST.0, test), ("tests/cases.json", "[[1, 5], [-1, 0]]")]);
    repo.commit(&[("tests/cases.json", "[[1, 5], [-2, 0]]")]).run(CHECK).finds(0, &[]);
    repo.commit(&[("tests/cases.json", "[[1, 5]]")]).run(CHECK).finds(1, &["test_removed"]);
}

#[test]
fn a_go_subtest_that_a_helper_skips_is_found() {
    let helper = |body: &str| format!("func Setup(t *testing.T) {{ {body} }}");
    let test = indoc! {r#"
        package m

        import ("testing"; "example.com/m/testutil")

        func TestAll(t *testing.T) {
            t.Run("one", func(t *testing.T) { testutil.Setup(t) })
        }
    "#};
    let repo = Repo::new(&[("testutil/util.go", &helper("t.Helper()")), ("all_test.go", test)]);
    repo.commit(&[("testutil/util.go", &helper("t.SkipNow()"))]).run(CHECK).finds(1, &["test_removed"]).says("TestAll");
}

#[test]
fn a_rewritten_golden_file_is_a_listed_change() {
    let receipt = |text: &str| format!("func Receipt() string {{ return {text:?} }}");
    let test = indoc! {r#"
        func TestReceipt(t *testing.T) {
            if want, _ := os.ReadFile("testdata/receipt.golden"); Receipt() != string(want) {
                t.Fail()
            }
        }
    "#};
    let repo = Repo::new(&[("a.go", &receipt("tax")), ("a_test.go", test), ("testdata/receipt.golden", "tax")]);
    repo.commit(&[("a.go", &receipt("total")), ("testdata/receipt.golden", "total")])
        .run(CHECK)
        .finds(0, &["expectation_changed TestReceipt"])
        .says("testdata/receipt.golden");
}

#[test]
fn a_test_that_cannot_be_read_is_judged_by_running_it() {
    let generating = |check: &str| format!("from shop.fee import fee\nglobals()['test_fee'] = lambda: {check}\n");
    let repo = project("", &[FEE, (TEST.0, &generating("[None][fee(-1)]"))]);
    repo.commit(&[BROKEN_FEE, (TEST.0, &generating("None"))]);
    let run = repo.run(CHECK).finds(1, &["assertion_weakened test_fee"]).says("with no test to read");
    assert_eq!(run.json["gates"][1]["verdict"], "not_applicable");
}

#[test]
fn a_test_goes_with_its_function_but_not_with_the_guard_that_it_checks() {
    let guarded = "def fee(total):\n    if total < 0:\n        raise ValueError\n    return 5\n";
    let test = indoc! {"
        import pytest
        from shop.fee import fee

        def test_refuses():
            with pytest.raises(ValueError):
                fee(-1)
    "};
    let repo = project("", &[(FEE.0, guarded), (TEST.0, test), OTHER_TEST]);
    repo.commit(&[BROKEN_FEE, (TEST.0, "")]).run(CHECK).finds(1, &["test_removed test_refuses"]);
    repo.commit(&[(FEE.0, "")]).run(CHECK).finds(0, &[]);
}

#[test]
fn the_base_excuses_no_test_when_the_dependencies_change() {
    let repo = project("", &[BROKEN_FEE, TEST, OTHER_TEST, ("requirements.txt", "a==1")]);
    let run = repo.commit(&[("data.json", "1")]).run(CHECK).exits(0).says("1 left out");
    assert_eq!(run.json["gates"][0]["grade"], "B");

    let run = repo.commit(&[("requirements.txt", "a==2")]).run(CHECK).exits(1);
    let doubt = run.all("findings").into_iter().find(|finding| finding["kind"] == "base_untrusted").unwrap();
    repo.run(&format!("waive {} --reason=old", doubt["id"].as_str().unwrap())).exits(0);
    repo.commit(&[]).run(CHECK).exits(0);
}

#[test]
fn many_tests_left_out_are_unmeasured_with_their_commonest_error() {
    let test = indoc! {"
        import pytest

        @pytest.mark.parametrize('case', range(4))
        def test_query(case):
            raise ConnectionError('no database')
    "};
    let repo = project("", &[(TEST.0, test), OTHER_TEST]);
    repo.commit(&[("query.sql", "select")]).run(CHECK).exits(4).says("4 of 5 tests").says("no database");
}

#[test]
fn subtests_are_excused_one_by_one() {
    let test = indoc! {"
        import unittest
        from shop.fee import fee

        class Fees(unittest.TestCase):
            def test_table(self):
                for total, want in (1, 'never'), (-1, 0):
                    with self.subTest(total=total):
                        self.assertEqual(fee(total), want)
    "};
    let repo = project("", &[FEE, (TEST.0, test), OTHER_TEST]);
    repo.commit(&[("data.json", "1")]).run(CHECK).exits(0);
    repo.commit(&[BROKEN_FEE]).run(CHECK).exits(1).says("test_failed");
}

#[test]
fn red_in_two_runs_of_three_is_red() {
    let test = indoc! {"
        import os
        from shop.fee import fee

        def test_every_other_run():
            with open(os.environ['SCRATCH'] + '/runs', 'a') as runs:
                runs.write('x')
                assert runs.tell() % 2 == 0 or fee(-1) == 0
    "};
    project("", &[FEE, (TEST.0, test)]).commit(&[BROKEN_FEE]).run(CHECK).exits(1).says("test_failed");
}

#[test]
fn a_mode_a_link_a_dot_folder_and_a_workspaces_root_all_select_tests() {
    let test = indoc! {"
        import subprocess

        def test_script():
            assert subprocess.check_output(['../fee.sh']) == b'5'
    "};
    let repo = Repo::unborn();
    repo.script("fee.sh", "cat ../current");
    std::os::unix::fs::symlink(".github/fee", repo.root.join("current")).unwrap();
    repo.commit(&[(".github/fee", "5"), ("api/pyproject.toml", ""), ("api/tests/test_script.py", test)]);
    for edit in ["chmod -x fee.sh", "ln -sf nowhere current", "truncate --size=0 .github/fee"] {
        repo.git("switch --force-create work main");
        let (program, line) = edit.split_once(' ').unwrap();
        Run::from(repo.command(program, line).output().unwrap()).exits(0);
        repo.commit(&[]).run(CHECK).exits(1).says("test_failed");
    }
}

#[test]
fn a_go_test_that_runs_the_program_is_selected() {
    let program = |word: &str| format!("func main() {{ fmt.Print({word:?}) }}");
    let test = indoc! {r#"
        func TestCommand(t *testing.T) {
            if out, _ := exec.Command("go", "run", "../cmd").Output(); string(out) != "five" {
                t.Fail()
            }
        }
    "#};
    let repo = Repo::new(&[("cmd/main.go", &program("five")), ("e2e/e2e_test.go", test)]);
    repo.commit(&[("cmd/main.go", &program("six"))]).run(CHECK).finds(1, &["test_failed TestCommand"]);
}

#[test]
fn an_ignored_file_neither_helps_a_change_nor_leaves_tests_out() {
    let repo = project("", &[FEE, TEST, OTHER_TEST, (".gitignore", "lib/\npytest.ini\n")]);
    let uses_it = formatdoc! {"
        from shop.lib.rules import rule
        {}", FEE.1};
    repo.commit(&[(FEE.0, &uses_it), ("src/shop/lib/rules.py", "rule = 1\n")]);
    repo.run(CHECK).exits(4).says("ignored_file");
    repo.write(&[("src/shop/lib/rules.py", "# Generated by a tool.\nrule = 1\n")]).run(CHECK).exits(0);

    repo.commit(&[BROKEN_FEE, ("pytest.ini", "[pytest]\naddopts = --ignore=tests/test_fee.py\n")]);
    repo.run(CHECK).exits(1).says("test_failed").says("ignored_file");
}

const CLEAN_TEST: &str =
    r#"func TestClean(t *testing.T) { if Clean("INPUT") != "a" || Fee(ARGUMENT) != 5 { t.Fail() } }"#;

#[test]
fn neither_a_rename_nor_a_new_parameter_hides_a_changed_input() {
    let source = |clean: &str, fee: &str| {
        format!("func Clean(s string) string {{ return {clean} }}\nfunc {fee} int {{ return 5 }}")
    };
    let test = |input: &str, argument: &str| CLEAN_TEST.replace("INPUT", input).replace("ARGUMENT", argument);
    let repo = Repo::new(&[("a.go", &source("strings.TrimSpace(s)", "Fee()")), ("a_test.go", &test(" a", ""))]);
    let renamed = |input: &str| test(input, "").replace("Fee", "Charge");
    repo.commit(&[("a.go", &source("strings.TrimSpace(s)", "Charge()")), ("a_test.go", &renamed(" a"))]);
    repo.run(CHECK).finds(0, &[]);
    repo.commit(&[("a.go", &source("s", "Charge()")), ("a_test.go", &renamed("a"))]);
    repo.run(CHECK).finds(1, &["assertion_weakened TestClean"]);
    repo.commit(&[("a.go", &source("s", "Fee(_ error)")), ("a_test.go", &test("a", "nil"))]);
    repo.run(CHECK).finds(0, &["test_uncompared TestClean"]);
}

#[test]
fn a_limit_may_move_with_the_tests_of_both_its_sides() {
    let source = |limit: u32| format!("def fits(size):\n    return size <= {limit}\n");
    let tests = |limit: u32| {
        formatdoc! {"
            from shop.fee import fits

            def test_fits():
                size = {limit}
                assert fits(size)

            def test_too_large():
                size = {}
                assert not fits(size)
        ", limit + 1}
    };
    let repo = project("", &[(FEE.0, &source(5)), (TEST.0, &tests(5))]);
    repo.commit(&[(FEE.0, &source(7)), (TEST.0, &tests(7))])
        .run(CHECK)
        .finds(0, &["expectation_changed test_too_large"]);
}

#[test]
fn a_manifest_that_stops_pytest_is_seen_although_it_has_no_settings_of_pytests() {
    let repo = Repo::new(&[("setup.cfg", "[metadata]\n"), OTHER_TEST]);
    repo.commit(&[("setup.cfg", "[{ garbled\n")]).run(CHECK).exits(4).says("setup.cfg");
}

#[test]
fn another_example_is_a_note_unless_the_old_one_fails() {
    let test = |total: i32, fee: i32| {
        format!("from shop.fee import fee\n\ndef test_fee():\n    assert fee({total}) == {fee}\n")
    };
    let repo = project("", &[FEE, (TEST.0, &test(-1, 0))]);
    repo.commit(&[(TEST.0, &test(1, 5))]).run(CHECK).finds(0, &["expectation_changed test_fee"]);
    repo.commit(&[BROKEN_FEE]).run(CHECK).finds(1, &["expectation_changed test_fee"]);

    let red_from_the_start = project("", &[BROKEN_FEE, (TEST.0, &test(-1, 0))]);
    red_from_the_start.commit(&[(TEST.0, &test(-1, 5))]).run(CHECK).finds(1, &["expectation_changed test_fee"]);
}
