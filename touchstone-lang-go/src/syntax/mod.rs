//! Parses Go, including the valid code that the released grammar rejects.

pub mod lexer;
pub mod nodes;
mod repair;

use std::ops::Range;
use std::sync::Arc;

use touchstone_core::language::parsing::{self, Grammar};
use touchstone_core::language::{Node, Step, Syntax, children};

use crate::Go;

const TOP_LEVEL: [&str; 7] = [
    "package_clause",
    "import_declaration",
    "function_declaration",
    "method_declaration",
    "type_declaration",
    "var_declaration",
    "const_declaration",
];

pub fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
    parsing::parse(&Go, path, source)
}

impl Grammar for Go {
    fn language(&self) -> tree_sitter::Language {
        tree_sitter_go::LANGUAGE.into()
    }

    fn repaired(&self, source: &[u8], parses: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
        repair::newer_syntax(source, parses)
    }

    fn parts(&self, source: &[u8]) -> Vec<Range<usize>> {
        lexer::declarations(source)
    }

    /// Go lets a closing parenthesis end a declaration, as in `const (a = 1)`.
    fn excuses(&self, error: Step<'_, '_>) -> bool {
        let is_spec = |node: Node<'_>| node.kind().ends_with("_spec") && !node.has_error();
        let is_last_spec = || {
            error.node.child_count() == 1
                && error.node.child(0).is_some_and(is_spec)
                && error.node.next_sibling().is_some_and(|next| next.kind() == ")")
        };
        matches!(error.kind, "const_declaration" | "var_spec_list") || (error.node.is_error() && is_last_spec())
    }

    /// The grammar accepts statements outside functions, for the sake of documentation.
    fn misplaced<'t>(&self, root: Node<'t>) -> Option<Node<'t>> {
        children(root).into_iter().find(|node| !TOP_LEVEL.contains(&node.kind()))
    }
}

#[cfg(test)]
pub fn sample(code: &str) -> Syntax {
    parse("a.go", format!("package a\n{code}").as_bytes().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn functions(file: &Syntax) -> Vec<&str> {
        let nodes = children(file.tree.root_node()).into_iter();
        nodes.map(|node| file.field(node, "name")).filter(|name| !name.is_empty()).collect()
    }

    #[test]
    fn valid_code_that_the_grammar_rejects_is_parsed() {
        let cases = [
            "func f(x int) *int { _ = new([]int); return new(x + 1) }",
            "func f() **int { return new(new(len(\")\"))) }",
            "func (s *Set[T]) f[U any, V interface{ ~[]U }](u U) {}",
            "const (a = 1)\nvar (b = 2; c = 3)\nfunc f() {}\ntype T int",
            "func f(new func(int)) { new(1) }",
        ];
        for code in cases {
            let file = sample(code);
            assert!(file.broken.is_empty(), "{code}");
            assert_eq!(functions(&file), ["f"], "{code}");
        }
    }

    #[test]
    fn an_error_spoils_only_its_own_declaration() {
        let file = sample("func a() {}\nfunc b() {\n\tif x { (\n}\nvar s = `\nfunc text() {`\nfunc c() {}\n");
        assert_eq!(functions(&file), ["a", "c"]);
        assert_eq!(file.broken.len(), 1);
        assert!(file.slice(file.broken[0].range.clone()).starts_with("func b"));
    }

    #[test]
    fn a_statement_outside_a_function_is_an_error() {
        assert_eq!(sample("func a() {}\nx := 1\n").broken[0].line, 3);
    }
}
