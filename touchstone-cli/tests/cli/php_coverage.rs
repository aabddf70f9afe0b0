//! What counts as covered in PHP.

use indoc::{formatdoc, indoc};

use crate::php::{ADD, ADD_TEST, install, on_both_versions, source, test_class};
use crate::repo::{Repo, Run};

#[test]
fn covers_class_hides_nothing_and_neither_pcov_nor_xdebug_is_needed() {
    on_both_versions(&format!("{ADD}\nfinal class Other {{}}"), ADD_TEST, |repo| {
        let covers = indoc! {"
            /** @covers \\Shop\\Other */
            #[\\PHPUnit\\Framework\\Attributes\\CoversClass(Other::class)]
            final class"};
        repo.commit(&[("tests/CartTest.php", &test_class(ADD_TEST).replace("final class", covers))]);
        let scanned = Run::from(repo.command("php", "-r").arg("echo php_ini_scanned_files();").output().unwrap()).text;
        let kept = scanned.split(',').map(str::trim).filter(|path| !path.contains("pcov") && !path.contains("xdebug"));
        let settings: String = kept.map(|path| std::fs::read_to_string(path).unwrap() + "\n").collect();
        repo.write(&[("../ini/all.ini", &settings)]);
        let mut check = repo.touchstone("--format=json check --base main --gate crap,mutation");
        let run = Run::from(check.env("PHP_INI_SCAN_DIR", repo.outside("ini")).output().unwrap()).finds(0, &[]);
        assert_eq!(run.rows("functions", "name coverage"), ["Cart::add 1.0"]);
    });
}

#[test]
fn loading_covers_no_body_a_comment_excuses_none_and_an_interface_has_none() {
    let code = indoc! {"
        interface Priced { function price(); }
        final class Cart {
         function __construct(private int $n) {}
        // @codeCoverageIgnoreStart
         function excused() { return 1; }
         // @codeCoverageIgnoreEnd
        }"};
    on_both_versions(code, "function testLoad() { $this->assertTrue(class_exists(Cart::class)); }", |repo| {
        let run = repo.run("check --base main --gate crap").finds(1, &["needs_tests Cart::excused"]);
        assert_eq!(run.rows("functions", "coverage"), ["1.0", "1.0", "0.0"]);
    });
}

#[test]
fn a_changed_continuation_line_must_run() {
    let branches: String = (1..9).map(|n| format!("if ($n == {n}) return {n}0;\n")).collect();
    let code = |added: u32| {
        source(&formatdoc! {"
            final class Cart {{ static function grade($n) {{
            {branches}if ($n == 9) return 90 +
            {added};
            return 0; }} }}"})
    };
    for (tested, exit, finding) in [(9, 1, "hard Cart::grade"), (10, 0, "legacy Cart::grade")] {
        let test = test_class(&format!(
            "function testGrade() {{ for ($n = 0; $n < {tested}; $n++) Cart::grade($n); $this->assertTrue(true); }}"
        ));
        let repo = Repo::new(&[("src/Cart.php", &code(1)), ("tests/CartTest.php", &test)]);
        install(&repo, 9);
        repo.commit(&[]).stage(&[("src/Cart.php", &code(2))]).run("check --staged").finds(exit, &[finding]);
    }
}

#[test]
fn a_byte_order_mark_crlf_tabs_and_html_give_the_clean_result() {
    let code =
        "\u{feff}<?php\r\nfunction show($a) {\r\n\tif ($a): ?><b><?= $a + 3 ?></b><?php else: ?>é<?php endif;\r\n}\r\n";
    let test = "function testShow() { ob_start(); require_once 'src/show.php'; ob_end_clean();\n\
                $this->expectOutputString('<b>5</b>é'); show(2); show(0); }";
    on_both_versions("", test, |repo| {
        let run = repo.commit(&[("src/show.php", code)]).run("check --base main --gate crap,mutation").finds(0, &[]);
        assert_eq!(run.rows("functions", "name line coverage"), ["show 2 1.0"]);
        assert_eq!(run.rows("mutants", "line status"), ["3 killed"; 4]);
    });
}

#[test]
fn a_changed_clause_that_never_runs_is_no_legacy() {
    let branches = "if ($n < 0) return 0;\n".repeat(9);
    let clauses = [
        indoc! {"
            if ($n == 1) {
            return 1;
            } elseif ($n == 70) {
            return 2;
            }"},
        indoc! {"
            switch ($n) {
            case 70:
            return 2;
            }"},
        indoc! {"
            try { $n++;
            } catch (E70 $e) {
            return 2;
            }"},
    ];
    for clause in clauses {
        let code = source(&formatdoc! {"
            final class Cart {{ static function grade($n) {{
            {branches}{clause}
            return 1; }} }}"});
        let test = test_class("function testGrade() { $this->assertSame(1, Cart::grade(1)); }");
        let repo = Repo::new(&[("src/Cart.php", &code), ("tests/CartTest.php", &test)]);
        install(&repo, 9);
        let run = repo.commit(&[]).stage(&[("src/Cart.php", &code.replace("70", "80"))]).run("check --staged");
        assert_eq!(run.code, 1, "{clause}\n{}", run.text);
    }
}
