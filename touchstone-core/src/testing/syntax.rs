//! What a framework says about the source of its tests.

use std::collections::BTreeSet;

use crate::language::{Node, Step, Syntax};

/// What a test file's nodes mean, for comparing two versions of it.
pub trait TestSyntax: Sync {
    /// The file's functions, and its variables that may hold cases.
    fn units<'t>(&self, file: &'t Syntax) -> Vec<TestUnit<'t>>;

    fn marks<'t>(&self, step: Step<'t, '_>, file: &'t Syntax) -> Vec<Mark<'t>>;

    /// The text of a literal, without its quotes.
    fn literal(&self, node: Node<'_>, file: &Syntax) -> Option<String>;

    /// The ways in which a file keeps some of `tests` from running or from failing, each as a phrase.
    /// `None` for a file that cannot.
    fn exclusions(&self, path: &str, source: &[u8], tests: &[&str]) -> Option<BTreeSet<String>>;

    /// The units that a unit's comment names, such as the provider of its data.
    fn mentions<'t>(&self, _unit: Node<'t>, _file: &'t Syntax) -> Vec<&'t str> {
        Vec::new()
    }

    /// Whether a failed test's output says that the code which it calls does not exist.
    fn lacks_code(&self, _output: &str) -> bool {
        false
    }
}

pub struct TestUnit<'t> {
    /// The classes or blocks around it, the outermost first.
    pub containers: Vec<String>,
    /// As in the [`TestFunction`](super::TestFunction) of its results.
    pub name: String,
    pub node: Node<'t>,
    /// The runner collects it.
    pub is_test: bool,
    /// Whether each skip that its file or its class puts on it has a condition.
    pub outer_skips: Vec<bool>,
}

pub enum Mark<'t> {
    Claim(Claim<'t>),
    /// A call that asserts if the function of this name does.
    Call {
        name: &'t str,
        arguments: Vec<Node<'t>>,
    },
    /// One case of a table, without its label.
    Row(Vec<Node<'t>>),
    /// A value that is kept for a later comparison.
    Expectation(Node<'t>),
    Skip {
        is_conditional: bool,
    },
    /// Leaves the test, or one pass of its loop, without failing.
    Exit,
    /// A failure in this part goes unnoticed.
    Swallow(Node<'t>),
    /// This part runs only under a condition.
    Guard(Node<'t>),
    Loop,
}

/// One thing that an assertion demands.
pub struct Claim<'t> {
    pub operands: Vec<Node<'t>>,
    /// The index of the operand that is the expected value, by custom.
    pub expected: Option<usize>,
    pub strength: Strength,
    /// What the assertion's own name or operator expects, such as `not`, `nil` or `<`.
    pub relation: &'static str,
    /// It only stops a test whose set-up failed.
    pub is_plumbing: bool,
}

/// Ordered by how many wrong results pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Vacuous,
    /// Not this, not empty, of this type, or one of several things.
    Loose,
    /// Contains, exceeds, is near, or is true.
    Partial,
    Exact,
    /// Exact in its type or its message too.
    Strict,
}

impl<'t> Claim<'t> {
    pub fn new(
        operands: Vec<Node<'t>>,
        expected: Option<usize>,
        (strength, relation): (Strength, &'static str),
    ) -> Self {
        Self { operands, expected, strength, relation, is_plumbing: false }
    }

    /// A call or a statement that fails the test outright.
    pub fn failure() -> Self {
        Self::new(Vec::new(), None, (Strength::Exact, ""))
    }

    /// What `left OPERATOR right` demands when it has to be `holds`.
    pub fn of_comparison(operator: &str, sides: Vec<Node<'t>>, holds: bool) -> Option<Self> {
        const OPPOSITES: [(&str, &str); 6] =
            [("==", "!="), ("===", "!=="), ("is", "is not"), ("in", "not in"), ("<", ">="), (">", "<=")];
        let mut pairs = OPPOSITES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        let (same, opposite) = pairs.find(|(known, _)| *known == operator)?;
        let meaning = match if holds { same } else { opposite } {
            "==" | "is" => (Strength::Exact, ""),
            "===" => (Strength::Strict, ""),
            "!=" | "!==" | "is not" => (Strength::Loose, "not"),
            "in" => (Strength::Partial, ""),
            "not in" => (Strength::Partial, "not"),
            order => (Strength::Partial, order),
        };
        Some(Self::new(sides, Some(usize::from(same != "in" && opposite != "in")), meaning))
    }

    pub fn of_truth(node: Node<'t>, holds: bool) -> Self {
        Self::new(vec![node], None, (Strength::Partial, if holds { "" } else { "not" }))
    }

    /// An assertion of the xUnit family, by what follows `assert` in its name. `expected` is that operand's index
    /// where there are two; any further operand is a message.
    pub fn of_verb(verb: &str, mut operands: Vec<Node<'t>>, expected: usize) -> Self {
        use Strength::*;
        let verb = verb.to_lowercase().replace('_', "");
        let has = |words: &str| words.split(' ').any(|word| verb.contains(word));
        let is_negated = has("not doesnot") && !has("notice notif annot");
        let (strength, relation, count) = match verb.as_str() {
            "noerror" => (Exact, "nil", 1),
            "error" => (Loose, "not nil", 1),
            _ if has("none null nil") && !has("equal") => {
                if is_negated {
                    (Loose, "not nil", 1)
                } else {
                    (Exact, "nil", 1)
                }
            }
            _ if has("empty zero") => {
                if is_negated {
                    (Loose, "", 1)
                } else {
                    (Partial, "not", 1)
                }
            }
            "true" | "notfalse" | "" => (Partial, "", 1),
            "false" | "nottrue" => (Partial, "not", 1),
            _ if has("instance istype internaltype implements") => (Loose, if is_negated { "not" } else { "" }, 2),
            _ if has("greater") => (Partial, if has("equal") { ">=" } else { ">" }, 2),
            _ if has("less") => (Partial, if has("equal") { "<=" } else { "<" }, 2),
            _ if verb == "in"
                || verb == "notin"
                || has(
                    "contain regex regular almost delta epsilon startswith endswith haskey hasattr hasprop exists subset",
                ) =>
            {
                (Partial, if is_negated { "not" } else { "" }, 2)
            }
            _ if is_negated => (Loose, "not", 2),
            "same" | "exactly" => (Strict, "", 2),
            _ if has("equal") || matches!(&*verb, "is" | "len" | "count" | "erroris") => (Exact, "", 2),
            _ => return Self::new(operands, None, (Exact, "")),
        };
        operands.truncate(count);
        Self::new(operands, if count == 2 { Some(expected) } else { None }, (strength, relation))
    }
}

/// Whether a variable's name says that it holds an expected value.
pub fn names_an_expectation(name: &str) -> bool {
    let name = name.trim_start_matches('$').to_lowercase();
    name == "exp"
        || ["want", "expect", "golden"].iter().any(|word| name.starts_with(word))
        || name.ends_with("expected")
}

/// Whether a field of a row only says which case it is.
pub fn names_a_label(name: &str) -> bool {
    let name = name.trim_matches(['"', '\'']).to_lowercase();
    ["name", "desc", "description", "title", "id", "label", "testname", "comment", "about", "scenario"]
        .contains(&&*name)
}
