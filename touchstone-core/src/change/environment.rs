//! Whether a change alters what lies outside the tree when its tests run: installed packages, a database's schema, or
//! a compiled extension. The base then runs with the branch's, so its failures prove nothing.

use serde_json::Value;

use super::change_set::ChangeSet;
use super::purpose::{Purpose, is_manifest};
use crate::language::text::is_among;
use crate::model::{Result, file_name_of};

const COMPILED_EXTENSIONS: &str = "c cc cpp cxx h hpp pyx pxd rs f90 zig";
/// A manifest's key is about other packages if it has one of these in it.
const DEPENDENCY_KEYS: [&str; 5] = ["depend", "require", "sources", "overrides", "resolutions"];

/// The first changed path that does.
pub(crate) fn changed_environment<'a>(change: &ChangeSet<'a>) -> Result<Option<&'a str>> {
    for path in change.changed_paths() {
        let is_compiled = path.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, COMPILED_EXTENSIONS));
        let does = match change.purpose(path) {
            Purpose::Lock | Purpose::Migration => true,
            Purpose::Product if is_manifest(path) => {
                let before = dependencies(path, &change.scope.base().source(path)?);
                before.is_none() || before != dependencies(path, &change.scope.tree.source(path)?)
            }
            Purpose::Product => is_compiled,
            Purpose::Test | Purpose::Docs | Purpose::Vendored => false,
        };
        if does {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// `None` for a manifest that cannot be taken apart.
fn dependencies(path: &str, source: &[u8]) -> Option<Vec<Value>> {
    let text = String::from_utf8_lossy(source);
    let manifest: Value = match file_name_of(path).rsplit_once('.')? {
        (_, "toml") => toml::from_str(&text).ok()?,
        (_, "json") => serde_json::from_str(&text).ok()?,
        (_, "cfg") => return Some(requirements_in(&text)),
        _ => return None,
    };
    let mut found = Vec::new();
    let mut waiting = vec![&manifest];
    while let Some(table) = waiting.pop() {
        for (key, value) in table.as_object().into_iter().flatten() {
            if DEPENDENCY_KEYS.iter().any(|word| key.to_lowercase().contains(word)) {
                found.push(value.clone());
            } else {
                waiting.push(value);
            }
        }
    }
    Some(found)
}

/// The lines of a `setup.cfg` under a key or a section such as `install_requires`.
fn requirements_in(text: &str) -> Vec<Value> {
    let lists_packages = |line: &str| line.contains("require") && !line.starts_with("python_");
    let mut section = "";
    let mut key = "";
    let mut found = Vec::new();
    for line in text.lines() {
        if line.starts_with('[') {
            section = line;
        }
        if !line.starts_with(char::is_whitespace) {
            key = line;
        }
        if lists_packages(section) || lists_packages(key) {
            found.push(line.into());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lists_of_packages_count_in_a_manifest() {
        let read = |version: &str, package: &str| {
            let text = format!("[project]\nversion = '{version}'\ndependencies = ['{package}']");
            dependencies("pyproject.toml", text.as_bytes()).unwrap()
        };
        assert_eq!(read("1", "a==1"), read("2", "a==1"));
        assert_ne!(read("1", "a==1"), read("1", "a==2"));
        let in_cfg =
            |key: &str, value: &str| dependencies("setup.cfg", format!("[options]\n{key} =\n  {value}").as_bytes());
        assert_eq!(in_cfg("version", "1"), in_cfg("version", "2"));
        assert_ne!(in_cfg("install_requires", "a"), in_cfg("install_requires", "b"));
        assert_eq!(dependencies("requirements.txt", b"a==1"), None);
    }
}
