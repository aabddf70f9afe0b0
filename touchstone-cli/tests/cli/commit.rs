//! `touchstone commit` commits exactly the tree that passed.

use crate::repo::{ADD, ADD_TEST, Repo, Run, UNUSED};

#[test]
fn all_and_paths_measure_what_git_would_commit() {
    let repo = Repo::new(&[ADD, ADD_TEST, ("notes.md", "old")]);
    repo.write(&[("add.go", &format!("{}\n{UNUSED}", ADD.1)), ("notes.md", "new")]);
    let before = repo.state();
    repo.run("commit -am All").finds(1, &["dead unused", "needs_tests unused"]);
    assert_eq!(repo.state(), before);
    repo.git("add add.go");
    repo.run("commit -m Notes -- notes.md").exits(0);
    assert_eq!(repo.git("show --format=%s --name-only"), "Notes\n\nnotes.md");
    assert_eq!(repo.git("status --porcelain"), "M  add.go");
}

#[test]
fn an_amended_commit_is_measured_whole() {
    let repo = Repo::new(&[]);
    repo.commit(&[ADD]).run("commit --amend --no-edit").finds(1, &["needs_tests Add"]);
    repo.stage(&[ADD_TEST]).run("commit --amend --no-edit").exits(0);
    assert_eq!(repo.git("rev-list --count main..HEAD"), "1");
}

#[test]
fn a_merge_keeps_both_parents_and_is_judged_on_what_differs_from_both() {
    let repo = Repo::new(&[]);
    repo.commit(&[("ours.go", "func ours() { _ = 1 }")]).git("switch main");
    repo.commit(&[("theirs.go", "func theirs() { _ = 2 }")]).git("switch work");
    repo.git("merge --no-commit main");
    repo.stage(&[ADD]).run("commit --no-edit").finds(1, &["needs_tests Add"]);
    repo.stage(&[ADD_TEST]).run("commit --no-edit").exits(0);
    assert_eq!(repo.git("rev-parse HEAD^2"), repo.git("rev-parse main"));
}

#[test]
fn a_tree_that_a_hook_changes_is_measured_again() {
    let repo = Repo::new(&[]);
    repo.script(".git/hooks/pre-commit", &format!("printf 'package m\\n{UNUSED}\\n' >late.go; git add late.go"));
    repo.stage(&[ADD, ADD_TEST]).run("commit -m Add").finds(1, &["dead unused", "needs_tests unused"]);
    assert_eq!(repo.git("rev-list --count main..HEAD"), "0");
}

#[test]
fn the_users_hooks_and_gits_own_errors_still_count() {
    let repo = Repo::new(&[]);
    repo.text("commit -m Empty").exits(1).says("nothing to commit");
    repo.script(".git/hooks/commit-msg", "echo 'say why' >&2; exit 1");
    repo.stage(&[("notes.md", "")]).text("commit -m Notes").exits(1).says("say why");
    repo.stage(&[ADD]).run("commit --no-verify -m Add").finds(1, &["needs_tests Add"]);
}

#[test]
fn a_named_key_signs_and_a_hardware_key_is_refused() {
    let repo = Repo::new(&[]);
    assert!(repo.command("ssh-keygen", "-q -t ed25519 -f ../key -N").arg("").status().unwrap().success());
    repo.stage(&[("notes.md", "")]);
    let commit = |key: &str| {
        Run::from(repo.touchstone("commit -m Signed").env("CRAP_SIGNING_KEY", repo.outside(key)).output().unwrap())
    };
    commit("id_ed25519_sk").exits(2).says("hardware key");
    commit("key").exits(0);
    assert!(repo.git("cat-file commit HEAD").contains("BEGIN SSH SIGNATURE"));
}
