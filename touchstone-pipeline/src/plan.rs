//! A plan as its coders get it.

use schemars::JsonSchema;
use serde::Serialize;
use touchstone_core::ItemKind;
use touchstone_core::client::{serde_name, short_id};
use touchstone_core::language::{joined, within};
use touchstone_report::markdown::one_line;

use crate::answers::{Slice, Worklist};
use crate::record::Run;

const MOST_CHARACTERS: usize = 6000;
const MOST_CODERS: usize = 4;
/// Below this many lines, joining slices costs more than it saves.
const WORTH_SPLITTING: u32 = 150;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WrittenPlan {
    /// Why it will not do.
    pub problem: Option<String>,
    pub whole: PlanText,
    /// Empty where one coder does it all.
    pub slices: Vec<PlanText>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PlanText {
    pub text: String,
    pub id: String,
}

pub fn written(run: &Run) -> Option<WrittenPlan> {
    let plan = run.progress.plan.as_ref()?;
    let whole = text(plan, None);
    let mut slices = Vec::new();
    // A probe is in one worktree only.
    if run.progress.probe.is_none() && run.estimated_lines() >= WORTH_SPLITTING && can_be_split(plan) {
        slices.extend(plan.slices.iter().map(|slice| text(plan, Some(slice))));
    }
    Some(WrittenPlan { problem: problem(plan, &whole), whole, slices })
}

fn problem(plan: &Worklist, whole: &PlanText) -> Option<String> {
    let length = whole.text.chars().count();
    if length > MOST_CHARACTERS {
        return Some(format!("it has {length} characters, and may have {MOST_CHARACTERS}"));
    }
    if plan.items.is_empty() && plan.questions.is_empty() {
        return Some("it has no items".to_owned());
    }
    let untested = plan.items.iter().find(|item| item.kind != ItemKind::NoCode && item.test.trim().is_empty())?;
    Some(format!("the item {:?} names no test", untested.change))
}

/// Each item has to be in exactly one slice, and no two slices may share a file.
fn can_be_split(plan: &Worklist) -> bool {
    let slices = &plan.slices;
    if !(2..=MOST_CODERS).contains(&slices.len()) || slices.iter().any(|slice| slice.files.is_empty()) {
        return false;
    }
    for (index, slice) in slices.iter().enumerate() {
        if slices[..index].iter().any(|earlier| share_a_file(slice, earlier)) {
            return false;
        }
    }
    let mut items: Vec<usize> = slices.iter().flat_map(|slice| slice.items.clone()).collect();
    items.sort_unstable();
    items.into_iter().eq(1..=plan.items.len())
}

/// A slice may name a folder.
fn share_a_file(one: &Slice, other: &Slice) -> bool {
    let holds = |folder: &str, path: &str| within(&joined("", folder), &joined("", path)).is_some();
    one.files.iter().any(|a| other.files.iter().any(|b| holds(a, b) || holds(b, a)))
}

/// The whole plan, or what the coder of one slice needs of it.
fn text(plan: &Worklist, slice: Option<&Slice>) -> PlanText {
    let items = match slice {
        Some(slice) => slice.items.iter().map(|number| &plan.items[number - 1]).collect(),
        None => Vec::from_iter(&plan.items),
    };
    let work: Vec<String> =
        items.iter().map(|item| format!("{} ({}; test: {})", item.change, serde_name(&item.kind), item.test)).collect();
    let decisions: Vec<String> =
        plan.decisions.iter().map(|made| format!("{} Refuted by: {}", made.decision, made.refuted_by)).collect();

    let mut body = section("Work", &work);
    if let Some(slice) = slice {
        body += &section("The only files to change", &slice.files);
    }
    body += &section("Existing tests whose expectations change", &plan.expectations);
    if slice.is_none() {
        body += &section("Acceptance criteria", &plan.criteria);
    }
    body += &section("Risks", &plan.risks);
    body += &section("Decisions", &decisions);
    if slice.is_none() {
        body += &section("QA", &plan.qa);
    }
    let id = short_id(&[&body]);
    PlanText { text: format!("{body}Plan id: {id}\n"), id }
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let items: String = lines.iter().map(|line| format!("- {}\n", one_line(line))).collect();
    format!("## {title}\n\n{items}\n")
}
