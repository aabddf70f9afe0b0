//! The mutants of small samples.

use touchstone_core::language::operators::listing;

use crate::Python;
use crate::syntax::{sample, unindented};

/// Each mutant of a function with this body, as `old -> new`.
fn mutants(body: &str) -> Vec<String> {
    let indented = unindented(body).trim_end().replace('\n', "\n    ");
    listing(&Python, &sample(&format!("def f(a):\n    {indented}\n")))
}

#[test]
fn each_family_has_its_mutants() {
    let cases: [(&str, &[&str]); 12] = [
        ("x = a < b is not c", &["< -> <=", "< -> >=", "is not -> is"]),
        ("x = a in ('k',) and not b", &["and -> or", "in -> not in", "'k' -> 'mutant'", "not b -> b"]),
        ("x = -a // b", &["// -> *", "-a -> a"]),
        ("x = [True, 0, 1, 1.5]", &["True -> False", "0 -> 1", "1 -> 0", "1.5 -> 2.5"]),
        ("a += b", &["a += b -> ", "+= -> -="]),
        (
            r"
            a = b
            c = d",
            &["a = b -> "],
        ),
        ("x = b if(c)else d", &["(c) -> True", "(c) -> False"]),
        ("while a: break", &["a -> False", "break -> continue"]),
        ("return g(a)", &["g(a) -> None"]),
        ("raise Bad(f'{a + 1}')", &["raise Bad(f'{a + 1}') -> "]),
        ("x = f\"{a['k']}\"", &["'k' -> 'mutant'"]),
        (
            r"
            match a:
                case b'x': await g()",
            &["b'x' -> b'mutant'", "await g() -> "],
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(mutants(body), expected, "{body}");
    }
}

#[test]
fn nothing_is_mutated_that_nobody_should_test() {
    let bodies = [
        r"
            '''Docs.'''
            x: Literal[1] | None",
        "logger.info('%d', a + 1)",
        r"
            if a > 3:
                self.log.debug('big')",
        "warnings.warn('old', stacklevel=2)",
        "assert a > 1",
        "raise NotImplementedError",
        r"
            if TYPE_CHECKING:
                g(1)",
        "x = 'a' + b + c",
        "x = '%s' % a",
        "x = lru_cache(128)",
        "a.close()",
    ];
    for body in bodies {
        assert_eq!(mutants(body), [""; 0], "{body}");
    }
}

#[test]
fn the_inner_keys_of_a_nested_table_outside_any_function_are_data() {
    assert_eq!(listing(&Python, &sample("FORM = {'age': {'least': 18}}")), ["'age' -> 'mutant'", "18 -> 19"]);
}

#[test]
fn no_rewrite_is_equal_by_construction() {
    let bodies = [
        "x = len(a) > 0",
        "x = a if a > b else b",
        r"
            if b > a:
                a = b",
        r"
            if a > b:
                return a
            return b",
    ];
    for body in bodies {
        let found = mutants(body);
        assert!(found.contains(&"> -> <=".to_owned()) && !found.contains(&"> -> >=".to_owned()), "{body}: {found:?}");
    }
}

#[test]
fn what_a_test_could_only_repeat_is_left_alone() {
    let cases: [(&str, &str, usize); 9] = [
        (
            r"
            for b in a:
                if b:
                    found = True
                    break",
            "break",
            0,
        ),
        (
            r"
            for b in a:
                if b:
                    found = True
                    break
            else: g()",
            "break",
            1,
        ),
        (
            r"
            class A(Enum):
                B = 1
                C = 2
                D = 3",
            "3",
            0,
        ),
        (
            r"
            b = 1
            c = 2
            d = 3",
            "3",
            1,
        ),
        (&format!("x = {{{}}}", "'k': 'v',".repeat(12)), "'k'", 0),
        ("x = sys.version_info < y", "<", 0),
        ("x = a == 'TYPE_CHECKING'", "==", 1),
        ("x = {'a': {'k': 'v'}}", "'k'", 1),
        ("if photos.name == b.__name__ == c: g()", "==", 2),
    ];
    for (code, start, count) in cases {
        assert_eq!(mutants(code).iter().filter(|mutant| mutant.starts_with(start)).count(), count, "{code}");
    }
}
