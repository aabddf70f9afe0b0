use indoc::{formatdoc, indoc};

use crate::repo::{ADD, ADD_TEST, Repo};

const SIGN: &str = indoc! {"
    func Sign(n int) int {
    \tif n < 0 {
    \t\treturn -1
    \t} else if n == 0 {
    \t\treturn 0
    \t}
    \treturn 1
    }"};

fn calling(argument: i32) -> String {
    format!("import \"example.com/m/a\"\nfunc TestSign(t *testing.T) {{ a.Sign({argument}) }}")
}

#[test]
fn tests_of_other_packages_add_up_and_an_untested_package_is_not_covered() {
    let repo = Repo::new(&[]);
    repo.stage(&[("a/a.go", SIGN), ("b/b_test.go", &calling(-1)), ("c/c_test.go", &calling(1)), ("d/d.go", ADD.1)]);
    let run = repo.run("check --staged").finds(1, &["needs_tests Add"]);
    assert_eq!(run.rows("functions", "name coverage"), ["Sign 0.8", "Add 0.0"]);

    // Go's own profile repeats each block for each test binary.
    assert!(
        repo.command("go", "test -coverpkg=./a -coverprofile=../cover.out ./b ./c").output().unwrap().status.success()
    );
    let imported = repo.run("check --staged --coverage ../cover.out").says("imported");
    assert_eq!(imported.rows("functions", "name coverage"), run.rows("functions", "name coverage"));
}

#[test]
fn only_the_tests_that_can_reach_the_change_run() {
    let repo = Repo::new(&[(
        "far/far_test.go",
        "func TestFar(t *testing.T) { os.Create(os.Getenv(\"SCRATCH\") + \"/ran\") }",
    )]);
    repo.commit(&[ADD, ADD_TEST]).run("check --base main").finds(0, &[]);
    assert!(!repo.outside("ran").exists());
}

#[test]
fn files_of_one_name_stay_apart_in_cobertura_and_lcov() {
    let repo = Repo::new(&[]);
    repo.commit(&[("a/add.go", ADD.1), ("b/add.go", ADD.1), (".crap-gated", "")]);
    let class =
        |path, hits| format!("<class filename=\"{path}\"><lines><line number=\"2\" hits=\"{hits}\"/></lines></class>");
    let xml = format!(
        "<coverage><packages><package><classes>{}{}</classes></package></packages></coverage>",
        class("a/add.go", 0),
        class("b/add.go", 1)
    );
    repo.write(&[
        ("../c.xml", &xml),
        ("../c.info", "SF:/ci/a/add.go\r\nDA:2,0\r\nend_of_record\r\nSF:/ci/b/add.go\r\nDA:2,3\r\nend_of_record\r\n"),
    ]);
    for report in ["c.xml", "c.info"] {
        let run = repo.run(&format!("check --base main --gate crap --coverage ../{report}"));
        assert_eq!(run.rows("functions", "path coverage"), ["a/add.go 0.0", "b/add.go 1.0"]);
    }
    assert!(repo.run("verify").exits(5).json["gates"][1]["verdict"].is_null());
}

#[test]
fn an_empty_function_has_nothing_to_cover() {
    Repo::new(&[]).stage(&[("a.go", "type T struct{}\nfunc (T) Close() {}")]).run("check --staged").finds(0, &[]);
}

#[test]
fn tests_in_other_modules_count_through_a_workspace_or_a_replace() {
    let app = "module example.com/app\ngo 1.21\n";
    let replacing = format!("{app}require example.com/m v0.0.0\nreplace example.com/m => ../\n");
    for link in [
        [
            ("app/go.mod", app),
            (
                "go.work",
                indoc! {"
                    go 1.21
                    use .
                    use ./app
                "},
            ),
        ],
        [("app/go.mod", &replacing), ("notes.md", "")],
    ] {
        let repo = Repo::new(&link);
        let test = "import \"example.com/m\"\nfunc TestAdd(t *testing.T) { if m.Add(2, 3) != 5 { t.Fail() } }";
        let run = repo.commit(&[("app/app_test.go", test), ADD]).run("check --base main").finds(0, &[]);
        assert_eq!(run.rows("mutants", "killed_by"), ["TestAdd"; 2]);
    }
}

#[test]
fn a_file_behind_a_build_tag_needs_that_tag() {
    let tagged = |code| {
        formatdoc! {"
            //go:build extra

            package m
            {code}"}
    };
    let repo = Repo::new(&[]);
    repo.stage(&[
        ("add.go", &tagged(ADD.1.to_owned())),
        ("add_test.go", &tagged(format!("import \"testing\"\n{}", ADD_TEST.1))),
    ]);
    repo.run("check --staged").finds(1, &["needs_tests Add"]).says("build_tags");
    for setting in ["build_tags = ['extra']", "test_command = ['go', 'test', '-tags', 'extra', '-short', './...']"] {
        repo.stage(&[("touchstone.toml", &format!("[languages.go]\n{setting}"))])
            .run("check --staged --gate crap,mutation")
            .finds(0, &[]);
    }
}

#[test]
fn a_replace_with_an_absolute_path_to_the_checkout_hides_no_red_test() {
    let repo = Repo::new(&[]);
    let app = format!(
        "module example.com/app\ngo 1.21\nrequire example.com/m v0.0.0\nreplace example.com/m => {}\n",
        repo.root.display()
    );
    let test = "import \"example.com/m\"\nfunc TestAdd(t *testing.T) { if m.Add(2, 3) != 5 { t.Fail() } }";
    repo.commit(&[ADD, ("app/go.mod", &app), ("app/app_test.go", test)]).git("branch --force main HEAD");
    let own = "func TestOwn(t *testing.T) { if Add(2, 3) != 6 { t.Fail() } }";
    repo.commit(&[(ADD.0, &ADD.1.replace('+', "*")), ("add_test.go", own)]);
    repo.run("check --base main --gate regression").exits(4).says("app/go.mod names").says("Make that path relative");
}

#[test]
fn a_changed_case_that_is_never_entered_is_no_legacy() {
    let code = format!(
        "func F(n int) int {{\nswitch n {{\ncase 70:\nreturn 2\n}}\n{}return 1 }}",
        "if n > 0 { n++ }\n".repeat(9)
    );
    for (argument, exit, finding) in [(1, 1, "hard F"), (80, 0, "legacy F")] {
        let test = format!("func TestF(t *testing.T) {{ F(1); F({argument}) }}");
        let repo = Repo::new(&[("f.go", &code), ("f_test.go", &test)]);
        repo.stage(&[("f.go", &code.replace("70", "80"))]).run("check --staged").finds(exit, &[finding]);
    }
}

#[test]
fn tests_keep_the_users_garbage_collector() {
    let test = "func TestAdd(t *testing.T) { if Add(2, 3) != 5 || os.Getenv(\"GOGC\") != \"\" { t.Fail() } }";
    Repo::new(&[]).stage(&[ADD, ("add_test.go", test)]).run("check --staged --gate crap,mutation").finds(0, &[]);
}
