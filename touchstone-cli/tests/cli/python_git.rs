//! Which tree is measured in a Python project.

use indoc::indoc;

use crate::python::{ADD, ADD_TEST, LIBRARY, project};
use crate::repo::Repo;

#[test]
fn the_staged_tree_is_measured_without_unstaged_edits_and_untracked_or_ignored_tests() {
    let repo = project("", &[("tests/test_idle.py", "def test_idle(): pass\n")]);
    repo.stage(&[ADD]).write(&[ADD_TEST]);
    for ignored in [ADD_TEST.0, ""] {
        repo.write(&[(".git/info/exclude", ignored)]).run("check --staged").finds(1, &["needs_tests add"]);
    }
    repo.stage(&[]).write(&[(ADD.0, "(")]).run("check --staged").finds(0, &[]);
}

#[test]
fn a_deletion_or_a_test_alone_can_turn_a_test_red() {
    let repo = project(
        "",
        &[
            (
                ADD.0,
                indoc! {"
                    def add(a, b):
                        a += b
                        return a
                "},
            ),
            ADD_TEST,
        ],
    );
    repo.stage(&[(ADD.0, "def add(a, b):\n    return a\n")])
        .run("check --staged")
        .finds(1, &["test_failed tests/test_cart.py::test_add"]);
    repo.git("reset --hard");
    repo.stage(&[("tests/test_more.py", "def test_more(): assert 0\n")])
        .run("check --staged")
        .finds(1, &["test_failed tests/test_more.py::test_more"]);
}

#[test]
fn moving_and_renaming_change_nothing() {
    let code = indoc! {"
        def total(xs):
            s = 0
            for x in xs: s += twice(x)
            return s
        def twice(n): return n * 2
        total([])
    "};
    let moved = indoc! {"
        def double(v):
            return v * 2
        def total(xs):
            whole = 0
            for x in xs:
                whole += double(x)
            return whole
        total([])
    "};
    let repo = Repo::new(&[("a.py", code)]);
    repo.git("rm a.py");
    assert!(repo.commit(&[("b.py", moved)]).run("mutate --base main --list").exits(0).all("mutants").is_empty());
}

#[test]
fn odd_paths_change_nothing() {
    let repo = Repo::new(&[]);
    repo.at("-my \"café\" 'x'").write(&[
        ("pyproject.toml", LIBRARY),
        ("café.py", ADD.1),
        (
            "-odd tests/test_a é.py",
            indoc! {"
                from café import add
                def test_add():
                    assert add(2, 0) == 2
            "},
        ),
    ]);
    let run = repo.commit(&[]).run("check --base main --gate crap,mutation").finds(1, &["survived add"]);
    assert_eq!(run.rows("mutants", "status"), ["killed", "survived"]);
}

#[test]
fn a_submodule_and_links_to_data_and_source_reach_the_tests() {
    let (data, repo) = (Repo::unborn(), project("", &[]));
    data.commit(&[("five.txt", "5")]);
    repo.git(&format!("-c protocol.file.allow=always submodule add {} data", data.root.display()));
    for (target, link) in [("data/five.txt", "want"), ("../../lib/cart.py", ADD.0)] {
        std::os::unix::fs::symlink(target, repo.root.join(link)).unwrap();
    }
    repo.stage(&[("lib/cart.py", ADD.1), (ADD_TEST.0, &ADD_TEST.1.replace("== 5", "== int(open('want').read())"))]);
    let run = repo.run("check --staged --gate crap,mutation").finds(0, &[]);
    assert_eq!(run.rows("mutants", "path status"), ["lib/cart.py killed"; 2]);
}
