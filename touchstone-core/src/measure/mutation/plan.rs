//! Makes the mutants of the changed lines, and names them.

use std::collections::{BTreeSet, HashMap};

use globset::GlobSet;
use rayon::prelude::*;

use crate::analysis::change::Change;
use crate::gates::mutation::describe;
use crate::language::{Language, Mutant, Role, line_of, walk};
use crate::model::{path_in_id, short_id, spelled};
use crate::policy::config::{MutationSettings, globs};
use crate::{MutantResult, MutantStatus};

pub struct Planned {
    pub mutant: Mutant,
    pub row: MutantResult,
    /// The fingerprint of the enclosing declaration.
    pub code: String,
}

pub fn plan(language: &dyn Language, change: &Change, settings: &MutationSettings) -> Vec<Planned> {
    let excluded = globs(&settings.exclude_calls);
    let files = (0..change.files.len()).into_par_iter();
    files.flat_map_iter(|index| plan_file(language, change, index, settings, &excluded)).collect()
}

fn plan_file(
    language: &dyn Language,
    change: &Change,
    index: usize,
    settings: &MutationSettings,
    excluded: &GlobSet,
) -> Vec<Planned> {
    let changed: HashMap<usize, &BTreeSet<u32>> =
        change.changed_in(index).map(|c| (c.part.range.start, c.lines)).collect();
    if changed.values().all(|lines| lines.is_empty()) {
        return Vec::new();
    }
    let outline = &change.files[index];
    let file = language.parse(&outline.path, outline.source.clone());
    let line_starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', &file.source).map(|at| at + 1)).collect();
    let line_at = |offset: usize| line_starts.partition_point(|&start| start <= offset) as u32;
    let operators = language.operators();
    let mut planned = Vec::new();
    let mut times_seen: HashMap<String, u32> = HashMap::new();
    walk(file.tree.root_node(), |step| {
        let is_excluded =
            || !excluded.is_empty() && operators.callee(step, &file).is_some_and(|c| excluded.is_match(c));
        let is_untouched = || {
            let mut overlapping = change.changed_in(index).map(|changed| &changed.part.range);
            step.ancestors.len() == 1
                && !overlapping.any(|r| r.start < step.node.end_byte() && step.node.start_byte() < r.end)
        };
        if is_untouched() || operators.is_inert(step, &file) || is_excluded() {
            return false;
        }
        for edit in operators.edits(step, &file) {
            let Some(part) = outline.part_at(edit.range.start).filter(|part| part.role != Role::TestHelper) else {
                continue;
            };
            let (line, last_line) = (line_at(edit.range.start), line_at(edit.range.end));
            // The enclosing expression tells one `+` from another without a line number.
            let context = step.parent().filter(|p| line_of(*p) == p.end_position().row as u32 + 1).unwrap_or(step.node);
            let words = [file.text(context), file.slice(edit.range.clone()), &edit.replacement].map(without_spaces);
            let content = [&path_in_id(&file.path), &part.symbol, &spelled(&edit.operator), &words.join("\0")]
                .map(String::as_str)
                .join("\0");
            let times = *times_seen.entry(content.clone()).and_modify(|times| *times += 1).or_default();
            let is_changed =
                changed.get(&part.range.start).is_some_and(|lines| lines.range(line..=last_line).next().is_some());
            // Text in another encoding than UTF-8 does not survive being copied into a replacement.
            let is_garbled =
                edit.replacement.contains('\u{fffd}') && str::from_utf8(&file.source[edit.range.clone()]).is_err();
            if !is_changed || is_garbled || settings.exclude_operators.contains(&edit.operator) {
                continue;
            }
            let mutant = Mutant { path: file.path.clone(), source: file.source.clone(), edit };
            let row = MutantResult {
                id: short_id(&[&content, &times.to_string()]),
                path: file.path.clone(),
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
            planned.push(Planned { mutant, row, code: part.code.clone() });
        }
        true
    });
    planned.sort_by_key(|planned| planned.row.start_byte);
    planned
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
