//! Go's functions and decisions. A closure counts with the function that it stands in.

use std::collections::HashSet;

use touchstone_core::language::{Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children, walk};

use crate::Go;
use crate::syntax::nodes::{
    CHOICES, CLAUSES, declared, is_program, operator, parameter_names, specs, symbol, takes_a_test,
};

impl Complexity for Go {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let scored = if is_program(file) { Role::ProgramFunction } else { Role::Function };
        let role = |function| if takes_a_test(function, file) { Role::TestHelper } else { scored };
        let mut found = Vec::new();
        for node in children(file.tree.root_node()) {
            match node.kind() {
                "function_declaration" | "method_declaration" => {
                    let name = node.child_by_field_name("name");
                    found.push(Declaration { symbol: symbol(node, file), node, name, role: role(node) });
                }
                "var_declaration" | "const_declaration" | "type_declaration" => {
                    for spec in specs(node) {
                        let (symbol, name) = (file.field(spec, "name"), spec.child_by_field_name("name"));
                        found.push(Declaration { symbol: symbol.to_owned(), node: spec, name, role: Role::Other });
                        found.extend(outermost_closures(spec).into_iter().map(|node| Declaration {
                            symbol: format!("{symbol}.func"),
                            node,
                            name: None,
                            role: role(node),
                        }));
                    }
                }
                _ => {}
            }
        }
        found
    }

    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision> {
        let follows_else = || step.parent_kind() == "if_statement" && step.is_field("alternative");
        Some(match step.kind {
            "if_statement" if follows_else() => Decision::ElseIf,
            "if_statement" => Decision::Branch("if"),
            "block" if follows_else() => Decision::Else,
            "for_statement" => Decision::Branch("for"),
            "expression_case" | "type_case" | "communication_case" => Decision::Case,
            "label_name" if step.parent_kind() != "labeled_statement" => Decision::Jump,
            "&&" => Decision::Logical { operator: "&&", expression: boolean_expression(step) },
            "||" => Decision::Logical { operator: "||", expression: boolean_expression(step) },
            "call_expression" if calls_itself(step.node, function, file) => Decision::Recursion,
            kind if CHOICES.contains(&kind) => Decision::Switch,
            _ => return None,
        })
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        match step.kind {
            "block" => matches!(step.parent_kind(), "if_statement" | "for_statement"),
            "func_literal" => !step.ancestors.is_empty(),
            kind => CLAUSES.contains(&kind),
        }
    }

    fn token(&self, step: Step<'_, '_>) -> Token {
        match step.kind {
            "comment" | "," | ";" | "\n" | "\0" | "empty_statement" => Token::Layout,
            "interpreted_string_literal" | "raw_string_literal" => Token::Atom,
            // In `T{name: name}` the key may be a field, which a rename of the variable leaves alone.
            "identifier" if step.up().is_some_and(|element| element.is_field("key")) => Token::Atom,
            "identifier" => Token::Variable,
            _ => Token::Other,
        }
    }

    fn locals<'t>(&self, declaration: &Declaration<'t>, file: &'t Syntax) -> HashSet<&'t str> {
        let mut names = HashSet::new();
        walk(declaration.node, |step| {
            if declaration.role != Role::Other || !step.ancestors.is_empty() {
                names.extend(declared(step.node).into_iter().map(|name| file.text(name)));
            }
            true
        });
        names.remove("_");
        names
    }
}

fn outermost_closures(spec: Node<'_>) -> Vec<Node<'_>> {
    let mut closures = Vec::new();
    walk(spec, |step| {
        closures.extend((step.kind == "func_literal").then_some(step.node));
        step.kind != "func_literal"
    });
    closures
}

fn boolean_expression(operator_token: Step<'_, '_>) -> usize {
    let continues =
        |node: &&Node<'_>| node.kind() == "parenthesized_expression" || matches!(operator(**node), "&&" | "||");
    operator_token.ancestors.iter().rev().take_while(continues).last().map_or(0, Node::id)
}

fn calls_itself(call: Node<'_>, function: &Declaration<'_>, file: &Syntax) -> bool {
    let Some(name) = function.name.map(|name| file.text(name)) else { return false };
    match file.field(call, "function").strip_suffix(name) {
        None => false,
        Some("") => function.node.kind() == "function_declaration" && !Go.locals(function, file).contains(name),
        Some(qualifier) => {
            let receiver = parameter_names(function.node, "receiver").pop();
            receiver.is_some_and(|receiver| qualifier.strip_suffix('.') == Some(file.text(receiver)))
        }
    }
}
