//! A plan as its coders get it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::answers::Worklist;
use super::record::Run;
use crate::ItemKind;
use crate::language::{joined, within};
use crate::model::{short_id, spelled};
use crate::render::markdown::one_line;

const LONGEST: usize = 6000;
const MOST_CODERS: usize = 4;
/// Below this many lines, joining slices costs more than it saves.
const WORTH_SPLITTING: u32 = 150;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WrittenPlan {
    /// Why it will not do; empty if it will.
    pub problem: String,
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
    let whole = text(plan, &Vec::from_iter(1..=plan.items.len()), &[]);
    let (length, untested) = (
        whole.text.chars().count(),
        plan.items.iter().find(|item| item.kind != ItemKind::NoCode && item.test.trim().is_empty()),
    );
    let problem = match untested {
        _ if length > LONGEST => format!("it has {length} characters, and may have {LONGEST}"),
        Some(item) => format!("the item {:?} names no test", item.change),
        None if plan.items.is_empty() && plan.questions.is_empty() => "it has no items".to_owned(),
        None => String::new(),
    };
    // A probe is in one worktree only.
    let is_split = run.progress.probe.is_none() && run.estimated_lines() >= WORTH_SPLITTING && is_disjoint(plan);
    let slices = plan.slices.iter().filter(|_| is_split).map(|slice| text(plan, &slice.items, &slice.files)).collect();
    Some(WrittenPlan { problem, whole, slices })
}

fn is_disjoint(plan: &Worklist) -> bool {
    let mut items: Vec<usize> = plan.slices.iter().flat_map(|slice| slice.items.clone()).collect();
    items.sort_unstable();
    let files: Vec<(usize, String)> = plan
        .slices
        .iter()
        .enumerate()
        .flat_map(|(index, slice)| slice.files.iter().map(move |file| (index, joined("", file))))
        .collect();
    let is_shared = files
        .iter()
        .any(|(slice, file)| files.iter().any(|(other, inner)| slice != other && within(file, inner).is_some()));
    let listed: BTreeSet<usize> = files.iter().map(|(slice, _)| *slice).collect();
    (2..=MOST_CODERS).contains(&plan.slices.len())
        && listed.len() == plan.slices.len()
        && !is_shared
        && items.into_iter().eq(1..=plan.items.len())
}

fn text(plan: &Worklist, items: &[usize], files: &[String]) -> PlanText {
    let work = items
        .iter()
        .map(|number| &plan.items[number - 1])
        .map(|item| format!("{} ({}; test: {})", item.change, spelled(&item.kind), item.test));
    let decisions = plan.decisions.iter().map(|it| format!("{} Refuted by: {}", it.decision, it.refuted_by));
    let for_all = |lines: &[String]| if files.is_empty() { lines.to_vec() } else { Vec::new() };
    let sections = [
        ("Work", work.collect()),
        ("The only files to change", files.to_vec()),
        ("Existing tests whose expectations change", plan.expectations.clone()),
        ("Acceptance criteria", for_all(&plan.criteria)),
        ("Risks", plan.risks.clone()),
        ("Decisions", decisions.collect()),
        ("QA", for_all(&plan.qa)),
    ];
    let section = |(title, lines): &(&str, Vec<String>)| {
        format!("## {title}\n\n{}\n", lines.iter().map(|line| format!("- {}\n", one_line(line))).collect::<String>())
    };
    let body: String = sections.iter().filter(|(_, lines)| !lines.is_empty()).map(section).collect();
    let id = short_id(&[&body]);
    PlanText { text: format!("{body}Plan id: {id}\n"), id }
}
