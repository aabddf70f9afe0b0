//! Parses a file, including valid code that the released grammar rejects, and confines each real error.
//!
//! Most files parse at the first attempt. In one that does not, the language first rewrites the syntax that is newer
//! than its grammar. If errors remain, each top-level part is parsed alone, and those that fail are blanked out:
//!
//! ```text
//! source                        what is parsed in the end
//!
//! def a[T = int](): pass        def a[T      ](): pass        repaired
//! def b(: pass                                                blanked out, and listed as broken
//! def c(): pass                 def c(): pass
//! ```
//!
//! No step changes the length of the text, so the tree's offsets are those of the source.

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::{Parser, Point, Tree};

use super::text::blank;
use super::{Broken, Node, Step, Syntax, line_at, walk};

/// A larger file is treated as one that does not parse, since measuring it would take too long.
pub const LARGEST_MEGABYTES: usize = 8;
/// A file whose tree is deeper is treated as one that does not parse, since it could overflow the stack.
pub const DEEPEST: usize = 1000;
/// The most files that one parallel task parses. Files differ so much in size that rayon's larger batches would leave
/// threads idle at the end.
pub(crate) const FILES_PER_TASK: usize = 4;

/// A tree-sitter grammar, and what is needed to work around its gaps.
pub trait Grammar {
    fn language(&self) -> tree_sitter::Language;

    /// The source with its newer syntax rewritten into older of the same length, so that offsets still hold.
    /// A line break may be turned into a space.
    fn repaired(&self, source: &[u8], parses: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8>;

    /// Splits a file into parts that each parse alone, after `preamble`.
    fn parts(&self, source: &[u8]) -> Vec<Range<usize>>;

    /// What a part needs before it to parse alone, such as an opening tag.
    fn preamble(&self) -> &'static str {
        ""
    }

    /// Whether this is an error that the grammar sees in valid code, and that does no harm to the tree.
    fn excuses(&self, _error: Step<'_, '_>) -> bool {
        false
    }

    /// Something that the grammar accepts and the language does not.
    fn misplaced<'t>(&self, _root: Node<'t>) -> Option<Node<'t>> {
        None
    }
}

pub fn parse(grammar: &dyn Grammar, path: &str, source: Arc<[u8]>) -> Syntax {
    let mut parser = FileParser::new(grammar);
    let (tree, broken) = match parser.tree_within_limits(&source) {
        None => (parser.tree_of(b""), vec![Broken { range: 0..source.len(), line: 1 }]),
        Some(tree) if first_error(grammar, &tree).is_none() => (tree, Vec::new()),
        Some(_) => parser.recover(&source),
    };
    Syntax { path: path.into(), source, tree, broken }
}

struct FileParser<'g> {
    grammar: &'g dyn Grammar,
    parser: Parser,
}

impl<'g> FileParser<'g> {
    fn new(grammar: &'g dyn Grammar) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&grammar.language()).expect("the grammar suits this tree-sitter");
        Self { grammar, parser }
    }

    fn tree_of(&mut self, text: &[u8]) -> Tree {
        self.parser.parse(text, None).expect("no time limit is set")
    }

    fn tree_within_limits(&mut self, source: &[u8]) -> Option<Tree> {
        if source.len() > LARGEST_MEGABYTES << 20 {
            return None;
        }
        let tree = self.tree_of(source);
        if is_too_deep(&tree) { None } else { Some(tree) }
    }

    /// The offset of the first error in a text.
    fn error_in(&mut self, text: &[u8]) -> Option<usize> {
        first_error(self.grammar, &self.tree_of(text))
    }

    /// The tree of as much of the source as can be parsed, and the parts that it leaves out.
    fn recover(&mut self, source: &[u8]) -> (Tree, Vec<Broken>) {
        let grammar = self.grammar;
        let mut text = grammar.repaired(source, &mut |snippet| self.error_in(snippet).is_none());
        // A grammar may insist on a line break at the end.
        text.push(b'\n');
        let mut broken = Vec::new();
        if self.error_in(&text).is_some() {
            broken = self.blank_broken_parts(source, &mut text);
        }

        let ranges = ranges_with_source_lines(source, &text);
        self.parser.set_included_ranges(&ranges).expect("the ranges are in order");
        // The added line break is left out, so that no node reaches past the source.
        let tree = self.tree_of(&text[..source.len()]);

        // An error that no part has alone spoils the whole file, unless the added line break cures it.
        if broken.is_empty()
            && let Some(offset) = first_error(grammar, &tree)
            && self.error_in(&text).is_some()
        {
            broken.push(Broken { range: 0..source.len(), line: line_at(source, offset.min(source.len())) });
        }
        (tree, broken)
    }

    /// Tries each part alone, because the grammar's own recovery can swallow the declarations after an error.
    fn blank_broken_parts(&mut self, source: &[u8], text: &mut [u8]) -> Vec<Broken> {
        let mut broken = Vec::new();
        for range in self.grammar.parts(source) {
            let preamble = if range.start == 0 { "" } else { self.grammar.preamble() };
            let alone = [preamble.as_bytes(), &text[range.clone()], b"\n"].concat();
            let Some(offset) = self.error_in(&alone) else { continue };
            let offset_in_source = range.start + offset.saturating_sub(preamble.len());
            let line = line_at(source, offset_in_source.min(range.end - 1));
            blank(&mut text[range.clone()]);
            broken.push(Broken { range, line });
        }
        broken
    }
}

fn is_too_deep(tree: &Tree) -> bool {
    let mut deepest = 0;
    walk(tree.root_node(), |step| {
        let depth = step.ancestors.len();
        deepest = deepest.max(depth);
        let could_pass_the_limit = depth + step.node.descendant_count() > DEEPEST;
        deepest <= DEEPEST && could_pass_the_limit
    });
    deepest > DEEPEST
}

/// Ranges that cover all of `repaired`. One starts after each line break that the repair removed, which tells the
/// parser the line that the source has there.
fn ranges_with_source_lines(source: &[u8], repaired: &[u8]) -> Vec<tree_sitter::Range> {
    const END: usize = u32::MAX as usize;
    let mut ranges = Vec::new();
    let mut start_byte = 0;
    let mut start_point = Point::new(0, 0);
    for (row, line_break) in memchr::memchr_iter(b'\n', source).enumerate() {
        if repaired[line_break] == b'\n' {
            continue;
        }
        let end_byte = line_break + 1;
        let end_point = Point::new(row + 1, 0);
        ranges.push(tree_sitter::Range { start_byte, end_byte, start_point, end_point });
        start_byte = end_byte;
        start_point = end_point;
    }
    ranges.push(tree_sitter::Range { start_byte, end_byte: END, start_point, end_point: Point::new(END, 0) });
    ranges
}

/// The offset of the first error that the grammar does not excuse.
fn first_error(grammar: &dyn Grammar, tree: &Tree) -> Option<usize> {
    let mut error = None;
    walk(tree.root_node(), |step| {
        if error.is_some() || !step.node.has_error() {
            return false;
        }
        // A missing token may have no node of its own, so the error is then the innermost node that has one.
        if !step.node.is_error() && has_child_with_error(step.node) {
            return true;
        }
        if !grammar.excuses(step) {
            error = Some(step.node.start_byte());
        }
        false
    });
    error.or_else(|| grammar.misplaced(tree.root_node()).map(|node| node.start_byte()))
}

fn has_child_with_error(node: Node<'_>) -> bool {
    node.children(&mut node.walk()).any(|child| child.has_error())
}
