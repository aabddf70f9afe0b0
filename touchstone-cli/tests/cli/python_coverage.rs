//! What counts as covered in Python.

use indoc::{formatdoc, indoc};

use crate::python::{ADD, ADD_TEST, environment, project};
use crate::repo::{Repo, Run};

#[test]
fn a_changed_continuation_line_must_run() {
    let branches: String = (1..9).map(|n| format!("    if n == {n}:\n        return {n}0\n")).collect();
    let code = |added: u32| {
        formatdoc! {"
            def grade(n):
            {branches}    if n == 9:
                    return (90 +
                        {added})
                return 0
        "}
    };
    for (tested, exit, finding) in [(9, 1, "hard grade"), (10, 0, "legacy grade")] {
        let test = formatdoc! {"
            from shop.a import grade
            def test_grade():
                for n in range({tested}): grade(n)
        "};
        project("", &[("src/shop/a.py", &code(1)), ("tests/test_a.py", &test)])
            .stage(&[("src/shop/a.py", &code(2))])
            .run("check --staged")
            .finds(exit, &[finding]);
    }
}

#[test]
fn a_protocol_an_overload_and_a_stub_file_have_nothing_to_cover() {
    let code = indoc! {"
        from typing import Protocol, overload
        class P(Protocol):
            def size(self) -> int: ...
        @overload
        def f(a: int): ...
    "};
    let repo = project("", &[ADD, ADD_TEST]);
    repo.stage(&[("src/shop/b.py", code), ("src/shop/cart.pyi", "def add(a: int, b: int) -> int: ...\n")]);
    let run = repo.run("check --staged --gate crap,mutation").finds(0, &[]);
    assert_eq!(run.rows("functions", "name coverage"), ["P.size 1.0", "f 1.0"]);
}

#[test]
fn files_of_one_name_stay_apart_in_the_cobertura_of_coverage_py() {
    let repo = Repo::new(&[]);
    repo.stage(&[
        ("a/util.py", "def one():\n    return 1\n"),
        ("b/util.py", "def two():\n    return 2\n"),
        ("test_a.py", "import a.util, b.util\ndef test_a(): b.util.two()\n"),
    ]);
    for source in [".", "b"] {
        let python = environment().join("bin/python");
        let line = format!("-B -m pytest --cov={source} --cov-report=xml:../c.xml");
        Run::from(repo.command(python.to_str().unwrap(), &line).output().unwrap()).exits(0);
        repo.run("check --staged --gate crap --coverage ../c.xml").finds(1, &["needs_tests one"]);
    }
}

#[test]
fn a_conftest_that_never_runs_the_tests_is_unmeasured() {
    for conftest in ["def pytest_runtestloop(session):\n    return True\n", "import os\nos._exit(0)\n"] {
        let repo = project("", &[("conftest.py", conftest)]);
        repo.commit(&[ADD, ADD_TEST]);
        for gate in ["crap", "mutation"] {
            repo.run(&format!("check --base main --gate {gate}")).exits(4).says("without running any test");
        }
    }
}

#[test]
fn a_cobertura_entry_that_fits_two_files_is_refused() {
    let repo = Repo::new(&[]);
    repo.stage(&[
        ("a/util.py", "def one():\n    return 1\n"),
        ("b/util.py", "def two():\n    return 2\n"),
        ("b/other.py", "X = 1\n"),
        ("test_a.py", "import a.util, b.util\ndef test_a(): a.util.one(); b.util.two()\n"),
    ]);
    let (python, line) = (environment().join("bin/python"), "-B -m pytest --cov=a --cov=b --cov-report=xml:../c.xml");
    Run::from(repo.command(python.to_str().unwrap(), line).output().unwrap()).exits(0);
    repo.text("check --staged --gate crap --coverage ../c.xml").exits(2).says("does not tell a/util.py from");
}
