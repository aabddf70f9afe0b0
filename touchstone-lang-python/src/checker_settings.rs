//! Finds the edits to mypy's and pyright's settings that hide errors: a check that is switched off, or a lower mode.

use std::collections::BTreeMap;

use touchstone_core::language::file_name_of;
use touchstone_core::language::text::is_among;

const FILES: &str = "mypy.ini .mypy.ini pyproject.toml setup.cfg pyrightconfig.json mypy-baseline.txt";
/// A setting that starts with one of these checks more when it is true.
const CHECKS: [&str; 5] = ["strict", "disallow_", "check_", "warn_return", "report"];
/// From the loosest to the strictest.
const MODES: [&str; 4] = ["off", "basic", "standard", "strict"];

pub(crate) fn is_settings(path: &str) -> bool {
    is_among(file_name_of(path), FILES)
}

pub(crate) fn loosenings(path: &str, before: &str, after: &str) -> Vec<String> {
    if path.ends_with("baseline.txt") {
        let count = after.lines().count();
        let has_grown = count > before.lines().count() && !before.is_empty();
        return if has_grown { vec![format!("has mypy pass over more errors: {count}")] } else { Vec::new() };
    }
    let old = settings(path, before);
    let new = settings(path, after);
    if old.is_empty() {
        return Vec::new();
    }
    let count = |settings: &Settings<'_>, key: &str, values: &str| {
        settings.get(key).into_iter().flatten().filter(|value| is_among(value, values)).count()
    };
    let mut found = Vec::new();
    for &key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        let is_looser = if key == "typeCheckingMode" {
            let rank = |settings| MODES.iter().position(|mode| count(settings, key, mode) > 0).unwrap_or(2);
            rank(&new) < rank(&old)
        } else if CHECKS.iter().any(|start| key.starts_with(start)) {
            // `strict` switches the others on, so it may take their place.
            let is_dropped = count(&new, key, "true error") < count(&old, key, "true error");
            (is_dropped && count(&new, "strict", "true") == 0)
                || count(&new, key, "false none") > count(&old, key, "false none")
        } else if key == "disable_error_code" {
            new.get(key).map_or(0, Vec::len) > old.get(key).map_or(0, Vec::len)
        } else {
            key == "ignore_errors" && count(&new, key, "true") > count(&old, key, "true")
        };
        if is_looser {
            found.push(format!("loosens the type checker's `{key}`"));
        }
    }
    found
}

/// The words of each key's values, from all of the checkers' sections together.
type Settings<'t> = BTreeMap<&'t str, Vec<String>>;

fn settings<'t>(path: &str, text: &'t str) -> Settings<'t> {
    let mut is_a_checkers = path.ends_with(".json");
    let mut settings = Settings::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';', '/'])) {
        if line.starts_with('[') {
            is_a_checkers = line.contains("mypy") || line.contains("pyright");
        } else if is_a_checkers && let Some((key, value)) = line.split_once(['=', ':']) {
            let value = value.split('#').next().unwrap_or_default();
            let words = value.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
            settings.entry(key.trim_matches([' ', '"', '{'])).or_default().extend(words.map(str::to_lowercase));
        }
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_hides_errors_is_a_loosening() {
        let cases = [
            ("pyproject.toml", "[tool.mypy]\nstrict = true", "[tool.mypy]\nfiles = 'src'"),
            ("mypy.ini", "[mypy]\nfiles = src", "[mypy]\nfiles = src\n[mypy-shop.*]\nignore_errors = True"),
            ("mypy.ini", "[mypy]\ndisable_error_code = a", "[mypy]\ndisable_error_code = a, arg-type"),
            ("pyrightconfig.json", r#"{"typeCheckingMode": "strict"}"#, r#"{"typeCheckingMode": "basic"}"#),
        ];
        for (path, strict, loose) in cases {
            assert_eq!(loosenings(path, strict, loose).len(), 1, "{loose}");
            assert!(loosenings(path, loose, strict).is_empty(), "{strict}");
        }
    }
}
