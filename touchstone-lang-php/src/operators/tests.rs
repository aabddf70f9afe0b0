//! Checks which mutants small pieces of PHP get.

use touchstone_core::language::operators::listing;

use crate::Php;
use crate::syntax::sample;

const NONE: [&str; 0] = [];

/// Each mutant of a function with this body, as `old -> new`.
fn mutants(body: &str) -> Vec<String> {
    listing(&Php, &sample(&format!("function f($a): ?int {{\n{body}\n}}")))
}

/// How many mutants of a function's body replace text that starts with `original`.
fn count(body: &str, original: &str) -> usize {
    mutants(body).iter().filter(|mutant| mutant.starts_with(original)).count()
}

#[test]
fn each_family_has_its_mutants() {
    assert_eq!(mutants("$x = $a < $b;"), ["< -> <=", "< -> >="]);
    assert_eq!(mutants("$x = $a === 'k' && !$b;"), ["&& -> ||", "=== -> !==", "'k' -> 'mutant'", "! -> "]);
    assert_eq!(mutants("$x = $a?->b ?? $c;"), ["$a?->b ?? $c -> $a?->b", "$a?->b ?? $c -> $c", "?-> -> ->"]);
    assert_eq!(mutants("$x = [TRUE, 0, 1.5];"), ["TRUE -> false", "0 -> 1", "1.5 -> 2.5"]);
    assert_eq!(mutants("$a .= $b;"), ["$a .= $b; -> ", ".= -> ="]);
    assert_eq!(mutants("if ($a) g();"), ["$a -> true", "$a -> false", "g(); -> "]);
    assert_eq!(mutants("while ($a) { break; }"), ["$a -> false", "break -> continue"]);
    assert_eq!(mutants("return g();"), ["g() -> null"]);
    assert_eq!(mutants("throw new Bad(sprintf('%d', $a + 1));"), ["throw new Bad(sprintf('%d', $a + 1)); -> "]);
    assert_eq!(mutants("$x = match ($a) { 'k' => $b };"), ["'k' -> 'mutant'"]);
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
        assert_eq!(mutants(body), NONE, "{body}");
    }
}

#[test]
fn no_mutant_is_equivalent_by_construction() {
    for body in ["$x = count($a) > 0;", "if ($b > $a) { $a = $b; }", "$x = $a > $b ? $a : $b;"] {
        assert!(!mutants(body).contains(&"> -> >=".to_owned()), "{body}");
    }
}

#[test]
fn what_a_test_could_only_repeat_is_left_alone() {
    assert_eq!(count("foreach ($a as $b) { if ($b) { $found = true; break; } }", "break"), 0);
    assert_eq!(count("foreach ($a as $b) { if ($b) { $found = true; break; } else g(); }", "break"), 1);
    assert_eq!(count("class A { const B = 1; const C = 2; const D = 3; }", "2"), 0);
    assert_eq!(count("class A { const B = 1; const C = 2; }", "2"), 1);
    assert_eq!(count(&format!("$x = [{}];", "'k' => 'v',".repeat(12)), "'k'"), 0);
    assert_eq!(count("$x = PHP_VERSION_ID < 5;", "<"), 0);
}
