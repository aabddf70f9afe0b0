//! `regression` and `behaviors`, in each language.

use indoc::indoc;

use crate::battery::gate;
use crate::repo::{ADD, ADD_TEST, Repo};

const PHPUNIT: (&str, &str) = (
    "phpunit.xml",
    "<phpunit bootstrap='a.php'><testsuites><testsuite name='a'><directory>tests</directory></testsuite></testsuites></phpunit>",
);

#[test]
fn regression_runs_what_depends_on_exempt_code_data_and_deleted_files() {
    let embedding = indoc! {"
        package page
        import _ \"embed\"
        //go:embed text/title.txt
        var Title string
    "};
    let user = indoc! {"
        package site
        import (\"testing\"; \"example.com/m/page\")
        func TestTitle(t *testing.T) { if page.Title + page.Mark != \"Shop!\" { t.Fail() } }
    "};
    let files = [
        (".crap-gated", "page/\n"),
        ("page/page.go", embedding),
        ("page/mark.go", "var Mark = \"!\""),
        ("page/text/title.txt", "Shop"),
        ("site/site_test.go", user),
    ];
    for change in [("page/text/title.txt", "Shed"), ("page/mark.go", "var Mark = \"?\"")] {
        gate(Repo::new(&files).commit(&[change]), "regression").finds(1, &["test_failed TestTitle"]);
    }
    let repo = Repo::new(&files);
    gate(repo.commit(&[("README.md", "x")]), "regression").exits(0).says("not_applicable");
    repo.git("rm page/mark.go");
    gate(repo.commit(&[]), "regression").exits(4).says("do not build");
    let python = Repo::new(&[
        ("rates.json", "2"),
        ("tests/test_rate.py", "def test_rate():\n    assert open('rates.json').read() == '2'\n"),
    ]);
    gate(python.commit(&[("rates.json", "3")]), "regression").exits(1);
}

#[test]
fn docs_count_as_data_where_code_reads_them() {
    let embedding = indoc! {"
        package m
        import _ \"embed\"
        //go:embed help.md
        var Help string
    "};
    let test = "func TestHelp(t *testing.T) { if Help != \"a\" { t.Fail() } }";
    let go = Repo::new(&[("a.go", embedding), ("a_test.go", test), ("help.md", "a")]);
    gate(go.commit(&[("help.md", "b")]), "regression").finds(1, &["test_failed TestHelp"]);
    let reader = ("tests/test_a.py", "def test_a():\n    assert open('docs/a.json').read() == '2'\n");
    gate(Repo::new(&[reader, ("docs/a.json", "2")]).commit(&[("docs/a.json", "3")]), "regression").exits(1);
    gate(Repo::new(&[reader]).commit(&[("README.md", "x")]), "regression").exits(0).says("not_applicable");
    let settings = ("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst\n");
    let doctested = Repo::new(&[settings, ("test_a.py", "def test_a(): pass"), ("guide.rst", ">>> 1\n1\n")]);
    gate(doctested.commit(&[("guide.rst", ">>> 1\n2\n")]), "regression").exits(1);
}

#[test]
fn a_test_that_is_still_written_but_no_longer_runs_is_found() {
    let shared = indoc! {"
        class Sized:
            def test_size(self):
                assert self.size == 1
    "};
    let own = indoc! {"
        import unittest
        from . import Sized
        def test_alone():
            assert True
        class Fifo(Sized, unittest.TestCase):
            size = 1
            def test_own(self):
                assert self.size
    "};
    let cases = [
        ("size = 1", "size = 1\n    def setUp(self): self.skipTest('x')", true),
        (", unittest.TestCase", "", true),
        ("(Sized, ", "(", true),
        ("assert self.size", "assert self.size\n    test_own = None", true),
        ("size = 1", "size = 1\n    def test_size(self): pass", true),
        ("size = 1", "size = 1\n    def test_size(self): super().test_size()", false),
        ("class Fifo", "class Queue", false),
        ("def test_own", "def test_mine", false),
    ];
    for (old, new, is_silenced) in cases {
        let repo = Repo::new(&[("tests/__init__.py", shared), ("tests/test_fifo.py", own)]);
        let run = gate(repo.commit(&[("tests/test_fifo.py", &own.replacen(old, new, 1))]), "regression");
        assert_eq!(
            run.rows("findings", "kind symbol"),
            Vec::from_iter(is_silenced.then_some("test_removed Fifo")),
            "{new}"
        );
    }
    let class = "<?php trait Sized { function testSize() { $this->assertTrue(true); } }";
    let own = "<?php class FifoTest extends PHPUnit\\Framework\\TestCase { use Sized; function testOwn() { $this->assertTrue(true); } }";
    let repo = Repo::new(&[PHPUNIT, ("a.php", class), ("tests/FifoTest.php", own)]);
    repo.commit(&[("tests/FifoTest.php", &own.replace("use Sized;", ""))]);
    gate(&repo, "regression").finds(1, &["test_removed FifoTest"]);
}

#[test]
fn a_commit_that_is_known_to_break_a_test_is_not_verified() {
    let test = ("tests/test_rate.py", "def test_rate():\n    assert open('rates.json').read() == '2'\n");
    let repo = Repo::new(&[("rates.json", "2"), test]);
    repo.commit(&[("rates.json", "3")]).run("check --base main --gate crap,deadcode").exits(0);
    repo.run("verify --base main").exits(0);
    gate(&repo, "regression").exits(1);
    repo.run("verify --base main").exits(5).says("regression");
}

/// The source before and after a fix, and a test file that has `bug`, `kept` and, if asked, `fresh`, which calls new code.
fn fixes(with_fresh: bool) -> Vec<(Repo, [&'static str; 3])> {
    let fresh = |text: &'static str| if with_fresh { text } else { "" };
    let go = Repo::new(&[("a.go", "func Half(a int) int { return a / 3 }")]);
    let tests = "func TestBug(t *testing.T) { if Half(6) != 3 { t.Fail() } }\nfunc TestKept(t *testing.T) { if Half(0) != 0 { t.Fail() } }\n";
    go.commit(&[("a.go", "func Half(a int) int { return a / 2 }\nfunc One() int { return 1 }"), ("a_test.go", tests)]);
    go.commit(&[("b_test.go", fresh("func TestFresh(t *testing.T) { if One() != 1 { t.Fail() } }"))]);
    let python = Repo::new(&[("a.py", "def half(a):\n    return a // 3\n")]);
    let tests = indoc! {"
        from a import half
        class TestHalf:
            def test_bug(self):
                assert half(6) == 3
        def test_kept():
            assert half(0) == 0
    "};
    python.commit(&[
        (
            "a.py",
            indoc! {"
                def half(a):
                    return a // 2
                ONE = 1
            "},
        ),
        ("test_a.py", tests),
        (
            "test_b.py",
            fresh(indoc! {"
                from a import ONE
                def test_fresh():
                    assert ONE == 1
            "}),
        ),
    ]);
    let php = Repo::new(&[PHPUNIT, ("a.php", "<?php function half($a) { return intdiv($a, 3); }")]);
    let tests = format!(
        "<?php namespace Shop; class ATest extends \\PHPUnit\\Framework\\TestCase {{\nfunction testBug() {{ $this->assertSame(3, half(6)); }}\nfunction testKept() {{ $this->assertSame(0, half(0)); }}\n{}}}",
        fresh("function testFresh() { $this->assertSame(1, one()); }"),
    );
    php.commit(&[
        ("a.php", "<?php function half($a) { return intdiv($a, 2); } function one() { return 1; }"),
        ("tests/ATest.php", &tests),
    ]);
    vec![
        (go, ["TestBug", "TestKept", "TestFresh"]),
        (python, ["TestHalf::test_bug", "test_a.py::test_kept", "test_fresh"]),
        (php, ["testBug", "ATest::testKept", "testFresh"]),
    ]
}

#[test]
fn a_plan_is_held_to_how_its_tests_end_on_the_base() {
    for (repo, [bug, kept, fresh]) in fixes(true) {
        let planned = |probe: &str, changes: &str, preserves: &str| {
            let items = [(changes, "changes"), (preserves, "preserves"), ("", "no_code")]
                .map(|(test, kind)| serde_json::json!({ "change": "x", "kind": kind, "test": test }));
            gate(
                repo.write(&[("../plan.json", &serde_json::json!({ "probe": probe, "items": items }).to_string())]),
                "behaviors --plan ../plan.json",
            )
        };
        planned(bug, fresh, kept).finds(0, &[]).says("3 tests; on the base 1 red, 1 unable to build");
        planned(fresh, kept, bug)
            .exits(1)
            .says("only because it does not build")
            .says("does not fail on the base")
            .says("does not pass on the base");
        planned(bug, "TestAbsent", kept).exits(1).says("none of that name");
    }
}

#[test]
fn without_a_plan_tests_that_show_nothing_are_a_note() {
    for (repo, _) in fixes(false) {
        gate(&repo, "behaviors").finds(0, &[]).says("1 red");
    }
    let repo = Repo::new(&[ADD]);
    gate(repo.commit(&[ADD_TEST]), "behaviors").finds(0, &["behavior"]).says("passes on the base too");
    gate(repo.commit(&[("b_test.go", "func TestLater(t *testing.T) { t.Skip() }")]), "behaviors")
        .exits(1)
        .says("does not run here");
    gate(repo.commit(&[("b_test.go", "func TestLater(t *testing.T) { t.Fail() }")]), "behaviors").exits(1);
    gate(repo.commit(&[("b_test.go", "func TestLater(t *testing.T) { absent() }")]), "behaviors").exits(4);
}

#[test]
fn a_new_test_that_outlasts_its_margin_on_the_base_is_red_there() {
    let repo = Repo::new(&[("door.py", "import time\ndef knock(): time.sleep(300)\n")]);
    let test = ("test_door.py", "from door import knock\ndef test_knock(): assert knock() is None\n");
    gate(repo.commit(&[("door.py", "def knock(): pass\n"), test]), "behaviors").exits(0).says("on the base 1 red");
}
