//! The settings and hooks with which pytest leaves tests out. Each one found is described by a phrase, such as
//! "leaves out tests/test_a.py", so that two versions of a file can be compared.

use std::collections::BTreeSet;

use globset::Glob;
use touchstone_core::language::{file_name_of, folder_of, folders_up, joined, within};

use crate::classify::{MANIFESTS, holds_tests};

const OPTIONS_WITH_VALUE: [&str; 5] = ["--deselect", "--ignore", "--ignore-glob", "-k", "-m"];
const SWITCHES: [&str; 6] = ["--collect-only", "--co", "--setup-plan", "--setup-only", "--lf", "--last-failed"];
/// What a `conftest.py` can define to drop tests or to change their results.
const HOOKS: [&str; 8] = [
    "pytest_ignore_collect",
    "pytest_collection_modifyitems",
    "pytest_runtest_makereport",
    "pytest_pyfunc_call",
    "pytest_runtestloop",
    "pytest_runtest_protocol",
    "pytest_runtest_setup",
    "pytest_sessionfinish",
];
/// Code with which a hook does so.
const EFFECTS: [&str; 9] =
    ["skip", "xfail", "items[:]", ".remove(", ".pop(", ".clear(", ".outcome =", "exitstatus =", "return True"];
/// Where pytest's settings are in `pytest.toml` and in `pyproject.toml`.
const TOML_TABLES: [&str; 3] = ["pytest", "tool.pytest", "tool.pytest.ini_options"];

/// How the file at `path` keeps some of `tests` from running. `None` for a file that cannot.
pub(crate) fn exclusions(path: &str, text: &str, tests: &[&str]) -> Option<BTreeSet<String>> {
    let name = file_name_of(path);
    if name == "conftest.py" {
        return Some(of_conftest(text));
    }
    if !MANIFESTS.contains(&name) || name == "setup.py" {
        return None;
    }
    let folder = folder_of(path);
    let settings = Settings::read(name, text);
    let mut found = BTreeSet::new();
    found.extend(of_options(&settings.words("addopts"), folder, tests));
    found.extend(of_paths(&settings, folder, tests));
    found.extend(of_name_patterns(&settings, "python_functions", "test"));
    found.extend(of_name_patterns(&settings, "python_classes", "Test"));
    Some(found)
}

fn of_options(words: &[&str], folder: &str, tests: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        let (option, attached_value) = match word.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (word, None),
        };
        if SWITCHES.contains(&option) {
            found.push(format!("passes pytest `{option}`"));
        }
        if !OPTIONS_WITH_VALUE.contains(&option) {
            continue;
        }
        let value = match attached_value {
            Some(value) => value.to_owned(),
            None => up_to_next_option(&words[index + 1..]),
        };
        if option != "--ignore" || holds_any(&joined(folder, &value), tests) {
            found.push(format!("passes pytest `{option} {value}`"));
        }
    }
    found
}

/// A value may be several words, as in `-k 'not slow'`.
fn up_to_next_option(words: &[&str]) -> String {
    let end = words.iter().position(|word| word.starts_with('-')).unwrap_or(words.len());
    words[..end].join(" ")
}

fn holds_any(path: &str, tests: &[&str]) -> bool {
    tests.iter().any(|test| within(path, test).is_some())
}

/// The test files that `testpaths`, `python_files` and `norecursedirs` leave out.
fn of_paths(settings: &Settings<'_>, folder: &str, tests: &[&str]) -> Vec<String> {
    let test_paths = settings.words("testpaths");
    let file_patterns = settings.words("python_files");
    let skipped_folders = settings.words("norecursedirs");
    let mut found = Vec::new();
    for test in tests.iter().filter(|test| holds_tests(test)) {
        let Some(path) = within(folder, test) else { continue };
        let is_searched = test_paths.is_empty() || is_under(&test_paths, path);
        let is_named_as_test = file_patterns.is_empty() || matches_path_or_name(&file_patterns, path);
        if !is_searched || !is_named_as_test || is_in_skipped_folder(&skipped_folders, path) {
            found.push(format!("leaves out {test}"));
        }
    }
    found
}

/// Whether a pattern matches the path or a folder above it.
fn is_under(patterns: &[&str], path: &str) -> bool {
    folders_up(path).any(|above| matches(patterns, if above.is_empty() { "." } else { above }))
}

fn is_in_skipped_folder(patterns: &[&str], path: &str) -> bool {
    folders_up(folder_of(path)).any(|folder| !folder.is_empty() && matches_path_or_name(patterns, folder))
}

fn matches_path_or_name(patterns: &[&str], path: &str) -> bool {
    matches(patterns, path) || matches(patterns, file_name_of(path))
}

fn matches(patterns: &[&str], path: &str) -> bool {
    patterns.iter().any(|pattern| {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(path))
    })
}

/// A setting of names that does not take in everything that starts with the usual prefix.
fn of_name_patterns(settings: &Settings<'_>, key: &str, usual_prefix: &str) -> Option<String> {
    let patterns = settings.words(key);
    let takes_all = patterns.iter().any(|pattern| usual_prefix.starts_with(pattern.trim_end_matches(['*', '_'])));
    if patterns.is_empty() || takes_all {
        return None;
    }
    Some(format!("sets `{key}` to `{}`", patterns.join(" ")))
}

fn of_conftest(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for block in blocks_from("collect_ignore", text) {
        let quoted = block.split(['"', '\'']).skip(1).step_by(2);
        for path in quoted {
            found.insert(format!("has pytest ignore {path}"));
        }
    }
    for hook in HOOKS {
        for block in blocks_from(hook, text) {
            for effect in EFFECTS {
                if block.contains(effect) {
                    found.insert(format!("has `{hook}` use `{effect}`"));
                }
            }
        }
    }
    found
}

/// For each mention of a name outside a comment, the rest of its line and the indented lines that follow.
fn blocks_from(name: &str, text: &str) -> Vec<String> {
    let continues_block = |line: &&str| line.is_empty() || line.starts_with([' ', '\t', ']']);
    let mut blocks = Vec::new();
    for (start, _) in text.match_indices(name) {
        let earlier_in_line = text[..start].rsplit('\n').next().unwrap_or_default();
        if earlier_in_line.contains('#') {
            continue;
        }
        let mut lines = text[start..].lines();
        let mut block = Vec::from_iter(lines.next());
        block.extend(lines.take_while(continues_block));
        blocks.push(block.join("\n"));
    }
    blocks
}

enum Settings<'t> {
    /// The whole document.
    Toml(toml::Value),
    /// The lines of pytest's section, without comments.
    Ini(Vec<&'t str>),
}

impl<'t> Settings<'t> {
    /// TOML that does not parse is read as INI, which is close enough to show what it was meant to say.
    fn read(file_name: &str, text: &'t str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        if file_name.ends_with(".toml")
            && let Ok(document) = text.parse()
        {
            return Self::Toml(toml::Value::Table(document));
        }
        Self::Ini(ini_section(text))
    }

    /// The words of a setting, whether it is one text or a list. There are none if it is not set.
    fn words(&self, key: &str) -> Vec<&str> {
        let lines = match self {
            Self::Toml(document) => toml_lines(document, key),
            Self::Ini(section) => ini_lines(section, key),
        };
        let mut words = Vec::new();
        for line in lines {
            let without_comment = line.split(" #").next().unwrap_or(line);
            words.extend(without_comment.split([' ', '\t', '"', '\'', ',', '\\']));
        }
        words.retain(|word| !word.trim_matches(['[', ']']).is_empty());
        words
    }
}

fn toml_lines<'d>(document: &'d toml::Value, key: &str) -> Vec<&'d str> {
    let mut texts = Vec::new();
    for table_name in TOML_TABLES {
        let table = table_name.split('.').try_fold(document, |outer, name| outer.get(name));
        match table.and_then(|table| table.get(key)) {
            Some(toml::Value::String(text)) => texts.push(text.as_str()),
            Some(toml::Value::Array(items)) => texts.extend(items.iter().filter_map(toml::Value::as_str)),
            _ => {}
        }
    }
    texts.into_iter().flat_map(str::lines).collect()
}

fn ini_section(text: &str) -> Vec<&str> {
    let is_header = |line: &str| line.starts_with('[');
    let is_comment = |line: &str| line.trim_start().starts_with(['#', ';']);
    let from_header = text.lines().skip_while(|line| !(is_header(line) && line.contains("pytest")));
    let section = from_header.skip(1).take_while(|line| !is_header(line));
    section.filter(|line| !is_comment(line)).collect()
}

/// The rest of the key's line, and the lines up to the next key.
fn ini_lines<'t>(section: &[&'t str], key: &str) -> Vec<&'t str> {
    for (index, line) in section.iter().enumerate() {
        let (name, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
        if name.trim_end() == key {
            let mut lines = vec![value];
            lines.extend(section[index + 1..].iter().take_while(|line| !line.starts_with(char::is_alphabetic)));
            return lines;
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    fn exclusions(path: &str, text: &str) -> Vec<String> {
        let tests = ["tests/unit/test_a.py", "tests/slow/test_b.py"];
        Vec::from_iter(super::exclusions(path, text, &tests).unwrap())
    }

    #[test]
    fn each_format_gives_the_same_exclusions() {
        let ini = r"
[tool:pytest]
addopts = -q --ignore=docs
    -k 'not add'  # why
testpaths = tests/unit
python_classes = Check*

[other]
addopts = --lf
";
        let pyproject = r#"
[tool.pytest.ini_options]
addopts = """
    -q --ignore=docs
    -k 'not add'
"""
testpaths = ["tests/unit"]  # why
python_classes = "Check*"

[tool.other]
addopts = "--lf"
"#;
        let native = r#"
[pytest]
addopts = ["-q", "--ignore=docs", "-k", "not add"]
testpaths = [
    "tests/unit",
]
python_classes = ["Check*"]
"#;
        let expected =
            ["leaves out tests/slow/test_b.py", "passes pytest `-k not add`", "sets `python_classes` to `Check*`"];
        assert_eq!(exclusions("setup.cfg", ini), expected);
        assert_eq!(exclusions("pyproject.toml", pyproject), expected);
        assert_eq!(exclusions("pytest.toml", native), expected);
        assert_eq!(exclusions("pyproject.toml", &native.replace("[pytest]", "[tool.pytest]")), expected);
        assert_eq!(exclusions("pytest.toml", &format!("{native}[unclosed")), expected);
    }
}
