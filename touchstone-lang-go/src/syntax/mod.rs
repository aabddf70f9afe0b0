//! Parses Go, including the valid code that the released grammar rejects.

pub mod lexer;
pub mod nodes;
mod repair;

use std::sync::Arc;

use touchstone_core::language::{Broken, Node, Step, Syntax, children, line_at, walk};
use tree_sitter::{Parser, Tree};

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
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
    let mut parse = |text: &[u8]| parser.parse(text, None).expect("no time limit is set");
    let mut tree = parse(&source);
    let mut broken = Vec::new();
    if first_error(&tree).is_some() {
        let mut text = repair::newer_syntax(&source, |snippet| first_error(&parse(snippet)).is_none());
        // The grammar's own recovery can swallow the declarations after an error, so each is tried alone.
        for range in lexer::declarations(&source) {
            if let Some(offset) = first_error(&parse(&[&text[range.clone()], b"\n"].concat())) {
                let line = line_at(&source, (range.start + offset).min(range.end - 1));
                repair::blank(&mut text[range.clone()]);
                broken.push(Broken { range, line });
            }
        }
        text.push(b'\n');
        tree = parse(&text);
    }
    Syntax { path: path.to_owned(), source, tree, broken }
}

fn first_error(tree: &Tree) -> Option<usize> {
    let root = tree.root_node();
    let mut error = None;
    walk(root, |step| {
        if error.is_some() || !step.node.has_error() || lacks_only_a_semicolon(step) {
            return false;
        }
        // A missing semicolon has no node of its own. The last in a group is optional.
        let is_innermost = || !step.node.children(&mut step.node.walk()).any(|child| child.has_error());
        let is_group = matches!(step.kind, "const_declaration" | "var_spec_list");
        error = (step.node.is_error() || (is_innermost() && !is_group)).then(|| step.node.start_byte());
        true
    });
    // The grammar also accepts statements outside functions, for the sake of documentation.
    let misplaced = || children(root).into_iter().find(|node| !TOP_LEVEL.contains(&node.kind()));
    error.or_else(|| misplaced().map(|node| node.start_byte()))
}

/// Go lets a closing parenthesis end a declaration, as in `const (a = 1)`.
fn lacks_only_a_semicolon(step: Step<'_, '_>) -> bool {
    let is_spec = |node: Node<'_>| node.kind().ends_with("_spec") && !node.has_error();
    step.node.is_error()
        && step.node.child_count() == 1
        && step.node.child(0).is_some_and(is_spec)
        && step.node.next_sibling().is_some_and(|next| next.kind() == ")")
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
