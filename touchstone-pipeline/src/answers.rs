//! What each agent answers with. These comments are part of its instructions, through the schema.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use touchstone_core::PlanItem;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Triage {
    pub verdict: TriageVerdict,
    /// What you found in the code, with paths, in a few sentences for the person who started the run.
    pub reason: String,
    /// `fix` only for a defect that a test can show.
    pub change_type: ChangeType,
    /// Lines of code to add or change, without tests.
    pub estimated_lines: u32,
    pub rating: Rating,
    /// Required for `involved`.
    #[serde(default)]
    pub reasons: Vec<String>,
    /// For fewer than ten lines: the names of the existing tests whose expected values have to change.
    #[serde(default)]
    pub expectations: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TriageVerdict {
    /// The ticket is right about the code, and there is work to do.
    Confirmed,
    /// The ticket says something about the code that is not so.
    FalsePremise,
    /// A setting, and not the code, causes it.
    Configuration,
    /// The code does what it was meant to.
    AsDesigned,
    /// What is reported as broken was never built.
    NotBuilt,
    /// You found no way for it to happen.
    Unconfirmed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeType {
    Feat,
    Fix,
    Chore,
    Refactor,
    Docs,
    Test,
    Perf,
    Build,
    Ci,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    Trivial,
    Routine,
    Involved,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProbeClaim {
    /// The name of the one test function that you added.
    pub test: String,
    pub symptom: Symptom,
    /// The wrong value or the crash's message, exactly as the ticket gives it. Empty for `other`.
    #[serde(default)]
    pub reported: String,
    /// For `wrong_value`: a piece of your test that holds the right value and stands in the file only once.
    #[serde(default)]
    pub assertion: String,
    /// For `wrong_value`: the right value as `assertion` spells it, without quotes.
    #[serde(default)]
    pub expected: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    WrongValue,
    Crash,
    /// The ticket has no value or message to quote.
    Other,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Worklist {
    pub items: Vec<PlanItem>,
    /// The names of the existing tests whose expected values have to change.
    #[serde(default)]
    pub expectations: Vec<String>,
    /// What has to be true at the end, each one checkable.
    pub criteria: Vec<String>,
    #[serde(default)]
    pub risks: Vec<String>,
    #[serde(default)]
    pub decisions: Vec<DesignDecision>,
    /// Steps with which to try the change as its user would, each of which a command can carry out.
    pub qa: Vec<String>,
    /// Only those whose answer changes the code. Each one stops the run until a person answers.
    #[serde(default)]
    pub questions: Vec<String>,
    /// For a change to a UI, text that the page has to show.
    #[serde(default)]
    pub ui_text: Vec<String>,
    /// Only for large work: up to four parts that share no file and do not need each other.
    #[serde(default)]
    pub slices: Vec<Slice>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DesignDecision {
    pub decision: String,
    /// The observation that would show it to be wrong.
    pub refuted_by: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Slice {
    /// Positions in `items`, from 1.
    pub items: Vec<usize>,
    /// Every file that it changes or adds, tests included.
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Work {
    /// What you changed and why, in a few plain sentences for a reviewer.
    pub summary: String,
    /// The id on the last line of `.touchstone/plan.md`, if you were told to read it.
    #[serde(default)]
    pub plan_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// Empty if you found nothing, which is a good answer.
    pub findings: Vec<ReportedDefect>,
    /// Only from the QA agent: one for each step of the procedure that you carried out.
    #[serde(default)]
    pub steps: Vec<QaStep>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportedDefect {
    pub category: Category,
    pub path: String,
    pub line: u32,
    /// The input, what happens and what should, in a sentence or two.
    pub summary: String,
    /// For `unmet-criterion`: the ticket's own words, exactly.
    #[serde(default)]
    pub quote: String,
    /// A script for `sh`, run at the root of a fresh copy, so it has to write any file that it needs. While the defect is
    /// there it prints TOUCHSTONE_DEFECT_REPRODUCED alone on a line and exits nonzero. Once it is fixed, it exits 0.
    #[serde(default)]
    pub reproducer: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    WrongResult,
    Crash,
    GateBypass,
    UnmetCriterion,
    Other,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct QaStep {
    /// Its number in the procedure, from 1.
    pub step: usize,
    /// A script for `sh`, run at the root of a fresh copy, which exits 0 only if the behaviour is right.
    pub command: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Description {
    /// The template, filled in.
    pub markdown: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Triage,
    Probe,
    Worklist,
    Work,
    Review,
    Description,
}

pub fn schema(answer: Answer) -> serde_json::Value {
    let generator = SchemaSettings::draft07().into_generator();
    let schema = match answer {
        Answer::Triage => generator.into_root_schema_for::<Triage>(),
        Answer::Probe => generator.into_root_schema_for::<ProbeClaim>(),
        Answer::Worklist => generator.into_root_schema_for::<Worklist>(),
        Answer::Work => generator.into_root_schema_for::<Work>(),
        Answer::Review => generator.into_root_schema_for::<Review>(),
        Answer::Description => generator.into_root_schema_for::<Description>(),
    };
    schema.to_value()
}

/// Every answer, from which the pipeline's types are generated.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct Answers {
    triage: Triage,
    probe: ProbeClaim,
    worklist: Worklist,
    work: Work,
    review: Review,
    description: Description,
}
