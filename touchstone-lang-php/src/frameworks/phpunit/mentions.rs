//! Which test files seem not to load a change, from the class names that each file mentions.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use touchstone_core::language::RepoPath;
use touchstone_core::language::text::{contains, words};
use touchstone_core::language::{FileClass, Site, file_name_of};

use crate::classify::by_path;

/// A test that has one of these can reach code that nobody names.
const LOADERS: [&str; 6] = ["Kernel", "WebTestCase", "createApplication", "Container", "Process", "require"];

pub(super) fn unrelated_tests<'a>(site: &Site<'a>, changed: &[RepoPath]) -> Vec<&'a str> {
    let read = |path: &str| std::fs::read(site.root.join(touchstone_core::path_on_disk(path))).unwrap_or_default();
    let holds_its_class = |path: &RepoPath| {
        let source = String::from_utf8_lossy(&read(path)).to_lowercase();
        ["class", "trait", "enum", "interface"]
            .iter()
            .any(|kind| source.contains(&format!("{kind} {}", class_of(path))))
    };
    if !changed.iter().all(holds_its_class) {
        return Vec::new();
    }
    let is_code = |path: &&str| matches!(by_path(path), Some(FileClass::Source | FileClass::Test));
    let files: Vec<&str> = site.files.paths().into_iter().filter(is_code).collect();
    let classes: HashSet<String> = files.iter().map(|path| class_of(path)).collect();
    let mentioned = |path: &&'a str| {
        let source = read(path);
        let names = words(&source).map(|(_, word)| String::from_utf8_lossy(word).to_lowercase());
        let names: BTreeSet<String> = names.filter(|name| classes.contains(name)).collect();
        let loads_anything =
            by_path(path) == Some(FileClass::Test) && LOADERS.iter().any(|word| contains(&source, word));
        (*path, names, loads_anything)
    };
    let mut waiting: Vec<_> = files.par_iter().map(mentioned).collect();
    let mut reached: BTreeSet<String> = changed.iter().map(|path| class_of(path)).collect();
    loop {
        let found =
            waiting.extract_if(.., |(_, names, loads_anything)| *loads_anything || !names.is_disjoint(&reached));
        let found: Vec<String> = found.map(|(path, ..)| class_of(path)).collect();
        if found.is_empty() {
            return waiting.into_iter().map(|(path, ..)| path).filter(|path| path.ends_with("Test.php")).collect();
        }
        reached.extend(found);
    }
}

fn class_of(path: &str) -> String {
    file_name_of(path).trim_end_matches(".php").to_lowercase()
}
