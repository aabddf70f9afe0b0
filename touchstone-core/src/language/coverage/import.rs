//! Imports a coverage report that another program wrote.

use std::collections::{BTreeSet, HashMap};

use super::{Coverage, Region, cobertura, lcov};
use crate::language::{Files, Languages};
use crate::model::{Error, Result};
use crate::model::{file_name_of, joined};

/// One file of a report that counts by line.
pub struct LineHits {
    pub path: String,
    /// The report says that `path` is in one of these, and not in which.
    pub folders: Vec<String>,
    pub lines: Vec<(u32, bool)>,
}

pub(crate) fn import(name: &str, report: &str, files: &dyn Files, languages: &Languages) -> Result<Coverage> {
    let unusable = |problem: String| {
        let remedy = "Give a report of this tree, in the language's own format, Cobertura or LCOV.";
        Error::setup(format!("{name}: {problem}"), remedy)
    };
    let coverage = match languages.iter().find_map(|language| language.coverage().read(report, files)) {
        Some(native) => native?,
        None if report.trim_start().starts_with('<') => by_path(cobertura::read(report).map_err(unusable)?, files),
        None => by_path(lcov::read(report).map_err(unusable)?, files),
    };
    if coverage.is_empty() { Err(unusable("it covers no file of this repository".to_owned())) } else { Ok(coverage) }
}

/// Finds each reported file in the tree.
pub fn by_path(reported: Vec<LineHits>, files: &dyn Files) -> Coverage {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for path in files.paths() {
        by_name.entry(file_name_of(path)).or_default().push(path);
    }
    let mut coverage = Coverage::default();
    for file in reported {
        let namesakes = by_name.get(file_name_of(&file.path)).map_or(&[][..], Vec::as_slice);
        let inside = |folder: &String| locate(&joined("", &format!("{folder}/{}", file.path)), namesakes);
        let mut found: BTreeSet<&str> = file.folders.iter().flat_map(inside).collect();
        if found.is_empty() {
            found.extend(locate(&joined("", &file.path), namesakes));
        }
        match Vec::from_iter(found)[..] {
            [path] => file.lines.iter().for_each(|&(line, ran)| coverage.add(path, Region::of_line(line), ran)),
            ref paths => coverage.confused.extend(paths.iter().map(|path| (*path).to_owned())),
        }
    }
    coverage
}

/// The files that a reported path might mean. The report was written somewhere else, so paths are compared from their ends.
fn locate<'p>(reported: &str, namesakes: &[&'p str]) -> Vec<&'p str> {
    let ends_with = |long: &str, short: &str| long == short || long.ends_with(&format!("/{short}"));
    let longest = namesakes.iter().filter(|path| ends_with(reported, path)).max_by_key(|path| path.len());
    let deeper = || namesakes.iter().copied().filter(|path| ends_with(path, reported)).collect();
    longest.map_or_else(deeper, |path| vec![*path])
}

#[cfg(test)]
mod tests {
    use super::locate;

    #[test]
    fn files_of_one_name_are_kept_apart() {
        let namesakes = ["a/util.x", "b/util.x", "svc/c/util.x"];
        assert_eq!(locate("home/ci/b/util.x", &namesakes), ["b/util.x"]);
        assert_eq!(locate("c/util.x", &namesakes), ["svc/c/util.x"]);
        assert_eq!(locate("util.x", &namesakes), namesakes);
        assert!(locate("ab/util.x", &namesakes).is_empty());
    }
}
