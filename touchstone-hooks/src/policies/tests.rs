//! Tests each policy on both sides of its rule.

use std::path::Path;

use super::comment::Comment;
use super::*;
use crate::Decision;
use touchstone_core::client::Checkout;
use touchstone_core::{Finding, FindingKind, Gate, RecordedGate, Verdict, Verification};

#[test]
fn configured_bases_replace_the_usual_ones() {
    let remote_defaults = ["live".to_owned()];
    let is_base = |branch, configured: &[String]| base_branch::is_base(branch, configured, remote_defaults.iter());
    assert!(is_base("main", &[]));
    assert!(is_base("live", &[]));
    assert!(!is_base("work", &[]));

    let configured = ["next".to_owned()];
    assert!(!is_base("main", &configured));
    assert!(is_base("next", &configured));
}

#[test]
fn only_a_new_comment_is_held_to_the_rules() {
    let marker = "# no rule\n\n todo \n";
    let before = "# TODO a";
    let after = r"todo
# TODO b
# TODO a
# no rule
";
    let rules = comment::rules(marker).unwrap();
    let before = comment::comments(None, "a.sh", before.as_bytes());
    let after = comment::comments(None, "a.sh", after.as_bytes());
    let complaints = comment::complaints(&rules, "a.sh", before, after);
    assert_eq!(complaints, [r#"a.sh:2: the comment "TODO b" breaks the rule `todo`"#]);
    assert!(comment::judge(&complaints).is_some());
    assert!(comment::judge(&[]).is_none());
}

#[test]
fn a_heading_is_not_a_comment() {
    let page = r"# Title
<!-- a -->
";
    assert_eq!(comment::comments(None, "a.md", page.as_bytes()), [Comment { line: 2, text: "a".to_owned() }]);
}

#[test]
fn only_the_comments_before_the_code_can_call_a_file_generated() {
    let is_refused = |path, header| generated::judge(Path::new(path), header).is_some();

    let after_other_comments = r"/* A licence */
// More
// @generated
";
    assert!(is_refused("a.go", after_other_comments));

    let after_code_on_a_comments_line = r"/* a */x
// @generated
";
    assert!(!is_refused("a.go", after_code_on_a_comments_line));

    let after_code = r"package a
// @generated
";
    assert!(!is_refused("a.go", after_code));

    let after_an_empty_comment = r"<!---->
<!-- @generated -->";
    assert!(is_refused("a.md", after_an_empty_comment));

    assert!(!is_refused("a.md", "# @generated\n"));
    assert!(!is_refused("a.txt", "# @generated\n"));
}

#[test]
fn a_guide_is_known_by_its_name_and_its_kind() {
    assert!(guide::is_guide("CONTRIBUTING"));
    assert!(guide::is_guide("Development.RST"));
    assert!(!guide::is_guide("contributing.png"));
    assert!(!guide::is_guide("README.md"));
}

#[test]
fn a_person_decides_on_all_waivers_but_fanouts() {
    let finding = |kind| Finding::new(kind, "", "", "");
    assert!(person::about_waiver(Some(&finding(FindingKind::Fanout))).is_none());
    assert!(person::about_waiver(Some(&finding(FindingKind::Dead))).is_some());
    assert!(person::about_waiver(None).is_some());
}

#[test]
fn a_person_decides_on_edits_to_policy_and_records() {
    assert!(person::about_edit(".crap-gated", false).is_some());
    assert!(person::about_edit("a", true).is_some());
    assert!(person::about_edit("a", false).is_none());
}

#[test]
fn a_pull_request_is_refused_with_the_gates_that_it_lacks() {
    let gates = vec![
        RecordedGate { gate: Gate::Deadcode, verdict: Some(Verdict::Pass) },
        RecordedGate { gate: Gate::Crap, verdict: Some(Verdict::Fail) },
        RecordedGate { gate: Gate::Mutation, verdict: None },
    ];
    let lacking = Verification { commit: "a".repeat(40), base: "main".into(), verified: false, gates };
    let refusal = pull_request::judge(&lacking, false);
    assert!(matches!(refusal, Some(Decision::Refuse(text)) if text.contains("record for crap, mutation.")));

    let verified = Verification { verified: true, ..lacking };
    assert_eq!(pull_request::judge(&verified, false), None);
}

#[test]
fn an_agent_keeps_out_of_its_repositorys_other_worktrees() {
    let checkout = |root: &str, repository: &str| Checkout {
        root: root.into(),
        git_dir: root.into(),
        common_dir: repository.into(),
    };
    let ticket = checkout("ticket", "a");
    assert!(worktree::judge(&ticket, &ticket, "f").is_none());
    assert!(worktree::judge(&ticket, &checkout("main", "a"), "f").is_some());
    assert!(worktree::judge(&ticket, &checkout("other", "b"), "f").is_none());
}
