//! The rows of the table. Each makes a branch from a framework's files, runs a gate, and checks the JSON report.

use serde_json::json;

use super::framework::{File, Framework};
use crate::battery::gate;
use crate::repo::{Run, row};

pub(super) fn a_green_suite_is_counted_and_passes(framework: &Framework) {
    let repo = framework.branch(&[], &[framework.source, framework.passing_test]);
    let run = gate(&repo, "regression").finds(0, &[]);
    assert_one_test_passed(&run);
}

pub(super) fn a_test_that_the_change_breaks_is_named_and_blocks(framework: &Framework) {
    let repo = framework.branch(&[framework.source, framework.passing_test], &[framework.wrong_source]);
    assert_only_failure(&gate(&repo, "regression"), framework.passing_test_id);
}

pub(super) fn a_skipped_test_is_not_counted_as_passed(framework: &Framework) {
    let repo = framework.branch(&[], &[framework.source, framework.passing_test, framework.skipped_test]);
    let run = gate(&repo, "regression").finds(0, &[]);
    assert_one_test_passed(&run);
}

pub(super) fn a_test_that_is_red_on_the_base_too_is_left_out(framework: &Framework) {
    let base = [framework.wrong_source, framework.failing_test];
    let repo = framework.branch(&base, &[framework.source, framework.passing_test]);
    let note = format!("test_left_out {}", framework.failing_test_id);
    let run = gate(&repo, "regression").finds(0, &[&note]);
    assert!(only_finding(&run, "message").contains("red on the base too"), "{}", run.text);
    run.says("1 test in 1 suite; 1 left out");
}

pub(super) fn a_case_that_is_red_on_the_base_does_not_excuse_another(framework: &Framework) {
    let repo = framework.branch(&[framework.source, framework.test_with_cases], &[framework.wrong_source]);
    let run = gate(&repo, "regression").exits(1);

    // The case that was red already may have a note of its own.
    let mut blocking = run.all("findings");
    blocking.retain(|finding| finding["blocking"] == true);
    assert_eq!(blocking.len(), 1, "{}", run.text);
    assert_eq!(row(blocking[0], "kind symbol"), format!("test_failed {}", framework.right_case_finding));
    assert!(row(blocking[0], "symbol detail").contains(framework.right_case_id), "{}", run.text);
}

pub(super) fn a_test_that_kills_its_process_is_the_failed_one(framework: &Framework) {
    let repo = framework.branch(&[framework.source, framework.passing_test], &[framework.killing_test]);
    assert_only_failure(&gate(&repo, "regression"), framework.killing_test_id);
}

pub(super) fn a_failure_outside_any_test_is_unmeasured(framework: &Framework) {
    let repo = framework.branch(&[framework.source, framework.passing_test], &[framework.failure_outside_tests]);
    let run = gate(&repo, "regression").says("no database");
    assert_unmeasured(&run);
}

pub(super) fn a_hang_is_unmeasured(framework: &Framework) {
    // Long enough for a busy machine to reach the test that hangs.
    let settings = format!("[languages.{}]\ntest_timeout_seconds = 5\n", framework.language);
    let repo = framework.branch(&[framework.source, framework.passing_test], &[framework.hanging_test]);
    repo.commit_on_main(&[("touchstone.toml", &settings)]);
    let run = gate(&repo, "regression").says("do not end");
    assert_unmeasured(&run);
}

pub(super) fn source_that_does_not_compile_is_unmeasured(framework: &Framework) {
    let repo = framework.branch(&[framework.source, framework.passing_test], &[framework.uncompilable_source]);
    let run = gate(&repo, "regression").says(framework.uncompilable_source.path);
    assert_unmeasured(&run);
}

pub(super) fn coverage_tells_a_covered_function_from_an_uncovered_one(framework: &Framework) {
    let repo = framework.branch(&[], &partly_tested(framework));
    let run = gate(&repo, "crap").finds(1, &[&format!("needs_tests {}", framework.untested_function)]);
    let mut coverage = run.rows("functions", "coverage name");
    coverage.sort();
    assert_eq!(coverage, [format!("0.0 {}", framework.untested_function), format!("1.0 {}", framework.function)]);
}

pub(super) fn an_added_test_is_found_and_is_red_on_the_base(framework: &Framework) {
    let repo = framework.branch(&[framework.wrong_source], &[framework.source, framework.passing_test]);
    let plan = json!({
        "items": [{ "change": "Add, and do not subtract", "kind": "changes", "test": framework.passing_test_id }],
        "probe": framework.passing_test_symbol,
    });
    repo.write(&[("../plan.json", &plan.to_string())]);
    let run = gate(&repo, "behaviors --plan ../plan.json").finds(0, &[]);
    assert_eq!(only_gate(&run, "verdict reason"), "pass 1 test; on the base 1 red, 0 unable to build");
}

pub(super) fn a_removed_test_is_tampering(framework: &Framework) {
    // The file stays, because the finding for a removed file names no test.
    let emptied = File { text: "", ..framework.passing_test };
    let repo = framework.branch(&[framework.source, framework.passing_test], &[emptied]);
    let run = gate(&repo, "tamper").finds(1, &[&format!("test_removed {}", framework.passing_test_symbol)]);
    assert_eq!(only_finding(&run, "path"), framework.passing_test.path);
}

pub(super) fn mutants_get_the_same_verdicts_both_ways_and_name_their_killer(framework: &Framework) {
    let repo = framework.branch(&[], &partly_tested(framework));
    let fast = repo.run("mutate --base main").exits(1);
    let slow = repo.run("mutate --base main --slow").exits(1);
    assert_eq!(fast.rows("mutants", "id"), slow.rows("mutants", "id"));

    let killed = format!("killed {}", framework.passing_test_id);
    assert_every_mutant_is(&fast, framework.function, &killed);
    assert_every_mutant_is(&slow, framework.function, &killed);

    // Only the fast path sees what a test reaches, so `uncovered` also shows that it was taken.
    assert_every_mutant_is(&fast, framework.untested_function, "uncovered null");
    assert_every_mutant_is(&slow, framework.untested_function, "survived null");
}

/// One function with a test, and one without.
fn partly_tested(framework: &Framework) -> [File; 3] {
    [framework.source, framework.passing_test, framework.untested_source]
}

/// Those fields of the report's one gate.
#[track_caller]
fn only_gate(run: &Run, fields: &str) -> String {
    match run.json["gates"].as_array().map(Vec::as_slice) {
        Some([gate]) => row(gate, fields),
        _ => panic!("expected one gate: {}", run.text),
    }
}

/// Those fields of the report's one finding.
#[track_caller]
fn only_finding(run: &Run, fields: &str) -> String {
    let mut findings = run.rows("findings", fields);
    assert_eq!(findings.len(), 1, "{}", run.text);
    findings.remove(0)
}

#[track_caller]
fn assert_one_test_passed(run: &Run) {
    assert_eq!(only_gate(run, "verdict reason"), "pass 1 test in 1 suite", "{}", run.text);
}

#[track_caller]
fn assert_only_failure(run: &Run, test_id: &str) {
    assert_eq!(only_finding(run, "kind symbol blocking"), format!("test_failed {test_id} true"), "{}", run.text);
    assert_eq!(only_gate(run, "verdict"), "fail", "{}", run.text);
    assert_eq!(run.code, 1, "{}", run.text);
}

#[track_caller]
fn assert_unmeasured(run: &Run) {
    assert_eq!(only_gate(run, "verdict"), "unmeasured", "{}", run.text);
    assert_eq!(run.code, 4, "{}", run.text);
}

/// The function has mutants, and each has this status and this killer.
#[track_caller]
fn assert_every_mutant_is(run: &Run, function: &str, status_and_killer: &str) {
    let mut mutants = run.all("mutants");
    mutants.retain(|mutant| mutant["symbol"] == function);
    assert!(!mutants.is_empty(), "`{function}` has no mutants: {}", run.text);
    for mutant in mutants {
        assert_eq!(row(mutant, "status killed_by"), status_and_killer, "{}", run.text);
    }
}
