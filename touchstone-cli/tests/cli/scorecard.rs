//! The score comes from the records of one exact tree.

use crate::repo::{ADD, ADD_TEST, Repo, row};

fn score(repo: &Repo) -> String {
    row(&repo.run("score").exits(0).json, "score verdict")
}

#[test]
fn only_this_trees_records_count() {
    let repo = Repo::new(&[(".mutation-gated", "")]);
    assert_eq!(score(repo.commit(&[ADD, ADD_TEST])), "0.0 low");
    repo.text("score").says("Run `touchstone check --base main` first.");
    repo.run("check --base main").exits(0);
    assert_eq!(score(&repo), "100.0 high");
    repo.text("score").says("crap         not enabled").says("the regression run stands in");
    repo.text("score --format markdown")
        .says("## Confidence: HIGH, score 100")
        .says("| mutation | pass | A | 15 | ` 2 mutants: 2 killed ` |");
    repo.git("rm add_test.go");
    assert_eq!(score(repo.commit(&[])), "0.0 low");
}

#[test]
fn a_broken_gate_scores_no_more_than_a_failed_one() {
    for command in ["gofmt -w .", "no-such-formatter"] {
        let repo = Repo::new(&[("touchstone.toml", &format!("[cleanliness]\ncommands = ['{command}']"))]);
        repo.commit(&[ADD, ADD_TEST]).run("check --base main");
        assert_eq!(score(&repo), "90.9 medium");
    }
}

#[test]
fn source_that_no_gate_measures_caps_the_verdict_and_waivers_are_listed() {
    let repo = Repo::new(&[]);
    let run = repo.commit(&[ADD, ADD_TEST, ("a.ts", &"x\n".repeat(500))]).run("check --base main").exits(1);
    repo.run(&format!("waive {} --reason=agreed", run.rows("findings", "id")[0])).exits(0);
    assert_eq!(score(repo.commit(&[])), "100.0 medium");
    repo.text("score")
        .says("no gate could measure a.ts")
        .says("(accepted) the branch changes 502 lines, over 400: agreed");
}
