//! What a file is for, by the customs that all languages share.

use crate::language::text::is_among;
use crate::language::{FileClass, Languages, is_vendor_folder};
use crate::model::{file_name_of, folder_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Source, settings and data.
    Product,
    /// Tests and their fixtures.
    Test,
    Migration,
    /// Prose, and what only people and hosts read.
    Docs,
    Lock,
    Vendored,
}

const TEST_FOLDERS: &str = "test tests Tests __tests__ spec testdata fixtures __fixtures__ __snapshots__ snapshots e2e";
const LOCKS: &str = "go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb pylock.toml";
const MANIFESTS: &str = "go.mod go.work pyproject.toml setup.py setup.cfg Pipfile composer.json package.json Cargo.toml \
    Gemfile pom.xml build.gradle build.gradle.kts environment.yml";
const PROSE: &str = "README LICENSE LICENCE COPYING NOTICE AUTHORS CHANGELOG CHANGES CONTRIBUTORS CODEOWNERS";

pub(crate) fn purpose(path: &str, languages: &Languages) -> Purpose {
    match languages.class_of(path) {
        Some(FileClass::Vendored) => Purpose::Vendored,
        Some(FileClass::Test | FileClass::Fixture) => Purpose::Test,
        _ if is_in(path, "migrations Migrations migrate") || path.contains("alembic/versions/") => Purpose::Migration,
        Some(FileClass::Source) => Purpose::Product,
        _ => purpose_by_name(path),
    }
}

fn purpose_by_name(path: &str) -> Purpose {
    let name = file_name_of(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_a_tests_name = [".test", ".spec", "_test", "_spec"].iter().any(|ending| stem.ends_with(ending));
    let is_prose = is_among(extension, "md mdx rst adoc") || is_among(stem, PROSE);
    if folder_of(path).split('/').any(is_vendor_folder) {
        Purpose::Vendored
    } else if is_in(path, TEST_FOLDERS) || has_a_tests_name || extension == "snap" {
        Purpose::Test
    } else if extension == "lock" || is_among(name, LOCKS) {
        Purpose::Lock
    } else if is_prose || (is_in(path, "docs doc") && !is_manifest(path)) {
        Purpose::Docs
    } else {
        Purpose::Product
    }
}

/// Whether one of the file's folders has one of these names.
fn is_in(path: &str, names: &str) -> bool {
    folder_of(path).split('/').any(|folder| is_among(folder, names))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    let name = file_name_of(path);
    is_among(name, MANIFESTS) || (path.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in")))
}
