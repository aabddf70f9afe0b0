//! Proves a defect before any branch exists: its test fails, and passes with the reported value in place of the right one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use touchstone_core::client::{AddedTests, Git, TestVerdict, Unit, digest};
use touchstone_core::process::abridged;
use touchstone_core::testing::Strength;
use touchstone_core::{Error, Grade, Result, Touchstone};

use crate::answers::{ProbeClaim, Symptom};
use crate::record::{Probe, Run};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ProbeRequest {
    pub run: Run,
    pub claim: ProbeClaim,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ProbeTrial {
    /// Absent unless it proves the defect.
    pub probe: Option<Probe>,
    /// Why it does not.
    pub problem: Option<String>,
}

/// What a test demands, in a form that moving and formatting it do not change.
///
/// Run records store this digest, so the text that goes into it has to stay the same byte for byte. It holds the
/// test's words, its demands, and its numbers of skips and early exits:
///
/// ```text
/// ({"7", "total"}, [({"7", "total"}, ["7"], Exact, false)], 0, 0)
/// ```
pub(crate) fn fingerprint(test: &Unit) -> String {
    let mut demands = Vec::new();
    for demand in &test.demands {
        let words = quoted_list(&demand.words);
        let values = quoted_list(&demand.values);
        let strength = stored_name(demand.strength);
        demands.push(format!("({{{words}}}, [{values}], {strength}, {})", demand.is_guarded));
    }
    let words = quoted_list(&test.words);
    let demands = demands.join(", ");
    digest(&[&format!("({{{words}}}, [{demands}], {}, {})", test.skips.len(), test.exits.len())])
}

/// The texts as Rust string literals, with commas between them.
fn quoted_list<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    let quoted: Vec<String> = texts.into_iter().map(|text| format!("{text:?}")).collect();
    quoted.join(", ")
}

/// These strings are part of stored fingerprints. Keep them when a variant is renamed.
fn stored_name(strength: Strength) -> &'static str {
    match strength {
        Strength::Vacuous => "Vacuous",
        Strength::Loose => "Loose",
        Strength::Partial => "Partial",
        Strength::Exact => "Exact",
        Strength::Strict => "Strict",
    }
}

pub fn try_probe(touchstone: &Touchstone, ProbeRequest { run, claim }: &ProbeRequest) -> Result<ProbeTrial> {
    let git = Git::discover(&run.worktree)?;
    let base = git.require_commit(&run.progress.base_commit)?;
    match touchstone.with_added_tests(&git, base, |tests| prove(tests, run, claim)) {
        Ok(probe) => Ok(ProbeTrial { probe: Some(probe), problem: None }),
        Err(Error::Unmeasured { message, .. }) => Ok(ProbeTrial { probe: None, problem: Some(message) }),
        Err(error) => Err(error),
    }
}

/// The agent is told the problem, and may try again.
fn refused<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::unmeasured(problem, ""))
}

fn prove(tests: &AddedTests<'_>, run: &Run, claim: &ProbeClaim) -> Result<Probe> {
    if let Some(path) = tests.other_change()? {
        return refused(format!("{path} is no test, so it has to stay as it is"));
    }
    let reported = &claim.reported;
    if claim.symptom != Symptom::Other && !run.is_quoted(reported) {
        return refused(format!("the ticket does not say {reported:?}"));
    }
    let test = only_added_test(tests, &claim.test)?;
    let source = tests.source_of(&test)?;
    let failure = failure_of(tests, &test, &source)?;

    let evidence = match claim.symptom {
        Symptom::Other => "fails on the base; the ticket has no value to quote".to_owned(),
        Symptom::Crash => {
            if !failure.contains(reported.trim()) {
                return refused(format!("it fails, but not with {reported:?}\n{}", abridged(&failure)));
            }
            format!("fails on the base with {reported:?}")
        }
        Symptom::WrongValue => {
            let twin = expecting_the_reported_value(&String::from_utf8_lossy(&source), claim)?;
            let attempt = tests.run(&test, twin.as_bytes())?;
            if attempt.verdict != TestVerdict::Green {
                let output = abridged(&attempt.output);
                return refused(format!("it fails with the reported value too, so it shows another fault\n{output}"));
            }
            format!("fails on the base, and passes there with the reported {reported:?}")
        }
    };
    Ok(Probe {
        test: format!("{}::{}", test.path, test.symbol),
        fingerprint: fingerprint(&test),
        grade: if claim.symptom == Symptom::Other { Grade::B } else { Grade::A },
        evidence: format!("{} {evidence}", test.symbol),
    })
}

fn only_added_test(tests: &AddedTests<'_>, name: &str) -> Result<Unit> {
    let comparison = tests.compare()?;
    if let Some(finding) = comparison.problems.first() {
        return refused(format!("{}: {}", finding.path, finding.message));
    }
    match &comparison.added[..] {
        [test] if test.is_named(name) => Ok(test.clone()),
        _ => refused(format!("exactly one test has to be added, named `{name}`")),
    }
}

/// What the test prints as it fails.
fn failure_of(tests: &AddedTests<'_>, test: &Unit, source: &[u8]) -> Result<String> {
    let attempt = tests.run(test, source)?;
    match attempt.verdict {
        TestVerdict::Red => Ok(attempt.output),
        TestVerdict::Unbuilt => {
            refused(format!("it fails only because it does not build\n{}", abridged(&attempt.output)))
        }
        TestVerdict::Green | TestVerdict::NotRun => refused("it does not fail"),
    }
}

fn expecting_the_reported_value(source: &str, claim: &ProbeClaim) -> Result<String> {
    let ProbeClaim { assertion, expected, reported, .. } = claim;
    let stands_once = |part: &str, whole: &str| !part.is_empty() && whole.matches(part).count() == 1;
    if !stands_once(assertion, source) || !stands_once(expected, assertion) {
        return refused(
            "`assertion` has to stand in the file exactly once, and `expected` exactly once in `assertion`",
        );
    }
    Ok(source.replace(assertion, &assertion.replace(expected, reported.trim())))
}
