//! Python's functions and decisions. A nested function, class or lambda counts with the function that it stands in.

use std::collections::HashSet;

use touchstone_core::language::{Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children};

use crate::Python;
use crate::syntax::nodes::{bound_names, each_definition, is_compound, is_docstring, undecorated};

impl Complexity for Python {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let mut found = Vec::new();
        for node in children(file.tree.root_node())
            .into_iter()
            .filter(|node| !node.kind().ends_with("_definition") && !is_docstring(*node))
        {
            let name = node
                .child(0)
                .and_then(|first| first.child_by_field_name("left"))
                .filter(|name| name.kind() == "identifier");
            let symbol = name.map_or("", |name| file.text(name)).to_owned();
            found.push(Declaration { symbol, node, name, role: Role::Other });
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
        match (step.kind, step.ancestors) {
            ("block", [.., outer, parent]) if parent.kind() == "else_clause" => outer.kind() != "try_statement",
            ("block", _) => matches!(
                step.parent_kind(),
                "if_statement" | "elif_clause" | "for_statement" | "while_statement" | "except_clause" | "case_clause"
            ),
            ("function_definition", ancestors) => ancestors.len() > 1,
            (kind, _) => matches!(kind, "lambda" | "conditional_expression"),
        }
    }

    /// A block starts with its first statement here, so the statement that owns it stands in for it.
    fn is_block(&self, node: Node<'_>) -> bool {
        is_compound(node)
    }

    fn token(&self, step: Step<'_, '_>) -> Token {
        match step.kind {
            "comment" | "," | ";" | "line_continuation" | "(" | ")" | "string_end" => Token::Layout,
            "expression_statement" if is_docstring(step.node) => Token::Layout,
            "parenthesized_expression" => Token::Wrapper,
            // Which quotes a string has is a formatter's choice; its prefix is not.
            "string_start" if step.node.byte_range().len() % 2 == 1 => Token::Layout,
            "string_content" => Token::Atom,
            "identifier"
                if step.is_field("attribute")
                    || (step.parent_kind() == "keyword_argument" && step.is_field("name")) =>
            {
                Token::Atom
            }
            "identifier" => Token::Variable,
            _ => Token::Other,
        }
    }

    fn locals<'t>(&self, declaration: &Declaration<'t>, file: &'t Syntax) -> HashSet<&'t str> {
        if declaration.role == Role::Other { HashSet::new() } else { bound_names(declaration.node, file, true) }
    }
}

fn matches_anything(case: Node<'_>, file: &Syntax) -> bool {
    let is_name = |pattern: Node<'_>| file.text(pattern).chars().all(|c| c.is_lowercase() || c == '_');
    matches!(children(case)[..], [pattern, ref rest @ ..] if is_name(pattern) && rest.iter().all(|next| next.kind() != "case_pattern"))
}

fn boolean_expression(operator_token: Step<'_, '_>) -> usize {
    let continues = |node: &&Node<'_>| matches!(node.kind(), "parenthesized_expression" | "boolean_operator");
    operator_token.ancestors.iter().rev().take_while(continues).last().map_or(0, Node::id)
}

fn calls_itself(callee: &str, function: &Declaration<'_>, file: &Syntax) -> bool {
    let qualifier = function.name.and_then(|name| callee.strip_suffix(file.text(name)));
    if function.symbol.contains('.') { matches!(qualifier, Some("self." | "cls.")) } else { qualifier == Some("") }
}
