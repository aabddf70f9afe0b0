//! The hook's verdicts on commands.

use indoc::indoc;
use serde_json::json;

use crate::hooked::{MARKERS, cloned};
use crate::repo::Repo;

#[test]
fn each_command_of_the_table_gets_its_verdict() {
    let repo = cloned(&MARKERS);
    for (name, branch) in [("plain", "work"), ("onmain", "main")] {
        let other = repo.at(format!("../{name}"));
        other.write(&[("go.mod", "")]).git("init --initial-branch=main");
        other.commit(&[]).git("branch work");
        other.git(&format!("switch {branch}"));
        other.git("remote add origin ../acme/shop.git");
    }
    repo.write(&[(
        "../gitconfig",
        indoc! {"
            [alias]
            ci = commit
            st = status
            save = !git add -A && git commit
        "},
    )]);
    let rows = include_str!("commands.txt").lines().filter(|line| !line.starts_with('#'));
    let is_wrong = |row: &str| {
        let (verdict, command) = row.split_at(8);
        let run = repo.bash(&command.replace('⏎', "\n"));
        let (decision, words) = match verdict.trim() {
            "commit" => ("deny", "Run `touchstone commit`"),
            "base" => ("deny", "is a base branch"),
            "record" => ("deny", "touchstone check --base"),
            "plain" => ("deny", "plain command"),
            "pipe" => ("deny", "pipefail"),
            other => (other, ""),
        };
        (run.decision() != decision || !run.text.contains(words)).then(|| format!("{row}\n    {}", run.text))
    };
    assert!(rows.clone().count() >= 150);
    let wrong: Vec<String> = rows.filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_passing_record_opens_the_way_for_that_commit_and_that_base_alone() {
    let repo = cloned(&MARKERS);
    repo.run("check --base origin/main --gate deadcode,crap,regression,tamper,mutation").exits(0);
    for command in ["gh pr create", "gh pr ready", "git push origin work:main", "git switch main && git merge work"] {
        repo.bash(command).decides("allow");
    }
    let open = |commit: &str, base| {
        repo.write(&[("../pull-request", &json!({ "headRefOid": commit, "baseRefName": base }).to_string())])
    };
    open(&repo.git("rev-parse HEAD"), "main").bash("gh pr merge 7").decides("allow");
    open(&"1".repeat(40), "main").bash("gh pr merge 7").decides("ask");
    repo.commit(&[("notes.md", "x")]).bash("gh pr create").decides("deny");
    repo.bash("gh pr create --head topic").decides("allow");
    repo.git("push origin topic:develop");
    repo.run("check --base origin/main --gate deadcode,crap,regression,tamper,mutation").exits(0);
    open(&repo.git("rev-parse HEAD"), "develop").bash("gh pr ready").decides("deny").says("--base origin/develop");
}

#[test]
fn an_mcp_tool_is_judged_as_gh_is() {
    let repo = cloned(&MARKERS);
    let create = |draft| json!({ "owner": "acme", "repo": "shop", "head": "work", "base": "main", "draft": draft });
    repo.before("mcp__github__create_pull_request", create(false)).decides("deny");
    repo.before("mcp__github__create_pull_request", create(true)).decides("allow");
    repo.before("mcp__github__merge_pull_request", json!({ "pullNumber": 7 })).decides("ask");
    repo.before("mcp__github__push_files", json!({ "branch": "main" })).decides("deny");
    repo.before("mcp__github__push_files", json!({ "branch": "work" })).decides("allow");
}

#[test]
fn base_branches_follow_the_remote_and_the_setting() {
    let alone = Repo::new(&[]);
    alone.git("switch main");
    alone.bash("git commit").decides("allow");
    let repo = cloned(&[]);
    repo.git("push origin work");
    repo.git("remote set-head origin work");
    repo.bash("git commit").decides("deny");
    repo.write(&[("touchstone.toml", "base_branches = ['topic']")]);
    repo.bash("git commit; git switch main; git commit").decides("allow");
    repo.bash("git switch topic; git commit").decides("deny");
}

#[test]
fn a_marker_that_is_only_staged_in_the_main_checkout_arms_every_worktree() {
    let repo = cloned(&[]);
    repo.git("worktree add ../linked topic");
    let linked = repo.at("../linked");
    linked.bash("git commit").decides("allow");
    repo.stage(&[(".crap-gated", "")]);
    linked.bash("git commit").decides("deny");
    std::fs::remove_file(repo.root.join(".crap-gated")).unwrap();
    linked.bash("git commit").decides("deny");
}

#[test]
fn without_a_marker_only_the_policies_that_always_apply_refuse() {
    let repo = cloned(&[("CONTRIBUTING.md", "")]);
    let always = ["is a base branch", "pipefail"];
    for row in include_str!("commands.txt").lines().filter(|line| !line.starts_with('#')) {
        let run = repo.bash(&row[8..].replace('⏎', "\n"));
        assert!(
            run.decision() == "allow" || always.iter().any(|words| run.text.contains(words)),
            "{row}: {}",
            run.text
        );
    }
    repo.edit("add.go").decides("allow");
}
