//! Each rule at its edges.

use std::collections::BTreeSet;

use super::behaviors::Ending;
use super::*;
use crate::analysis::change::ChangedPart;
use crate::analysis::complexity::Counts;
use crate::analysis::diagnostics::Diagnostic;
use crate::analysis::outline::{Outline, Part};
use crate::analysis::reach::Life;
use crate::language::{Coverage, Edit, Mutant, Region, Role};
use crate::policy::Policy;
use crate::policy::battery::FanoutRule;
use crate::{CrapStatus, FunctionScore, Gate, ItemKind, MutantResult, MutantStatus, Operator};

/// `None` for no finding, and otherwise whether it blocks.
fn blocks(finding: Option<Finding>) -> Option<bool> {
    finding.map(|finding| finding.blocking)
}

/// Its header is line 1, and its body lines 2 to 9.
fn function(cyclomatic: u32, cognitive: u32) -> Part {
    Part {
        symbol: "f".into(),
        role: Role::Function,
        range: 0..0,
        start: (1, 1),
        end: (9, 80),
        code: "code".into(),
        counts: Counts { cyclomatic, cognitive, branches: vec![(3, "if")] },
        line: 1,
        body_start: Some((2, 1)),
        name: None,
        words: Vec::new(),
    }
}

fn changed<T>(now: &Part, before: Option<&Part>, judge: impl Fn(&ChangedPart<'_>) -> T) -> T {
    let file = &Outline { path: "a".into(), source: [].into(), parts: Vec::new(), broken: Vec::new() };
    judge(&ChangedPart { file, part: now, lines: &BTreeSet::new(), before: before.map(|part| (file, part)) })
}

#[test]
fn a_verdict_is_that_of_the_worst_finding() {
    let verdict = |kind, is_commit| {
        let report = GateReport::of(Gate::Deadcode, "", vec![Finding::new(kind, "a", "f", "")]);
        judge(report, &Waivers::default(), is_commit).verdict
    };
    assert_eq!([false, true].map(|at| verdict(FindingKind::TestOnly, at)), [Verdict::Fail, Verdict::Pass]);
    assert_eq!([false, true].map(|at| verdict(FindingKind::Dead, at)), [Verdict::Fail; 2]);
    assert_eq!([false, true].map(|at| verdict(FindingKind::Soft, at)), [Verdict::Pass; 2]);
    assert_eq!(verdict(FindingKind::Unmeasured, true), Verdict::Unmeasured);
    assert_eq!([1, 2].map(|line| unparsed("a", line, b"").next.contains("8 MB")), [true, false]);
}

#[test]
fn a_test_has_to_end_as_its_plan_says() {
    use Ending::*;
    let (changes, preserves) = (Some(ItemKind::Changes), Some(ItemKind::Preserves));
    let cases = [
        (Red, Red, None, false, Some(true)),
        (NotRun, Red, None, false, Some(false)),
        (NotRun, Red, None, true, Some(true)),
        (NotRun, Red, changes, false, Some(true)),
        (Green, Green, None, false, None),
        (Green, Green, changes, false, Some(true)),
        (Green, Red, changes, true, None),
        (Green, Unbuilt, changes, false, None),
        (Green, Unbuilt, changes, true, Some(true)),
        (Green, Green, preserves, false, None),
        (Green, Unbuilt, preserves, false, Some(true)),
    ];
    for (now, on_base, kind, is_strict, expected) in cases {
        let (path, symbol, shows_a_bug, is_always_skipped) = ("a", "t", is_strict, is_strict);
        let test = behaviors::Evidence { path, symbol, line: 7, now, on_base, kind, shows_a_bug, is_always_skipped };
        let found = behaviors::judge(&test).map(|finding| (finding.blocking, finding.line));
        assert_eq!(found, expected.map(|blocking| (blocking, 7)), "{now:?} {on_base:?} {kind:?}");
    }
    assert!(!behaviors::none_red("a").blocking);
}

#[test]
fn a_check_blocks_unless_it_is_advisory_or_was_red() {
    let cases = [(false, false), (true, false), (false, true)];
    assert_eq!(
        cases.map(|(red, advisory)| checks::finding("a", "b", "", red, advisory).blocking),
        [true, false, false]
    );
    let notes = "## Checks\n````\n```\na\n````b\n````\n# Checks\n```\nno\n```";
    assert_eq!(checks::commands(notes, "Checks"), ["```", "a", "````b"]);
    assert_eq!(checks::commands("````\n```\n````b\n## Checks\n````\n## Checks\n```\na\n```", "Checks"), ["a"]);
    assert!(checks::commands("## Checks\n# Checks\n```\nno\n```", "Checks").is_empty());
}

#[test]
fn complexity_blocks_what_is_over_a_limit_and_has_grown() {
    let cases = [
        ((10, 15), None, false),
        ((11, 0), None, true),
        ((1, 16), None, true),
        ((12, 0), Some(11), true),
        ((12, 0), Some(12), false),
        ((12, 0), Some(13), false),
    ];
    for ((cyclomatic, cognitive), old, expected) in cases {
        let (now, before) = (function(cyclomatic, cognitive), old.map(|old| function(old, 0)));
        let found = changed(&now, before.as_ref(), |function| complexity::judge(function, 15.0));
        assert_eq!(
            found.and_then(|finding| finding.code).as_deref(),
            expected.then_some("code"),
            "{cyclomatic} {old:?}"
        );
    }
}

fn covered(ran: &[u32], missed: &[u32]) -> crap::Covered {
    let mut coverage = Coverage::default();
    [ran, missed].concat().iter().for_each(|line| coverage.add("a", Region::of_line(*line), ran.contains(line)));
    crap::Covered::of(&coverage, "a", &function(1, 0))
}

#[test]
fn coverage_is_the_share_of_the_body_that_ran() {
    assert_eq!(
        [covered(&[1, 2, 3, 4], &[5]), covered(&[1], &[]), covered(&[], &[])].map(|c| c.share),
        [0.75, 0.0, 0.0]
    );
    assert_eq!([4, 5].map(|line| covered(&[4], &[5]).ran_all_of(&[line].into())), [true, false]);
    assert_eq!([9.0, 10.05, 10.06].map(|score| crap::is_no_worse(score, 10.0)), [true, true, false]);
    let lenient =
        Policy::read(&[], |file| Ok((file == ".crap-gated").then(|| "crap-soft = 48\ncrap-hard = 99".into())));
    assert_eq!(crap::status(16, 0.5, Role::Function, &lenient.unwrap()), CrapStatus::Ok);
    assert_eq!(crap::score(3, 0.75), 3.140625);
}

#[test]
fn a_crap_finding_names_its_limit_and_the_lines_to_cover() {
    let policy = Policy::read(&[], |_| Ok(None)).unwrap();
    let said = |cyclomatic, cognitive, coverage, status| {
        let (path, name) = ("a".into(), "f".into());
        let row = FunctionScore { path, name, line: 1, cyclomatic, cognitive, coverage, crap: 9.0, status };
        let missed = covered(&[2], &[3, 4, 6]);
        let found = changed(&function(1, 0), None, |function| crap::findings(function, &row, &missed, None, &policy));
        assert!(found.iter().all(|finding| finding.code.is_some()));
        Vec::from_iter(found.into_iter().map(|f| format!("{} {} {}", f.message, f.next, f.detail.unwrap_or_default())))
    };
    assert!(said(1, 15, 1.0, CrapStatus::Ok).is_empty());
    let cases = [
        (said(1, 16, 1.0, CrapStatus::Ok), "cognitive complexity 16, over 15"),
        (said(4, 0, 0.0, CrapStatus::NeedsTests), "no test runs `f`"),
        (said(4, 0, 0.25, CrapStatus::NeedsTests), "coverage 25%), over 6"),
        (said(8, 0, 0.5, CrapStatus::Hard), "cover the remaining lines. uncovered lines: 3-4, 6\nbranches: if (3)"),
        (said(9, 0, 1.0, CrapStatus::Hard), "tests alone cannot"),
    ];
    for (found, words) in cases {
        assert!(found.concat().contains(words), "{found:?}");
    }
}

#[test]
fn code_is_reported_when_the_change_lowers_its_life() {
    use Life::*;
    let cases: [(_, &[_], _, _); 7] = [
        (Alive, &[None], true, Some(FindingKind::PossiblyDead)),
        (Alive, &[None], false, None),
        (Alive, &[Some(Alive)], true, None),
        (Dead, &[None], false, Some(FindingKind::Dead)),
        (Dead, &[Some(TestsOnly)], false, Some(FindingKind::Dead)),
        (Dead, &[Some(Alive), Some(Dead)], false, None),
        (TestsOnly, &[Some(Alive)], false, Some(FindingKind::TestOnly)),
    ];
    for (life, before, unmentioned, expected) in cases {
        let evidence = deadcode::Evidence { path: "a", symbol: "f", code: "", life, before, unmentioned };
        assert_eq!(deadcode::judge(&evidence).map(|finding| finding.kind), expected, "{life:?} {before:?}");
    }
}

#[test]
fn a_companion_is_in_three_commits_and_in_half_and_blocks_if_it_is_in_all() {
    let found = |together: usize, apart: usize, others: usize| {
        let with: Vec<String> = ["a".into(), "b".into()].into_iter().chain((0..others).map(|_| "a".into())).collect();
        let commits = [vec![&with[..]; together], vec![&with[..1]; apart]].concat();
        fanout::companions("a", &commits).pop().map(|(path, tie)| fanout::missing(path, &[tie]))
    };
    assert_eq!(found(3, 3, 28).unwrap().message, "b is unchanged, but it changed in 3 of the last 6 commits to a");
    assert_eq!([found(2, 0, 0), found(3, 4, 0), found(3, 0, 29)].map(blocks), [None; 3]);
    assert_eq!([found(4, 4, 0), found(29, 1, 0), found(3, 0, 0)].map(blocks), [Some(false), Some(false), Some(true)]);
}

#[test]
fn a_rule_wants_a_changed_file_or_a_new_one() {
    let breaks = |new, changed: &[(&str, bool)]| {
        fanout::by_rule(&FanoutRule { when: vec!["a".into()], expect: vec!["b".into()], new }, changed).is_some()
    };
    assert!(breaks(false, &[("a", true)]) && breaks(true, &[("a", false), ("b", false)]));
    assert!(!breaks(false, &[("c", false)]) && !breaks(false, &[("a", false), ("b", false)]));
    assert!(!breaks(true, &[("a", false), ("b", true)]));
}

#[test]
fn size_is_noted_over_200_lines_and_blocks_over_400() {
    let found = |lines| size::judge(vec![("a", lines)], "");
    assert_eq!([200, 201, 400, 401].map(|lines| blocks(found(lines))), [None, Some(false), Some(false), Some(true)]);
    assert_eq!([400, 401].map(|lines| found(lines).unwrap().message.ends_with("over 400")), [false, true]);
}

#[test]
fn each_old_type_error_excuses_one_like_it() {
    let error = |path: &str, line, message: &str| Diagnostic { path: path.into(), line, message: message.into() };
    let now = vec![error("b", 1, "x"), error("a", 2, "y"), error("a", 3, "x"), error("a", 4, "x")];
    let added = types::new_errors(now, &[error("a", 9, "x")], |error| error.line == 3);
    assert_eq!(Vec::from_iter(added.iter().map(|error| error.line)), [1, 2, 3]);
    let lines = ["a # type: ignore", "a"].map(|text| types::suppression("a", 4, text).map(|finding| finding.line));
    assert_eq!(lines, [Some(4), None]);
}

#[test]
fn only_an_unnoticed_or_untried_mutant_is_a_finding() {
    use MutantStatus::*;
    let mutant = |source: &str, range, new: &str| Mutant {
        path: "a".into(),
        source: source.as_bytes().into(),
        edit: Edit::new(range, Operator::Boundary, new),
    };
    let boundary = mutant("one\na < b\ntwo\n", 6..7, "<=");
    let row = |status| MutantResult {
        id: "id".into(),
        path: "a".into(),
        line: 2,
        symbol: "f".into(),
        start_byte: 6,
        end_byte: 7,
        replacement: "<=".into(),
        operator: Operator::Boundary,
        description: mutation::describe(&boundary),
        status,
        killed_by: None,
    };
    let found = |status| mutation::finding(&row(status), &boundary, None);
    let kinds = [Killed, Timeout, Unviable, Uncovered, Error].map(|status| found(status).map(|finding| finding.kind));
    assert_eq!(kinds, [None, None, None, Some(FindingKind::Uncovered), Some(FindingKind::Unmeasured)]);
    let Finding { id, message, next, detail, .. } = found(Survived).unwrap();
    assert_eq!([id, message], ["id", "the tests still pass when `<` becomes `<=` in `f`"]);
    assert_eq!((next.contains("boundary"), detail.as_deref()), (true, Some("-a < b\n+a <= b")));
    assert_eq!(mutation::summary(&[Survived, Killed, Killed].map(row)), "3 mutants: 2 killed, 1 survived");
    let removed = [48, 49].map(|length| mutation::describe(&mutant(&"a".repeat(length), 0..length, "")));
    assert_eq!(removed.map(|text| text.ends_with("…` is removed")), [false, true]);
}
