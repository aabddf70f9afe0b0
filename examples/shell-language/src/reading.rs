//! What the nodes of a script mean.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use touchstone::language::parsing::Grammar;
use touchstone::language::*;
use touchstone::{Operator, Result};

use crate::Shell;

const OPPOSITES: [(&str, &str); 3] = [("-eq", "-ne"), ("-lt", "-ge"), ("-gt", "-le")];

impl Grammar for Shell {
    fn language(&self) -> tree_sitter::Language {
        tree_sitter_bash::LANGUAGE.into()
    }

    fn repaired(&self, source: &[u8], _: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
        source.to_vec()
    }

    fn parts(&self, _: &[u8]) -> Vec<Range<usize>> {
        Vec::new()
    }
}

impl Complexity for Shell {
    fn declarations<'t>(&self, file: &'t Syntax) -> Vec<Declaration<'t>> {
        let declaration = |node: Node<'t>| {
            let name = if node.kind() == "function_definition" { node.child_by_field_name("name") } else { None };
            let (symbol, role) = name.map_or(("", Role::Other), |name| (file.text(name), Role::Function));
            Declaration { symbol: symbol.to_owned(), node, name, role }
        };
        children(file.tree.root_node()).into_iter().map(declaration).collect()
    }

    fn decision(&self, step: Step<'_, '_>, _: &Declaration<'_>, _: &Syntax) -> Option<Decision> {
        match step.kind {
            "if_statement" => Some(Decision::Branch("if")),
            "for_statement" | "while_statement" => Some(Decision::Branch("loop")),
            "elif_clause" => Some(Decision::ElseIf),
            "case_item" => Some(Decision::Case),
            _ => None,
        }
    }

    fn nests(&self, step: Step<'_, '_>) -> bool {
        matches!(step.kind, "if_statement" | "do_group")
    }

    fn token(&self, step: Step<'_, '_>) -> Token {
        if step.kind == "comment" { Token::Layout } else { Token::Other }
    }

    fn locals<'t>(&self, _: &Declaration<'t>, _: &'t Syntax) -> HashSet<&'t str> {
        HashSet::new()
    }
}

impl CoverageImport for Shell {
    fn read(&self, _: &str, _: &dyn Files) -> Option<Result<Coverage>> {
        None
    }

    fn body_start(&self, function: Node<'_>, _: &Syntax) -> Option<Position> {
        function.child_by_field_name("body").map(|body| position(body.start_position()))
    }
}

impl MutationOperator for Shell {
    fn is_inert(&self, _: Step<'_, '_>, _: &Syntax) -> bool {
        false
    }

    fn callee<'t>(&self, step: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str> {
        if step.kind == "command" { Some(file.field(step.node, "name")) } else { None }
    }

    fn edits(&self, step: Step<'_, '_>, file: &Syntax) -> Vec<Edit> {
        let swaps = OPPOSITES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        let swaps = swaps.filter(|(old, _)| step.kind == "test_operator" && file.text(step.node) == *old);
        swaps.map(|(_, new)| Edit::new(step.node.byte_range(), Operator::Negation, new)).collect()
    }
}

impl Reachability for Shell {
    /// Any word may be a call, so each one counts as a reference.
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts {
        let file = self.parse(path, source);
        let mut facts = Facts { path: path.into(), ..Facts::default() };
        for Declaration { symbol, node, name, .. } in self.declarations(&file) {
            let from = name.map(|_| facts.definitions.len());
            let code = file.text(name.and(node.child_by_field_name("body")).unwrap_or(node));
            let words = Reference::each_word(code.as_bytes(), &Qualifier::Bare);
            facts.references.extend(words.into_iter().map(|word| Reference { from, ..word }));
            facts.definitions.extend(name.map(|name| Definition {
                name: symbol.clone(),
                symbol,
                kind: DefinitionKind::Function,
                owner: None,
                range: node.byte_range(),
                line: line_of(name),
                serves_tests: false,
                is_private: false,
                root_kind: RootKind::Referenced,
            }));
        }
        Facts { broken: file.broken, ..facts }
    }

    fn resolver<'a>(&self, _: &'a dyn Files, _: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>> {
        Ok(Box::new(Shell))
    }
}

impl Resolver for Shell {
    fn root_kind(&self, _: &Facts, definition: &Definition) -> RootKind {
        definition.root_kind
    }

    fn might_bind(&self, _: &Facts, _: &Reference, _: &Facts, _: &Definition) -> bool {
        true
    }

    fn might_refer(&self, _: &str, _: &[u8], _: &Facts) -> bool {
        true
    }

    fn might_define(&self, _: &str, _: &Facts, _: &Reference) -> bool {
        true
    }

    fn assumption(&self) -> String {
        "all scripts share their functions".to_owned()
    }
}
