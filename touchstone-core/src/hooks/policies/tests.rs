//! Each policy at its edges.

use std::path::Path;

use super::*;
use crate::hooks::Decision;
use crate::host::checkout::Checkout;
use crate::{Finding, FindingKind, Gate, RecordedGate, Verdict, Verification};

#[test]
fn configured_bases_replace_the_usual_ones() {
    let is_base = |branch, configured: &[String]| base_branch::is_base(branch, configured, ["live".to_owned()].iter());
    assert_eq!(["main", "live", "work"].map(|branch| is_base(branch, &[])), [true, true, false]);
    assert_eq!(["main", "next"].map(|branch| is_base(branch, &["next".into()])), [false, true]);
}

#[test]
fn only_a_new_comment_is_held_to_the_rules() {
    let rules = comment::rules("# no rule\n\n todo \n").unwrap();
    let comments = |path, text: &str| comment::comments(None, path, text.as_bytes());
    let (before, now) = (comments("a.sh", "# TODO a\n"), comments("a.sh", "todo\n# TODO b\n# TODO a\n# no rule\n"));
    let complaints = comment::complaints(&rules, "a.sh", before, now);
    assert_eq!(complaints, ["a.sh:2: the comment \"TODO b\" breaks the rule `todo`"]);
    assert!(comment::judge(&complaints).is_some() && comment::judge(&[]).is_none());
    assert_eq!(comments("a.md", "# Title\n<!-- a -->\n"), [(2, "a".to_owned())]);
}

#[test]
fn only_the_comments_before_the_code_can_call_a_file_generated() {
    let cases = [
        ("a.go", "/* A licence */\n// More\n// @generated\n", true),
        ("a.go", "/* a */x\n// @generated\n", false),
        ("a.go", "package a\n// @generated\n", false),
        ("a.md", "<!---->\n<!-- @generated -->", true),
        ("a.md", "# @generated\n", false),
        ("a.txt", "# @generated\n", false),
    ];
    for (path, start, expected) in cases {
        assert_eq!(generated::judge(Path::new(path), start).is_some(), expected, "{start}");
    }
}

#[test]
fn a_guide_is_known_by_its_name_and_its_kind() {
    let names = ["CONTRIBUTING", "Development.RST", "contributing.png", "README.md"];
    assert_eq!(names.map(guide::is_guide), [true, true, false, false]);
}

#[test]
fn a_person_decides_on_policy_and_on_all_waivers_but_fanouts() {
    let asks = |kind: Option<FindingKind>| {
        person::about_waiver(kind.map(|kind| Finding::new(kind, "", "", "")).as_ref()).is_some()
    };
    assert_eq!([Some(FindingKind::Fanout), Some(FindingKind::Dead), None].map(asks), [false, true, true]);
    let edits = [(".crap-gated", false), ("a", true), ("a", false)];
    assert_eq!(edits.map(|(file, is_record)| person::about_edit(file, is_record).is_some()), [true, true, false]);
}

#[test]
fn a_pull_request_is_refused_with_the_gates_that_it_lacks() {
    let verdicts = [(Gate::Deadcode, Some(Verdict::Pass)), (Gate::Crap, Some(Verdict::Fail)), (Gate::Mutation, None)];
    let gates = verdicts.map(|(gate, verdict)| RecordedGate { gate, verdict }).into();
    let lacking = Verification { commit: "a".repeat(40), base: "main".into(), verified: false, gates };
    let refusal = pull_request::judge(&lacking, false);
    assert!(matches!(refusal, Some(Decision::Refuse(text)) if text.contains("record for crap, mutation.")));
    assert_eq!(pull_request::judge(&Verification { verified: true, ..lacking }, false), None);
}

#[test]
fn an_agent_keeps_out_of_its_repositorys_other_worktrees() {
    let at = |root: &str, common: &str| Checkout { root: root.into(), git_dir: root.into(), common_dir: common.into() };
    let edited = [at("ticket", "a"), at("main", "a"), at("other", "b")];
    assert_eq!(edited.map(|edited| worktree::judge(&at("ticket", "a"), &edited, "f").is_some()), [false, true, false]);
}
