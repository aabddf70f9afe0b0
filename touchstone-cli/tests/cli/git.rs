//! Which tree is measured, against what.

use indoc::indoc;

use crate::repo::{ADD, ADD_TEST, GO_MOD, Repo, Run, UNUSED};

const DEAD: &[&str] = &["dead unused"];

#[test]
fn each_scope_sees_its_own_tree() {
    let repo = Repo::new(&[("old.go", "func old() {}")]);
    repo.commit(&[("a.go", "func committed() { _ = 1 }")]).stage(&[("b.go", "func staged() { _ = 2 }")]);
    repo.write(&[("c.go", "func untracked() { _ = 3 }")]);
    let before = repo.state();
    repo.run("check --gate deadcode --staged").finds(1, &["dead staged"]);
    repo.run("check --gate deadcode --base main").finds(1, &["dead committed"]);
    repo.run("check --gate deadcode --all").finds(1, &["dead committed", "dead old"]);
    repo.run("check --gate deadcode").finds(1, &["dead committed", "dead staged", "dead untracked"]);
    repo.run("check --gate deadcode b.go").finds(1, &["dead staged"]);
    repo.run("check typo.go").exits(2).says("not in the measured tree");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_partly_staged_file_is_measured_as_staged() {
    let repo = Repo::new(&[]);
    repo.stage(&[ADD, ADD_TEST]).write(&[("add.go", "func Add( {")]);
    repo.run("check --staged").finds(0, &[]);
}

#[test]
fn an_untracked_or_ignored_test_does_not_help_the_staged_tree() {
    let repo = Repo::new(&[(".gitignore", "local_test.go\nscratch/\n")]);
    repo.stage(&[ADD]).write(&[ADD_TEST, ("local_test.go", "func TestLocal(t *testing.T) { Add(1, 1) }")]);
    repo.write(&[("scratch/a_test.go", "import \"example.com/m\"\nfunc TestLocal(t *testing.T) { m.Add(1, 1) }")]);
    repo.run("check --staged").finds(1, &["needs_tests Add"]);
}

#[test]
fn the_first_commit_and_a_detached_head_are_measured() {
    let repo = Repo::unborn();
    repo.stage(&[("go.mod", GO_MOD), ADD]).run("commit -m First").finds(1, &["needs_tests Add"]);
    repo.stage(&[ADD_TEST]).run("commit -m First").exits(0);
    repo.git("switch --detach");
    repo.commit(&[("a.go", UNUSED)]).run("check --gate deadcode").finds(1, DEAD);
}

#[test]
fn a_base_that_has_moved_on_adds_nothing() {
    let repo = Repo::new(&[]);
    repo.commit(&[ADD, ADD_TEST]).git("switch main");
    repo.commit(&[("theirs.go", UNUSED)]).git("switch work");
    assert_eq!(repo.run("check --base main").finds(0, &[]).rows("functions", "name"), ["Add"]);
}

#[test]
fn a_shallow_clone_names_the_remedy() {
    let repo = Repo::new(&[]);
    repo.commit(&[ADD]).git("switch main");
    repo.commit(&[("notes.md", "")])
        .git(&format!("clone --depth=1 --no-single-branch --branch=work file://{} ../shallow", repo.root.display()));
    repo.at("../shallow").run("check --base origin/main").exits(2).says("git fetch --unshallow");
}

#[test]
fn two_linked_worktrees_are_measured_at_once_with_the_main_checkouts_ignored_files() {
    let needs_env = "func TestEnv(t *testing.T) { time.Sleep(time.Second); if _, err := os.Stat(\".env\"); err != nil { t.Fail() } }";
    let repo = Repo::new(&[(".gitignore", ".env\n"), ("env_test.go", needs_env)]);
    repo.write(&[(".env", "")]);
    let started = [("one", &[ADD, ADD_TEST][..]), ("two", &[ADD][..])].map(|(name, files)| {
        repo.git(&format!("worktree add ../{name}"));
        let worktree = repo.at(format!("../{name}"));
        worktree
            .stage(files)
            .touchstone("--format=json check --staged")
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    });
    let [one, two] = started.map(|child| Run::from(child.wait_with_output().unwrap()));
    one.finds(0, &[]);
    two.finds(1, &["needs_tests Add"]);
}

#[test]
fn submodules_links_and_a_module_below_the_root_reach_the_tests() {
    let data = Repo::unborn();
    data.commit(&[("five.txt", "5")]);
    let repo = Repo::unborn();
    repo.git(&format!("-c protocol.file.allow=always submodule add {} data", data.root.display()));
    repo.commit(&[("svc/m/go.mod", GO_MOD)]);
    std::os::unix::fs::symlink("../../data/five.txt", repo.root.join("svc/m/want")).unwrap();
    let test = "func TestAdd(t *testing.T) { want, _ := os.ReadFile(\"want\"); if fmt.Sprint(Add(2, 3)) != string(want) { t.Fail() } }";
    let module = repo.at("svc/m");
    module.stage(&[ADD, ("add_test.go", test)]);
    let run = module.run("check --staged --gate crap --gate mutation add.go").finds(0, &[]);
    assert_eq!(run.rows("mutants", "path status"), ["svc/m/add.go killed"; 2]);
}

#[test]
fn odd_paths_and_git_settings_change_nothing() {
    let repo = Repo::new(&[]);
    for setting in
        ["diff.noprefix true", "diff.external false", "color.ui always", "core.autocrlf true", "core.quotepath true"]
    {
        repo.git(&format!("config {setting}"));
    }
    let folder = "-my \"café\" 'x'";
    let (add, test) = (format!("{folder}/a é.go"), format!("{folder}/a_test.go"));
    let weak = "package m\r\nimport \"testing\"\r\nfunc TestAdd(t *testing.T) { if Add(2, 0) != 2 { t.Fail() } }\r\n";
    repo.commit(&[
        (&format!("{folder}/go.mod"), "module odd\r\ngo 1.21\r\n"),
        (&add, &format!("package m\r\n{}\r\n", ADD.1)),
        (&test, weak),
    ]);
    let run = repo.run("check --base main").finds(1, &["survived Add"]);
    assert_eq!(run.rows("functions", "path coverage"), [format!("{add} 1.0")]);
}

#[test]
fn moving_renaming_and_reformatting_change_nothing() {
    let code = "func Total(xs []int) int { sum := 0; for _, x := range xs { sum += twice(x) }; return sum }\nfunc twice(n int) int { return n * 2 }";
    let repo = Repo::new(&[("a.go", code)]);
    repo.git("rm a.go");
    let moved = indoc! {"
        // Why.
        func double(v int) int {
        \treturn v * 2
        }
        func Total(xs []int) int {
        \tall := 0
        \tfor _, x := range xs {
        \t\tall += double(x)
        \t}
        \treturn all
        }"};
    let run = repo.commit(&[("b.go", moved)]).run("check --base main").finds(0, &[]);
    assert!(run.all("functions").is_empty() && run.all("mutants").is_empty());
}

#[test]
fn a_deletion_or_a_test_alone_can_turn_a_test_red() {
    let repo = Repo::new(&[
        (
            "add.go",
            indoc! {"
                func Add(a, b int) int {
                \ta += b
                \treturn a
                }"},
        ),
        ADD_TEST,
    ]);
    repo.stage(&[(
        "add.go",
        indoc! {"
            func Add(a, b int) int {
            \treturn a
            }"},
    )])
    .run("check --staged")
    .finds(1, &["test_failed TestAdd"]);
    repo.git("reset --hard");
    repo.stage(&[("more_test.go", "func TestMore(t *testing.T) { t.Fail() }")])
        .run("check --staged")
        .finds(1, &["test_failed TestMore"]);
}

#[test]
fn tests_get_no_way_into_the_users_repository() {
    let test = "func TestAdd(t *testing.T) { Add(1, 1); os.WriteFile(\"litter\", nil, 0o600); os.WriteFile(\".env\", nil, 0o600)\n\
                if os.Getenv(\"GIT_DIR\")+os.Getenv(\"GIT_INDEX_FILE\") != \"\" { t.Fail() } }";
    let repo = Repo::new(&[(".gitignore", ".env\n")]);
    repo.stage(&[ADD, ("add_test.go", test)]).write(&[(".env", "secret")]);
    repo.script(".git/hooks/pre-commit", &format!("exec {} check --staged", env!("CARGO_BIN_EXE_touchstone")));
    assert!(repo.git("commit --all --message=Hooked").contains("crap: pass"));
    assert_eq!((repo.git("status --porcelain"), repo.read(".env")), (String::new(), "secret".to_owned()));
}

#[test]
fn a_mutant_cannot_reach_a_large_ignored_folder() {
    let repo = Repo::new(&[(".gitignore", "data/\n")]);
    let code = "func Clean(name string) { if strings.HasSuffix(name, \".tmp\") { os.Remove(name) } }";
    repo.write(&[
        ("a.go", code),
        ("a_test.go", "func TestClean(t *testing.T) { Clean(\"data/kept\") }"),
        ("data/kept", ""),
    ]);
    std::fs::File::create(repo.root.join("data/large")).unwrap().set_len(70 << 20).unwrap();
    repo.run("mutate").exits(1);
    assert!(repo.root.join("data/kept").exists());
}

#[test]
fn a_line_is_changed_by_its_meaning_and_not_by_its_spelling() {
    let base = indoc! {"
        func F(a, b int) int {
        \tn := a - b
        \tif n > 9 {
        \t\tn -= 5
        \t}
        \tn *= 2
        \treturn n
        }"};
    let repo = Repo::new(&[("a.go", base)]);
    let mutated_lines = |code: String| {
        let mut lines = repo.write(&[("a.go", &code)]).run("mutate --list").rows("mutants", "line");
        lines.dedup();
        lines
    };
    assert_eq!(mutated_lines(base.replace("\t}\n\tn *= 2", "\t\tn *= 2\n\t}")), ["6"]);
    assert_eq!(mutated_lines(base.replace("a, b", "b, a")), ["3"]);
    assert_eq!(mutated_lines(base.replace("\tn ", "\tsum ").replace(" n", " sum").replace("*= 2", "*= 3")), ["7"]);
}
