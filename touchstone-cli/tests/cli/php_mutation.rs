//! PHP's mutants under hazards. Each timeout takes 4 s.

use indoc::formatdoc;

use crate::php::{ADD, ADD_TEST, IDLE, SETTINGS, install, mutants_are, on_both_versions, source, test_class};
use crate::repo::{Repo, Run};

/// The status of the one mutant that turns `$ok` false, when that sends the method into `misbehaviour`.
fn misbehaving(misbehaviour: &str) -> (Repo, String) {
    let code = |value: &str| {
        source(&formatdoc! {"
            final class Cart {{ static function f() {{
            $ok = {value};
            if (!$ok) {{ {misbehaviour} }}
            }} }}"})
    };
    let test = test_class("function testF() { Cart::f(); $this->assertTrue(true); }");
    let repo = Repo::new(&[("src/Cart.php", &code("false")), ("tests/CartTest.php", &test)]).with_writable_scratch();
    install(&repo, 9);
    let run = repo.commit(&[("src/Cart.php", &code("true"))]).run("mutate --base main");
    let status = run.rows("mutants", "status").concat();
    (repo, status)
}

#[test]
fn a_mutant_that_misbehaves_is_ended() {
    let misbehaviours = [
        ("sleep(99);", "timeout"),
        ("while (true) fwrite(STDOUT, str_repeat('x', 1 << 20));", "timeout"),
        ("for ($kept = []; ; ) $kept[] = str_repeat('x', 1 << 22);", "timeout"),
        ("flock($a = fopen(__FILE__, 'r'), LOCK_EX); flock($b = fopen(__FILE__, 'r'), LOCK_EX);", "timeout"),
        ("exit(0);", "killed"),
        ("sleep(1);", "survived"),
    ];
    for (misbehaviour, status) in misbehaviours {
        assert_eq!(misbehaving(misbehaviour).1, status, "{misbehaviour}");
    }
}

#[test]
fn no_child_outlives_its_mutant() {
    let (repo, status) = misbehaving("exec('(sleep 1; touch $SCRATCH/alive) >/dev/null 2>&1 &');");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert_eq!((&*status, repo.outside("alive").exists()), ("survived", false));
}

#[test]
fn a_machine_that_slows_down_causes_no_timeout() {
    let test = "function testAdd() { Cart::add(1, 1); $busy = getenv('SCRATCH') . '/busy';\n\
                if (file_exists($busy)) usleep(4500000); touch($busy); $this->assertTrue(true); }";
    let repo = Repo::new(&[]);
    install(&repo, 9);
    repo.commit(&[("src/Cart.php", &source(ADD)), ("tests/CartTest.php", &test_class(test))]);
    assert_eq!(repo.run("mutate --base main").rows("mutants", "status"), ["survived"; 2]);
}

#[test]
fn a_test_that_needs_an_earlier_one_invents_no_kill() {
    let first = "static $ready = false;\nfunction testFirst() { self::$ready = true; $this->assertTrue(true); }";
    let second = "function testSecond() { $this->assertSame(2, Cart::add(2, 0)); $this->assertTrue(self::$ready); }";
    mutants_are(
        ADD,
        &formatdoc! {"
            {first}
            {IDLE}
            {second}"},
        &["killed", "survived"],
    );
}

#[test]
fn strict_settings_and_process_isolation_invent_no_kill() {
    let strict = "failOnWarning='true' failOnRisky='true' beStrictAboutOutputDuringTests='true' \
                  beStrictAboutChangesToGlobalState='true' backupGlobals='true'";
    on_both_versions(ADD, "function testAdd() { $this->assertSame(2, Cart::add(2, 0)); }", |repo| {
        for settings in [strict, "processIsolation='true'"] {
            repo.commit(&[("phpunit.xml", &SETTINGS.replace("<phpunit ", &format!("<phpunit {settings} ")))]);
            let run = repo.run("check --base main --gate crap,mutation").finds(1, &["survived Cart::add"]);
            assert_eq!(run.rows("mutants", "status"), ["killed", "survived"], "{settings}");
        }
    });
}

#[test]
fn a_test_that_fails_the_run_only_by_a_setting_is_named_and_is_excused_on_the_base() {
    let tests = format!("{ADD_TEST}\nfunction testNothing() {{}}");
    on_both_versions(ADD, &tests, |repo| {
        repo.run("check --base main --gate crap").exits(0);
        repo.commit(&[("phpunit.xml", &SETTINGS.replace("<phpunit ", "<phpunit failOnRisky='true' "))]);
        repo.run("check --base main --gate crap").exits(1).says("testNothing` fails").says("did not perform any");
        repo.commit(&[("src/Cart.php", &source(&ADD.replace("$a + $b", "$b + $a")))]);
        assert_eq!(repo.run("mutate --base HEAD^").exits(0).rows("mutants", "status"), ["killed"; 2]);
    });
}

#[test]
fn a_linked_vendor_loads_the_copy_and_an_absolute_path_to_the_original_is_unmeasured() {
    on_both_versions(ADD, ADD_TEST, |repo| {
        std::fs::rename(repo.root.join("vendor"), repo.root.join("deps")).unwrap();
        std::os::unix::fs::symlink(repo.root.join("deps"), repo.root.join("vendor")).unwrap();
        repo.commit(&[(".gitignore", "vendor\ndeps\n")]).run("check --base main --gate crap,mutation").finds(0, &[]);

        let original = repo.root.join("src/Cart.php");
        repo.write(&[("deps/autoload.php", &format!("<?php require '{}';", original.display()))]);
        for gate in ["crap", "mutation"] {
            repo.run(&format!("check --base main --fresh --gate {gate}")).exits(4).says("another copy of src/Cart.php");
        }
    });
}

#[test]
fn a_users_opcache_serves_no_stale_code() {
    let repo = Repo::new(&[]);
    install(&repo, 9);
    let test = test_class("function testAdd() { $this->assertSame(2, Cart::add(2, 0)); }");
    let cache = format!(
        "opcache.enable_cli=1\nopcache.file_cache={}\nopcache.validate_timestamps=0\nopcache.file_update_protection=0\n",
        repo.outside("ini").display()
    );
    repo.commit(&[("src/Cart.php", &source(ADD)), ("tests/CartTest.php", &test), ("../ini/cache.ini", &cache)]);
    // The empty first entry stands for PHP's own folder.
    let folders = format!(":{}", repo.outside("ini").display());
    for way in ["", "--slow"] {
        let mut mutate = repo.touchstone(&format!("--format=json mutate --base main {way}"));
        let run = Run::from(mutate.env("PHP_INI_SCAN_DIR", &folders).output().unwrap());
        assert_eq!(run.rows("mutants", "status"), ["killed", "survived"], "{way}");
    }
}

#[test]
fn a_mutant_that_does_not_compile_is_no_kill() {
    let test = "function testOn() { $this->assertTrue((new Cart())->on); }";
    on_both_versions("final class Cart { public true $on = true; }", test, |repo| {
        for line in ["mutate --base main", "mutate --base main --slow"] {
            assert_eq!(repo.run(line).rows("mutants", "status"), ["unviable"]);
        }
    });
}
