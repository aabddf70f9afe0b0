//! Finds source that its name hides: PHP under another extension or none, a class such as `LabTest` that is no test,
//! and a folder of the project's own that is called `vendor`.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::text::{contains, is_among, is_run_by, words};
use touchstone_core::language::vendoring::{own_files_in, vendor_folder_above};
use touchstone_core::language::{FileClass, Files, RepoPath, file_name_of, folder_of, joined, within};

use crate::classify::by_path;

const OTHER_EXTENSIONS: &str = "inc phtml module install theme profile engine";

pub(crate) fn find(files: &dyn Files, changed: &[&str]) -> Result<Vec<(RepoPath, FileClass)>> {
    let paths = files.paths();
    let has_other_extension =
        |path: &&str| path.rsplit_once('.').is_some_and(|(_, end)| is_among(end, OTHER_EXTENSIONS));
    let is_in_source = |path: &str| by_path(&joined(folder_of(path), "a.php")) == Some(FileClass::Source);
    let mut suspects = changed.to_vec();
    suspects.retain(|path| !file_name_of(path).contains('.') || path.ends_with("Test.php"));
    if changed.iter().any(|path| path.ends_with(".php") || has_other_extension(path)) {
        // Those that have not changed may call what has.
        suspects.extend(paths.iter().copied().filter(has_other_extension));
    }
    suspects.retain(|path| is_in_source(path));
    files.preload(&suspects)?;

    let mut found = Vec::new();
    for path in suspects {
        let source = files.read(path)?.unwrap_or_default();
        let is_source = if path.ends_with(".php") {
            !may_be_a_test(&source)
        } else if has_other_extension(&path) {
            contains(&source, "<?php") || contains(&source, "<?=")
        } else {
            is_run_by(&source, "php")
        };
        if is_source {
            found.push((path.into(), FileClass::Source));
        }
    }

    let code = changed.iter().filter(|path| path.ends_with(".php"));
    for folder in code.filter_map(|path| vendor_folder_above(path)).collect::<BTreeSet<_>>() {
        let is_composers = paths.binary_search(&joined(folder_of(folder), "composer.json").as_str()).is_ok();
        if !is_composers && !folder_of(folder).is_empty() {
            for path in own_files_in(folder, &paths) {
                let elsewhere = joined(folder_of(folder), within(folder, path).unwrap_or_default());
                found.extend(by_path(&elsewhere).map(|class| (path.into(), class)));
            }
        }
    }
    Ok(found)
}

/// It has a test, in PHPUnit's way or in Pest's, or it extends a class that is named like one.
fn may_be_a_test(source: &[u8]) -> bool {
    let all: Vec<&[u8]> = words(source).map(|(_, word)| word).collect();
    let extends_a_test = all.windows(2).any(|pair| pair[0] == b"extends" && contains(pair[1], "Test"));
    let signs = ["PHPUnit", "function test", "@test", "\ntest(", "\nit(", "\ndescribe("];
    extends_a_test || signs.iter().any(|sign| contains(source, sign))
}
