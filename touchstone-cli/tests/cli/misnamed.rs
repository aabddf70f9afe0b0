//! Code is left out for what it is, and not for its name.

use indoc::indoc;

use crate::python::project;
use crate::repo::Repo;

const LIST: &str = "mutate --base main --list";
const PYTHON: &str = "def rule(total):\n    return total * 9\n";
const PHP: &str = "<?php\nclass Lab { function rule($total) { return $total * 9; } }\n";
const GO: &str = "package rules\nfunc Rule(total int) int { return total * 9 }\n";

fn mutated_files(repo: &Repo) -> Vec<String> {
    let mut paths = repo.run(LIST).exits(0).rows("mutants", "path");
    paths.sort();
    paths.dedup();
    paths
}

#[test]
fn what_the_product_imports_or_builds_is_source() {
    let imports = "import shop.vendor.payout, shop.ab_test, shop.third.vendor.six, testing.rules\n";
    let repo = Repo::new(&[("shop/app.py", imports), ("app.go", "package m\nimport _ \"example.com/m/_rules\"\n")]);
    std::os::unix::fs::symlink("linked.txt", repo.root.join("linked.py")).unwrap();
    repo.commit(&[
        ("_rules/rules.go", GO),
        ("bin/refund", &format!("#!/usr/bin/env python3\n{PYTHON}")),
        ("linked.txt", PYTHON),
        ("shop/ab_test.py", PYTHON),
        ("shop/vendor/payout.py", PYTHON),
        ("src/LabTest.php", PHP),
        ("src/fee.inc", PHP),
        ("testing/rules.py", PYTHON),
        // These are what their names suggest.
        ("_examples/rules.go", GO),
        ("shop/third/vendor/LICENSE", "MIT"),
        ("shop/third/vendor/six.py", PYTHON),
        ("src/CartTest.php", &PHP.replace("Lab", "CartTest extends TestCase")),
        ("testing/helpers.py", PYTHON),
    ]);
    let source = [
        "_rules/rules.go",
        "bin/refund",
        "linked.txt",
        "shop/ab_test.py",
        "shop/vendor/payout.py",
        "src/LabTest.php",
        "src/fee.inc",
        "testing/rules.py",
    ];
    assert_eq!(mutated_files(&repo), source);
    repo.text(LIST).says("(never built): _examples/rules.go").says("(vendored): shop/third/vendor");
}

#[test]
fn the_tests_of_its_importers_cover_a_hidden_go_package() {
    let app = "package m\nimport rules \"example.com/m/_rules\"\nfunc Fee() int { return rules.Rule(2) }\n";
    let test = "func TestFee(t *testing.T) { if Fee() != 18 { t.Fail() } }";
    let repo =
        Repo::new(&[("app.go", app), ("app_test.go", test), ("_rules/rules.go", &GO.replace("total * 9", "18"))]);
    repo.commit(&[("_rules/rules.go", GO)]).text("check --base main --gate crap,mutation").exits(0).says("killed");
}

#[test]
fn every_skipped_file_is_named_and_a_header_hides_no_moved_code() {
    let generated = format!("# @generated\n{PYTHON}");
    let repo = Repo::new(&[(".crap-gated", "old/\n"), ("api.py", "# @generated\n"), ("fees.py", PYTHON)]);
    repo.commit(&[("api.py", &generated), ("old/a.py", PYTHON)]);
    repo.text("check --base main --gate tamper").exits(0).says("(generated): api.py").says("(exempt): old/a.py");
    repo.git("rm fees.py");
    repo.commit(&[("rules.py", &generated)]).run("check --base main --gate tamper").finds(1, &["marked_generated"]);
}

#[test]
fn logic_outside_any_function_is_scored() {
    let choices: String = (1..=11).map(|number| format!("{number} if total == {number} else ")).collect();
    let repo = project("", &[("tests/test_a.py", "def test_a():\n    import shop.fee\n")]);
    repo.commit(&[("src/shop/fee.py", "import sys\nif sys.argv and sys.path:\n    name = 1\n")]);
    repo.run("check --base main --gate crap,complexity").finds(0, &[]);
    repo.commit(&[("src/shop/fee.py", &format!("fee = lambda total: {choices}0\n"))]);
    repo.run("check --base main --gate crap,complexity").finds(1, &["cognitive fee", "complex fee", "hard fee"]);
}

#[test]
fn parentheses_another_callee_and_another_class_are_changes() {
    let classes =
        |admin: &str, guest: &str| format!("class Admin:\n    a = 'a'\n{admin}class Guest:\n    b = 'b'\n{guest}");
    let method = "    def may_refund(self):\n        return True\n";
    let rounding = |name: &str| format!("import math\ndef {name}(x):\n    return math.{name}(x)\n");
    let repo = Repo::new(&[
        ("brackets.py", "def allowed(a, b, c):\n    return (a or b) and c\n"),
        ("callee.py", &rounding("floor")),
        ("class.py", &classes(method, "")),
        ("layout.py", "def total(a, b):\n    return (a + b)\n"),
    ]);
    repo.commit(&[
        ("brackets.py", "def allowed(a, b, c):\n    return a or b and c\n"),
        ("callee.py", &rounding("ceil")),
        ("class.py", &classes("", method)),
        ("layout.py", "def total(a, b):\n    return a + b\n"),
    ]);
    assert_eq!(mutated_files(&repo), ["brackets.py", "callee.py", "class.py"]);
}

#[test]
fn only_what_a_logger_is_given_counts_as_logging() {
    let python = indoc! {"
        def act(member, audit_log, logger, card, total):
            member.warn(total + 1)
            audit_log.send(total - 1)
            logger.info('charged %s', card.charge(total * 100))
            logger.info('%d more', len(card.items) - 1, ', '.join(card.items[1:]))
            if sys.platform == 'linux' and total > 100:
                pass
        if not TYPE_CHECKING:
            LIMIT = 3
        if TYPE_CHECKING:
            LIMIT = 4
    "};
    let go = indoc! {r#"
        func Act(member Member, l Logger, total int) (int, bool) {
            member.Warn(total + 1)
            l.Warn("over", total+1)
            log.Println(Charge(total * 100))
            return total * 9, false
        }
    "#};
    let repo = Repo::new(&[]);
    let mut lines = repo.commit(&[("a.py", python), ("a.go", go)]).run(LIST).rows("mutants", "path line");
    lines.dedup();
    assert_eq!(lines, ["a.go 3", "a.go 5", "a.go 6", "a.py 2", "a.py 3", "a.py 4", "a.py 6", "a.py 9"]);
}

#[test]
fn python_with_lone_carriage_returns_is_unmeasured() {
    let source = format!("# Fees.\n{PYTHON}").replace('\n', "\r");
    Repo::new(&[]).commit(&[("a.py", &source)]).run("check --base main --gate complexity").exits(4);
}

#[test]
fn a_waiver_keeps_no_code_alive() {
    let waivers = "[[waiver]]\nid = 'a'\nreason = 'old'\nfinding = 'no test runs `_rank`'\n";
    let repo = Repo::new(&[]);
    repo.commit(&[("a.py", "def _rank():\n    return 1\n"), ("touchstone-waivers.toml", waivers)]);
    repo.run("check --base main --gate deadcode").finds(1, &["dead _rank"]);
}
