//! What users stored with release 0.1.0 keeps its meaning.
//!
//! The files are in `tests/stored/0.1.0`, whose README describes them. When a test here fails, fix the code and leave
//! the files as they are.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::repo::{Repo, Run};

const WAIVERS: &str = "touchstone-waivers.toml";

/// A halted run, and a change to what its probe expects.
struct HaltedRun {
    name: &'static str,
    test_file: &'static str,
    assertion: &'static str,
    edited: &'static str,
}

const HALTED_RUNS: [HaltedRun; 3] = [
    HaltedRun { name: "gh-1", test_file: "cart_test.go", assertion: "got != 7", edited: "got != 13" },
    HaltedRun { name: "gh-2", test_file: "tests/test_cart.py", assertion: "total == 7", edited: "total >= 7" },
    HaltedRun { name: "gh-3", test_file: "tests/CartTest.php", assertion: "assertSame(7", edited: "assertSame(13" },
];

fn stored_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.1.0").join(name)
}

fn stored_text(name: &str) -> String {
    fs::read_to_string(stored_path(name)).unwrap()
}

/// The repository that the files are about, on its branch `work`, with the stored policy and waivers committed.
fn shop() -> Repo {
    let repo = Repo::unborn();
    let history = File::open(stored_path("shop.fast-import")).unwrap();
    Run::from(repo.command("git", "fast-import").stdin(history).output().unwrap()).exits(0);
    repo.git("switch --force work");
    for name in [".crap-gated", "touchstone.toml", WAIVERS] {
        repo.write(&[(name, &stored_text(name))]);
    }
    repo.commit(&[]);
    repo
}

/// What `check --base main` printed for the shop.
fn stored_report() -> Run {
    let text = stored_text("report.json");
    Run { code: 1, json: serde_json::from_str(&text).unwrap(), text }
}

/// Puts a run's record where the pipeline keeps it, and returns the record.
fn restore_record(repo: &Repo, run: &HaltedRun) -> Value {
    let text = stored_text(&format!("runs/{}.json", run.name)).replace("{root}", repo.root.to_str().unwrap());
    repo.write(&[(&format!(".claude/touchstone-runs/{}.json", run.name), &text)]);
    serde_json::from_str(&text).unwrap()
}

/// Makes one of the pipeline's calls, and returns its result.
fn call(name: &str, request: &Value) -> Value {
    let reply = touchstone::new().answer(name, &request.to_string());
    let mut reply: Value = serde_json::from_str(&reply).unwrap();
    assert_eq!(reply["error"], Value::Null);
    reply["result"].take()
}

/// Later releases may add fields, but each stored one has to keep its value.
#[track_caller]
fn assert_keeps(today: &Value, stored: &Value, place: &str) {
    match (today, stored) {
        (_, Value::Object(fields)) => {
            for (name, value) in fields {
                assert_keeps(&today[name], value, &format!("{place}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(stored_items)) if items.len() == stored_items.len() => {
            for (item, stored_item) in items.iter().zip(stored_items) {
                assert_keeps(item, stored_item, place);
            }
        }
        _ => assert_eq!(today, stored, "{place}"),
    }
}

#[test]
fn the_same_findings_are_waived_by_the_same_ids_and_digests() {
    let today = shop().run("check --base main").exits(1);
    let stored = stored_report();

    let fields = "id kind path symbol code blocking waiver";
    let found = BTreeSet::from_iter(today.rows("findings", fields));
    for finding in stored.rows("findings", fields) {
        assert!(found.contains(&finding), "{finding} is not among {found:#?}");
    }

    let mut blocking = today.rows("findings", "blocking id");
    blocking.retain(|finding| finding.starts_with("true"));
    assert_eq!(blocking, ["true 91589efeaeb7"], "only the waiver that is merely proposed blocks");
}

#[test]
fn dead_code_is_waived_in_each_language() {
    // In Python and PHP a mention in any file keeps a name alive, so the lines that only describe a waiver are left out.
    let waivers = stored_text(WAIVERS);
    let mut lines: Vec<&str> = waivers.lines().collect();
    lines.retain(|line| !line.starts_with("finding =") && !line.starts_with("path ="));
    let repo = shop();
    repo.commit(&[(WAIVERS, &lines.join("\n"))]);

    let mut found = repo.run("check --base main --gate deadcode").exits(0).rows("findings", "kind symbol");
    found.retain(|finding| finding != "looser_policy");
    found.sort();
    assert_eq!(found, ["dead Cart::nested", "dead _nested", "dead nested", "test_only _double", "test_only double"]);
}

#[test]
fn the_markers_thresholds_and_exemptions_hold() {
    let repo = shop();
    repo.git(&format!("rm {WAIVERS}"));
    repo.commit(&[]).git("branch --force main");
    // With full coverage, a function's CRAP score is its cyclomatic complexity.
    let mut source = String::new();
    let mut calls = String::new();
    for complexity in [5, 6, 9, 10] {
        let conditions = vec!["ok"; complexity].join(" && ");
        source += &format!("func of{complexity}(ok bool) bool {{ return {conditions} }}\n");
        calls += &format!("of{complexity}(true)\n");
    }
    let test = format!("func TestAll(t *testing.T) {{\n{calls}}}");
    repo.commit(&[
        ("limits/limits.go", &source),
        ("limits/limits_test.go", &test),
        ("legacy/untested.go", "func untested(a int) int { return a + 1 }"),
        ("web/unsupported.ts", "export const price = 1;"),
    ]);
    repo.run("check --base main --gate crap").finds(1, &["hard of10", "soft of6", "soft of9"]);

    // `touchstone.toml` allows 30, but the marker wins.
    shop().run("check --base main --gate complexity").says("cognitive complexity 21, over 12");
}

#[test]
fn the_pipeline_reads_its_settings() {
    let repo = shop();
    repo.git("remote add origin .");
    let start = call("start", &json!({ "repo": repo.root, "ticket": "SHOP-4" }));
    let settings = json!({
        "model": "large",
        "triage_model": "small",
        "allowed_tools": ["Bash(make *)"],
        "evidence_commands": ["git log"],
        "house_rules": ["Prices are whole cents."],
        "handoff": "true",
        "ci_minutes": 5.0,
        "tracker": {
            "kind": "linear",
            "mcp_server": "tickets",
            "mcp_tool": "get_issue",
            "mcp_arguments": { "id": "{ticket}" },
        },
    });
    assert_keeps(&start["settings"], &settings, "settings");
    assert_eq!(start["run"]["base"], "main");
}

#[test]
fn show_reads_the_report() {
    let repo = shop();
    let stored = stored_report();
    repo.write(&[("report.json", &stored.text)]);
    assert_keeps(&repo.run("show report.json").json, &stored.json, "report");
    repo.text("show report.json").says("91589efeaeb7").says("8 mutants: 1 killed, 5 survived, 2 uncovered; 6 waived");
}

#[test]
fn runs_reads_the_records() {
    let repo = shop();
    for run in &HALTED_RUNS {
        restore_record(&repo, run);
    }
    let summary = json!({
        "version": "0.1.0",
        "runs": 3,
        "merged": 0,
        "halts_by_phase": { "battery": 3 },
        "cost_per_line": 0.25,
        "mean_rounds": 3.0,
    });
    assert_keeps(&repo.run("runs").exits(0).json, &json!({ "versions": [summary], "problems": [] }), "runs");
}

#[test]
fn a_halted_run_resumes_with_all_that_it_recorded() {
    let repo = shop();
    repo.git("remote add origin .");
    let mut record = restore_record(&repo, &HALTED_RUNS[0]);
    let start = call("start", &json!({ "repo": repo.root, "ticket": "1" }));
    // These two say who wrote the record last.
    record["version"] = start["run"]["version"].clone();
    record["format"] = start["run"]["format"].clone();
    assert_keeps(&start["run"], &record, "run");
}

#[test]
fn a_frozen_probe_is_recognised_until_it_is_edited() {
    let repo = shop();
    for run in &HALTED_RUNS {
        let record = restore_record(&repo, run);
        let folder = format!(".claude/worktrees/{}", run.name);
        repo.git(&format!("worktree add {folder} fix/{}", run.name));
        assert_eq!(call("inspect", &record)["halt"], Value::Null, "{}", run.test_file);

        let worktree = repo.at(folder);
        let edited = worktree.read(run.test_file).replace(run.assertion, run.edited);
        worktree.commit(&[(run.test_file, &edited)]);
        assert_eq!(call("inspect", &record)["halt"]["code"], "probe_changed", "{}", run.test_file);
    }
}
