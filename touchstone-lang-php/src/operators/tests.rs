use touchstone_core::language::operators::listing;

use crate::Php;
use crate::syntax::sample;

/// Each mutant of a function with this body, as `old -> new`.
fn mutants(body: &str) -> Vec<String> {
    listing(&Php, &sample(&format!("function f($a): ?int {{\n{body}\n}}")))
}

#[test]
fn each_family_has_its_mutants() {
    let cases: [(&str, &[&str]); 10] = [
        ("$x = $a < $b;", &["< -> <=", "< -> >="]),
        ("$x = $a === 'k' && !$b;", &["&& -> ||", "=== -> !==", "'k' -> 'mutant'", "! -> "]),
        ("$x = $a?->b ?? $c;", &["$a?->b ?? $c -> $a?->b", "$a?->b ?? $c -> $c", "?-> -> ->"]),
        ("$x = [TRUE, 0, 1.5];", &["TRUE -> false", "0 -> 1", "1.5 -> 2.5"]),
        ("$a .= $b;", &["$a .= $b; -> ", ".= -> ="]),
        ("if ($a) g();", &["$a -> true", "$a -> false", "g(); -> "]),
        ("while ($a) { break; }", &["$a -> false", "break -> continue"]),
        ("return g();", &["g() -> null"]),
        ("throw new Bad(sprintf('%d', $a + 1));", &["throw new Bad(sprintf('%d', $a + 1)); -> "]),
        ("$x = match ($a) { 'k' => $b };", &["'k' -> 'mutant'"]),
    ];
    for (body, expected) in cases {
        assert_eq!(mutants(body), expected, "{body}");
    }
}

#[test]
fn nothing_is_mutated_that_nobody_should_test() {
    let bodies = [
        "$this->logger->info('a', ['n' => 1]);",
        "if ($a > 3) { Log::debug('big'); }",
        "assert($a > 1);",
        "switch ($a) { default: break; }",
        "fclose($a);",
    ];
    for body in bodies {
        assert_eq!(mutants(body), [""; 0], "{body}");
    }
    for body in ["$x = count($a) > 0;", "if ($b > $a) { $a = $b; }", "$x = $a > $b ? $a : $b;"] {
        assert!(!mutants(body).contains(&"> -> >=".to_owned()), "{body}");
    }
}

#[test]
fn what_a_test_could_only_repeat_is_left_alone() {
    let cases: [(&str, &str, usize); 6] = [
        ("foreach ($a as $b) { if ($b) { $found = true; break; } }", "break", 0),
        ("foreach ($a as $b) { if ($b) { $found = true; break; } else g(); }", "break", 1),
        ("class A { const B = 7; const C = 8; const D = 9; }", "8", 0),
        ("class A { const B = 7; const C = 8; }", "8", 1),
        (&format!("$x = [{}];", "'k' => 'v',".repeat(12)), "'k'", 0),
        ("$x = PHP_VERSION_ID < 5;", "<", 0),
    ];
    for (code, start, count) in cases {
        assert_eq!(mutants(code).iter().filter(|mutant| mutant.starts_with(start)).count(), count, "{code}");
    }
}
