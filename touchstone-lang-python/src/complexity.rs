//! Python's functions and decisions. A nested function, class or lambda counts with the function that it stands in.

use std::collections::HashSet;

use touchstone_core::language::{Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children, walk};

use crate::Python;
use crate::syntax::nodes::{InnerScopes, bound_names, each_definition, is_compound, is_docstring, undecorated};

impl Complexity for Python {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let mut found = Vec::new();
        for statement in children(file.tree.root_node()) {
            if !statement.kind().ends_with("_definition") && !is_docstring(statement) {
                found.push(declaration_of_statement(statement, file));
            }
        }
        each_definition(file, |step, classes| {
            let definition = undecorated(step.node);
            let symbol = [classes, &[file.field(definition, "name")]].concat().join(".");
            let role = if definition.kind() == "function_definition" { Role::Function } else { Role::Other };
            found.push(Declaration { symbol, node: step.node, name: definition.child_by_field_name("name"), role });
        });
        found.sort_by_key(|declaration| declaration.node.start_byte());
        found
    }

    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision> {
        Some(match step.kind {
            "if_statement" | "conditional_expression" => Decision::Branch("if"),
            "if_clause" => Decision::Filter("if"),
            "elif_clause" => Decision::ElseIf,
            "else_clause" if step.parent_kind() != "try_statement" => Decision::Else,
            "for_statement" | "for_in_clause" => Decision::Branch("for"),
            "while_statement" => Decision::Branch("while"),
            "except_clause" => Decision::Branch("except"),
            "match_statement" => Decision::Switch,
            "case_clause" if !matches_anything(step.node, file) => Decision::Case,
            "and" => Decision::Logical { operator: "and", expression: boolean_expression(step) },
            "or" => Decision::Logical { operator: "or", expression: boolean_expression(step) },
            "call" if calls_itself(file.field(step.node, "function"), function, file) => Decision::Recursion,
            _ => return None,
        })
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        match step.kind {
            "block" => is_conditional_block(step),
            // The function that is being counted is at the start of the walk, or just below its decorators.
            "function_definition" => step.ancestors.len() > 1,
            "lambda" | "conditional_expression" => true,
            _ => false,
        }
    }

    /// In this grammar a block starts on the line of its first statement, so the statement that owns it stands in.
    fn is_block(&self, node: Node<'_>) -> bool {
        is_compound(node)
    }

    fn token(&self, step: Step<'_, '_>) -> Token {
        match step.kind {
            "comment" | "," | ";" | "line_continuation" | "(" | ")" | "string_end" => Token::Layout,
            "expression_statement" if is_docstring(step.node) => Token::Layout,
            "parenthesized_expression" => Token::Wrapper,
            // Which quotes a string has is a formatter's choice, but its prefix is not. Bare quotes have an odd length.
            "string_start" if step.node.byte_range().len() % 2 == 1 => Token::Layout,
            "string_content" => Token::Atom,
            "identifier" if names_attribute_or_keyword(step) => Token::Atom,
            "identifier" => Token::Variable,
            _ => Token::Other,
        }
    }

    fn locals<'t>(&self, declaration: &Declaration<'t>, file: &'t Syntax) -> HashSet<&'t str> {
        if !declaration.role.is_function() {
            return HashSet::new();
        }
        bound_names(declaration.node, file, InnerScopes::Enter)
    }
}

/// A top-level statement. It has a name if it assigns to one.
fn declaration_of_statement<'t>(statement: Node<'t>, file: &'t Syntax) -> Declaration<'t> {
    let mut role = Role::TopLevel;
    walk(statement, |step| {
        // What it defines is scored by itself.
        if step.kind.ends_with("_definition") {
            role = Role::Other;
        }
        step.kind != "expression_statement"
    });
    let mut declaration = Declaration { symbol: String::new(), node: statement, name: None, role };
    if let Some(assignment) = statement.child(0)
        && let Some(target) = assignment.child_by_field_name("left")
        && target.kind() == "identifier"
    {
        declaration.symbol = file.text(target).to_owned();
        declaration.name = Some(target);
    }
    declaration
}

fn is_conditional_block(block: Step<'_, '_>) -> bool {
    let Some(owner) = block.up() else { return false };
    match owner.kind {
        "if_statement" | "elif_clause" | "for_statement" | "while_statement" | "except_clause" | "case_clause" => true,
        // The `else` of a `try` only carries on from its body.
        "else_clause" => owner.parent_kind() != "try_statement",
        _ => false,
    }
}

/// Such a name stays as it is when a variable of the same name is renamed.
fn names_attribute_or_keyword(identifier: Step<'_, '_>) -> bool {
    let is_keyword = identifier.parent_kind() == "keyword_argument" && identifier.is_field("name");
    is_keyword || identifier.is_field("attribute")
}

/// Whether a `case` is the default: its only pattern is `_` or a name that captures the value.
fn matches_anything(case: Node<'_>, file: &Syntax) -> bool {
    let parts = children(case);
    let Some((pattern, rest)) = parts.split_first() else { return false };
    let is_name = file.text(*pattern).chars().all(|c| c.is_lowercase() || c == '_');
    is_name && !rest.iter().any(|part| part.kind() == "case_pattern")
}

/// The id of the outermost node of the boolean expression that an `and` or an `or` is in.
fn boolean_expression(operator_token: Step<'_, '_>) -> usize {
    let mut outermost = 0;
    for outer in operator_token.ancestors.iter().rev() {
        if !matches!(outer.kind(), "parenthesized_expression" | "boolean_operator") {
            break;
        }
        outermost = outer.id();
    }
    outermost
}

fn calls_itself(callee: &str, function: &Declaration<'_>, file: &Syntax) -> bool {
    let Some(name) = function.name else { return false };
    let Some(qualifier) = callee.strip_suffix(file.text(name)) else { return false };
    let is_method = function.symbol.contains('.');
    if is_method { matches!(qualifier, "self." | "cls.") } else { qualifier.is_empty() }
}
