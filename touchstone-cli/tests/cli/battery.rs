//! The branch gates that need no outside checker: each red when its property is false, and unmeasured when its tool is broken.

use indoc::indoc;

use crate::hooked::path_with;
use crate::repo::{ADD, ADD_TEST, Repo, Run};

pub(crate) fn gate(repo: &Repo, name: &str) -> Run {
    repo.run(&format!("check --base main --gate {name}"))
}

/// The gate's result when git fails at one of its commands.
fn with_broken_git(repo: &Repo, name: &str, command: &str) -> Run {
    let git = Run::from(repo.command("which", "git").output().unwrap()).text;
    repo.script(
        "../bin/git",
        &format!("case \" $* \" in *' {command} '*) echo broken >&2; exit 128 ;; esac\nexec {} \"$@\"", git.trim()),
    );
    repo.touchstone(&format!("--format=json check --fresh --base main --gate {name}"))
        .env("PATH", path_with(repo, "bin"))
        .output()
        .unwrap()
        .into()
}

#[test]
fn size_counts_what_a_reviewer_reads_and_its_waiver_ends_with_its_branch() {
    let lines = |count: usize| (0..count).map(|line| format!("line {line}\n")).collect::<String>();
    let repo = Repo::new(&[
        (".crap-gated", "web/\n"),
        ("old.sql", &lines(150)),
        ("moved.c", &lines(900)),
        (".gitattributes", "*.ts -diff\n"),
    ]);
    let (many, generated) = (lines(1000), format!("// @generated\n{}", lines(1000)));
    let uncounted =
        ["tests/a.json", "web/a.test.ts", "db/migrations/1.sql", "docs/a.txt", "README.md", "yarn.lock", "vendor/a.c"];
    repo.git("mv moved.c elsewhere.c");
    repo.write(&uncounted.map(|path| (path, many.as_str())))
        .commit(&[("api.pb.ts", &generated), ("web/a.ts", &lines(50))]);
    gate(&repo, "size").finds(0, &[]).says("50 lines in 2 files");
    repo.git("rm old.sql");
    gate(repo.commit(&[("a.rs", "x\n")]), "size").finds(0, &["size"]).says("201 lines");
    let id = gate(repo.commit(&[("a.rs", &"y\n".repeat(201))]), "size").exits(1).rows("findings", "id").remove(0);
    with_broken_git(&repo, "size", "diff-tree").exits(4);
    repo.run(&format!("waive {id} --reason=agreed")).exits(0);
    gate(repo.commit(&[("a.rs", &"y\n".repeat(300))]), "size").exits(0);
    repo.git("branch --force main");
    let next = gate(repo.commit(&[("b.rs", &lines(401))]), "size").exits(1).rows("findings", "id").remove(0);
    repo.text(&format!("waive {next} --reason=again")).says(&format!("Removed as lapsed: {id}"));
}

#[test]
fn fanout_asks_for_the_files_that_history_ties_together() {
    let repo = Repo::new(&[]);
    let bulk: Vec<String> = (0..40).map(|number| format!("bulk/{number}")).collect();
    for round in 0..6 {
        let text = round.to_string();
        repo.commit(&[
            ("api é.ts", &text),
            ("schema.json", &text),
            (if round < 3 { "notes.txt" } else { ["a", "b", "b"][round - 3] }, &text),
        ]);
        repo.commit(
            &bulk.iter().map(|path| (path.as_str(), &*text)).chain([("api é.ts", "swept")]).collect::<Vec<_>>(),
        );
    }
    repo.git("branch --force main");
    let run = gate(repo.commit(&[("api é.ts", "new")]), "fanout").exits(1).says("3 of the last 6 commits to api é.ts");
    assert_eq!(run.rows("findings", "path blocking"), ["notes.txt false", "schema.json true"]);
    let waive = format!("touchstone waive {} --reason x", run.rows("findings", "id")[1]);
    repo.write(&[(".mutation-gated", "")]).bash(&waive).decides("allow");
    with_broken_git(&repo, "fanout", "log").exits(4);
    gate(repo.commit(&[("schema.json", "new")]), "fanout").finds(0, &["fanout"]);
    repo.git(&format!("clone --quiet --depth=4 --no-single-branch file://{} ../shallow", repo.root.display()));
    repo.at("../shallow").run("check --base origin/main --gate fanout").exits(4).says("unshallow");
}

#[test]
fn a_fanout_rule_can_demand_a_new_file() {
    let rule = indoc! {"
        [[fanout]]
        when = ['models/']
        expect = ['migrations/']
        new = true
    "};
    let repo = Repo::new(&[("touchstone.toml", rule), ("migrations/1.sql", "")]);
    gate(repo.commit(&[("models/user.rb", "x"), ("migrations/1.sql", "x")]), "fanout")
        .exits(1)
        .says("a new file is expected");
    gate(repo.commit(&[("migrations/2.sql", "y")]), "fanout").exits(0);
}

#[test]
fn complexity_blocks_only_what_is_new_or_grew() {
    let function = |name: &str, branches: usize, end: u32| {
        format!("func {name}(a int) int {{\n{}return {end}\n}}\n", "if a > 1 { a-- }\n".repeat(branches))
    };
    let repo = Repo::new(&[("a.go", &function("Old", 12, 0))]);
    gate(repo.commit(&[("a.go", &(function("Old", 12, 1) + &function("New", 9, 0)))]), "complexity").finds(0, &[]);
    let nested = format!(
        "def deep(a):\n{}       return 1\n",
        (1..7).map(|depth| format!("{}if a:\n", " ".repeat(depth))).collect::<String>()
    );
    repo.commit(&[("a.go", &(function("Old", 13, 1) + &function("New", 10, 0))), ("a.py", &nested)]);
    gate(&repo, "complexity").finds(1, &["complex New", "complex Old", "complex deep"]).says("cognitive complexity 21");
    gate(repo.commit(&[("b.go", "func Broken( {")]), "complexity").exits(4);
}

#[test]
fn cleanliness_blocks_on_the_branchs_own_files() {
    let repo = Repo::new(&[
        ("touchstone.toml", "[cleanliness]\ncommands = ['gofmt -w .']"),
        ("old.go", "package m\nvar  A = 1\n"),
    ]);
    gate(repo.commit(&[("a.go", "package m\n\nvar B = 1\n")]), "cleanliness").finds(0, &["unclean gofmt -w ."]);
    gate(repo.commit(&[("a.go", "package m\n\nvar B=1\n")]), "cleanliness").exits(1).says("+var B = 1");
    assert_eq!(repo.git("status --short"), "");
    let broken = Repo::new(&[("touchstone.toml", "[cleanliness]\ncommands = ['no-such-formatter']")]);
    gate(broken.commit(&[ADD]), "cleanliness").exits(4).says("cannot be started");
}

#[test]
fn checks_are_the_bases_and_leave_the_tree_clean() {
    let notes = indoc! {"
        ## Checks
        ```sh
        test ! -e bad
        echo run >>\"$SCRATCH/runs\"; false
        test ! -e messy || touch litter
        ```
        ## Advisory checks
        ```
        exit 3
        ```
    "};
    let repo = Repo::new(&[
        ("AGENTS.md", notes),
        (
            "CLAUDE.md",
            indoc! {"
                ## Checks
                ```
                no-such-program
                ```"},
        ),
    ]);
    gate(repo.commit(&[("a", "")]), "checks").exits(0).says("as it does on the base").says("`exit 3` fails");
    gate(repo.commit(&[("bad", ""), ("AGENTS.md", "")]), "checks").exits(1).says("`test ! -e bad` fails");
    assert_eq!(repo.read("../runs").lines().count(), 4, "a red base is tried again");
    repo.git("rm bad");
    gate(repo.commit(&[("messy", "")]), "checks").exits(1).says("leaves the tree changed");
    repo.git("branch --force main");
    gate(repo.commit(&[("b", "")]), "checks").exits(4);
}

#[test]
fn a_battery_runs_the_tests_once_on_the_branch_and_a_green_one_is_a_few_lines() {
    let counter = r#"func TestCount(t *testing.T) { f, _ := os.OpenFile(os.Getenv("SCRATCH")+"/runs", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); f.WriteString("x") }"#;
    let repo = Repo::new(&[("count_test.go", counter)]);
    repo.commit(&[ADD, ADD_TEST]).run("check --base main --gate crap,regression,behaviors,tamper").finds(0, &[]);
    assert_eq!(repo.read("../runs"), "x");
    assert!(
        repo.text("check --base main")
            .exits(0)
            .says("not applicable: fanout, cleanliness, checks, realworld")
            .text
            .lines()
            .count()
            <= 10
    );
}

#[test]
fn the_sharded_workflow_runs_every_gate_that_it_does_not_shard() {
    let unsharded = touchstone::Gate::all().filter(|&gate| gate != touchstone::Gate::Mutation);
    let names: Vec<String> = unsharded.map(|gate| gate.to_string()).collect();
    assert!(include_str!("../../../examples/workflows/sharded.yml").contains(&format!("gates: {}\n", names.join(","))));
}
