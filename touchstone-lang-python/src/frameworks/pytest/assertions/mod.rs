//! What pytest's and unittest's tests demand, and what keeps them from demanding it.

mod claims;
mod marks;
mod rows;
mod skips;
mod units;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use touchstone_core::language::{Node, Step, Syntax, children};
use touchstone_core::testing::{Mark, TestSyntax, TestUnit};

use super::Pytest;
use crate::syntax::nodes::{is_docstring, string_content};

/// The errors of a test that calls code which does not exist.
const MISSING_CODE_ERRORS: [&str; 4] =
    ["ImportError", "ModuleNotFoundError", "AttributeError: module", "unexpected keyword argument"];

impl TestSyntax for Pytest {
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>> {
        let mut units = units::functions(file);
        units.extend(units::variables(file));
        units
    }

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>> {
        let mut marks = Vec::new();
        if let Some(cells) = rows::cells(step, file) {
            marks.push(Mark::Row(cells));
        }
        marks.extend(marks::of_node(step, file));
        marks
    }

    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String> {
        match node.kind() {
            "string" if node.parent().is_some_and(is_docstring) => Some(String::new()),
            "string" => Some(template(node, file)),
            "concatenated_string" => Some(children(node).into_iter().map(|part| template(part, file)).collect()),
            "integer" | "float" | "true" | "false" | "none" => Some(file.text(node).replace('_', "").to_lowercase()),
            _ => None,
        }
    }

    fn exclusions(&self, path: &str, source: &[u8], tests: &[&str]) -> Option<BTreeSet<String>> {
        super::selection::exclusions(path, &String::from_utf8_lossy(source), tests)
    }

    fn lacks_code(&self, output: &str) -> bool {
        // pytest starts each line of an error with `E`.
        let Some(last_error) = output.lines().rfind(|line| line.starts_with("E ")) else { return false };
        MISSING_CODE_ERRORS.iter().any(|error| last_error.contains(error))
    }
}

/// A string's text, with `{}` for each thing that is filled in, so that an f-string equals its `str.format` form.
fn template(string: Node<'_>, file: &Syntax) -> String {
    static FORMAT_FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\w*(![rs])?\}").expect("it is valid"));
    let mut text = string_content(string, file).to_owned();
    for part in children(string) {
        if part.kind() == "interpolation" {
            text = text.replace(file.text(part), "{}");
        }
    }
    FORMAT_FIELD.replace_all(&text, "{}").into_owned()
}
