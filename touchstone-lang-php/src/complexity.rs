//! PHP's functions and decisions. A closure or an anonymous class counts with the function that it stands in.

use std::collections::HashSet;

use touchstone_core::language::{
    Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children, operator, walk,
};

use crate::Php;
use crate::syntax::nodes::{CLASSES, FUNCTIONS, LOOPS, callee, is_statement, symbol};

const LOGICAL: [&str; 4] = ["&&", "||", "and", "or"];

impl Complexity for Php {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let mut found = Vec::new();
        walk(file.tree.root_node(), |step| {
            let (node, is_function) = (step.node, FUNCTIONS.contains(&step.kind));
            let is_top_level = matches!(step.ancestors, [_])
                || step.up().is_some_and(|body| body.parent_kind() == "namespace_definition");
            if is_function || CLASSES.contains(&step.kind) {
                let role = if is_function { Role::Function } else { Role::Other };
                found.push(Declaration {
                    symbol: symbol(step, file),
                    node,
                    name: node.child_by_field_name("name"),
                    role,
                });
            } else if is_top_level && (step.kind.ends_with("_statement") || step.kind == "const_declaration") {
                found.push(Declaration { symbol: String::new(), node, name: None, role: Role::Other });
            }
            !is_function
        });
        found
    }

    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision> {
        Some(match step.kind {
            "else_if_clause" => Decision::ElseIf,
            "if_statement" if step.parent_kind() == "else_clause" => Decision::ElseIf,
            "if_statement" => Decision::Branch("if"),
            "else_clause" if step.node.child_by_field_name("body")?.kind() != "if_statement" => Decision::Else,
            "conditional_expression" => Decision::Branch("?:"),
            "catch_clause" => Decision::Branch("catch"),
            "switch_statement" | "match_expression" => Decision::Switch,
            "case_statement" | "match_conditional_expression" => Decision::Case,
            "goto_statement" => Decision::Jump,
            "break_statement" | "continue_statement" if !children(step.node).is_empty() => Decision::Jump,
            kind if LOOPS.contains(&kind) => Decision::Branch("loop"),
            kind => match LOGICAL.iter().find(|logical| **logical == kind) {
                Some(logical) => Decision::Logical { operator: logical, expression: boolean_expression(step) },
                None if kind != "expression_statement" && calls_itself(callee(step.node, file)?, function, file) => {
                    Decision::Recursion
                }
                None => return None,
            },
        })
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        match step.kind {
            "compound_statement" | "colon_block" => opens_a_body(step.parent_kind()),
            "switch_block" | "match_block" | "conditional_expression" => true,
            kind => FUNCTIONS.contains(&kind) && !step.ancestors.is_empty(),
        }
    }

    fn is_bare_body(&self, step: Step<'_, '_>) -> bool {
        let continues_chain = step.kind == "if_statement" && step.parent_kind() == "else_clause";
        is_statement(step) && opens_a_body(step.parent_kind()) && !continues_chain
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
        let (mut names, mut shared) = (HashSet::new(), HashSet::from(["$this"]));
        walk(declaration.node, |step| {
            if step.kind == "variable_name" {
                let is_shared = matches!(
                    step.parent_kind(),
                    "global_declaration" | "scoped_property_access_expression" | "property_promotion_parameter"
                );
                let name = file.text(step.node);
                if is_shared || name.starts_with("$_") { &mut shared } else { &mut names }.insert(name);
            }
            declaration.role != Role::Other
        });
        &names - &shared
    }
}

fn opens_a_body(kind: &str) -> bool {
    matches!(kind, "if_statement" | "else_if_clause" | "else_clause" | "catch_clause") || LOOPS.contains(&kind)
}

fn boolean_expression(operator_token: Step<'_, '_>) -> usize {
    let continues = |node: &&Node<'_>| node.kind() == "parenthesized_expression" || LOGICAL.contains(&operator(**node));
    operator_token.ancestors.iter().rev().take_while(continues).last().map_or(0, Node::id)
}

fn calls_itself(callee: &str, function: &Declaration<'_>, file: &Syntax) -> bool {
    let qualifier = function.name.and_then(|name| callee.strip_suffix(file.text(name)));
    if function.symbol.contains("::") {
        matches!(qualifier, Some("$this->" | "self::" | "static::"))
    } else {
        qualifier == Some("")
    }
}
