//! What a language tells the core so that it can count complexity and compare two versions of a function.

use std::collections::HashSet;

use super::{Node, Step, Syntax};

/// The parts of a file, and the decisions in them.
pub trait Complexity: Sync {
    /// Every function that is scored, and every other top-level part, in source order. They may nest.
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>>;

    /// What the node adds to the complexity of `function`, if anything.
    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision>;

    /// Whether the node's children are nested one level deeper, for cognitive complexity.
    fn nests(&self, step: Step<'_, '_>) -> bool;

    /// Whether the node is a whole body without braces, and so is itself one level deeper.
    fn is_bare_body(&self, _step: Step<'_, '_>) -> bool {
        false
    }

    /// Whether the node is a braced or indented run of statements.
    fn is_block(&self, node: Node<'_>) -> bool {
        node.kind() == "block"
    }

    fn token(&self, step: Step<'_, '_>) -> Token;

    /// The declaration's local variables. Renaming one of them does not count as a change.
    fn locals<'t>(&self, declaration: &Declaration<'t>, file: &'t Syntax) -> HashSet<&'t str>;
}

/// A function, or another top-level part of a file.
pub struct Declaration<'t> {
    /// As reports show it, such as `Version.String`. Empty for a part that has no name.
    pub symbol: String,
    pub node: Node<'t>,
    /// The word by which other code refers to it.
    pub name: Option<Node<'t>>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Function,
    /// A function of a program's own package, which the `main-complexity` setting applies to.
    ProgramFunction,
    /// A statement outside any function. It is scored only if it decides something, and then like a program's function.
    TopLevel,
    /// A function that exists to serve tests; it is neither scored nor mutated.
    TestHelper,
    /// Not a function: a type, a constant, an import.
    Other,
}

impl Role {
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Function | Self::ProgramFunction | Self::TopLevel)
    }

    pub fn is_function(self) -> bool {
        !matches!(self, Self::TopLevel | Self::Other)
    }
}

/// Something in a function that adds to its complexity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// An `if`, a loop, a conditional expression or a handler, by its keyword.
    Branch(&'static str),
    /// A condition that adds a path and no depth, such as a comprehension's.
    Filter(&'static str),
    ElseIf,
    Else,
    /// The head of a many-way choice.
    Switch,
    /// An arm of a many-way choice, other than the default.
    Case,
    /// A short-circuit operator, with the id of the outermost node of its boolean expression.
    Logical {
        operator: &'static str,
        expression: usize,
    },
    /// A jump to a label.
    Jump,
    /// The function calls itself.
    Recursion,
}

/// How a node counts when two versions of a declaration are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// A comment, or punctuation that a formatter may add or drop.
    Layout,
    /// Compared by its children alone, such as parentheses that a formatter may add.
    Wrapper,
    /// Compared as one piece of text, such as a string literal.
    Atom,
    /// A word that may name a local variable.
    Variable,
    /// Compared by its kind and its children.
    Other,
}
