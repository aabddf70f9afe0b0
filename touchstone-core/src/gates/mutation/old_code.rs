//! Changed code that has no mutant is tried by putting the old code back.
//!
//! If a branch deletes `if not user.is_admin: raise`, no line is left to mutate. So the deleted lines become a mutant.
//! If every test passes with them too, the change is a refactoring or it is untested, and only a person can say which.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::findings::diff;
use super::plan::Planned;
use crate::change::code::{ChangedPart, CodeChange};
use crate::change::matching::Hunk;
use crate::change::outline::{Outline, Part};
use crate::change::renames::Renames;
use crate::language::text::{is_word, mentions, words};
use crate::language::{Edit, Language, Mutant, Role, Step, Syntax, line_starts};
use crate::model::{
    Finding, FindingKind, ItemKind, MutantResult, MutantStatus, Operator, Plan, Result, path_in_id, short_id, spaced,
};
use crate::testing::language_tests::LanguageTests;
use crate::testing::source::Unit;
use crate::testing::verdicts::TestVerdict;

/// One for each edit that none of `mutants` is about.
pub(super) fn reversions(
    language: &dyn Language,
    change: &CodeChange,
    renames: &Renames,
    mutants: &[Planned],
    plan: Option<&Plan>,
) -> Vec<Planned> {
    let mut found = Vec::new();
    for changed in change.changed().filter(|changed| changed.part.role != Role::TestHelper) {
        let ChangedPart { file, part, hunks, before: Some((old_file, old_part)), .. } = changed else { continue };
        if plan.is_some_and(|plan| is_preserved(plan, file, part)) {
            continue;
        }
        for Hunk { old, new } in hunks {
            let place = Lines::new(file, new);
            let old_place = Lines::new(old_file, old);
            let Ok(old_text) = String::from_utf8(renames.applied_to(old_place.text())) else { continue };
            let added = place.bytes_that_are_not_in(&old_text);
            let is_mutated =
                mutants.iter().any(|Planned { row, .. }| file.path == row.path.as_str() && is_about(row, &added));
            // A class has the lines of its methods too, and each of those answers for itself.
            let is_its_own = !place.touches_a_part_inside(part) && !old_place.touches_a_part_inside(old_part);
            if is_mutated || !is_its_own || (old_place.only_logs(language) && place.only_logs(language)) {
                continue;
            }
            let id = short_id(&[
                "old code",
                &path_in_id(&file.path),
                &part.symbol,
                &spaced(&old_text),
                &spaced(&String::from_utf8_lossy(place.text())),
            ]);
            let edit = Edit::new(place.bytes, Operator::DeleteStatement, old_text);
            let mutant = Mutant { path: file.path.clone(), source: file.source.clone(), edit };
            found.push(Planned::new(id, mutant, new.start.min(part.end.0), part));
        }
    }
    found
}

/// That `return abs(total)` may not become `return 0` shows nothing of a new `abs`. So a mutant of a whole statement or
/// condition counts only if all of that is new.
fn is_about(mutant: &MutantResult, added: &[Range<usize>]) -> bool {
    let MutantResult { start_byte, end_byte, operator, .. } = *mutant;
    if matches!(operator, Operator::DeleteStatement | Operator::ReturnValue | Operator::Condition) {
        return added.iter().any(|range| range.start <= start_byte && end_byte <= range.end);
    }
    added.iter().any(|range| range.start < end_byte && start_byte < range.end)
}

/// Each word, and each other character by itself.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&one, &next| is_word(one) && is_word(next)).collect()
}

/// Whether the old lines use a declaration or an import that is gone. They would then fail for that alone.
pub(super) fn lack_their_code(Planned { mutant, .. }: &Planned, change: &CodeChange) -> bool {
    let deleted = change.deleted();
    let is_deleted = |name: &str| !change.declares(name) && deleted.iter().any(|(_, part)| part.own_name() == name);
    let old_file = change.pairs().into_iter().find(|pair| pair.file.path == mutant.path).map(|pair| pair.old_file);
    let was_imported = |name: &str| {
        let imports_it = |part: &Part| {
            part.symbol.is_empty() && old_file.is_some_and(|file| mentions(&file.source[part.range.clone()], name))
        };
        !mentions(&mutant.source, name) && old_file.is_some_and(|file| file.parts.iter().any(imports_it))
    };
    let mut names = words(mutant.edit.replacement.as_bytes()).filter_map(|(_, word)| str::from_utf8(word).ok());
    names.any(|name| is_deleted(name) || was_imported(name))
}

/// Whether an item that `preserves` behaviour names the declaration or its file.
fn is_preserved(plan: &Plan, file: &Outline, part: &Part) -> bool {
    let name = part.own_name();
    let mut items = plan.items.iter().filter(|item| item.kind == ItemKind::Preserves);
    items.any(|item| {
        item.change.contains(file.path.as_str()) || (!name.is_empty() && mentions(item.change.as_bytes(), name))
    })
}

/// Whole lines of a file.
struct Lines<'f> {
    file: &'f Outline,
    bytes: Range<usize>,
}

impl<'f> Lines<'f> {
    fn new(file: &'f Outline, numbers: &Range<u32>) -> Self {
        let starts = line_starts(&file.source);
        let offset = |number: u32| starts.get(number as usize - 1).copied().unwrap_or(file.source.len());
        Self { file, bytes: offset(numbers.start)..offset(numbers.end) }
    }

    fn text(&self) -> &'f [u8] {
        &self.file.source[self.bytes.clone()]
    }

    /// As offsets in the file.
    fn bytes_that_are_not_in(&self, old_text: &str) -> Vec<Range<usize>> {
        let own = tokens(self.text());
        let offset = |index: usize| self.bytes.start + own[..index].iter().map(|token| token.len()).sum::<usize>();
        let edits = capture_diff_slices(Algorithm::Patience, &tokens(old_text.as_bytes()), &own);
        let added = edits.iter().filter(|edit| matches!(edit, DiffOp::Insert { .. } | DiffOp::Replace { .. }));
        added.map(|edit| offset(edit.new_range().start)..offset(edit.new_range().end)).collect()
    }

    fn touches_a_part_inside(&self, outer: &Part) -> bool {
        let is_inside = |part: &&Part| outer.range.start < part.range.start && part.range.end <= outer.range.end;
        let mut inner = self.file.parts.iter().filter(is_inside);
        inner.any(|part| part.range.start < self.bytes.end && self.bytes.start < part.range.end)
    }

    /// Whether each line that has code starts in a statement that only logs.
    fn only_logs(&self, language: &dyn Language) -> bool {
        if self.bytes.is_empty() {
            return true;
        }
        let file: Syntax = language.parse(&self.file.path, self.file.source.clone());
        let mut start = self.bytes.start;
        file.source[self.bytes.clone()].split_inclusive(|&byte| byte == b'\n').all(|line| {
            let first = start + line.len() - line.trim_ascii_start().len();
            start += line.len();
            let path = file.path_to(&(first..(first + 1).min(file.source.len())));
            let is_quiet = |step: Step<'_, '_>| step.node.is_extra() || language.operators().only_logs(step, &file);
            line.trim_ascii().is_empty() || Step::at_end_of(&path).is_some_and(|step| step.outward().any(is_quiet))
        })
    }
}

/// `None` where a test noticed.
pub(super) fn note(Planned { mutant, row, code }: &Planned, status: MutantStatus) -> Option<Finding> {
    let message = match status {
        MutantStatus::Killed | MutantStatus::Timeout | MutantStatus::Listed => return None,
        // The compiler has noticed the change, as of a signature.
        MutantStatus::Unviable if !mutant.edit.range.is_empty() => return None,
        MutantStatus::Unviable | MutantStatus::Error => "no test is known to notice this change",
        MutantStatus::Survived | MutantStatus::Uncovered => "the tests still pass with the old code put back",
    };
    let next = "If behaviour changed, add a test that shows it. If not, a plan can name it under `preserves`.";
    let finding = Finding::new(FindingKind::UnnoticedChange, &row.path, &row.symbol, "").at(row.line, &mutant.source);
    Some(Finding {
        id: row.id.clone(),
        code: Some(code.clone()),
        ..finding.saying(message, next).showing(diff(mutant))
    })
}

/// Whether one of the tests that the branch adds or edits fails on the whole of the old code.
pub(super) fn fails_a_new_test(tests: &LanguageTests<'_, '_>) -> Result<bool> {
    let source = tests.session.changed_tests(tests.part.language)?.unwrap_or_default();
    let is_new = |unit: &&Unit| unit.is_test && !source.old.iter().any(|old| old.words == unit.words);
    let new: Vec<&Unit> = source.new.iter().filter(is_new).collect();
    Ok(!new.is_empty() && tests.verdicts_on_base(&new)?.into_iter().any(|verdict| verdict > TestVerdict::Green))
}
