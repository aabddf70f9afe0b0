//! Verdicts, and how they are asked for.

use indoc::{formatdoc, indoc};

use crate::repo::{ADD, ADD_TEST, Repo, Run};

const WEAK_TEST: (&str, &str) = ("add_test.go", "func TestAdd(t *testing.T) { if Add(2, 0) != 2 { t.Fail() } }");

/// Runs the gate both ways, and requires the same verdict on every mutant.
#[track_caller]
pub(crate) fn both_ways(repo: &Repo) -> Run {
    let (fast, slow) = (repo.run("mutate --base main"), repo.run("mutate --base main --slow"));
    let verdicts = |run: &Run| -> Vec<String> {
        run.rows("mutants", "line description status").iter().map(|row| row.replace("uncovered", "survived")).collect()
    };
    assert!(!verdicts(&fast).is_empty(), "{}", fast.text);
    assert_eq!(verdicts(&fast), verdicts(&slow));
    fast
}

/// Has the go command note each time that it is asked to test, in `builds`.
fn counting_builds() -> Repo {
    let repo = Repo::new(&[]);
    repo.script("../count", "[ \"$2\" != test ] || echo \"$3\" >>\"$SCRATCH/builds\"\nexec \"$@\"");
    repo.write(&[("touchstone.toml", &format!("[languages.go]\nlauncher = ['{}']", repo.outside("count").display()))]);
    repo
}

#[test]
fn every_construct_is_woven_and_judged_as_the_slow_way_judges_it() {
    let repo = counting_builds();
    let files = [include_str!("../constructs/constructs.go"), include_str!("../constructs/constructs_test.go")];
    repo.commit(&[("c.go", files[0]), ("c_test.go", files[1])]);
    let run = both_ways(&repo).exits(1);
    let statuses = run.rows("mutants", "status");
    assert!(
        ["killed", "survived", "unviable", "timeout"].iter().all(|status| statuses.contains(&status.to_string())),
        "{statuses:?}"
    );

    std::fs::remove_file(repo.outside("builds")).unwrap();
    let woven = run
        .all("mutants")
        .into_iter()
        .filter(|mutant| !["limit", "doubled"].contains(&mutant["symbol"].as_str().unwrap()));
    let ids: String = woven.map(|mutant| format!(" --id {}", mutant["id"].as_str().unwrap())).collect();
    repo.run(&format!("mutate --base main{ids}")).exits(1);
    assert_eq!(
        repo.read("../builds"),
        "-c\n-c\n",
        "one build finds the unviable mutants, and one more serves all the rest"
    );
}

#[test]
fn errors_far_along_a_line_cost_no_further_build() {
    let repo = counting_builds();
    let sum = ["aRatherLongName"; 20].join(" + ");
    let code = format!("func Echo(aRatherLongName string) string {{ return {sum} }}");
    let test = "func TestEcho(t *testing.T) { if len(Echo(\"a\")) != 20 { t.Fail() } }";
    let run = repo.commit(&[("a.go", &code), ("a_test.go", test)]).run("mutate --base main").exits(0);
    assert_eq!(run.rows("mutants", "status").iter().filter(|status| *status == "unviable").count(), 19);
    assert_eq!(repo.read("../builds"), "-c\n-c\n");
}

#[test]
fn a_replacement_alone_is_the_whole_mutant() {
    let repo = Repo::new(&[]);
    let code = indoc! {"
        func Load(name string) (int, error) {
        \tdata, err := os.ReadFile(name)
        \tsize := len(data)
        \tif size > 9 {
        \t\tfmt.Print(size)
        \t}
        \treturn size, err
        }"};
    let run = repo.commit(&[("a.go", code)]).run("mutate --base main --list").exits(0);
    let source = repo.read("a.go");
    for mutant in run.all("mutants") {
        let [start, end] = ["start_byte", "end_byte"].map(|field| mutant[field].as_u64().unwrap() as usize);
        repo.write(&[("a.go", &[&source[..start], mutant["replacement"].as_str().unwrap(), &source[end..]].concat())]);
        Run::from(repo.command("go", "build").output().unwrap()).exits(0);
    }
    assert_eq!(run.all("mutants").len(), 8);
}

#[test]
fn a_survivor_is_shown_and_keeps_its_id_when_lines_move() {
    let repo = Repo::new(&[]);
    insta::assert_snapshot!(repo.write(&[ADD, WEAK_TEST]).text("mutate").exits(1).text);
    let id = &repo.run("mutate").rows("findings", "id")[0];
    repo.write(&[("add.go", &format!("\n\n// Add adds.\n{}", ADD.1)), ADD_TEST]);
    assert_eq!(repo.run(&format!("mutate --id {id}")).exits(0).rows("mutants", "id status"), [format!("{id} killed")]);
    repo.run("mutate --id 000000000000").exits(2).says("no mutant");
}

#[test]
fn only_changed_lines_are_mutated() {
    let code = |step| {
        formatdoc! {"
            func Add(a, b int) int {{
            \ta += {step}
            \treturn a + b
            }}"}
    };
    let repo = Repo::new(&[("add.go", &code("b"))]);
    assert_eq!(repo.write(&[("add.go", &code("a"))]).run("mutate --list").rows("mutants", "line"), ["3"; 2]);
    repo.write(&[("add.go", &format!("{}\ntype T struct{{}}", code("b")))])
        .run("mutate")
        .exits(0)
        .says("nothing to mutate");
}

#[test]
fn calls_and_operators_can_be_excluded() {
    let repo = Repo::new(&[(
        "touchstone.toml",
        indoc! {"
            [mutation]
            exclude_calls = ['stats.*']
            exclude_operators = ['return_value']"},
    )]);
    let run = repo.write(&[("a.go", "func F(a int) int { stats.Count(a + 1); return a * a }")]).run("mutate --list");
    assert_eq!(run.rows("mutants", "description"), ["`*` becomes `/`"]);
}

#[test]
fn code_without_tests_is_uncovered() {
    Repo::new(&[]).write(&[ADD]).run("mutate").finds(1, &["uncovered Add"; 2]);
}

#[test]
fn another_test_command_goes_the_slow_way() {
    let repo = Repo::new(&[("touchstone.toml", "[languages.go]\ntest_command = ['env', 'WANT=5', 'go', 'test']")]);
    let test = "func TestAdd(t *testing.T) { if fmt.Sprint(Add(2, 3)) != os.Getenv(\"WANT\") { t.Fail() } }";
    assert_eq!(
        repo.write(&[ADD, ("add_test.go", test)]).run("check").finds(0, &[]).rows("mutants", "status"),
        ["killed"; 2]
    );
}

#[test]
fn a_second_run_adds_nothing_to_the_build_cache() {
    let repo = Repo::new(&[]);
    repo.script(
        "../trace",
        "[ \"$2\" != test ] || { shift 2; set -- go test -x \"$@\"; }\nexec \"$@\" 2>>\"$SCRATCH/steps\"",
    );
    repo.write(&[
        ("touchstone.toml", &format!("[languages.go]\nlauncher = ['{}']", repo.outside("trace").display())),
        ADD,
        ADD_TEST,
    ]);
    let compiles = || {
        repo.write(&[("../steps", "")]).run("check --fresh").exits(0);
        repo.read("../steps").matches("/compile ").count()
    };
    assert!(compiles() > 0);
    assert_eq!(compiles(), 0);
}
