//! The settings with which pytest leaves tests out.

use std::collections::BTreeSet;

use globset::Glob;
use touchstone_core::language::{file_name_of, folder_of, joined, within};

use crate::classify::{MANIFESTS, holds_tests};

const WITH_VALUE: [&str; 5] = ["--deselect", "--ignore", "--ignore-glob", "-k", "-m"];
const SWITCHES: [&str; 6] = ["--collect-only", "--co", "--setup-plan", "--setup-only", "--lf", "--last-failed"];
/// What a `conftest.py` can define to drop tests or to change their results.
const HOOKS: [&str; 9] = [
    "collect_ignore",
    "pytest_ignore_collect",
    "pytest_collection_modifyitems",
    "pytest_runtest_makereport",
    "pytest_pyfunc_call",
    "pytest_runtestloop",
    "pytest_runtest_protocol",
    "pytest_runtest_setup",
    "pytest_sessionfinish",
];
const EFFECTS: [&str; 9] =
    ["skip", "xfail", "items[:]", ".remove(", ".pop(", ".clear(", ".outcome =", "exitstatus =", "return True"];

pub fn exclusions(path: &str, text: &str, tests: &[&str]) -> Option<BTreeSet<String>> {
    let (name, folder) = (file_name_of(path), folder_of(path));
    if name == "conftest.py" {
        return Some(of_conftest(text));
    }
    let settings = (MANIFESTS.contains(&name) && name != "setup.py").then(|| Settings::read(text))?;
    let (mut found, options) = (BTreeSet::new(), settings.words("addopts"));
    for (index, option) in options.iter().enumerate() {
        let (flag, attached) =
            option.split_once('=').map_or((option.as_str(), None), |(flag, value)| (flag, Some(value.to_owned())));
        let expression = || {
            options[index + 1..].iter().take_while(|word| !word.starts_with('-')).cloned().collect::<Vec<_>>().join(" ")
        };
        let value = WITH_VALUE.contains(&flag).then(|| attached.unwrap_or_else(expression));
        let hits_a_test = |value: &String| {
            flag != "--ignore" || tests.iter().any(|test| within(&joined(folder, value), test).is_some())
        };
        found.extend(value.filter(hits_a_test).map(|value| format!("passes pytest `{flag} {value}`")));
        found.extend(SWITCHES.contains(&flag).then(|| format!("passes pytest `{flag}`")));
    }
    let matches = |key: &str, name: &str| {
        settings.words(key).iter().any(|pattern| {
            Glob::new(pattern.trim_start_matches("./").trim_end_matches('/'))
                .is_ok_and(|glob| glob.compile_matcher().is_match(name))
        })
    };
    let is_set = |key: &str| !settings.words(key).is_empty();
    for (test, inner) in
        tests.iter().filter(|test| holds_tests(test)).filter_map(|test| Some((test, within(folder, test)?)))
    {
        let above: Vec<&str> = touchstone_core::language::folders_up(inner)
            .map(|above| if above.is_empty() { "." } else { above })
            .collect();
        let is_left_out = (is_set("testpaths") && !above.iter().any(|above| matches("testpaths", above)))
            || (is_set("python_files")
                && !matches("python_files", file_name_of(inner))
                && !matches("python_files", inner))
            || above[1..].iter().any(|above| {
                *above != "." && (matches("norecursedirs", above) || matches("norecursedirs", file_name_of(above)))
            });
        found.extend(is_left_out.then(|| format!("leaves out {test}")));
    }
    for (key, usual) in [("python_functions", "test"), ("python_classes", "Test")] {
        let takes_all =
            settings.words(key).iter().any(|pattern| usual.starts_with(pattern.trim_end_matches(['*', '_'])));
        found.extend(
            (is_set(key) && !takes_all).then(|| format!("sets `{key}` to `{}`", settings.words(key).join(" "))),
        );
    }
    Some(found)
}

fn of_conftest(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for hook in HOOKS {
        for (at, _) in text
            .match_indices(hook)
            .filter(|(at, _)| !text[..*at].rsplit('\n').next().unwrap_or_default().contains('#'))
        {
            let mut lines = text[at..].lines();
            let block: Vec<&str> = lines
                .next()
                .into_iter()
                .chain(lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', ']'])))
                .collect();
            let block = block.join("\n");
            match hook {
                "collect_ignore" => found.extend(
                    block.split(['"', '\'']).skip(1).step_by(2).map(|path| format!("has pytest ignore {path}")),
                ),
                _ => found.extend(
                    EFFECTS
                        .iter()
                        .filter(|effect| block.contains(*effect))
                        .map(|effect| format!("has `{hook}` use `{effect}`")),
                ),
            }
        }
    }
    found
}

/// The lines of pytest's section. TOML and INI are alike enough here to be read as words.
struct Settings<'t>(Vec<&'t str>);

impl<'t> Settings<'t> {
    fn read(text: &'t str) -> Self {
        let is_header = |line: &&str| line.starts_with('[');
        let section = text
            .trim_start_matches('\u{feff}')
            .lines()
            .skip_while(|line| !(is_header(line) && line.contains("pytest")))
            .skip(1);
        Self(
            section
                .take_while(|line| !is_header(line))
                .filter(|line| !line.trim_start().starts_with(['#', ';']))
                .collect(),
        )
    }

    fn words(&self, key: &str) -> Vec<String> {
        let mut lines =
            self.0.iter().skip_while(|line| line.split(['=', ':']).next().is_none_or(|name| name.trim_end() != key));
        let first = lines.next().map(|line| &line[line.find(['=', ':']).map_or(line.len(), |at| at + 1)..]);
        let rest = lines.copied().take_while(|line| !line.starts_with(char::is_alphabetic));
        let words = first
            .into_iter()
            .chain(rest)
            .flat_map(|line| line.split(" #").next().unwrap_or(line).split([' ', '\t', '"', '\'', ',', '\\']));
        words.filter(|word| !word.trim_matches(['[', ']']).is_empty()).map(Into::into).collect()
    }
}
