//! What a file is for, by the customs that all languages share.

use crate::language::text::is_among;
use crate::language::{FileClass, Language, file_name_of, folder_of};
use crate::policy::is_policy_file;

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

pub fn purpose(path: &str, languages: &[Box<dyn Language>]) -> Purpose {
    let (name, class) = (file_name_of(path), languages.iter().find_map(|language| language.classify(path)));
    let is_in = |names| folder_of(path).split('/').any(|folder| is_among(folder, names));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_named_test =
        [".test", ".spec", "_test", "_spec"].iter().any(|ending| stem.ends_with(ending)) || extension == "snap";
    match class {
        Some(FileClass::Vendored) => Purpose::Vendored,
        Some(FileClass::Test | FileClass::Fixture) => Purpose::Test,
        _ if is_in("migrations Migrations migrate") || path.contains("alembic/versions/") => Purpose::Migration,
        Some(FileClass::Source) => Purpose::Product,
        _ if is_in("vendor node_modules third_party") => Purpose::Vendored,
        _ if is_in(TEST_FOLDERS) || is_named_test => Purpose::Test,
        _ if extension == "lock" || is_among(name, LOCKS) => Purpose::Lock,
        _ if is_among(extension, "md mdx rst adoc")
            || is_among(stem, PROSE)
            || (is_in("docs doc") && !is_manifest(path)) =>
        {
            Purpose::Docs
        }
        _ => Purpose::Product,
    }
}

pub fn is_manifest(path: &str) -> bool {
    let name = file_name_of(path);
    is_among(name, MANIFESTS) || (path.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in")))
}

/// Whether only git, the agent's host or Touchstone itself reads a file.
pub fn is_for_hosts(path: &str) -> bool {
    path.starts_with(".git") || path.starts_with(".claude/") || is_policy_file(path)
}
