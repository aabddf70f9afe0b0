//! Which tree is measured in a PHP project.

use indoc::indoc;

use crate::php::{ADD, ADD_TEST, IDLE, SETTINGS, install, source, test_class};
use crate::repo::Repo;

#[test]
fn the_staged_tree_is_measured_without_unstaged_edits_and_untracked_or_ignored_tests() {
    let repo = Repo::new(&[]);
    install(&repo, 9);
    repo.commit(&[("tests/OtherTest.php", &test_class(IDLE).replace("CartTest", "OtherTest"))]);
    repo.stage(&[("src/Cart.php", &source(ADD))]).write(&[("tests/CartTest.php", &test_class(ADD_TEST))]);
    for ignored in ["tests/CartTest.php", ""] {
        repo.write(&[(".git/info/exclude", ignored)]).run("check --staged").finds(1, &["needs_tests Cart::add"]);
    }
    repo.stage(&[]).write(&[("src/Cart.php", "<?php (")]).run("check --staged").finds(0, &[]);
}

#[test]
fn a_deletion_or_a_test_alone_can_turn_a_test_red() {
    let code = source(indoc! {"
        final class Cart { static function add($a, $b) {
        $a += $b;
        return $a; } }"});
    let repo = Repo::new(&[("src/Cart.php", &code), ("tests/CartTest.php", &test_class(ADD_TEST))]);
    install(&repo, 9);
    repo.commit(&[])
        .stage(&[("src/Cart.php", &code.replace("$a += $b;\n", ""))])
        .run("check --staged")
        .finds(1, &["test_failed Shop\\CartTest::testAdd"]);
    repo.git("reset --hard");
    let red = test_class("function testMore() { $this->fail(); }").replace("CartTest", "MoreTest");
    repo.stage(&[("tests/MoreTest.php", &red)])
        .run("check --staged")
        .finds(1, &["test_failed Shop\\MoreTest::testMore"]);
}

#[test]
fn moving_renaming_and_reformatting_change_nothing() {
    let code = indoc! {"
        <?php function total($xs) { $s = 0; foreach ($xs as $x) $s += twice($x); return $s; }
        function twice($n) { return $n * 2; }
        total([]);
    "};
    let moved = indoc! {"
        <?php
        function double($v)
        {
            return $v * 2;
        }
        function total($xs) { $all = 0; foreach ($xs as $x) $all += double($x); return $all; }
        total([]);
    "};
    let repo = Repo::new(&[("a.php", code)]);
    repo.git("rm a.php");
    assert!(repo.commit(&[("b.php", moved)]).run("mutate --base main --list").exits(0).all("mutants").is_empty());
}

#[test]
fn odd_paths_change_nothing() {
    let repo = Repo::new(&[]);
    repo.at("-my \"café\" 'x'").write(&[
        ("phpunit.xml", &SETTINGS.replace("vendor/autoload", "-a é")),
        ("-a é.php", &source(ADD)),
        ("tests/-it's é/CartTest.php", &test_class("function testAdd() { $this->assertSame(2, Cart::add(2, 0)); }")),
    ]);
    let run = repo.commit(&[]).run("check --base main --gate crap,mutation").finds(1, &["survived Cart::add"]);
    assert_eq!(run.rows("mutants", "status"), ["killed", "survived"]);
}

#[test]
fn data_in_a_submodule_behind_a_link_reaches_the_tests() {
    let (data, repo) = (Repo::unborn(), Repo::new(&[]));
    data.commit(&[("five.txt", "5")]);
    install(&repo, 9);
    repo.git(&format!("-c protocol.file.allow=always submodule add {} data", data.root.display()));
    std::os::unix::fs::symlink("data/five.txt", repo.root.join("want")).unwrap();
    let test =
        test_class("function testAdd() { $this->assertSame((int) file_get_contents('want'), Cart::add(2, 3)); }");
    repo.stage(&[("src/Cart.php", &source(ADD)), ("tests/CartTest.php", &test)]);
    let run = repo.run("check --staged --gate crap,mutation").finds(0, &[]);
    assert_eq!(run.rows("mutants", "status"), ["killed"; 2]);
}
