//! The errors in a checker's output, in the forms that compilers share.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::joined;

/// `path:1:2: message`, `path:1:2 - message` and `path(1,2): message`.
static PLACED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:vet: )?(.+?\.[A-Za-z0-9]+)(?: \(in context of [^)]*\))?(?::([0-9]+)(?::[0-9]+)*|\(([0-9]+),[0-9]+\))(?::| -) *(.+)$")
        .expect("it is valid")
});
static POSITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(line |\.[a-z]+:)[0-9]+(:[0-9]+)?").expect("it is valid"));

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Diagnostic {
    pub path: String,
    pub line: u32,
    pub message: String,
}

impl Diagnostic {
    /// The message without the places that it mentions, which move with any edit.
    pub fn essence(&self) -> String {
        POSITION.replace_all(&self.message, "$1").into_owned()
    }
}

/// `folder` is where the checker ran, in the copy at `root`. A place that is no file there is no diagnostic.
pub fn read(output: &str, root: &std::path::Path, folder: &str) -> Vec<Diagnostic> {
    let prefix = format!("{}/", root.display());
    let diagnostic = |line: &str| {
        let parts = PLACED.captures(line)?;
        let path = parts[1].strip_prefix(&prefix).map_or(joined(folder, &parts[1]), str::to_owned);
        let message = parts[4].trim().replace(&prefix, "");
        let is_aside = ["note:", "warning:", "information:", "warning -", "warning TS"]
            .iter()
            .any(|word| message.starts_with(word));
        let line = parts.get(2).or(parts.get(3))?.as_str().parse().ok()?;
        (!is_aside && root.join(&path).is_file()).then_some(Diagnostic { path, line, message })
    };
    output.lines().filter_map(diagnostic).collect()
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
