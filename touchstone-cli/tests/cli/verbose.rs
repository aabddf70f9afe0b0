//! `--verbose` says what ran, and why the quick way was or was not taken.

use crate::python::{ADD, ADD_TEST, project};

#[test]
fn it_names_each_command_the_fate_of_each_record_and_the_reason_for_the_slow_way() {
    let repo = project("", &[]);
    repo.commit(&[ADD, ADD_TEST]);
    let line = "mutate --base main --verbose";
    repo.text(line).exits(0).says("pytest").says("ran in").says("mutation: measuring, because");
    repo.text(line).exits(0).says("mutation: reused its record");
    repo.text(&format!("{line} --slow")).exits(0).says("goes the slow way, because --slow was given");
    assert_eq!(repo.text("mutate --base main").text.lines().count(), 1);
}

#[test]
fn after_commit_it_is_gits_option() {
    let repo = project("", &[]);
    repo.stage(&[("README.md", "Shop")]);
    repo.text("commit --verbose --dry-run").says("+Shop");
    repo.text("--verbose commit --message=Shop").exits(0).says("ran in");
}
