//! Parses Go, including the valid code that the released grammar rejects.

pub(crate) mod lexer;
pub(crate) mod nodes;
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

pub(crate) fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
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

    /// Go lets a closing parenthesis end a declaration, as in `const (a = 1)`. The grammar wants a semicolon first.
    fn excuses(&self, error: Step<'_, '_>) -> bool {
        matches!(error.kind, "const_declaration" | "var_spec_list") || is_unterminated_last_spec(error.node)
    }

    /// The grammar accepts statements outside functions, so that it can parse examples in documentation.
    fn misplaced<'t>(&self, root: Node<'t>) -> Option<Node<'t>> {
        children(root).into_iter().find(|node| !TOP_LEVEL.contains(&node.kind()))
    }
}

/// Whether this is an error node that only wraps a valid spec which stands right before a `)`.
fn is_unterminated_last_spec(node: Node<'_>) -> bool {
    if !node.is_error() || node.child_count() != 1 {
        return false;
    }
    let wraps_spec = node.child(0).is_some_and(|child| child.kind().ends_with("_spec") && !child.has_error());
    wraps_spec && node.next_sibling().is_some_and(|next| next.kind() == ")")
}

/// Parses a test's code as a file of package `a`. The code's first line is the file's second.
#[cfg(test)]
pub(crate) fn sample(code: &str) -> Syntax {
    let source = format!("package a\n{}", code.trim_start());
    parse("a.go", source.as_bytes().into())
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
            r#"func f() **int { return new(new(len(")"))) }"#,
            "func (s *Set[T]) f[U any, V interface{ ~[]U }](u U) {}",
            r"
const (a = 1)
var (b = 2; c = 3)
func f() {}
type T int",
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
        let code = r"
func a() {}
func b() {
    if x { (
}
var s = `
func text() {`
func c() {}
";
        let file = sample(code);
        assert_eq!(functions(&file), ["a", "c"]);
        assert_eq!(file.broken.len(), 1);
        assert!(file.slice(file.broken[0].range.clone()).starts_with("func b"));
    }

    #[test]
    fn a_statement_outside_a_function_is_an_error() {
        let code = r"
func a() {}
x := 1
";
        assert_eq!(sample(code).broken[0].line, 3);
    }
}
