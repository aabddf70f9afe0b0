//! What the languages' mutation operators have in common.

pub use super::logging::is_logging;
use super::logging::{MutableNodes, Visit};
use super::text::is_among;
use super::{Language, Node, Step, Syntax, children, walk};
use crate::model::Operator;

/// One thing that a binary operator can become.
struct Swap {
    old: &'static str,
    new: &'static str,
    family: Operator,
}

const SWAPS: [Swap; 35] = [
    Swap { old: "<", new: "<=", family: Operator::Boundary },
    Swap { old: "<=", new: "<", family: Operator::Boundary },
    Swap { old: ">", new: ">=", family: Operator::Boundary },
    Swap { old: ">=", new: ">", family: Operator::Boundary },
    Swap { old: "<", new: ">=", family: Operator::Negation },
    Swap { old: "<=", new: ">", family: Operator::Negation },
    Swap { old: ">", new: "<=", family: Operator::Negation },
    Swap { old: ">=", new: "<", family: Operator::Negation },
    Swap { old: "==", new: "!=", family: Operator::Negation },
    Swap { old: "!=", new: "==", family: Operator::Negation },
    Swap { old: "===", new: "!==", family: Operator::Negation },
    Swap { old: "!==", new: "===", family: Operator::Negation },
    Swap { old: "is", new: "is not", family: Operator::Negation },
    Swap { old: "is not", new: "is", family: Operator::Negation },
    Swap { old: "in", new: "not in", family: Operator::Negation },
    Swap { old: "not in", new: "in", family: Operator::Negation },
    Swap { old: "&&", new: "||", family: Operator::Logical },
    Swap { old: "||", new: "&&", family: Operator::Logical },
    Swap { old: "and", new: "or", family: Operator::Logical },
    Swap { old: "or", new: "and", family: Operator::Logical },
    Swap { old: "xor", new: "or", family: Operator::Logical },
    Swap { old: "+", new: "-", family: Operator::Arithmetic },
    Swap { old: "-", new: "+", family: Operator::Arithmetic },
    Swap { old: "*", new: "/", family: Operator::Arithmetic },
    Swap { old: "/", new: "*", family: Operator::Arithmetic },
    Swap { old: "//", new: "*", family: Operator::Arithmetic },
    Swap { old: "%", new: "*", family: Operator::Arithmetic },
    Swap { old: "**", new: "*", family: Operator::Arithmetic },
    Swap { old: "&", new: "|", family: Operator::Bitwise },
    Swap { old: "|", new: "&", family: Operator::Bitwise },
    Swap { old: "^", new: "&", family: Operator::Bitwise },
    Swap { old: "&^", new: "&", family: Operator::Bitwise },
    Swap { old: "<<", new: ">>", family: Operator::Bitwise },
    Swap { old: ">>", new: "<<", family: Operator::Bitwise },
    Swap { old: "<>", new: "==", family: Operator::Negation },
];
/// Words that show that a constant's value matters.
const QUANTITIES: &str = "min max minimum maximum limit size len length count retries attempts width depth timeout";

/// What a binary operator can become, given its right operand. `x * 1` and `x + 0` have nothing to become.
pub fn swaps(old: &str, right: &str) -> impl Iterator<Item = (Operator, &'static str)> {
    let is_identity = match old {
        "*" | "/" | "//" | "**" => matches!(right, "1" | "1.0" | "-1"),
        "+" | "-" | "<<" | ">>" => matches!(right, "0" | "0.0"),
        _ => false,
    };
    let candidates: &[Swap] = if is_identity { &[] } else { &SWAPS };
    candidates.iter().filter(move |swap| swap.old == old).map(|swap| (swap.family, swap.new))
}

/// `1` becomes `0`, unless it divides, and any other number grows by one.
pub fn other_number(literal: &str, is_divisor: bool) -> Option<String> {
    let text = literal.replace('_', "").to_lowercase();
    let other_integer = |digits: &str, radix: u32| {
        let value = u128::from(u64::from_str_radix(digits, radix).ok()?);
        Some(match value {
            1 if !is_divisor => 0,
            // A mask of all ones is often the most that its type can hold.
            _ if value >= 0x7f && (value + 1).is_power_of_two() => value - 1,
            _ => value + 1,
        })
    };
    if let Some(digits) = text.strip_prefix("0x") {
        return Some(format!("{:#x}", other_integer(digits, 16)?));
    }
    if let Some(digits) = text.strip_prefix("0b") {
        return Some(format!("{:#b}", other_integer(digits, 2)?));
    }
    if text.contains(['.', 'e']) {
        return other_float(&text);
    }
    // Octal is how file modes are written, and one more than a mode means nothing.
    if text.len() > 1 && text.starts_with('0') {
        return None;
    }
    Some(other_integer(&text, 10)?.to_string())
}

/// `None` for a number so large that adding one leaves it as it is.
fn other_float(text: &str) -> Option<String> {
    let value: f64 = text.parse().ok()?;
    let next = value + 1.0;
    if next == value { None } else { Some(format!("{next:?}")) }
}

/// A string literal, in double quotes, that differs from this one.
pub fn other_string(literal: &str) -> &'static str {
    if literal.contains("mutant") { r#""""# } else { r#""mutant""# }
}

/// Whether a condition plainly has no side effects, so that an `if` which only logs can be left alone.
pub fn only_asks(condition: &str) -> bool {
    if condition.contains(":=") {
        return false;
    }
    condition.match_indices('(').all(|(bracket, _)| ends_in_a_query(&condition[..bracket]))
}

/// Whether the text before a `(` ends in no name, or in the name of a function that only reads.
fn ends_in_a_query(text: &str) -> bool {
    let name = text.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    // `V(2)` asks klog and glog for their verbosity.
    matches!(name.as_str(), "" | "len" | "count" | "empty" | "v") || name.starts_with("is") || name.contains("enabled")
}

/// What an `if` does with the two sides of its comparison, as the source spells it.
pub enum Choice<'t> {
    /// `if … { target = value }`, where `otherwise` is the target and the value of an assignment in the `else`.
    Assigns { target: &'t str, value: &'t str, otherwise: Option<(&'t str, &'t str)> },
    /// `if … { return value }`, where `otherwise` is what is returned when the condition is false.
    Returns { value: &'t str, otherwise: Option<&'t str> },
}

impl Choice<'_> {
    /// Whether this is a minimum, a maximum, a clamp or an absolute value. Equal sides then give the same result either
    /// way, so no test can tell `<` from `<=`.
    pub fn picks_a_side(&self, sides: [&str; 2]) -> bool {
        let [left, right] = sides;
        let are_the_sides = |one: &str, other: &str| [one, other] == sides || [other, one] == sides;
        // As `x` and `-x` are in `if x < 0`.
        let are_opposites =
            |plain: &str, negated: &str| right == "0" && plain == left && negated.strip_prefix('-') == Some(left);
        match *self {
            Self::Assigns { target, value, otherwise } => {
                let assigns_either_side = otherwise
                    .is_some_and(|(else_target, else_value)| else_target == target && are_the_sides(value, else_value));
                are_the_sides(target, value) || are_opposites(target, value) || assigns_either_side
            }
            Self::Returns { value, otherwise: Some(otherwise) } => {
                are_the_sides(value, otherwise) || are_opposites(otherwise, value) || are_opposites(value, otherwise)
            }
            Self::Returns { otherwise: None, .. } => false,
        }
    }
}

/// A length is never below 0, so moving this boundary only repeats the mutant that forces the condition.
pub fn compares_length_with_zero(sides: [&str; 2], length_calls: &[&str]) -> bool {
    let [left, right] = sides;
    let is_length = |side: &str| side.split_once('(').is_some_and(|(name, _)| length_calls.contains(&name));
    (is_length(left) && right == "0") || (left == "0" && is_length(right))
}

/// Whether a key and its value are data that a test could only repeat: a row of a long table of texts, or of a table
/// inside another that stands outside any function, such as a schema or a form. `functions` are kinds of node.
pub fn is_in_glossary(entry: Step<'_, '_>, functions: &[&str], file: &Syntax) -> bool {
    const FEWEST_ROWS: usize = 12;
    let has_text = children(entry.node).pop().is_some_and(|value| file.text(value).starts_with(['"', '\'', '`']));
    let is_in_long_table = entry.parent().is_some_and(|table| table.named_child_count() >= FEWEST_ROWS);
    if has_text && is_in_long_table {
        return true;
    }
    let tables_around = entry.outward().filter(|outer| outer.kind == entry.parent_kind()).count();
    tables_around > 1 && !entry.outward().any(|outer| functions.contains(&outer.kind))
}

/// Whether a constant is one of three or more neighbours that count up by one from 0 or 1, and is not named as a
/// quantity. The values of an enumeration are arbitrary, so no test should pin them. Prices of 4, 5 and 6 are not.
pub fn is_enumerated(constant: Node<'_>, file: &Syntax) -> bool {
    let Some(value) = arbitrary_value(constant, file) else { return false };
    let before = std::iter::successors(constant.prev_named_sibling(), Node::prev_named_sibling);
    let after = std::iter::successors(constant.next_named_sibling(), Node::next_named_sibling);
    let lower = count_in_sequence(before, value, -1, file);
    value - lower <= 1 && lower + count_in_sequence(after.take(8), value, 1, file) >= 2
}

/// How many of the nearest neighbours go on counting from `value` in steps of `stride`.
fn count_in_sequence<'t>(neighbours: impl Iterator<Item = Node<'t>>, value: i64, stride: i64, file: &Syntax) -> i64 {
    let mut count = 0;
    for neighbour in neighbours.filter(|node| !node.is_extra()) {
        if arbitrary_value(neighbour, file) != value.checked_add((count + 1) * stride) {
            break;
        }
        count += 1;
    }
    count
}

/// The integer in `NAME = 3`, unless the name is that of a quantity.
fn arbitrary_value(constant: Node<'_>, file: &Syntax) -> Option<i64> {
    let (name, value) = file.text(constant).rsplit_once('=')?;
    let value = value.trim_matches([' ', ';']).parse().ok()?;
    if names_a_quantity(name) { None } else { Some(value) }
}

/// Whether one of the words of a name, in `snake_case` or `camelCase`, is a quantity.
fn names_a_quantity(name: &str) -> bool {
    let are_in_one_word = |a: &u8, b: &u8| {
        let are_both_capitals = a.is_ascii_uppercase() && b.is_ascii_uppercase();
        are_both_capitals || (a.is_ascii_alphabetic() && b.is_ascii_lowercase())
    };
    let mut words = name.as_bytes().chunk_by(are_in_one_word);
    words.any(|word| is_among(&String::from_utf8_lossy(word).to_lowercase(), QUANTITIES))
}

/// Whether a loop's whole body is `if … { found = true; break }`. Going on would only set the same flag again.
/// `loops` are kinds of node.
pub fn ends_a_search(jump: Step<'_, '_>, loops: &[&str], file: &Syntax) -> bool {
    let Some(block) = jump.up() else { return false };
    let Some(levels_to_loop) = block.outward().position(|outer| loops.contains(&outer.kind)) else { return false };
    let [first, last] = children(block.node)[..] else { return false };
    if last != jump.node || !sets_a_flag(first, file) {
        return false;
    }
    // From above the block up to the loop, there must be no `else` and no other statement.
    block.outward().skip(1).take(levels_to_loop).all(|outer| {
        if outer.kind == "if_statement" || loops.contains(&outer.kind) {
            outer.node.child_by_field_name("alternative").is_none()
        } else {
            children(outer.node).len() == 1
        }
    })
}

fn sets_a_flag(statement: Node<'_>, file: &Syntax) -> bool {
    let text = file.text(statement).trim_end_matches(';').to_lowercase();
    let Some((name, value)) = text.split_once(" = ") else { return false };
    !name.contains(['[', '(']) && matches!(value, "true" | "false")
}

/// Each mutant of a sample as `old -> new`, for a language's own tests.
///
/// # Panics
///
/// If the sample or one of its mutants does not parse.
pub fn listing(language: &dyn Language, sample: &Syntax) -> Vec<String> {
    assert!(sample.broken.is_empty(), "{}", sample.slice(0..sample.source.len()));
    let operators = language.operators();
    let mut found = Vec::new();
    let mut nodes = MutableNodes::default();
    walk(sample.tree.root_node(), |step| {
        let visit = nodes.visit(operators, step, sample);
        if visit != Visit::Mutate {
            return visit == Visit::Enter;
        }
        for edit in operators.edits(step, sample) {
            let mutant = language.parse(&sample.path, edit.apply(&sample.source).into());
            assert!(mutant.broken.is_empty(), "{edit:?}");
            let old = sample.slice(edit.range);
            let new = edit.plain.unwrap_or(edit.replacement);
            found.push(format!("{old} -> {new}"));
        }
        true
    });
    found
}
