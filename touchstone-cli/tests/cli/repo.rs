//! A temporary repository with one Go module, `example.com/m`, on a branch cut from `main`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::rc::Rc;

use indoc::indoc;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const GO_MOD: &str = "module example.com/m\n\ngo 1.21\n";
/// A function, and a test that leaves none of its mutants alive.
pub(crate) const ADD: (&str, &str) = ("add.go", "func Add(a, b int) int { return a + b }");
pub(crate) const ADD_TEST: (&str, &str) =
    ("add_test.go", "func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }");
pub(crate) const UNUSED: &str = "func unused() int { return 1 }";

#[derive(Clone)]
pub(crate) struct Repo {
    scratch: Rc<TempDir>,
    pub root: PathBuf,
}

pub(crate) struct Run {
    pub code: i32,
    pub json: Value,
    /// Standard output and error.
    pub text: String,
}

impl Repo {
    /// Has no commit yet.
    pub(crate) fn unborn() -> Self {
        let scratch = Rc::new(tempfile::tempdir().unwrap());
        let repo = Self { root: scratch.path().canonicalize().unwrap().join("repo"), scratch };
        fs::create_dir(&repo.root).unwrap();
        fs::write(
            repo.outside("gitconfig"),
            indoc! {"
                [user]
                name = Test
                email = test@example.com
            "},
        )
        .unwrap();
        repo.git("init --initial-branch=main");
        repo
    }

    /// `main` has these files.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self::unborn();
        repo.write(&[("go.mod", GO_MOD)]).commit(files).git("switch --create work");
        repo
    }

    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self { root: self.root.join(folder), ..self.clone() }
    }

    /// Go that lacks a package clause gets one, named after its folder, and the standard imports that it uses.
    pub(crate) fn write(&self, files: &[(&str, &str)]) -> &Self {
        for (path, text) in files {
            let file = self.root.join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            let is_bare = path.ends_with(".go") && !text.contains("package ");
            fs::write(file, if is_bare { completed(path, text) } else { (*text).to_owned() }).unwrap();
        }
        self
    }

    pub(crate) fn stage(&self, files: &[(&str, &str)]) -> &Self {
        self.write(files).git("add --all");
        self
    }

    pub(crate) fn commit(&self, files: &[(&str, &str)]) -> &Self {
        self.stage(files).git("commit --allow-empty --message=Work");
        self
    }

    /// Puts these files on `main`, below the branch's own commits.
    pub(crate) fn commit_on_main(&self, files: &[(&str, &str)]) -> &Self {
        self.git("switch main");
        self.commit(files).git("rebase main work");
        self
    }

    /// Lets a mutant's tests write to `$SCRATCH`, where they leave signs of what has run.
    pub(crate) fn with_writable_scratch(self) -> Self {
        self.commit_on_main(&[("touchstone.toml", &format!("writable = ['{}']", self.outside("").display()))]);
        self
    }

    pub(crate) fn script(&self, path: &str, body: &str) {
        self.write(&[(path, &format!("#!/bin/sh\n{body}\n"))]);
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(&self.root);
        command.env("GIT_CONFIG_GLOBAL", self.outside("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        // The cache is shared, so that Python's bytecode for pytest is compiled once.
        command
            .env("TOUCHSTONE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("VIRTUAL_ENV", crate::python::environment());
        command.env("SCRATCH", self.outside("")).env("GOPROXY", "off");
        command
    }

    pub(crate) fn git(&self, line: &str) -> String {
        let run = Run::from(self.command("git", line).output().unwrap());
        assert_eq!(run.code, 0, "git {line}: {}", run.text);
        run.text.trim_end().to_owned()
    }

    pub(crate) fn touchstone(&self, line: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_touchstone"), line)
    }

    pub(crate) fn text(&self, line: &str) -> Run {
        self.touchstone(line).output().unwrap().into()
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        self.text(&format!("--format=json {line}"))
    }

    /// Everything that is the user's: the files, the index, the stash and the refs.
    pub(crate) fn state(&self) -> Vec<String> {
        let asked = [
            "--no-optional-locks status --porcelain --ignored --untracked-files",
            "diff-files --patch",
            "ls-files --stage --debug",
            "stash list",
            "for-each-ref",
        ];
        asked.iter().map(|question| self.git(question)).collect()
    }
}

fn completed(path: &str, code: &str) -> String {
    let package = if code.contains("func main(") { "main" } else { path.rsplit('/').nth(1).unwrap_or("m") };
    let standard = ["errors", "fmt", "net", "os", "os/exec", "strings", "sync", "testing", "time"].into_iter();
    let used = standard.filter(|import| code.contains(&format!("{}.", import.rsplit('/').next().unwrap())));
    format!("package {package}{}\n{code}\n", used.map(|import| format!("; import \"{import}\"")).collect::<String>())
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        Self {
            code: output.status.code().unwrap(),
            json,
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "`{words}` is not in: {}", self.text);
        self
    }

    /// The entries of one list, from every gate.
    pub(crate) fn all(&self, list: &str) -> Vec<&Value> {
        let gates = self.json.get("report").unwrap_or(&self.json)["gates"]
            .as_array()
            .unwrap_or_else(|| panic!("{}", self.text));
        gates.iter().flat_map(|gate| gate[list].as_array().unwrap()).collect()
    }

    /// Those fields of each entry, joined by spaces.
    pub(crate) fn rows(&self, list: &str, fields: &str) -> Vec<String> {
        self.all(list).into_iter().map(|entry| row(entry, fields)).collect()
    }

    /// Checks each finding's kind and symbol, and that the exit code follows from them.
    #[track_caller]
    pub(crate) fn finds(self, code: i32, expected: &[&str]) -> Self {
        let mut found = self.rows("findings", "kind symbol");
        found.sort();
        assert_eq!(found, expected, "{}", self.text);
        self.exits(code)
    }
}

pub(crate) fn row(entry: &Value, fields: &str) -> String {
    let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    fields.split(' ').map(|field| plain(&entry[field])).collect::<Vec<_>>().join(" ").trim().to_owned()
}
