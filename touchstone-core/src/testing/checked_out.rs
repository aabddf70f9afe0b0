//! A file is measured as git stores it, and tests run it as git checks it out. `eol`, `ident` and filters make the two
//! differ, so every offset that goes into the copy is translated here, and every position that comes back.
//!
//! Under `eol=crlf`, `b` is at offset 2 in the stored `a\nb\n`, and at offset 3 in the copy's `a\r\nb\r\n`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Span;
use crate::host::tree::Tree;
use crate::language::text::is_word;
use crate::language::{Coverage, Edit, Mutant, Position, Region, line_starts};
use crate::model::RepoPath;
use crate::model::path_on_disk;
use crate::model::{Error, Result};

/// One file in both forms.
struct CheckedOut {
    path: RepoPath,
    stored: Arc<[u8]>,
    on_disk: Arc<[u8]>,
    /// The stretches that both forms share, in order.
    shared: Vec<Stretch>,
}

struct Stretch {
    stored: usize,
    on_disk: usize,
    length: usize,
}

/// The mutants as edits of the copy's files. Those of one file stand together.
pub(crate) fn mutants_on_disk<'m>(mutants: impl Iterator<Item = &'m Mutant>, root: &Path) -> Result<Vec<Mutant>> {
    let mutants: Vec<&Mutant> = mutants.collect();
    let mut translated = Vec::new();
    for of_one_file in mutants.chunk_by(|a, b| a.path == b.path) {
        let file = CheckedOut::read(root, &of_one_file[0].path, of_one_file[0].source.clone())?;
        for mutant in of_one_file {
            let edit = file.edit_on_disk(&mutant.edit)?;
            translated.push(Mutant { path: mutant.path.clone(), source: file.on_disk.clone(), edit });
        }
    }
    Ok(translated)
}

/// The spans whose coverage is wanted, as they lie in the copy's files.
pub(crate) struct SpansOnDisk {
    pub spans: Vec<Span>,
    converted_files: Vec<CheckedOut>,
}

impl SpansOnDisk {
    pub(crate) fn new(spans: &[Span], tree: &Tree, root: &Path) -> Result<Self> {
        let mut translated = Self { spans: Vec::new(), converted_files: Vec::new() };
        for of_one_file in spans.chunk_by(|a, b| a.path == b.path) {
            let path = &of_one_file[0].path;
            let file = CheckedOut::read(root, path, tree.source(path)?)?;
            for span in of_one_file {
                translated.spans.push(Span { path: path.clone(), range: file.range_on_disk(&span.range)? });
            }
            if file.stored != file.on_disk {
                translated.converted_files.push(file);
            }
        }
        Ok(translated)
    }

    pub(crate) fn coverage_as_stored(&self, mut coverage: Coverage) -> Coverage {
        for file in &self.converted_files {
            let stored_lines = line_starts(&file.stored);
            let lines_on_disk = line_starts(&file.on_disk);
            let as_stored = |(line, column): Position| {
                let offset = file.stored_offset(lines_on_disk.get(line as usize - 1)? + column as usize - 1)?;
                let line = stored_lines.partition_point(|&start| start <= offset);
                Some((line as u32, (offset - stored_lines[line - 1] + 1) as u32))
            };
            for (region, ran) in coverage.take_file(&file.path) {
                // A statement that only a filter adds is no part of the change.
                let Some(start) = as_stored(region.start) else { continue };
                let end = as_stored(region.end).unwrap_or(start);
                coverage.add(&file.path, Region { start, end, ..region }, ran);
            }
        }
        coverage
    }
}

impl CheckedOut {
    fn read(root: &Path, path: &str, stored: Arc<[u8]>) -> Result<Self> {
        let file = root.join(path_on_disk(path));
        let on_disk = std::fs::read(&file).map_err(Error::file(&file))?;
        Ok(Self::compare(path, stored, on_disk.into()))
    }

    fn compare(path: &str, stored: Arc<[u8]>, on_disk: Arc<[u8]>) -> Self {
        let shared = if stored == on_disk {
            vec![Stretch { stored: 0, on_disk: 0, length: stored.len() }]
        } else {
            shared_stretches(&stored, &on_disk)
        };
        Self { path: path.into(), stored, on_disk, shared }
    }

    fn edit_on_disk(&self, edit: &Edit) -> Result<Edit> {
        let range = self.range_on_disk(&edit.range)?;
        // A replacement may quote the code that it replaces, as a negated condition does.
        let quoted = String::from_utf8_lossy(&self.stored[edit.range.clone()]);
        let replacement =
            edit.replacement.replacen(&*quoted, &String::from_utf8_lossy(&self.on_disk[range.clone()]), 1);
        Ok(Edit { range, replacement, ..edit.clone() })
    }

    fn range_on_disk(&self, range: &Range<usize>) -> Result<Range<usize>> {
        let on_disk = |stretch: &Stretch, offset: usize| {
            let inside = offset.checked_sub(stretch.stored)?;
            if inside <= stretch.length { Some(stretch.on_disk + inside) } else { None }
        };
        // Where text was put in between two stretches, a range neither starts before it nor ends after it.
        let start = self.shared.iter().rev().find_map(|stretch| on_disk(stretch, range.start));
        let end = self.shared.iter().find_map(|stretch| on_disk(stretch, range.end));
        match (start, end) {
            (Some(start), Some(end)) => Ok(start..end.max(start)),
            _ => Err(Error::unmeasured(
                format!("git rewrites the changed code of {} when it checks the file out", self.path),
                "Take the file out of its `filter` or `working-tree-encoding` in .gitattributes, or exempt it in .crap-gated.",
            )),
        }
    }

    fn stored_offset(&self, on_disk: usize) -> Option<usize> {
        let stretch = self.shared[..self.shared.partition_point(|stretch| stretch.on_disk <= on_disk)].last()?;
        let inside = on_disk - stretch.on_disk;
        if inside <= stretch.length { Some(stretch.stored + inside) } else { None }
    }
}

/// Pairs whole lines first, whatever their endings, and then the words of the lines that are left.
fn shared_stretches(stored: &[u8], on_disk: &[u8]) -> Vec<Stretch> {
    let stored_lines = line_starts(stored);
    let lines_on_disk = line_starts(on_disk);
    let part = |starts: &[usize], text: &[u8], lines: Range<usize>| {
        let offset = |line: usize| starts.get(line).copied().unwrap_or(text.len());
        offset(lines.start)..offset(lines.end)
    };
    let mut stretches = Vec::new();
    let mut pair = |old: Range<usize>, new: Range<usize>| {
        let old = part(&stored_lines, stored, old);
        let new = part(&lines_on_disk, on_disk, new);
        for words in shared_words(&stored[old.clone()], &on_disk[new.clone()]) {
            stretches.push(Stretch { stored: old.start + words.stored, on_disk: new.start + words.on_disk, ..words });
        }
    };
    for difference in capture_diff_slices(Algorithm::Patience, &trimmed_lines(stored), &trimmed_lines(on_disk)) {
        match difference {
            DiffOp::Equal { .. } => {
                for (old, new) in difference.old_range().zip(difference.new_range()) {
                    pair(old..old + 1, new..new + 1);
                }
            }
            _ => pair(difference.old_range(), difference.new_range()),
        }
    }
    stretches
}

fn shared_words(stored: &[u8], on_disk: &[u8]) -> Vec<Stretch> {
    let old: Vec<&[u8]> = stored.chunk_by(|a, b| is_word(*a) && is_word(*b)).collect();
    let new: Vec<&[u8]> = on_disk.chunk_by(|a, b| is_word(*a) && is_word(*b)).collect();
    let bytes = |words: &[&[u8]]| words.iter().map(|word| word.len()).sum::<usize>();
    let mut stretches = Vec::new();
    for difference in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if let DiffOp::Equal { old_index, new_index, .. } = difference {
            let length = bytes(&old[difference.old_range()]);
            stretches.push(Stretch { stored: bytes(&old[..old_index]), on_disk: bytes(&new[..new_index]), length });
        }
    }
    stretches
}

fn trimmed_lines(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = "# $Id$\nif a:\n\tsend('$Id$', a + b)\n";

    fn found_on_disk(on_disk: &str, code: &str) -> Result<String> {
        let file = CheckedOut::compare("a.x", STORED.as_bytes().into(), on_disk.as_bytes().into());
        let start = STORED.find(code).unwrap();
        let range = file.range_on_disk(&(start..start + code.len()))?;
        assert_eq!(file.stored_offset(range.start), Some(start));
        Ok(on_disk[range].to_owned())
    }

    #[test]
    fn code_is_found_again_after_each_kind_of_conversion() {
        let conversions = [
            STORED.to_owned(),
            STORED.replace('\n', "\r\n"),
            STORED.replace("$Id$", "$Id: 0a1b $"),
            STORED.replace('\t', "    "),
            format!("# if a + b\n{STORED}"),
        ];
        for on_disk in &conversions {
            for code in ["a + b", "if a:", "send"] {
                assert_eq!(found_on_disk(on_disk, code).unwrap(), code, "in {on_disk:?}");
            }
        }
        assert_eq!(found_on_disk(&conversions[2], "'$Id$'").unwrap(), "'$Id: 0a1b $'");
    }

    #[test]
    fn code_that_a_filter_replaces_is_not_guessed_at() {
        assert!(found_on_disk("x", "a + b").is_err());
    }
}
