//! Says what a call in a test does: it may assert, skip, exit, fail the test, or call a helper.

use touchstone_core::language::{Node, Syntax, children};
use touchstone_core::testing::{Claim, Mark, Strength};

use super::conditions::claims;
use crate::syntax::nodes::{is_exported, items};

/// The methods of `testing.T` that fail the test.
const FAILURES: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
/// The usual names of assertion packages, and of the values that have their methods.
const LIBRARIES: [&str; 8] = ["assert", "require", "is", "qt", "must", "test", "s", "suite"];
/// A library's function is an assertion if it takes the test, or has one of these in its name.
const ASSERTING_WORDS: [&str; 8] = ["Equal", "Err", "Nil", "True", "False", "Contains", "Len", "Empty"];
/// Assertions with one of these in their name take the expected value second. The others take it first.
const EXPECTED_SECOND: [&str; 5] = ["Contains", "Len", "Error", "Greater", "Less"];
/// Any other function is an assertion if it takes the test and has one of these in its name.
const CHECKING_WORDS: [&str; 7] = ["check", "assert", "verify", "expect", "compare", "ensure", "equal"];

/// What a call invokes: `assert.Equal` has the receiver `assert` and the name `Equal`.
struct Callee<'t> {
    receiver: Option<&'t str>,
    name: &'t str,
}

impl<'t> Callee<'t> {
    fn of(call: Node<'_>, file: &'t Syntax) -> Self {
        let written = file.field(call, "function");
        match written.rsplit_once('.') {
            Some((receiver, name)) => Self { receiver: Some(receiver), name },
            None => Self { receiver: None, name: written },
        }
    }

    /// A short receiver, such as `t` or `tb`, is taken to be the test.
    fn skips(&self) -> bool {
        matches!(self.name, "Skip" | "Skipf" | "SkipNow")
            && self.receiver.is_none_or(|receiver| receiver.len() <= 2 || receiver.ends_with(".T()"))
    }

    fn exits(&self) -> bool {
        matches!(self.name, "Exit" | "Goexit") && matches!(self.receiver, Some("os" | "runtime"))
    }

    /// `assert.Error` and `http.Error` only share their name with `t.Error`.
    fn fails(&self) -> bool {
        FAILURES.contains(&self.name) && !matches!(self.receiver, Some("assert" | "require" | "http"))
    }

    fn belongs_to_a_library(&self) -> bool {
        let Some(receiver) = self.receiver else { return false };
        let is_library =
            LIBRARIES.contains(&receiver) || receiver.ends_with("Require()") || receiver.ends_with("Assert()");
        is_library && is_exported(self.name) && self.name != "Run"
    }

    fn is_named_like_an_assertion(&self) -> bool {
        ASSERTING_WORDS.iter().any(|word| self.name.contains(word))
    }

    fn is_named_like_a_check(&self) -> bool {
        let name = self.name.to_lowercase();
        CHECKING_WORDS.iter().any(|word| name.contains(word))
    }
}

/// Whether a statement is a call such as `t.Errorf(…)`.
pub(super) fn fails_the_test(statement: Node<'_>, file: &Syntax) -> bool {
    if statement.kind() != "expression_statement" {
        return false;
    }
    let Some(call) = children(statement).pop() else { return false };
    call.kind() == "call_expression" && Callee::of(call, file).fails()
}

pub(super) fn marks_of_call<'t>(call: Node<'t>, file: &'t Syntax) -> Vec<Mark<'t>> {
    let callee = Callee::of(call, file);
    if callee.skips() {
        return vec![Mark::Skip { is_conditional: false }];
    }
    if callee.exits() {
        return vec![Mark::Exit];
    }
    let mut arguments = items(call, "arguments");
    let takes_the_test = arguments.first().is_some_and(|first| names_the_test(file.text(*first)));
    if takes_the_test {
        arguments.remove(0);
    }
    if callee.belongs_to_a_library() && (takes_the_test || callee.is_named_like_an_assertion()) {
        return library_claims(callee.name, arguments, file).into_iter().map(Mark::Claim).collect();
    }
    if takes_the_test && callee.is_named_like_a_check() {
        return vec![Mark::Claim(Claim::new(arguments, None, (Strength::Exact, "")))];
    }
    vec![Mark::Call { name: callee.name, arguments }]
}

fn names_the_test(argument: &str) -> bool {
    matches!(argument, "t" | "tb" | "tt" | "b") || argument.ends_with(".T()")
}

/// The claims of a call such as `assert.Equal(t, want, got)`. `arguments` does not include the test.
fn library_claims<'t>(name: &str, arguments: Vec<Node<'t>>, file: &'t Syntax) -> Vec<Claim<'t>> {
    // `Equalf` is `Equal` with a formatted message.
    let verb = if name.ends_with("Of") { name } else { name.strip_suffix('f').unwrap_or(name) };
    if matches!(verb, "True" | "False")
        && let Some(&condition) = arguments.first()
    {
        let must_hold = verb == "True";
        return claims(condition, must_hold, file);
    }
    let expected = if EXPECTED_SECOND.iter().any(|word| verb.contains(word)) { 1 } else { 0 };
    if matches!(verb, "NoError" | "NoErr" | "NilError") {
        return vec![Claim { is_plumbing: true, ..Claim::of_verb("noerror", arguments, expected) }];
    }
    vec![Claim::of_verb(verb, arguments, expected)]
}
