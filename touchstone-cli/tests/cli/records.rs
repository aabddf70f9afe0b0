//! What `verify` accepts.

use crate::repo::{ADD, ADD_TEST, Repo, Run};

fn verified_branch(test: (&str, &str)) -> Repo {
    let repo = Repo::new(&[(".crap-gated", ""), (".mutation-gated", "")]);
    repo.commit(&[ADD, test]).run("verify").exits(5);
    repo.run("check --base main").exits(0);
    repo.run("verify").exits(0);
    repo
}

#[test]
fn a_record_survives_rewording_and_renaming_and_nothing_else() {
    let repo = verified_branch(ADD_TEST);
    repo.git("commit --amend --message=Reworded");
    repo.git("branch --move renamed");
    repo.run("verify HEAD --base main").exits(0);
    repo.git("rm add_test.go");
    repo.commit(&[]).text("verify").exits(5).says("touchstone check --base main");
    repo.run("verify HEAD~").exits(0);
    repo.run("verify HEAD~ --base HEAD~").exits(5);
}

#[test]
fn a_narrowed_run_records_no_pass() {
    let repo = Repo::new(&[(".mutation-gated", "")]);
    let id = repo.commit(&[ADD, ADD_TEST]).run("mutate --base main add.go").exits(0).rows("mutants", "id").remove(0);
    repo.run(&format!("mutate --base main --id {id}")).exits(0);
    repo.run("mutate --base main --list").exits(0);
    repo.run("verify").exits(5);
}

#[test]
fn a_later_failure_replaces_a_pass() {
    let repo = verified_branch((
        "add_test.go",
        "func TestAdd(t *testing.T) { if Add(2, 3) != 5 || os.Getenv(\"RED\") != \"\" { t.Fail() } }",
    ));
    Run::from(repo.touchstone("check --base main --fresh").env("RED", "1").output().unwrap()).exits(1);
    repo.run("verify").exits(5);
}

#[test]
fn a_damaged_record_or_another_toolchain_is_measured_again() {
    let repo = verified_branch(ADD_TEST);
    let reused = |flags: &str| {
        let run =
            Run::from(repo.touchstone("--format=json mutate --base main").env("GOFLAGS", flags).output().unwrap());
        run.exits(0).json["gates"][0]["reused"] == true
    };
    assert_eq!([reused("-tags=other"), reused("-tags=other")], [false, true]);
    for entry in std::fs::read_dir(repo.root.join(".git/touchstone/v1")).unwrap() {
        let path = entry.unwrap().path();
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("killed", "listed")).unwrap();
    }
    repo.run("verify").exits(5);
    assert!(!reused("-tags=other"));
}

#[test]
fn a_record_is_not_reused_once_a_module_or_a_file_beside_the_checkout_has_changed() {
    let test = "import rates\n\ndef test_fee():\n    assert str(rates.FEE) == open('data/fee').read()\n";
    let repo = crate::python::project("", &[("../modules/rates.py", "FEE = 5"), ("../data/fee", "5")]);
    std::os::unix::fs::symlink(repo.outside("data"), repo.root.join("data")).unwrap();
    repo.commit(&[("tests/test_fee.py", test)]);
    let check = || {
        let mut command = repo.touchstone("check --base main --gate regression");
        Run::from(command.env("PYTHONPATH", repo.outside("modules")).output().unwrap())
    };
    check().exits(0);
    repo.write(&[("../modules/rates.py", "FEE = 60")]);
    check().exits(1);
    repo.write(&[("../data/fee", "60")]);
    check().exits(0);
    repo.write(&[("../data/fee", "7")]);
    check().exits(1);
}

#[test]
fn a_record_is_reused_only_while_the_same_tests_skip() {
    let test = r#"func TestServer(t *testing.T) { if _, down := os.Stat(os.Getenv("SCRATCH") + "/server"); down != nil { t.SkipNow() }; t.Fail() }"#;
    let repo = Repo::new(&[]);
    let check = || repo.run("check --base main --gate regression");
    repo.commit(&[ADD, ADD_TEST, ("server_test.go", test)]);
    assert_eq!([check(), check()].map(|run| run.exits(0).json["gates"][0]["reused"] == true), [false, true]);
    repo.write(&[("../server", "up")]);
    check().exits(1);
}
