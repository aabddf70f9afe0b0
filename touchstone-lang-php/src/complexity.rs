//! Finds PHP's functions and the decisions in them. A closure or an anonymous class counts towards the function that
//! contains it.

use std::collections::HashSet;

use touchstone_core::language::{
    Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children, operator, walk,
};

use crate::Php;
use crate::syntax::nodes::{CALLS, CLASSES, FUNCTIONS, LOOPS, callee, is_statement, symbol};

const LOGICAL_OPERATORS: [&str; 4] = ["&&", "||", "and", "or"];

impl Complexity for Php {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let mut found = Vec::new();
        walk(file.tree.root_node(), |step| {
            let node = step.node;
            let is_function = FUNCTIONS.contains(&step.kind);
            if is_function || CLASSES.contains(&step.kind) {
                let role = if is_function { Role::Function } else { Role::Other };
                let name = node.child_by_field_name("name");
                found.push(Declaration { symbol: symbol(step, file), node, name, role });
            } else if is_top_level_code(step) {
                found.push(Declaration { symbol: String::new(), node, name: None, role: role_of_statement(node) });
            }
            !is_function
        });
        found
    }

    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision> {
        let decision = match step.kind {
            "else_if_clause" => Decision::ElseIf,
            // `else if`, written as two words, counts once.
            "if_statement" if step.parent_kind() == "else_clause" => Decision::ElseIf,
            "else_clause" if step.node.child_by_field_name("body")?.kind() != "if_statement" => Decision::Else,
            "if_statement" => Decision::Branch("if"),
            "conditional_expression" => Decision::Branch("?:"),
            "catch_clause" => Decision::Branch("catch"),
            "switch_statement" | "match_expression" => Decision::Switch,
            "case_statement" | "match_conditional_expression" => Decision::Case,
            "goto_statement" => Decision::Jump,
            // With a number of levels, as in `break 2`.
            "break_statement" | "continue_statement" if !children(step.node).is_empty() => Decision::Jump,
            kind if LOOPS.contains(&kind) => Decision::Branch("loop"),
            _ if is_recursive_call(step, function, file) => Decision::Recursion,
            kind => {
                let operator = LOGICAL_OPERATORS.into_iter().find(|operator| *operator == kind)?;
                Decision::Logical { operator, expression: boolean_expression_id(step) }
            }
        };
        Some(decision)
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        match step.kind {
            "compound_statement" | "colon_block" => has_nested_body(step.parent_kind()),
            "switch_block" | "match_block" | "conditional_expression" => true,
            // A function without ancestors is the one that is being measured.
            kind => FUNCTIONS.contains(&kind) && !step.ancestors.is_empty(),
        }
    }

    fn is_bare_body(&self, step: Step<'_, '_>) -> bool {
        let is_else_if = step.kind == "if_statement" && step.parent_kind() == "else_clause";
        is_statement(step) && has_nested_body(step.parent_kind()) && !is_else_if
    }

    fn is_block(&self, node: Node<'_>) -> bool {
        matches!(node.kind(), "compound_statement" | "colon_block")
    }

    fn token(&self, step: Step<'_, '_>) -> Token {
        match step.kind {
            "comment" | "," | "'" | "\"" => Token::Layout,
            "string" | "encapsed_string" => Token::Wrapper,
            "variable_name" => Token::Variable,
            _ => Token::Other,
        }
    }

    fn locals<'t>(&self, declaration: &Declaration<'t>, file: &'t Syntax) -> HashSet<&'t str> {
        let mut variables = HashSet::new();
        let mut shared = HashSet::from(["$this"]);
        walk(declaration.node, |step| {
            if step.kind == "variable_name" {
                let name = file.text(step.node);
                if is_shared_variable(step, name) {
                    shared.insert(name);
                } else {
                    variables.insert(name);
                }
            }
            // Only a function has locals.
            declaration.role.is_function()
        });
        &variables - &shared
    }
}

/// Whether the node is a statement or a constant that stands directly in the file or in a namespace.
fn is_top_level_code(step: Step<'_, '_>) -> bool {
    if !step.kind.ends_with("_statement") && step.kind != "const_declaration" {
        return false;
    }
    step.ancestors.len() == 1 || step.up().is_some_and(|body| body.parent_kind() == "namespace_definition")
}

/// The functions and classes in a top-level statement are scored by themselves.
fn role_of_statement(statement: Node<'_>) -> Role {
    let mut role = Role::TopLevel;
    walk(statement, |step| {
        if FUNCTIONS.contains(&step.kind) || CLASSES.contains(&step.kind) {
            role = Role::Other;
        }
        role == Role::TopLevel
    });
    role
}

fn has_nested_body(kind: &str) -> bool {
    matches!(kind, "if_statement" | "else_if_clause" | "else_clause" | "catch_clause") || LOOPS.contains(&kind)
}

/// Whether a variable is seen outside its function: a global, a property, or a superglobal such as `$_GET`.
fn is_shared_variable(variable: Step<'_, '_>, name: &str) -> bool {
    let owner = variable.parent_kind();
    matches!(owner, "global_declaration" | "scoped_property_access_expression" | "property_promotion_parameter")
        || name.starts_with("$_")
}

/// Identifies the whole chain of logical operators that one of them belongs to, across parentheses.
fn boolean_expression_id(operator_token: Step<'_, '_>) -> usize {
    let mut id = 0;
    for &outer in operator_token.ancestors.iter().rev() {
        if outer.kind() != "parenthesized_expression" && !LOGICAL_OPERATORS.contains(&operator(outer)) {
            break;
        }
        id = outer.id();
    }
    id
}

/// Whether a function calls itself by its name, or a method calls itself on its own object or class.
fn is_recursive_call(step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> bool {
    if !CALLS.contains(&step.kind) && step.kind != "error_suppression_expression" {
        return false;
    }
    let Some(name) = function.name else { return false };
    let Some(called) = callee(step.node, file) else { return false };
    let Some(qualifier) = called.strip_suffix(file.text(name)) else { return false };
    let is_method = function.symbol.contains("::");
    if is_method { matches!(qualifier, "$this->" | "self::" | "static::") } else { qualifier.is_empty() }
}
