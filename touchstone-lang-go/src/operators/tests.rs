//! Checks which mutants small pieces of Go get.

use touchstone_core::language::operators::listing;

use crate::Go;
use crate::syntax::sample;

const NONE: [&str; 0] = [];

/// Each mutant of the code, as `old -> new`.
fn mutants(code: &str) -> Vec<String> {
    listing(&Go, &sample(code))
}

fn in_function(body: &str) -> Vec<String> {
    mutants(&format!("func f() {{\n{body}\n}}"))
}

/// How many mutants of a function's body replace text that starts with `original`.
fn count(body: &str, original: &str) -> usize {
    in_function(body).iter().filter(|mutant| mutant.starts_with(original)).count()
}

/// Checks that a function's body has mutants, and that this one is not among them.
#[track_caller]
fn assert_left_out(body: &str, mutant: &str) {
    let found = in_function(body);
    assert!(!found.is_empty(), "{body}");
    assert!(!found.contains(&mutant.to_owned()), "{body}: {found:?}");
}

#[test]
fn each_family_has_its_mutants() {
    assert_eq!(in_function("x := a < b"), ["< -> <=", "< -> >="]);
    assert_eq!(in_function("x := a && !b"), ["&& -> ||", "! -> "]);
    assert_eq!(in_function("x := a+-b"), ["+ -> - ", "- -> "]);
    assert_eq!(in_function("x := a &^ b"), ["&^ -> &"]);
    assert_eq!(
        in_function("x := T{true, 0, 1, 0xff, 1.5}"),
        ["true -> false", "0 -> 1", "1 -> 0", "0xff -> 0xfe", "1.5 -> 2.5"]
    );
    assert_eq!(in_function("x <<= n"), ["<<= -> >>=", "x <<= n -> "]);
    assert_eq!(in_function(r#"s += "x" + y"#), ["+= -> =", r#"s += "x" + y -> "#]);
    assert_eq!(in_function("if(ok) { go run() }"), ["(ok) -> true", "(ok) -> false", "go run() -> "]);
    assert_eq!(in_function("for ok { break }"), ["ok -> false", "break -> continue"]);
    assert_eq!(in_function("L: for range x { select { default: continue L } }"), ["continue -> break"]);
    assert_eq!(in_function(r#"x := m["k"]"#), [r#""k" -> "mutant""#]);
    assert_eq!(in_function("switch { case ok: }"), ["ok -> true", "ok -> false"]);
}

#[test]
fn a_returned_value_is_replaced_by_its_type() {
    assert_eq!(mutants("func f() (*T, error) { return t, nil }"), ["return t, nil -> return nil, nil"]);
    assert_eq!(mutants("func f() (int, error) { return 0, wrap(err) }"), ["return 0, wrap(err) -> return 0, nil"]);
    assert!(mutants("func f() (int, error) { return a + b, r.err }").contains(&"+ -> -".to_owned()));
    assert_eq!(mutants("func f() bool { return g() }"), ["return g() -> return true", "return g() -> return false"]);
}

#[test]
fn nothing_is_mutated_that_nobody_should_test() {
    let bodies = [
        r#"log.Printf("%d", n+1)"#,
        r#"s.logger.With("n", 1).Error("failed")"#,
        r#"if n > 3 { slog.Debug("big") }"#,
        r#"err := fmt.Errorf("item %d", i+1)"#,
        "x := make([]int, n, n*2)",
        "x := make(map[int]int, 16)",
        "var x [2 * 8]byte",
        "x := 30 * time.Second",
        "defer file.Close()",
        "_ = unused",
        r#"x := "a" + b + c"#,
        "x := open(0o644)",
        "for range x { switch { default: break } }",
    ];
    for body in bodies {
        assert_eq!(in_function(body), NONE, "{body}");
    }

    let enumeration = r"
        const (
            A = iota + 1
        )";
    assert_eq!(mutants(enumeration), NONE);
    assert_eq!(mutants(r#"func (e E) Error() string { return "x" }"#), NONE);
    assert_eq!(mutants("func f() int { panic(1) }"), NONE);
}

#[test]
fn no_mutant_is_equivalent_by_construction() {
    assert_left_out("x := y * 1", "* -> /");
    assert_left_out("x := len(y) > 0", "> -> >=");
    assert_left_out("if a > most { most = a }", "> -> >=");
    assert_left_out("if a < b { m = a } else { m = b }", "< -> <=");
    assert_left_out("if a != b { return a < b }", "< -> <=");
    assert_left_out("sort.Slice(x, func(i, j int) bool { return x[i] < x[j] })", "< -> <=");

    let minimum = r"
        if a < b { return a }
        return b";
    assert_left_out(minimum, "< -> <=");

    let clamp = r"
        if x < lo { return lo }
        if x > hi { return hi }
        return x";
    assert_left_out(clamp, "< -> <=");

    let absolute_value = r"
        if x < 0 { return -x }
        return x";
    assert_left_out(absolute_value, "< -> <=");

    let passes_an_error_on = r"
        if err != nil { return err }
        return nil";
    assert_left_out(passes_an_error_on, "err != nil -> true");
}

#[test]
fn code_that_only_resembles_an_exception_is_mutated() {
    assert!(in_function("if a > most { most, at = a, i }").contains(&"> -> >=".to_owned()));
    assert_eq!(in_function("log.Append(entry)").len(), 1);
}

#[test]
fn a_break_that_only_ends_a_search_is_left_alone() {
    assert_eq!(count("for range a { if b { found = true; break } }", "break"), 0);
    assert_eq!(count("for range a { n++; if b { found = true; break } }", "break"), 1);
    assert_eq!(count("for range a { if b { found = c; break } }", "break"), 1);
}

#[test]
fn constants_that_count_up_are_left_alone() {
    let enumeration = r"
        const (
            A = 1
            B = 2
            C = 3
        )";
    assert_eq!(count(enumeration, "3"), 0);
    assert_eq!(count(&enumeration.replace('1', "4").replace('2', "5").replace('3', "6"), "6"), 1);

    let quantities = r"
        const (
            MinTries = 1
            B = 2
            MAX_TRIES = 3
        )";
    assert_eq!(count(quantities, "2"), 1);

    let names_that_only_contain_a_quantity = r"
        const (
            Admin = 1
            ACCOUNT = 2
            C = 3
        )";
    assert_eq!(count(names_that_only_contain_a_quantity, "2"), 0);

    let with_a_gap = r"
        const (
            A = 1
            B = 2
            C = 20
        )";
    assert_eq!(count(with_a_gap, "1"), 1);
}

#[test]
fn the_keys_of_a_long_table_of_texts_are_left_alone() {
    let mutated_keys = |row: &str, rows: usize| count(&format!("x := T{{{}}}", row.repeat(rows)), r#""k""#);
    assert_eq!(mutated_keys(r#""k": "v","#, 12), 0);
    assert_eq!(mutated_keys(r#""k": "v","#, 11), 11);
    assert_eq!(mutated_keys(r#""k": g,"#, 12), 12);
}
