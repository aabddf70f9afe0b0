//! Dependencies between the core's modules run one way.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each may use only those before it.
const LAYERS: [&str; 7] = ["model", "host", "language", "change", "testing", "gates", "commands"];

struct SourceFile {
    /// From `src`.
    path: String,
    /// Without comments, whose links may point anywhere.
    code: String,
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.path().extension() == Some("rs".as_ref()) {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            files.push(SourceFile { path, code: code.join("\n") });
        }
    }
    files
}

/// The paths in this file that lead to a later layer, or to the crate's root, which exports them all.
fn forbidden_uses(file: &SourceFile) -> Vec<String> {
    let layer = file.path.split('/').next().unwrap();
    let position = LAYERS.iter().position(|known| *known == layer).expect("each module is among the layers");
    // This many `super::` lead from the file to the root.
    let depth = file.path.trim_end_matches("/mod.rs").split('/').count();
    let from_the_root = Regex::new(&format!(r"(?:crate::|(?:super::){{{depth}}})(\w+|\{{)")).unwrap();
    let mut found = Vec::new();
    for path in from_the_root.captures_iter(&file.code) {
        if !LAYERS[..=position].contains(&&path[1]) {
            found.push(format!("{} uses {}", file.path, &path[0]));
        }
    }
    found
}

#[test]
fn each_module_uses_only_those_below_it() {
    let files = source_files();
    let found: Vec<String> = files.iter().filter(|file| file.path != "lib.rs").flat_map(forbidden_uses).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_use_of_a_later_layer_is_noticed_however_it_is_written() {
    for code in ["use crate::gates::Gate;", "use crate::{Report};", "crate::Report", "super::super::change::Scope"] {
        assert_eq!(forbidden_uses(&SourceFile { path: "host/git.rs".into(), code: code.into() }).len(), 1, "{code}");
    }
}

#[test]
fn the_core_links_no_grammar_and_none_of_its_clients() {
    let manifest: toml::Table = include_str!("../Cargo.toml").parse().unwrap();
    for name in manifest["dependencies"].as_table().unwrap().keys() {
        assert!(!name.starts_with("touchstone") && !name.starts_with("tree-sitter-") && name != "brush-parser");
    }
}
