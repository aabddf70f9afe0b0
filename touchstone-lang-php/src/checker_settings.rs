//! Finds the edits to PHPStan's and Psalm's settings that hide errors: a lower level, or a longer baseline.

use touchstone_core::language::file_name_of;

/// PHPStan's `max`, which is above every number.
const HIGHEST_LEVEL: u32 = 99;
/// Psalm's level where none is set. Its levels count the other way.
const USUAL_PSALM_LEVEL: u32 = 2;

pub(crate) fn is_settings(path: &str) -> bool {
    let name = file_name_of(path);
    name.starts_with("psalm") || name.starts_with("phpstan") || name.ends_with("baseline.neon")
}

pub(crate) fn loosenings(path: &str, before: &str, after: &str) -> Vec<String> {
    let mut found = Vec::new();
    if file_name_of(path).starts_with("psalm") {
        let level = |text| value_after("errorLevel=", text).unwrap_or(USUAL_PSALM_LEVEL);
        if !before.is_empty() && level(after) > level(before) {
            found.push(format!("loosens Psalm's level to {}", level(after)));
        }
    } else if value_after("level:", after) < value_after("level:", before) {
        found.push(format!("lowers PHPStan's level to {}", value_after("level:", after).unwrap_or_default()));
    }
    if ignored_errors(after) > ignored_errors(before) {
        found.push(format!("has its checker pass over more errors: {}", ignored_errors(after)));
    }
    found
}

fn value_after(key: &str, text: &str) -> Option<u32> {
    let (_, rest) = text.lines().filter(|line| !line.trim().starts_with('#')).find_map(|line| line.split_once(key))?;
    let word = rest.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    if word == "max" { Some(HIGHEST_LEVEL) } else { word.parse().ok() }
}

fn ignored_errors(text: &str) -> u32 {
    let errors_on = |line: &str| {
        let line = line.trim();
        let is_an_entry = line == "-"
            || ["- '#", "- \"#", "- message:", "- identifier:", "<code", "$ignoreErrors[]"]
                .iter()
                .any(|start| line.starts_with(start))
            || line.contains("errorLevel=\"suppress\"");
        // An entry counts once by itself, and `count` says how many errors it stands for.
        let further = value_after("count:", line).or(value_after("'count' =>", line)).unwrap_or(1).saturating_sub(1);
        u32::from(is_an_entry) + further
    };
    text.lines().map(errors_on).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_hides_errors_is_a_loosening() {
        let entry = |count| format!("ignoreErrors:\n  -\n    message: '#a#'\n    count: {count}\n");
        let cases = [
            ("phpstan.neon", "level: max", "level: 9"),
            ("phpstan.neon", "level: 5", "# level: 5"),
            ("phpstan-baseline.neon", "ignoreErrors: []", &entry(1)),
            ("phpstan-baseline.neon", &entry(1), &entry(2)),
            ("psalm.xml", "<psalm>", "<psalm errorLevel=\"4\">"),
            ("psalm-baseline.xml", "<files>", "<files>\n<code>a</code>"),
        ];
        for (path, strict, loose) in cases {
            assert_eq!(loosenings(path, strict, loose).len(), 1, "{loose}");
            assert!(loosenings(path, loose, strict).is_empty(), "{strict}");
        }
    }
}
