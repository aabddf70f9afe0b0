use touchstone_core::language::operators::listing;

use crate::Go;
use crate::syntax::sample;

/// Each mutant of the code, as `old -> new`.
fn mutants(code: &str) -> Vec<String> {
    listing(&Go, &sample(code))
}

fn in_function(body: &str) -> Vec<String> {
    mutants(&format!("func f() {{\n{body}\n}}"))
}

#[test]
fn each_family_has_its_mutants() {
    let cases: [(&str, &[&str]); 12] = [
        ("x := a < b", &["< -> <=", "< -> >="]),
        ("x := a && !b", &["&& -> ||", "! -> "]),
        ("x := a+-b", &["+ -> - ", "- -> "]),
        ("x := a &^ b", &["&^ -> &"]),
        ("x := T{true, 0, 1, 0xff, 1.5}", &["true -> false", "0 -> 1", "1 -> 0", "0xff -> 0xfe", "1.5 -> 2.5"]),
        ("x <<= n", &["<<= -> >>=", "x <<= n -> "]),
        ("s += \"x\" + y", &["+= -> =", "s += \"x\" + y -> "]),
        ("if(ok) { go run() }", &["(ok) -> true", "(ok) -> false", "go run() -> "]),
        ("for ok { break }", &["ok -> false", "break -> continue"]),
        ("L: for range x { select { default: continue L } }", &["continue -> break"]),
        ("x := m[\"k\"]", &["\"k\" -> \"mutant\""]),
        ("switch { case ok: }", &["ok -> true", "ok -> false"]),
    ];
    for (body, expected) in cases {
        assert_eq!(in_function(body), expected, "{body}");
    }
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
        "log.Printf(\"%d\", n+1)",
        "s.logger.With(\"n\", 1).Error(\"failed\")",
        "if n > 3 { slog.Debug(\"big\") }",
        "err := fmt.Errorf(\"item %d\", i+1)",
        "x := make([]int, n, n*2)",
        "x := make(map[int]int, 16)",
        "var x [2 * 8]byte",
        "x := 30 * time.Second",
        "defer file.Close()",
        "_ = unused",
        "x := \"a\" + b + c",
        "x := open(0o644)",
        "for range x { switch { default: break } }",
    ];
    for body in bodies {
        assert_eq!(in_function(body), [""; 0], "{body}");
    }
    for code in ["const (\nA = iota + 1\n)", "func (e E) Error() string { return \"x\" }", "func f() int { panic(1) }"]
    {
        assert_eq!(mutants(code), [""; 0], "{code}");
    }
}

#[test]
fn no_rewrite_is_equal_by_construction() {
    let cases = [
        ("x := y * 1", "* -> /"),
        ("x := len(y) > 0", "> -> >="),
        ("if a > most { most = a }", "> -> >="),
        ("if a < b { m = a } else { m = b }", "< -> <="),
        ("if a < b { return a }\nreturn b", "< -> <="),
        ("if x < lo { return lo }\nif x > hi { return hi }\nreturn x", "< -> <="),
        ("if x < 0 { return -x }\nreturn x", "< -> <="),
        ("if a != b { return a < b }", "< -> <="),
        ("sort.Slice(x, func(i, j int) bool { return x[i] < x[j] })", "< -> <="),
        ("if err != nil { return err }\nreturn nil", "err != nil -> true"),
    ];
    for (body, equal) in cases {
        let found = in_function(body);
        assert!(!found.is_empty() && !found.contains(&equal.to_owned()), "{body}: {found:?}");
    }
    assert!(in_function("if a > most { most, at = a, i }").contains(&"> -> >=".to_owned()));
    assert!(in_function("log.Append(entry)").len() == 1);
}

#[test]
fn what_a_test_could_only_repeat_is_left_alone() {
    let cases: [(&str, &str, usize); 10] = [
        ("for range a { if b { found = true; break } }", "break", 0),
        ("for range a { n++; if b { found = true; break } }", "break", 1),
        ("for range a { if b { found = c; break } }", "break", 1),
        ("const (\nA = 7\nB = 8\nC = 9\n)", "7", 0),
        ("const (\nMinTries = 7\nB = 8\nMAX_TRIES = 9\n)", "8", 1),
        ("const (\nAdmin = 7\nACCOUNT = 8\nC = 9\n)", "8", 0),
        ("const (\nA = 7\nB = 8\nC = 20\n)", "7", 1),
        (&format!("x := T{{{}}}", "\"k\": \"v\",".repeat(12)), "\"k\"", 0),
        (&format!("x := T{{{}}}", "\"k\": \"v\",".repeat(11)), "\"k\"", 11),
        (&format!("x := T{{{}}}", "\"k\": g,".repeat(12)), "\"k\"", 12),
    ];
    for (code, start, count) in cases {
        assert_eq!(in_function(code).iter().filter(|mutant| mutant.starts_with(start)).count(), count, "{code}");
    }
}
