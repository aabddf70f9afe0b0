//! Finds Go's functions and the decisions in them. A closure counts towards the function that contains it.

use std::collections::HashSet;

use touchstone_core::language::{Complexity, Decision, Declaration, Node, Role, Step, Syntax, Token, children, walk};

use crate::Go;
use crate::syntax::nodes::{
    CHOICES, CLAUSES, declared, is_program, operator, parameter_names, specs, symbol, takes_a_test,
};

impl Complexity for Go {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let usual_role = if is_program(file) { Role::ProgramFunction } else { Role::Function };
        let mut found = Vec::new();
        for node in children(file.tree.root_node()) {
            match node.kind() {
                "function_declaration" | "method_declaration" => found.push(Declaration {
                    symbol: symbol(node, file),
                    node,
                    name: node.child_by_field_name("name"),
                    role: role_of(node, usual_role, file),
                }),
                "var_declaration" | "const_declaration" | "type_declaration" => {
                    for spec in specs(node) {
                        found.extend(spec_and_closures(spec, usual_role, file));
                    }
                }
                _ => {}
            }
        }
        found
    }

    fn decision(&self, step: Step<'_, '_>, function: &Declaration<'_>, file: &Syntax) -> Option<Decision> {
        let decision = match step.kind {
            "if_statement" if follows_else(step) => Decision::ElseIf,
            "if_statement" => Decision::Branch("if"),
            "block" if follows_else(step) => Decision::Else,
            "for_statement" => Decision::Branch("for"),
            "expression_case" | "type_case" | "communication_case" => Decision::Case,
            // The target of a `goto`, a `break` or a `continue`.
            "label_name" if step.parent_kind() != "labeled_statement" => Decision::Jump,
            "&&" => Decision::Logical { operator: "&&", expression: boolean_expression_id(step) },
            "||" => Decision::Logical { operator: "||", expression: boolean_expression_id(step) },
            "call_expression" if is_recursive(step.node, function, file) => Decision::Recursion,
            kind if CHOICES.contains(&kind) => Decision::Switch,
            _ => return None,
        };
        Some(decision)
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        match step.kind {
            "block" => matches!(step.parent_kind(), "if_statement" | "for_statement"),
            // A closure without ancestors is itself the function that is being measured.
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
            // The names of a top-level spec belong to the package.
            let is_top_level_spec = declaration.role == Role::Other && step.ancestors.is_empty();
            if !is_top_level_spec {
                for name in declared(step.node) {
                    names.insert(file.text(name));
                }
            }
            true
        });
        names.remove("_");
        names
    }
}

fn role_of(function: Node<'_>, usual_role: Role, file: &Syntax) -> Role {
    if takes_a_test(function, file) { Role::TestHelper } else { usual_role }
}

/// A top-level spec, followed by the outermost closures in it. Those in `var handler = …` are named `handler.func`.
fn spec_and_closures<'t>(spec: Node<'t>, usual_role: Role, file: &Syntax) -> Vec<Declaration<'t>> {
    let spec_name = file.field(spec, "name");
    let mut found = vec![Declaration {
        symbol: spec_name.to_owned(),
        node: spec,
        name: spec.child_by_field_name("name"),
        role: Role::Other,
    }];
    walk(spec, |step| {
        let is_closure = step.kind == "func_literal";
        if is_closure {
            let role = role_of(step.node, usual_role, file);
            found.push(Declaration { symbol: format!("{spec_name}.func"), node: step.node, name: None, role });
        }
        !is_closure
    });
    found
}

fn follows_else(step: Step<'_, '_>) -> bool {
    step.parent_kind() == "if_statement" && step.is_field("alternative")
}

/// Identifies the whole chain of `&&` and `||` that an operator belongs to, across parentheses.
fn boolean_expression_id(operator_token: Step<'_, '_>) -> usize {
    let mut id = 0;
    for &outer in operator_token.ancestors.iter().rev() {
        if outer.kind() != "parenthesized_expression" && !matches!(operator(outer), "&&" | "||") {
            break;
        }
        id = outer.id();
    }
    id
}

/// Whether a function calls itself by its name, or a method calls itself on its own receiver.
fn is_recursive(call: Node<'_>, function: &Declaration<'_>, file: &Syntax) -> bool {
    let Some(name) = function.name else { return false };
    let name = file.text(name);
    let Some(qualifier) = file.field(call, "function").strip_suffix(name) else { return false };
    if qualifier.is_empty() {
        // A local variable of the same name would hide the function.
        return function.node.kind() == "function_declaration" && !Go.locals(function, file).contains(name);
    }
    let Some(receiver) = parameter_names(function.node, "receiver").pop() else { return false };
    qualifier.strip_suffix('.') == Some(file.text(receiver))
}
