//! Proves a defect before any branch exists: its test fails, and passes with the reported value in place of the right one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::answers::{ProbeClaim, Symptom};
use super::record::{Probe, Run};
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::suite::Unit;
use crate::gates::behaviors::Ending;
use crate::gates::tamper::Comparison;
use crate::host::git::Git;
use crate::language::Strength;
use crate::measure::behaviors::is_named;
use crate::measure::scope::{Kind, Scope};
use crate::measure::subject::Subject;
use crate::measure::suites::Suites;
use crate::measure::testbed::Lab;
use crate::model::digest;
use crate::process::{Processes, abridged};
use crate::{Error, Grade, Result, Touchstone};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ProbeRequest {
    pub run: Run,
    pub claim: ProbeClaim,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ProbeTrial {
    /// Absent unless it proves the defect.
    pub probe: Option<Probe>,
    pub problem: String,
}

/// What a test demands, in a form that moving and formatting it do not change.
///
/// Run records store this digest, so the text that goes into it has to stay the same byte for byte. It holds the
/// test's words, its demands, and its numbers of skips and early exits:
///
/// ```text
/// ({"7", "total"}, [({"7", "total"}, ["7"], Exact, false)], 0, 0)
/// ```
pub fn fingerprint(test: &Unit) -> String {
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

fn refused<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::unmeasured(problem, ""))
}

impl Touchstone {
    pub(crate) fn try_probe(&self, ProbeRequest { run, claim }: &ProbeRequest) -> Result<ProbeTrial> {
        match self.prove(run, claim) {
            Err(Error::Unmeasured { message, .. }) => Ok(ProbeTrial { probe: None, problem: message }),
            proved => Ok(ProbeTrial { probe: Some(proved?), problem: String::new() }),
        }
    }

    fn prove(&self, run: &Run, claim: &ProbeClaim) -> Result<Probe> {
        let git = Git::discover(&run.worktree)?;
        let scope = Scope::new(
            &git,
            &self.languages,
            Kind::WorkingTree,
            &git.snapshot(&["."])?,
            vec![run.progress.base_commit.clone()],
        )?;
        let mut subject = Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?;
        subject.widen()?;
        if let Some(other) = subject.diff()?.iter().find(|file| purpose(&file.path, &self.languages) != Purpose::Test) {
            return refused(format!("{} is no test, so it has to stay as it is", other.path));
        }
        if claim.symptom != Symptom::Other && !run.is_quoted(&claim.reported) {
            return refused(format!("the ticket does not say {:?}", claim.reported));
        }
        let (index, test) = added_test(&subject, &claim.test)?;
        let processes = Processes::new(self.cancel.clone())?;
        let lab = Lab::new(&subject, &processes, false);
        let (bed, source) = (lab.testbed(index)?, scope.tree.source(&test.path)?);
        let output = match bed.try_test(&test, &source)? {
            (Ending::Red, output) => output,
            (Ending::Unbuilt, output) => {
                return refused(format!("it fails only because it does not build\n{}", abridged(&output)));
            }
            (Ending::Green | Ending::NotRun, _) => return refused("it does not fail"),
        };
        let (grade, evidence) = match claim.symptom {
            Symptom::Other => (Grade::B, "fails on the base; the ticket has no value to quote".to_owned()),
            Symptom::Crash if output.contains(claim.reported.trim()) => {
                (Grade::A, format!("fails on the base with {:?}", claim.reported))
            }
            Symptom::Crash => {
                return refused(format!("it fails, but not with {:?}\n{}", claim.reported, abridged(&output)));
            }
            Symptom::WrongValue => match bed
                .try_test(&test, twin(&String::from_utf8_lossy(&source), claim)?.as_bytes())?
            {
                (Ending::Green, _) => {
                    (Grade::A, format!("fails on the base, and passes there with the reported {:?}", claim.reported))
                }
                (_, output) => {
                    return refused(format!(
                        "it fails with the reported value too, so it shows another fault\n{}",
                        abridged(&output)
                    ));
                }
            },
        };
        Ok(Probe {
            test: format!("{}::{}", test.path, test.symbol),
            fingerprint: fingerprint(&test),
            grade,
            evidence: format!("{} {evidence}", test.symbol),
        })
    }
}

/// The one test that is new, with the index of its language's share.
fn added_test(subject: &Subject<'_>, name: &str) -> Result<(usize, Unit)> {
    let mut added = Vec::new();
    for (index, share) in subject.shares.iter().enumerate() {
        let Some(rules) = share.language.test_syntax() else { continue };
        let Suites { old, new, unparsed } = Suites::read(subject, share.language, rules)?;
        let comparison = Comparison::new(&old, &new);
        if let Some(finding) =
            unparsed.into_iter().chain(comparison.weakenings().into_iter().map(|weakening| weakening.finding)).next()
        {
            return refused(format!("{}: {}", finding.path, finding.message));
        }
        added.extend(comparison.added().into_iter().map(|test| (index, new[test].clone())));
    }
    match added.pop() {
        Some(found) if added.is_empty() && is_named(&found.1, name) => Ok(found),
        _ => refused(format!("exactly one test has to be added, named `{name}`")),
    }
}

fn twin(source: &str, claim: &ProbeClaim) -> Result<String> {
    let ProbeClaim { assertion, expected, reported, .. } = claim;
    if assertion.is_empty()
        || expected.is_empty()
        || source.matches(assertion).count() != 1
        || assertion.matches(expected).count() != 1
    {
        return refused(
            "`assertion` has to stand in the file exactly once, and `expected` exactly once in `assertion`",
        );
    }
    Ok(source.replace(assertion, &assertion.replace(expected, reported.trim())))
}
