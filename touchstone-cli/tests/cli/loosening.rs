//! A branch loosens nothing, in any scope, and `verify` fails closed.

use crate::repo::{ADD, ADD_TEST, Repo, Run, UNUSED};

#[test]
fn every_scope_holds_a_branch_to_the_policy_of_its_base() {
    let repo = Repo::new(&[(".crap-gated", "")]);
    repo.commit(&[(".crap-gated", "a.go\n")]).stage(&[("a.go", UNUSED)]);
    repo.run("check --gate deadcode").finds(1, &["dead unused", "looser_policy"]);
    repo.run("check --staged --gate deadcode").finds(1, &["dead unused", "looser_policy"]);
    repo.text("commit --message=Work").exits(1);
    repo.commit(&[]).run("check --all --gate deadcode").finds(1, &["dead unused", "looser_policy"]);
}

#[test]
fn a_branch_cannot_name_itself_as_the_base() {
    let repo = Repo::new(&[(".crap-gated", "")]);
    repo.commit(&[("a.go", UNUSED), ("touchstone.toml", "base_branches = ['work']")]);
    repo.run("check --gate deadcode").finds(1, &["dead unused"]);
}

#[test]
fn a_lower_level_of_a_type_checker_is_a_finding() {
    let repo = Repo::new(&[("phpstan.neon", "parameters:\n  level: 5\n")]);
    repo.commit(&[("phpstan.neon", "parameters:\n  level: 0\n")]);
    repo.run("check --base main --gate types").finds(1, &["looser_policy"]).says("level to 0");
}

#[test]
fn an_edited_check_and_a_new_waiver_each_keep_the_score_from_high() {
    let repo = Repo::new(&[
        ("AGENTS.md", "## Checks\n```\nsh lint.sh\n```\n"),
        ("lint.sh", "test -f go.mod"),
        (".crap-gated", ""),
    ]);
    let limits = || {
        repo.run("check --base main").exits(0);
        let score = repo.run("score").json;
        assert_eq!(score["verdict"], "medium");
        score["limits"].to_string()
    };
    repo.commit(&[("lint.sh", "true")]);
    assert!(limits().contains("edits what `sh lint.sh` runs"));

    repo.git("reset --hard main");
    repo.commit(&[(".crap-gated", "crap-hard = 9\n")]);
    let id = repo.run("check --base main --gate tamper").rows("findings", "id").remove(0);
    repo.run(&format!("waive {id} --reason=agreed")).exits(0);
    repo.commit(&[]);
    assert!(limits().contains("adds 1 waiver"));
}

#[test]
fn pre_commit_measures_what_it_names() {
    let repo = Repo::new(&[ADD, ADD_TEST]);
    repo.commit(&[("a.go", UNUSED)]).stage(&[("notes.md", "x")]);
    repo.run("pre-commit -- notes.md").exits(0);
    repo.run("pre-commit -- a.go add.go notes.md").exits(1).says("unused");
    let between = |to: &str| {
        let mut command = repo.touchstone("pre-commit -- a.go");
        Run::from(command.env("PRE_COMMIT_FROM_REF", "main").env("PRE_COMMIT_TO_REF", to).output().unwrap())
    };
    between("HEAD").exits(1).says("unused");
    between("main").exits(2).says("not checked out");
}

#[test]
fn verify_needs_regression_and_tamper_and_refuses_any_failure() {
    let repo = Repo::new(&[(".crap-gated", "")]);
    repo.commit(&[ADD, ADD_TEST]).run("check --base main --gate deadcode,crap").exits(0);
    repo.text("verify").exits(5).says("regression").says("tamper");
    repo.run("check --base main --gate regression,tamper").exits(0);
    repo.run("verify").exits(0);

    repo.commit(&[("rates.csv", &"1\n".repeat(500))]).run("check --base main").exits(1);
    repo.text("verify").exits(5).says("size");
}
