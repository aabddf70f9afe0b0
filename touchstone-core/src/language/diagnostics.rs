//! The errors in a checker's output, in the forms that compilers share.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::language::joined;

/// `path:1:2: message`, `path:1:2 - message` and `path(1,2): message`.
static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"^\s*(?:vet: )?",
        r"(?<path>.+?\.[A-Za-z0-9]+)",
        r"(?: \(in context of [^)]*\))?",
        r"(?::(?<line>[0-9]+)(?::[0-9]+)*|\((?<bracketed_line>[0-9]+),[0-9]+\))",
        r"(?::| -) *",
        r"(?<message>.+)$",
    );
    Regex::new(pattern).expect("it is valid")
});
/// A position inside a message, such as `line 3` or `a.txt:3:4`. The group is what comes before the numbers.
static POSITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(line |\.[a-z]+:)[0-9]+(:[0-9]+)?").expect("it is valid"));
/// How a message starts when it is not an error.
const NOT_ERRORS: [&str; 5] = ["note:", "warning:", "information:", "warning -", "warning TS"];

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Diagnostic {
    pub path: String,
    pub line: u32,
    pub message: String,
}

impl Diagnostic {
    /// The message without the line numbers that it mentions, which any edit may shift.
    pub(crate) fn essence(&self) -> String {
        POSITION.replace_all(&self.message, "$1").into_owned()
    }
}

/// The errors of a checker that ran in `folder` of the copy at `root`. A line that names no file there is passed over.
pub(crate) fn read(output: &str, root: &Path, folder: &str) -> Vec<Diagnostic> {
    output.lines().filter_map(|text| read_line(text, root, folder)).collect()
}

fn read_line(text: &str, root: &Path, folder: &str) -> Option<Diagnostic> {
    let parts = DIAGNOSTIC.captures(text)?;
    let root_prefix = format!("{}/", root.display());
    let message = parts["message"].trim().replace(&root_prefix, "");
    if NOT_ERRORS.iter().any(|start| message.starts_with(start)) {
        return None;
    }
    let path = match parts["path"].strip_prefix(&root_prefix) {
        Some(from_root) => from_root.to_owned(),
        None => joined(folder, &parts["path"]),
    };
    if !root.join(&path).is_file() {
        return None;
    }
    let line = parts.name("line").or(parts.name("bracketed_line"))?;
    Some(Diagnostic { path, line: line.as_str().parse().ok()?, message })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_checkers_form_is_read() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("a b.x"), "").unwrap();
        let absolute = root.path().join("a b.x").display().to_string();
        let forms = [
            "vet: ./a b.x:3:4: bad".to_owned(),
            "a b.x(3,4): bad".to_owned(),
            format!("  {absolute}:3:4 - bad"),
            format!("{absolute}:3:bad"),
            format!("{absolute} (in context of class A):3:bad"),
            format!("{absolute}:3:4:bad\r\na b.x:3: note: fine\nelsewhere.x:3: fine"),
        ];
        for form in forms {
            let expected = super::Diagnostic { path: "a b.x".into(), line: 3, message: "bad".into() };
            assert_eq!(super::read(&form, root.path(), ""), [expected], "{form}");
        }
    }
}
