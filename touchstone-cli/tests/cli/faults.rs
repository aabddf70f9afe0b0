//! What goes wrong never passes, says what to do, and leaves the user's work alone.

use std::process::Stdio;
use std::time::Duration;

use crate::repo::{ADD, ADD_TEST, Repo, Run};

/// Tries every command that measures, with work in progress and a stash at stake.
#[track_caller]
fn refused(files: &[(&str, &str)], path: Option<&str>, code: i32, words: &[&str]) {
    let repo = Repo::new(&[ADD, ADD_TEST, ("notes.md", "")]);
    repo.write(&[("notes.md", "stashed")]).git("stash");
    repo.stage(files).write(&[("notes.md", "unstaged"), ("draft.txt", "")]);
    let before = repo.state();
    for line in ["check", "check --staged", "mutate --staged", "commit -m Work"] {
        let mut command = repo.touchstone(line);
        if let Some(program) = path {
            let found = Run::from(repo.command("which", program).output().unwrap()).text;
            let _ = std::os::unix::fs::symlink(found.trim(), repo.outside(program));
            command.env("PATH", repo.outside(""));
        }
        words.iter().fold(Run::from(command.output().unwrap()).exits(code).says("help: "), |run, word| run.says(word));
        assert_eq!(repo.state(), before, "{line}");
    }
}

const SWAPPED: (&str, &str) = ("add.go", "func Add(a, b int) int { return b + a }");

#[test]
fn a_missing_toolchain() {
    refused(&[SWAPPED], Some("git"), 2, &["Install `go`"]);
}

#[test]
fn a_test_that_the_change_broke() {
    refused(&[("add.go", "func Add(a, b int) int { return a * b }")], None, 1, &["`TestAdd` fails"]);
}

#[test]
fn a_file_that_does_not_parse() {
    refused(
        &[("add.go", "func Add(a, b int) int {\n\treturn a + * }")],
        None,
        4,
        &["add.go:3", "Fix the syntax error"],
    );
}

#[test]
fn code_or_a_test_that_does_not_build() {
    refused(&[("add.go", "func Add(a, b int) int { return a + c }")], None, 4, &["undefined: c"]);
    refused(&[SWAPPED, ("b_test.go", "func TestB(t *testing.T) { missing() }")], None, 4, &["undefined: missing"]);
    refused(&[("cmd/main.go", "func main() { missing() }")], None, 4, &["undefined: missing"]);
}

#[test]
fn a_bad_marker_or_setting() {
    refused(&[SWAPPED, (".crap-gated", "# limits\ncrap-hard = many\n")], None, 2, &[".crap-gated:2"]);
    refused(&[SWAPPED, ("touchstone.toml", "\n[mutaton]\n")], None, 2, &["touchstone.toml:2"]);
}

#[test]
fn tests_that_never_start() {
    refused(
        &[SWAPPED, ("main_test.go", "func TestMain(m *testing.M) { os.Exit(0) }")],
        None,
        4,
        &["without running any test"],
    );
    refused(&[SWAPPED, ("main_test.go", "func init() { panic(\"no database\") }")], None, 4, &["no database"]);
    refused(&[SWAPPED, ("touchstone.toml", "[languages.go]\ntest_command = ['true']")], None, 4, &["could not be run"]);
}

#[test]
fn the_environment_cannot_deselect_a_red_test() {
    let repo = Repo::new(&[ADD, ADD_TEST]);
    repo.stage(&[("b_test.go", "func TestRed(t *testing.T) { t.Fail() }")]);
    Run::from(repo.touchstone("check --staged").env("GOFLAGS", "-run=TestAdd").output().unwrap())
        .exits(1)
        .says("TestRed");
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Repo::new(&[]).stage(&[ADD]).touchstone("check --staged").stdout(writer).status().unwrap().code(),
        Some(1)
    );
}

#[test]
fn a_kill_loses_nothing_and_leaves_no_test_running() {
    let test = "func TestAdd(t *testing.T) { if os.Mkdir(os.Getenv(\"SCRATCH\")+\"/started\", 0o700) == nil {\n\
                time.Sleep(2 * time.Second); os.Create(os.Getenv(\"SCRATCH\") + \"/alive\") }; if Add(2, 3) != 5 { t.Fail() } }";
    let repo = Repo::new(&[]);
    let before = repo.stage(&[ADD, ("add_test.go", test)]).state();
    let mut child = repo.touchstone("mutate --staged").stdout(Stdio::null()).spawn().unwrap();
    while !repo.outside("started").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    std::thread::sleep(Duration::from_millis(2500));
    assert!(!repo.outside("alive").exists());
    assert_eq!(repo.state(), before);
    repo.run("mutate --staged").finds(0, &[]);
}

#[test]
fn the_doctor_names_the_fix() {
    let repo = Repo::new(&[ADD, ADD_TEST]);
    repo.text("doctor").exits(0).says("1 test ran, none failed").says("touchstone init");
    repo.write(&[("touchstone.toml", "[languages.go]\nlauncher = ['no-such-launcher']")])
        .text("doctor")
        .exits(2)
        .says("Install `no-such-launcher`");
}

#[test]
fn an_importer_without_tests_has_to_build() {
    let repo = Repo::new(&[ADD, ("cmd/main.go", "import \"example.com/m\"\nfunc main() { m.Add(1, 2) }")]);
    repo.stage(&[("add.go", "func Add(a int) {}")]).run("check --staged").exits(4).says("too many arguments");
}

const WEAK_TEST: (&str, &str) = ("add_test.go", "func TestAdd(t *testing.T) { Add(2, 3) }");

#[test]
fn a_signal_at_any_moment_records_no_false_pass() {
    let repo = Repo::new(&[(".crap-gated", ""), (".mutation-gated", "")]);
    let before = repo.commit(&[ADD, WEAK_TEST]).write(&[("draft.txt", "")]).state();
    for (round, signal) in ["-KILL", "-INT"].repeat(6).into_iter().enumerate() {
        let mut child =
            repo.touchstone("check --base main --fresh").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(5 + 7 * (round * round) as u64));
        repo.command("kill", &format!("{signal} {}", child.id())).status().unwrap();
        assert!(!child.wait().unwrap().success());
        repo.run("verify --base main").exits(5);
        assert_eq!(repo.state(), before);
    }
    assert_eq!(repo.run("mutate --base main").exits(1).rows("mutants", "status"), ["survived"; 2]);
}

#[test]
fn eight_worktrees_at_once_each_get_their_own_verdict() {
    let repo = Repo::new(&[]);
    let started = (0..8).map(|number| {
        repo.git(&format!("worktree add --quiet -b work-{number} ../tree-{number} main"));
        let linked = repo.at(repo.outside(&format!("tree-{number}")));
        linked.commit(&[ADD, if number % 2 == 0 { ADD_TEST } else { WEAK_TEST }]);
        linked.touchstone("check --base main --gate crap,mutation").stdout(Stdio::null()).spawn().unwrap()
    });
    let codes: Vec<_> =
        Vec::from_iter(started).into_iter().map(|mut child| child.wait().unwrap().code().unwrap()).collect();
    assert_eq!(codes, [0, 1].repeat(4));
}

#[test]
fn records_that_cannot_be_written_are_an_error_and_no_pass() {
    let repo = Repo::new(&[(".crap-gated", "")]);
    repo.commit(&[ADD, ADD_TEST]).write(&[(".git/touchstone", "")]);
    repo.text("check --base main").exits(2).says(".git/touchstone").says("help: ");
    repo.run("verify --base main").exits(5);
}

#[test]
fn a_report_past_the_limit_is_refused_unread() {
    let repo = Repo::new(&[]);
    std::fs::File::create(repo.stage(&[ADD]).outside("huge")).unwrap().set_len(1 << 40).unwrap();
    for line in ["show ../huge", "merge ../huge", "check --staged --coverage ../huge"] {
        repo.text(line).exits(2).says("is over 256 MB");
    }
}
