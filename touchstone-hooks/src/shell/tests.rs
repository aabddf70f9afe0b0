//! Command lines, and what the walker reports for each. No test needs git or starts a program.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Call, Content, Observer, State, Status, UNKNOWN, follow};

/// Writes down each report as a line, such as `/docs: make all [X=1] [piped]`.
///
/// That is the folder, the call, the variable `X` if it is set, and whether a pipe hides the exit status. Paths are
/// relative to `root`, and `?` is whatever is not known.
struct Recorder {
    root: PathBuf,
    reports: Vec<String>,
}

impl Recorder {
    fn record(&mut self, report: &str) {
        let root = self.root.to_str().unwrap();
        let relative = report.replace(&format!("{root}/"), "/").replace(root, "/");
        self.reports.push(relative.replace(UNKNOWN, "?"));
    }
}

impl Observer for Recorder {
    fn call(&mut self, call: &Call<'_>, state: &mut State) -> Status {
        let folder = state.folder.as_deref().unwrap_or(Path::new("?"));
        let mut report = format!("{}: {}", folder.display(), call.program);
        for arg in call.args {
            if arg.is_empty() || arg.contains(' ') {
                report += &format!(" '{arg}'");
            } else {
                report += &format!(" {arg}");
            }
        }
        if let Some(value) = state.variables.get("X") {
            report += &format!(" [X={value}]");
        }
        if call.is_piped {
            report += " [piped]";
        }
        self.record(&report);

        match call.program {
            "true" => Status::Succeeds,
            "false" => Status::Fails,
            "aliased" => Status::Runs("cd docs; make".to_owned()),
            "unpack" => {
                state.plans.may_make_folders = true;
                Status::Unknown
            }
            _ => Status::Unknown,
        }
    }

    fn redirect(&mut self, word: &str, _: Content, state: &State) {
        if let Some(path) = state.path(word) {
            self.record(&format!("write {}", path.display()));
        }
    }

    fn unparsed(&mut self, script: &str, _: &State) {
        self.record(&format!("unparsed {script}"));
    }
}

/// Follows a line in a folder that holds `docs`, `src` and the home folder `me`.
fn reports(line: &str) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    for folder in ["docs", "src", "me"] {
        fs::create_dir(root.join(folder)).unwrap();
    }
    let mut recorder = Recorder { root: root.to_owned(), reports: Vec::new() };
    follow(line, State::new(root, Some(&root.join("me"))), &mut recorder);
    recorder.reports
}

#[track_caller]
fn check(line: &str, expected: &[&str]) {
    assert_eq!(reports(line), expected, "{line}");
}

#[test]
fn the_example_in_the_modules_comment() {
    check(
        r#"name=main; make && cd docs; git push origin "$name" "$(date)""#,
        &["/: make", "/docs: date", "/docs: git push origin main ?", "/: date", "/: git push origin main ?"],
    );
}

#[test]
fn words_are_expanded_as_far_as_they_are_known() {
    check(r#"/usr/bin/make 'a b' "c d" e\ f """#, &["/: make 'a b' 'c d' 'e f' ''"]);
    check(r#"v='a b'; make $v "$v""#, &["/: make a b 'a b'"]);
    check("v=; make $v", &["/: make"]);
    check("make $unset a${unset}b *.go '*'", &["/: make ? a?b ?.go *"]);
    check("make ~/a $PWD/b $(pwd)/c", &["/: pwd", "/: make /me/a /b /c"]);
    check("make ${v:-$(date)} $((1 + `id`))", &["/: date", "/: id", "/: make ? ?"]);
    check("$(command -v make) all", &["/: make all"]);
}

#[test]
fn the_folder_follows_cd() {
    check("cd docs; make", &["/docs: make"]);
    check("cd docs/../src; make", &["/src: make"]);
    check("cd; make", &["/me: make"]);
    check("cd docs; cd ../src; cd -; make", &["/docs: make"]);
    check("pushd docs; make; popd; make", &["/docs: make", "/: make"]);
    check("cd $unset; make", &["?: make"]);
    check("cd missing && make", &[]);
    check("cd missing; make", &["/: make"]);
    check("unpack; cd missing; make", &["/: unpack", "?: make"]);
}

#[test]
fn a_variable_holds_as_long_as_it_would_in_bash() {
    check("X=1; make", &["/: make [X=1]"]);
    check("export X=1; make; unset X; make", &["/: make [X=1]", "/: make"]);
    check("X=1; X=2 make; make", &["/: make [X=2]", "/: make [X=1]"]);
    check("X=1 make $X; make", &["/: make ? [X=1]", "/: make"]);
    check("X=1; X+=2; make", &["/: make [X=?]"]);
    check("X=1; read X; make", &["/: make"]);
}

#[test]
fn a_child_keeps_its_folder_and_variables_to_itself() {
    let inside_then_outside = ["/docs: make [X=1]", "/: make"];
    check("(cd docs; X=1; make); make", &inside_then_outside);
    check("(cd docs; X=1; make; exit 0); make", &inside_then_outside);
    check("{ cd docs; X=1; make; } & make", &inside_then_outside);
    check("sh -c 'cd docs; X=1; make; exit'; make", &inside_then_outside);
    check("env -C docs X=1 make; make", &inside_then_outside);
    check("aliased; make", &["/: aliased", "/docs: make", "/: make"]);
    check("cd docs | cat; make", &["/: make"]);

    check("{ cd docs; }; make", &["/docs: make"]);
    check("eval 'cd docs'; make", &["/docs: make"]);
    check("builtin cd docs; make", &["/docs: make"]);
}

#[test]
fn every_branch_that_may_run_is_followed() {
    check("true || make", &["/: true"]);
    check("false && make", &["/: false"]);
    check("! false && make", &["/: false", "/: make"]);
    check("exit; make", &[]);
    check("if try; then X=1; else X=2; fi; make", &["/: try", "/: make [X=1]", "/: make [X=2]"]);
    check("if false; then a; elif true; then b; else c; fi", &["/: false", "/: true", "/: b"]);
    check("case $1 in a) X=1;; esac; make", &["/: make", "/: make [X=1]"]);
}

#[test]
fn a_loop_runs_for_each_known_value_or_else_twice() {
    check("for X in a b c; do make; done", &["/: make [X=a]", "/: make [X=b]", "/: make [X=c]"]);
    check("for X in *; do make; done", &["/: make [X=?]", "/: make [X=?]"]);
    check("while [[ -f a ]]; do make; done", &["/: make"]);
    check("while [[ -f a ]]; do make; X=1; done", &["/: make", "/: make", "/: make [X=1]"]);
}

#[test]
fn too_many_states_collapse_into_what_they_agree_on() {
    let cases: String = (0..24).map(|number| format!("{number}) v={number};; ")).collect();
    check(&format!("X=1; case $1 in {cases} esac; make $v"), &["/: make ? [X=1]"]);
}

#[test]
fn a_function_gets_its_arguments_and_does_not_recurse() {
    check(r#"f() { make $2 "$@"; }; f a 'b c'"#, &["/: make b c a 'b c'"]);
    check(r#"git() { git -p "$@"; }; git log"#, &["/: git -p log"]);
    check("f() { make; }", &[]);
}

#[test]
fn a_pipe_hides_every_status_but_the_last() {
    check("make | tail", &["/: make [piped]", "/: tail"]);
    check("set -euo pipefail; make | tail", &["/: make", "/: tail"]);
    check("set -o pipefail; set +o pipefail; make | tail", &["/: make [piped]", "/: tail"]);
    check("set -o pipefail; sh -c 'make | tail'", &["/: make [piped]", "/: tail"]);
    check("make | tail; exit ${PIPESTATUS[0]}", &["/: make", "/: tail"]);
    check("make $(date) | tail", &["/: date", "/: make ? [piped]", "/: tail"]);
}

#[test]
fn a_shell_runs_the_script_that_it_is_given() {
    check("bash -c 'make $1' name all", &["/: make all"]);
    check("echo make all | cat | sh", &["/: make all"]);
    check("sh <<< 'make all'", &["/: make all"]);
    check("v=all; sh <<END\nmake $v\nEND\n", &["/: make all"]);
    check("trap 'make clean' EXIT", &["/: make clean"]);
    check("sh -n -c make", &[]);
    check("sh build.sh", &[]);
}

#[test]
fn a_wrapper_is_followed_into_its_command() {
    check("nice -n 5 timeout -s KILL 10 make -j2", &["/: make -j2"]);
    check("uv run --with a pytest -x", &["/: pytest -x"]);
    check("uv sync", &["/: uv sync"]);
    check("xargs rm", &["/: rm ?"]);
    check("xargs -I % mv % old/%", &["/: mv ? old/?"]);
    check("watch 'make; make test'", &["/: make", "/: make test"]);
    check(r"find . -execdir touch {} \;", &["?: touch ?"]);
    check("find src -name '*.o' -delete", &["/: rm src/?.o"]);
    check("command -v make", &[]);
}

#[test]
fn only_a_redirection_that_writes_to_a_known_file_is_reported() {
    check("make <in >out 2>>docs/log", &["write /out", "write /docs/log", "/: make"]);
    check("{ make; } &>out", &["write /out", "/: make"]);
    check("make 2>&1 >$unset", &["/: make"]);
    check("make > >(tee out)", &["/: tee out", "/: make"]);
}

#[test]
fn a_script_that_cannot_be_followed_is_reported() {
    check("make 'all", &["unparsed make 'all"]);
    check("sh -c 'if'; make", &["unparsed if", "/: make"]);
    check(r#"v='eval "$v"'; eval "$v""#, &[r#"unparsed eval "$v""#]);
}
