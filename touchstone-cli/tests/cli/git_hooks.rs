//! The gates under plain `git commit`.

use std::path::Path;

use crate::repo::{ADD, ADD_TEST, Repo, Run, UNUSED};

fn commit(repo: &Repo) -> Run {
    let programs = Path::new(env!("CARGO_BIN_EXE_touchstone")).parent().unwrap().display();
    let mut command = repo.command("git", "commit --all --message=x");
    command.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    command.env("PRE_COMMIT_HOME", repo.outside("pre-commit")).output().unwrap().into()
}

fn refuses_dead_code_and_passes_the_rest(repo: &Repo) {
    commit(repo.stage(&[("a.go", UNUSED)])).exits(1).says("nothing reaches `unused`");
    commit(repo.stage(&[ADD, ADD_TEST]).write(&[("a.go", "")])).exits(0);
}

#[test]
fn the_installed_hook_keeps_the_one_that_was_there() {
    let repo = Repo::new(&[]);
    repo.script(".git/hooks/pre-commit", r#"echo "${0##*/}" >>"$SCRATCH/ran"; test ! -e stop; exit"#);
    repo.text("init --git-hooks").exits(0).says("Created .git/hooks/pre-commit");
    repo.text("init --git-hooks").exits(0).says("Kept .git/hooks/pre-commit");
    refuses_dead_code_and_passes_the_rest(&repo);
    assert_eq!(repo.read("../ran"), "pre-commit\npre-commit\n");
    commit(repo.stage(&[("stop", "")])).exits(1);
}

#[test]
fn the_pre_commit_framework_runs_the_gates() {
    let repo = Repo::new(&[]);
    let hooks = repo.at("../hooks");
    hooks.write(&[(".pre-commit-hooks.yaml", include_str!("../../../.pre-commit-hooks.yaml"))]).git("init");
    let rev = hooks.commit(&[]).git("rev-parse HEAD");
    let config = format!("repos: [{{repo: '{}', rev: '{rev}', hooks: [id: touchstone]}}]", hooks.root.display());
    repo.commit(&[(".pre-commit-config.yaml", &config)]);
    let mut install = repo.command(crate::python::environment().join("bin/pre-commit").to_str().unwrap(), "install");
    Run::from(install.env("PRE_COMMIT_HOME", repo.outside("pre-commit")).output().unwrap()).exits(0);
    refuses_dead_code_and_passes_the_rest(&repo);
}
