//! Makes the mutants of the changed lines, and gives each its id.
//!
//! Users store the ids in waivers. An id is made from the path, the declaration, the operator and the code around the
//! mutant, and from no line number, so it survives edits elsewhere.

use std::collections::{BTreeSet, HashMap};

use globset::GlobSet;
use rayon::prelude::*;

use super::findings::describe;
use super::settings::MutationSettings;
use crate::change::code::{ChangedPart, CodeChange};
use crate::change::outline::Part;
use crate::change::policy::patterns::globs;
use crate::language::logging::{MutableNodes, Visit};
use crate::language::{Edit, Language, Mutant, MutationOperator, Role, Step, Syntax, line_starts, walk};
use crate::model::{MutantResult, MutantStatus, path_in_id, serde_name, short_id};

pub(crate) struct Planned {
    pub mutant: Mutant,
    pub row: MutantResult,
    /// The fingerprint of the enclosing declaration.
    pub code: String,
}

impl Planned {
    pub(crate) fn new(id: String, mutant: Mutant, line: u32, part: &Part) -> Self {
        let row = MutantResult {
            id,
            path: mutant.path.to_string(),
            line,
            symbol: part.symbol.clone(),
            start_byte: mutant.edit.range.start,
            end_byte: mutant.edit.range.end,
            replacement: mutant.edit.replacement.clone(),
            operator: mutant.edit.operator,
            description: describe(&mutant),
            status: MutantStatus::Listed,
            killed_by: None,
        };
        Self { mutant, row, code: part.code.clone() }
    }
}

pub(super) fn plan(language: &dyn Language, change: &CodeChange, settings: &MutationSettings) -> Vec<Planned> {
    let planner = Planner { language, change, settings, excluded_calls: globs(&settings.exclude_calls) };
    (0..change.files.len()).into_par_iter().flat_map_iter(|index| planner.plan_file(index)).collect()
}

struct Planner<'a> {
    language: &'a dyn Language,
    change: &'a CodeChange,
    settings: &'a MutationSettings,
    excluded_calls: GlobSet,
}

impl Planner<'_> {
    fn plan_file(&self, index: usize) -> Vec<Planned> {
        let changed: Vec<ChangedPart<'_>> = self.change.changed_in(index).collect();
        if changed.iter().all(|changed| changed.lines.is_empty()) {
            return Vec::new();
        }
        let changed_lines_by_start: HashMap<usize, &BTreeSet<u32>> =
            changed.iter().map(|changed| (changed.part.range.start, changed.lines)).collect();
        let outline = &self.change.files[index];
        let file = self.language.parse(&outline.path, outline.source.clone());
        let line_starts = line_starts(&file.source);
        let line_at = |offset: usize| line_starts.partition_point(|&start| start <= offset) as u32;
        let operators = self.language.operators();

        let mut nodes = MutableNodes::default();
        let mut ids = Ids::default();
        let mut planned = Vec::new();
        walk(file.tree.root_node(), |step| {
            if is_untouched(step, &changed) || self.is_excluded(operators, step, &file) {
                return false;
            }
            let visit = nodes.visit(operators, step, &file);
            if visit != Visit::Mutate {
                return visit == Visit::Enter;
            }
            for edit in operators.edits(step, &file) {
                let Some(part) = outline.part_at(edit.range.start).filter(|part| part.role != Role::TestHelper) else {
                    continue;
                };
                // Every edit is counted, so that an id does not depend on which lines have changed.
                let identity = ids.next(step, &edit, part, &file);
                let line = line_at(edit.range.start);
                let changed_lines = changed_lines_by_start.get(&part.range.start);
                let is_changed =
                    changed_lines.is_some_and(|lines| lines.range(line..=line_at(edit.range.end)).next().is_some());
                if is_changed && !is_garbled(&edit, &file) && !self.settings.exclude_operators.contains(&edit.operator)
                {
                    let mutant = Mutant { path: file.path.clone(), source: file.source.clone(), edit };
                    planned.push(Planned::new(identity.id(), mutant, line, part));
                }
            }
            true
        });
        planned.sort_by_key(|planned| planned.row.start_byte);
        planned
    }

    fn is_excluded(&self, operators: &dyn MutationOperator, step: Step<'_, '_>, file: &Syntax) -> bool {
        !self.excluded_calls.is_empty()
            && operators.callee(step, file).is_some_and(|callee| self.excluded_calls.is_match(callee))
    }
}

/// Whether this is a node at the top of the file in which nothing has changed.
fn is_untouched(step: Step<'_, '_>, changed: &[ChangedPart<'_>]) -> bool {
    let overlaps = |part: &Part| part.range.start < step.node.end_byte() && step.node.start_byte() < part.range.end;
    step.ancestors.len() == 1 && !changed.iter().any(|changed| overlaps(changed.part))
}

/// Text in another encoding than UTF-8 does not survive being copied into a replacement.
fn is_garbled(edit: &Edit, file: &Syntax) -> bool {
    edit.replacement.contains('\u{fffd}') && str::from_utf8(&file.source[edit.range.clone()]).is_err()
}

/// How often each content has been met in one file.
#[derive(Default)]
struct Ids(HashMap<String, u32>);

struct Identity {
    content: String,
    /// How many edits before it in the file have the same content.
    twins_before: u32,
}

impl Ids {
    fn next(&mut self, step: Step<'_, '_>, edit: &Edit, part: &Part, file: &Syntax) -> Identity {
        // The enclosing expression tells one `+` from another, if it fits on a line.
        let one_line_parent = step.parent().filter(|parent| parent.start_position().row == parent.end_position().row);
        let context = file.text(one_line_parent.unwrap_or(step.node));
        let code = [context, file.slice(edit.range.clone()), &edit.replacement].map(without_spaces).join("\0");
        let content = [path_in_id(&file.path), part.symbol.clone(), serde_name(&edit.operator), code].join("\0");
        let twins_before = *self.0.entry(content.clone()).and_modify(|count| *count += 1).or_default();
        Identity { content, twins_before }
    }
}

impl Identity {
    fn id(&self) -> String {
        short_id(&[&self.content, &self.twins_before.to_string()])
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
