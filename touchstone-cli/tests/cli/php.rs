//! PHP's three gates, on PHPUnit 9 from the PATH and on PHPUnit 11.

use std::path::Path;

use indoc::{formatdoc, indoc};

use crate::mutation::both_ways;
use crate::repo::{Repo, Run, row};

pub(crate) const ADD: &str = "final class Cart { public static function add(int $a, int $b): int { return $a + $b; } }";
pub(crate) const ADD_TEST: &str = "function testAdd() { $this->assertSame(5, Cart::add(2, 3)); }";
/// Makes the suite dear enough that survivors are not simply confirmed with all of it.
pub(crate) const IDLE: &str = "function testIdle() { usleep(300000); $this->assertTrue(true); }";
pub(crate) const SETTINGS: &str = "<phpunit bootstrap='vendor/autoload.php'><testsuites><testsuite name='all'><directory>tests</directory></testsuite></testsuites></phpunit>";

pub(crate) fn source(code: &str) -> String {
    formatdoc! {"
        <?php
        namespace Shop;
        {code}
    "}
}

pub(crate) fn test_class(methods: &str) -> String {
    source(&formatdoc! {"
        final class CartTest extends \\PHPUnit\\Framework\\TestCase {{
        {methods}
        }}"})
}

/// A Composer library in this folder of a repository, with an ignored `vendor`.
pub(crate) fn install(repo: &Repo, version: u32) {
    let manifest = r#"{"name": "acme/shop", "autoload": {"psr-4": {"Shop\\": "src"}}}"#;
    repo.write(&[("composer.json", manifest), ("phpunit.xml", SETTINGS), (".gitignore", "vendor/\n")]);
    Run::from(repo.command("composer", "dump-autoload").env("COMPOSER_ALLOW_SUPERUSER", "1").output().unwrap())
        .exits(0);
    if version == 11 {
        let unpacked = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/phpunit11/phpunit");
        repo.write(&[("vendor/bin/phpunit", &std::fs::read_to_string(unpacked).expect("`make tools` has been run"))]);
    }
}

/// Tries a branch that adds the class `Cart` and these tests, on each version.
pub(crate) fn on_both_versions(code: &str, tests: &str, check: impl Fn(&Repo)) {
    for version in [9, 11] {
        let repo = Repo::new(&[]);
        install(&repo, version);
        check(repo.commit(&[("src/Cart.php", &source(code)), ("tests/CartTest.php", &test_class(tests))]));
    }
}

#[track_caller]
pub(crate) fn mutants_are(code: &str, tests: &str, expected: &[&str]) {
    on_both_versions(code, tests, |repo| {
        let run = repo.run("mutate --base main");
        assert_eq!(run.rows("mutants", "status"), expected, "{tests}\n{}", run.text);
    });
}

#[test]
fn each_construct_has_its_cyclomatic_and_cognitive_cost() {
    let cases = [
        ("if ($a) {} elseif ($b) {} else if ($c) {} else {}", "4 4"),
        ("foreach ($a as $b) while ($c) {}", "3 3"),
        ("try {} catch (A) { if ($a) {} } finally {}", "3 3"),
        ("switch ($a) { case 1: case 2: break 1; default: }", "3 2"),
        ("return match ($a) { 1, 2 => 3, default => $b ?? 4 };", "2 1"),
        ("return $a && $b && $c || $d;", "4 2"),
        ("return fn () => $a ? f() : 2;", "2 3"),
    ];
    let code: String = cases.iter().map(|(body, _)| format!("function f() {{ {body} }}\n")).collect();
    let members = "<p><?php trait A { function m() {} } enum B { function m() {} } class C { public $x { get => 1; } } g(function () {}); ?></p>";
    let metrics = Repo::new(&[("a.php", &source(&code)), ("b.php", members)]).run("metrics").exits(0);
    let rows = |fields| -> Vec<String> {
        metrics.json["functions"].as_array().unwrap().iter().map(|f| row(f, fields)).collect()
    };
    assert_eq!(rows("cyclomatic cognitive")[..cases.len()], cases.map(|(_, costs)| costs));
    assert_eq!(rows("name")[cases.len()..], ["A::m", "B::m", "C::$x::get", "{closure}"]);
}

#[test]
fn coverage_is_what_ran_whatever_a_test_says_it_covers() {
    let code = indoc! {"
        abstract class Cart {
         abstract function stub();
         static function half($n) { if ($n) return 1; else return fn () => 2; }
         function idle() { return 1; }
        }"};
    let tests = indoc! {"
        /** @coversNothing */
        #[\\PHPUnit\\Framework\\Attributes\\CoversNothing]
        function testHalf() { $this->assertSame(1, Cart::half(1)); }"};
    on_both_versions(code, tests, |repo| {
        let run = repo.run("check --base main --gate crap").finds(1, &["needs_tests Cart::idle"]);
        assert_eq!(run.rows("functions", "coverage"), ["1.0", "0.5", "0.0"]);
    });
}

#[test]
fn clover_and_cobertura_are_imported() {
    let repo = Repo::new(&[]);
    install(&repo, 9);
    let code = indoc! {"
        final class Cart {
         static function add($a, $b) {
          return $a + $b;
         }
         function idle() {
          return 1;
         }
        }"};
    repo.stage(&[("src/Cart.php", &source(code)), ("tests/CartTest.php", &test_class(ADD_TEST))]);
    let mut phpunit = repo.command("phpunit", "--do-not-cache-result --coverage-filter src --coverage-clover ../clover.xml --coverage-cobertura ../cobertura.xml");
    Run::from(phpunit.env("XDEBUG_MODE", "coverage").output().unwrap()).exits(0);
    for report in ["clover", "cobertura"] {
        assert_eq!(
            repo.run(&format!("check --staged --coverage ../{report}.xml")).rows("functions", "coverage"),
            ["1.0", "0.0"]
        );
    }
}

#[test]
fn every_construct_is_judged_as_the_slow_way_judges_it() {
    let code = indoc! {"
        final class Cart {
         private const STEP = 2;
         private array $items = ['a' => 4];
        function total(int $from = 1): int { static $calls = 0; $calls++; foreach ($this->sizes() as $size) $from += $size; return $from * $calls; }
        private function sizes() { yield match ($this->items['a']) { 4 => self::STEP, default => 9 }; yield (fn () => 3)(); }
        }"};
    on_both_versions(code, "function testTotal() { $this->assertSame(6, (new Cart())->total()); }", |repo| {
        assert!(both_ways(repo).rows("mutants", "status").contains(&"uncovered".to_owned()));
    });
}

#[test]
fn a_killer_that_never_runs_the_mutant_is_found() {
    let provided = indoc! {"
        static function sums() { return ['a' => [Cart::add(2, 3)], \"a.\\n\" => [5]]; }
        /** @dataProvider sums */
        #[\\PHPUnit\\Framework\\Attributes\\DataProvider('sums')]
        function testSum($sum) { $this->assertSame(5, $sum); }"};
    let depending = indoc! {"
        function testFirst() { $this->assertTrue(true); return Cart::add(2, 3); }
        /** @depends testFirst */
        #[\\PHPUnit\\Framework\\Attributes\\Depends('testFirst')]
        function testSum($sum) { $this->assertSame(5, $sum); }"};
    let isolated = "/** @runInSeparateProcess */\n#[\\PHPUnit\\Framework\\Attributes\\RunInSeparateProcess]\n"
        .to_owned()
        + ADD_TEST;
    let polluted = indoc! {"
        static $sum = 5;
        function testWrite() { self::$sum = Cart::add(2, 3); $this->assertTrue(true); }
        function testRead() { $this->assertSame(5, self::$sum); }"};
    for tests in [provided, depending, &isolated, polluted] {
        mutants_are(ADD, &format!("{tests}\n{IDLE}"), &["killed"; 2]);
    }
}

#[test]
fn a_weak_test_leaves_a_survivor_in_a_slow_suite_and_without_pcntl() {
    let tests = format!("function testAdd() {{ $this->assertSame(2, Cart::add(2, 0)); }}\n{IDLE}");
    mutants_are(ADD, &tests, &["killed", "survived"]);
    on_both_versions(ADD, &tests, |repo| {
        repo.script("../bare", "shift; exec php -d disable_functions=pcntl_fork \"$@\"");
        repo.commit(&[(
            "touchstone.toml",
            &format!("[languages.php]\nlauncher = ['{}']", repo.outside("bare").display()),
        )]);
        assert_eq!(repo.run("mutate --base main").rows("mutants", "status"), ["killed", "survived"]);
    });
}

#[test]
fn a_fatal_bootstrap_or_no_tests_is_unmeasured() {
    on_both_versions(ADD, ADD_TEST, |repo| {
        for gate in ["crap", "mutation"] {
            repo.git("reset --hard");
            repo.write(&[
                ("boot.php", "<?php absent();"),
                ("phpunit.xml", &SETTINGS.replace("vendor/autoload", "boot")),
            ]);
            repo.run(&format!("check --gate {gate}")).exits(4).says("absent()");
            repo.write(&[("phpunit.xml", &SETTINGS.replace("<directory>", "<directory suffix='None.php'>"))]);
            repo.run(&format!("check --gate {gate}")).exits(4).says("without running any test");
        }
    });
}

#[test]
fn a_linked_worktree_loads_its_own_source_and_three_languages_share_a_run() {
    let main = Repo::new(&[]);
    install(&main.at("web"), 9);
    main.commit(&[]).git("worktree add ../linked");
    let repo = main.at("../linked");
    repo.at("web").write(&[("src/Cart.php", &source(ADD)), ("tests/CartTest.php", &test_class(ADD_TEST))]);
    repo.at("api").write(&[
        ("pyproject.toml", "[build-system]\n"),
        ("src/shop/__init__.py", ""),
        crate::python::ADD,
        crate::python::ADD_TEST,
    ]);
    let run = repo
        .stage(&[crate::repo::ADD, crate::repo::ADD_TEST])
        .run("check --staged --gate deadcode,crap,mutation")
        .finds(0, &[]);
    assert_eq!(run.rows("functions", "name"), ["Add", "add", "Cart::add"]);
    assert_eq!(run.rows("mutants", "status"), ["killed"; 6]);
}

pub(crate) fn dead_in_application(files: &[(&str, &str)]) -> Run {
    Repo::new(&[]).stage(files).run("check --staged --gate deadcode")
}

#[test]
fn namespaces_and_aliases_are_resolved_in_any_letter_case() {
    let index = "<?php use Shop\\{Cart as Basket}; use function Shop\\total; (new BASKET())->ADD(); Total();";
    let shop = source(indoc! {"
        class Cart { function add() {} function unused() {} }
        function total() {}
        function idle() {}"});
    dead_in_application(&[
        ("index.php", index),
        ("src/shop.php", &shop),
        ("src/other.php", "<?php namespace Other; class Cart { function add() {} }"),
    ])
    .finds(1, &["dead Cart", "dead Cart::unused", "dead idle"]);
}

#[test]
fn a_librarys_private_members_can_die() {
    let code = source(
        "class Cart { function open() { $this->used(); } protected function hook() {} private function used() {} private function idle() {} }\ntrait Locks { private function release() {} }",
    );
    dead_in_application(&[("composer.json", r#"{"name": "acme/shop"}"#), ("src/Cart.php", &code)])
        .finds(1, &["dead Cart::idle"]);
}

#[test]
fn callables_traits_frameworks_and_templates_keep_code_alive() {
    let code = source(indoc! {"
        trait Greets { private function hello() {} }
        class Page { use Greets { hello as private hi; }
         function __toString() { usort($a, [$this, 'byName']); $this->hi(); } private function byName() {} }
        class Plain { function inTwig() {} function inBlade() {} function getTitle() {} function onSave() {} }
        new Plain(); $o->{'on' . $event}();
        class Home { #[Route('/')] function show() {} }
        class Audit { #[AsEventListener] function record() {} }
        class User extends Model { function scopeActive() {} function posts() {} }
        class ShopController { function index() {} }
        class Wired { function notify() {} }"});
    dead_in_application(&[
        ("app/all.php", &code),
        ("templates/a.twig", "{{ plain.inTwig }}"),
        ("views/a.blade.php", "{{ $plain->inBlade() }}"),
        ("config/services.yaml", "Shop\\Wired: { tags: [{ method: notify }] }"),
    ])
    .finds(0, &[]);
}

#[test]
fn a_commit_runs_the_tests_that_name_the_change_and_the_rest_only_before_it_blocks() {
    let other =
        |body: &str| test_class(&format!("function testOther() {{ touch(getenv('SCRATCH') . '/ran'); {body} }}"));
    let other = |body| other(body).replace("CartTest", "OtherTest");
    on_both_versions(ADD, ADD_TEST, |repo| {
        repo.commit(&[("tests/OtherTest.php", &other("$this->assertTrue(true);"))]);
        repo.stage(&[("src/Cart.php", &source(&ADD.replace("$a + $b", "$b + $a + 0")))])
            .run("check --staged")
            .finds(0, &[]);
        assert!(!repo.outside("ran").exists());
        repo.commit(&[("tests/OtherTest.php", &other("$this->assertSame(1, ('Shop\\C' . 'art')::one());"))]);
        let grown = ADD.replacen('{', "{ public static function one(): int { return 1; }", 1);
        repo.stage(&[("src/Cart.php", &source(&grown))]).run("check --staged").finds(0, &[]);
    });
}

#[test]
fn an_endless_recursion_is_a_timeout() {
    let code = "final class Cart { static function down($n) { if ($n) { return self::down(0); } return 'end'; } }";
    let tests = format!("function testDown() {{ $this->assertSame('end', Cart::down(1)); }} {IDLE}");
    on_both_versions(code, &tests, |repo| {
        let statuses = repo.run("mutate --base main").rows("mutants", "replacement status");
        assert!(statuses.contains(&"true timeout".to_owned()), "{statuses:?}");
    });
}

#[test]
fn settings_that_the_test_command_names_give_the_bootstrap() {
    for option in ["'-c', 'ci.xml'", "'--configuration=ci.xml'"] {
        let repo = Repo::new(&[]);
        repo.commit(&[
            ("touchstone.toml", &format!("[languages.php]\ntest_command = ['phpunit', {option}]")),
            ("ci.xml", &SETTINGS.replace("vendor/autoload.php", "src/Cart.php")),
            ("src/Cart.php", &source(ADD)),
            ("tests/CartTest.php", &test_class(ADD_TEST)),
        ]);
        repo.run("check --base main --gate regression").finds(0, &[]).says("1 test");
    }
}
