//! What the languages' mutation operators have in common.

use super::text::is_among;
use super::{Language, Node, Step, Syntax, children, walk};
use crate::Operator;

const SWAPS: [(&str, Operator, &str); 35] = [
    ("<", Operator::Boundary, "<="),
    ("<=", Operator::Boundary, "<"),
    (">", Operator::Boundary, ">="),
    (">=", Operator::Boundary, ">"),
    ("<", Operator::Negation, ">="),
    ("<=", Operator::Negation, ">"),
    (">", Operator::Negation, "<="),
    (">=", Operator::Negation, "<"),
    ("==", Operator::Negation, "!="),
    ("!=", Operator::Negation, "=="),
    ("===", Operator::Negation, "!=="),
    ("!==", Operator::Negation, "==="),
    ("is", Operator::Negation, "is not"),
    ("is not", Operator::Negation, "is"),
    ("in", Operator::Negation, "not in"),
    ("not in", Operator::Negation, "in"),
    ("&&", Operator::Logical, "||"),
    ("||", Operator::Logical, "&&"),
    ("and", Operator::Logical, "or"),
    ("or", Operator::Logical, "and"),
    ("xor", Operator::Logical, "or"),
    ("+", Operator::Arithmetic, "-"),
    ("-", Operator::Arithmetic, "+"),
    ("*", Operator::Arithmetic, "/"),
    ("/", Operator::Arithmetic, "*"),
    ("//", Operator::Arithmetic, "*"),
    ("%", Operator::Arithmetic, "*"),
    ("**", Operator::Arithmetic, "*"),
    ("&", Operator::Bitwise, "|"),
    ("|", Operator::Bitwise, "&"),
    ("^", Operator::Bitwise, "&"),
    ("&^", Operator::Bitwise, "&"),
    ("<<", Operator::Bitwise, ">>"),
    (">>", Operator::Bitwise, "<<"),
    ("<>", Operator::Negation, "=="),
];
const LOG_VERBS: &str =
    "print debug info notice warn error exception critical alert emergency fatal panic trace log msg send";
const QUANTITIES: &str = "min max minimum maximum limit size len length count retries attempts width depth timeout";
const LOGGERS: [&str; 9] = ["log", "slog", "klog", "glog", "logrus", "zap", "zerolog", "logging", "sugar"];

/// What a binary operator can become, given its right operand. `x * 1` and `x + 0` have nothing to become.
pub fn swaps(old: &str, right: &str) -> impl Iterator<Item = (Operator, &'static str)> {
    let is_identity =
        matches!((old, right), ("*" | "/" | "//" | "**", "1" | "1.0" | "-1") | ("+" | "-" | "<<" | ">>", "0" | "0.0"));
    SWAPS.into_iter().filter(move |swap| swap.0 == old && !is_identity).map(|(_, family, new)| (family, new))
}

/// `1` becomes `0`, unless it divides, and any other number grows by one.
pub fn other_number(literal: &str, is_divisor: bool) -> Option<String> {
    let text = literal.replace('_', "").to_lowercase();
    let other = |value: u64| match u128::from(value) {
        1 if !is_divisor => 0,
        // A mask of all ones is often the most that its type can hold.
        value if value >= 0x7f && (value + 1).is_power_of_two() => value - 1,
        value => value + 1,
    };
    Some(match text.split_at_checked(2).unwrap_or_default() {
        ("0x", digits) => format!("{:#x}", other(u64::from_str_radix(digits, 16).ok()?)),
        ("0b", digits) => format!("{:#b}", other(u64::from_str_radix(digits, 2).ok()?)),
        _ if text.contains(['.', 'e']) => {
            text.parse::<f64>().ok().filter(|value| value + 1.0 != *value).map(|value| format!("{:?}", value + 1.0))?
        }
        // Octal is how file modes are written, and one more than a mode means nothing.
        _ if text.len() > 1 && text.starts_with('0') => return None,
        _ => other(text.parse().ok()?).to_string(),
    })
}

pub fn other_string(literal: &str) -> &'static str {
    if literal.contains("mutant") { r#""""# } else { r#""mutant""# }
}

/// Whether a callee, as written, is a logging verb on something that is named like a logger.
pub fn is_logging(callee: &str) -> bool {
    let callee = callee.to_lowercase();
    let mut words = callee.rsplit(|c: char| !c.is_alphanumeric());
    let is_verb = words.next().is_some_and(|verb| LOG_VERBS.split(' ').any(|known| verb.starts_with(known)));
    is_verb && words.any(|word| LOGGERS.contains(&word) || word.ends_with("logger"))
}

/// Whether a condition plainly does no work of its own, so that an `if` which only logs can be left alone.
pub fn only_asks(condition: &str) -> bool {
    let is_question = |before: &str| {
        let name = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
        matches!(&*name, "" | "len" | "count" | "empty" | "v") || name.starts_with("is") || name.contains("enabled")
    };
    !condition.contains(":=") && condition.match_indices('(').all(|(at, _)| is_question(&condition[..at]))
}

/// What an `if` does with the two sides of its comparison, as the source spells it.
pub enum Choice<'t> {
    Assigns { target: &'t str, value: &'t str, otherwise: Option<(&'t str, &'t str)> },
    Returns { value: &'t str, otherwise: Option<&'t str> },
}

impl Choice<'_> {
    /// A minimum, a maximum, a clamp or an absolute value, in which equal sides give the same result either way.
    pub fn picks_a_side(&self, sides: [&str; 2]) -> bool {
        let other = |side: &str| sides.iter().position(|known| *known == side).map(|index| sides[1 - index]);
        let negates = |value: &str| sides[1] == "0" && value.strip_prefix('-') == Some(sides[0]);
        match *self {
            Self::Assigns { target, value, otherwise } => {
                other(target) == Some(value)
                    || (target == sides[0] && negates(value))
                    || other(value).is_some_and(|other| otherwise == Some((target, other)))
            }
            Self::Returns { value, otherwise } => otherwise.is_some_and(|last| {
                other(value) == Some(last)
                    || (negates(value) && last == sides[0])
                    || (negates(last) && value == sides[0])
            }),
        }
    }
}

/// A length is never below 0, so moving this boundary only repeats a forced condition.
pub fn compares_length_with_zero(sides: [&str; 2], length_calls: &[&str]) -> bool {
    let is_length = |side: &str| side.split_once('(').is_some_and(|(name, _)| length_calls.contains(&name));
    (is_length(sides[0]) && sides[1] == "0") || (sides[0] == "0" && is_length(sides[1]))
}

/// Whether a key and its value are data that a test could only repeat: a row of a long table of texts, or of a table
/// inside another that stands outside any function, such as a schema or a form.
pub fn is_in_glossary(entry: Step<'_, '_>, functions: &[&str], file: &Syntax) -> bool {
    const FEWEST_ROWS: usize = 12;
    let has_text = children(entry.node).pop().is_some_and(|value| file.text(value).starts_with(['"', '\'', '`']));
    let is_nested = entry.outward().filter(|outer| outer.kind == entry.parent_kind()).count() > 1;
    (has_text && entry.parent().is_some_and(|table| table.named_child_count() >= FEWEST_ROWS))
        || (is_nested && entry.outward().all(|outer| !functions.contains(&outer.kind)))
}

/// Whether a constant is one of three neighbours that count up by one, and is not named as a quantity. The values of an
/// enumeration are arbitrary.
pub fn is_enumerated(constant: Node<'_>, file: &Syntax) -> bool {
    let value = |node: Node<'_>| {
        let (name, value) = file.text(node).rsplit_once('=')?;
        value.trim_matches([' ', ';']).parse::<i64>().ok().filter(|_| !names_a_quantity(name))
    };
    let Some(own) = value(constant) else { return false };
    let run = |next: for<'t> fn(&Node<'t>) -> Option<Node<'t>>, stride: i64| {
        let neighbours = std::iter::successors(next(&constant), next).filter(|node| !node.is_extra());
        neighbours.zip([stride, 2 * stride]).take_while(|(node, gap)| value(*node) == own.checked_add(*gap)).count()
    };
    run(|node| node.prev_named_sibling(), -1) + run(|node| node.next_named_sibling(), 1) >= 2
}

fn names_a_quantity(name: &str) -> bool {
    let is_one_word = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && (b.is_ascii_lowercase() || (a.is_ascii_uppercase() && b.is_ascii_uppercase()))
    };
    name.as_bytes()
        .chunk_by(is_one_word)
        .any(|word| is_among(&String::from_utf8_lossy(word).to_lowercase(), QUANTITIES))
}

/// Whether a loop's whole body is `if … { found = true; break }`. Going on would only set the same flag again.
pub fn ends_a_search(jump: Step<'_, '_>, loops: &[&str], file: &Syntax) -> bool {
    let sets_a_flag = |statement: Node<'_>| {
        let text = file.text(statement).trim_end_matches(';').to_lowercase();
        text.split_once(" = ")
            .is_some_and(|(name, value)| !name.contains(['[', '(']) && matches!(value, "true" | "false"))
    };
    let Some(depth) = jump.outward().position(|outer| loops.contains(&outer.kind)) else { return false };
    let is_alone = |outer: Step<'_, '_>| match outer.kind {
        kind if kind == "if_statement" || loops.contains(&kind) => {
            outer.node.child_by_field_name("alternative").is_none()
        }
        _ => children(outer.node).len() == 1,
    };
    matches!(jump.parent().map_or(Vec::new(), children)[..], [flag, last] if last == jump.node && sets_a_flag(flag))
        && jump.outward().take(depth + 1).skip(2).all(is_alone)
}

/// Each mutant of a sample as `old -> new`, for a language's own tests.
///
/// # Panics
///
/// If the sample or one of its mutants does not parse.
pub fn listing(language: &dyn Language, sample: &Syntax) -> Vec<String> {
    let (operators, mut found) = (language.operators(), Vec::new());
    assert!(sample.broken.is_empty(), "{}", sample.slice(0..sample.source.len()));
    walk(sample.tree.root_node(), |step| {
        let enter = !operators.is_inert(step, sample);
        for edit in if enter { operators.edits(step, sample) } else { Vec::new() } {
            assert!(language.parse(&sample.path, edit.apply(&sample.source).into()).broken.is_empty(), "{edit:?}");
            found.push(format!("{} -> {}", sample.slice(edit.range.clone()), edit.plain.unwrap_or(edit.replacement)));
        }
        enter
    });
    found
}
