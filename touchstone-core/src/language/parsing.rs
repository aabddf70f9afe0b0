//! Parses a file, including valid code that the released grammar rejects, and confines each real error.

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::{Parser, Point, Tree};

use super::text::blank;
use super::{Broken, Node, Step, Syntax, line_at, walk};

/// Past these a file is taken as one that does not parse, since judging it would cost too much time or stack.
pub const LARGEST_MEGABYTES: usize = 8;
pub const DEEPEST: usize = 1000;
/// Files differ so much in size that rayon's own long runs of them leave a thread idle at the end.
pub(crate) const FILES_PER_TASK: usize = 4;

pub trait Grammar {
    fn language(&self) -> tree_sitter::Language;

    /// The source with its newer syntax rewritten into older of the same length, so that offsets still hold.
    /// A line break may be turned into a space.
    fn repaired(&self, source: &[u8], parses: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8>;

    /// Splits a file into parts that each parse alone, after `preamble`.
    fn parts(&self, source: &[u8]) -> Vec<Range<usize>>;

    fn preamble(&self) -> &'static str {
        ""
    }

    /// An error that the grammar sees in valid code, and that does no harm to the tree.
    fn excuses(&self, _error: Step<'_, '_>) -> bool {
        false
    }

    /// Something that the grammar accepts and the language does not.
    fn misplaced<'t>(&self, _root: Node<'t>) -> Option<Node<'t>> {
        None
    }
}

pub fn parse(grammar: &dyn Grammar, path: &str, source: Arc<[u8]>) -> Syntax {
    let mut parser = Parser::new();
    parser.set_language(&grammar.language()).expect("the grammar suits this tree-sitter");
    let fits = (source.len() <= LARGEST_MEGABYTES << 20).then(|| tree_of(&mut parser, &source));
    let Some(mut tree) = fits.filter(|tree| !is_too_deep(tree)) else {
        let broken = vec![Broken { range: 0..source.len(), line: 1 }];
        return Syntax { path: path.to_owned(), source, tree: tree_of(&mut parser, b""), broken };
    };
    let mut broken = Vec::new();
    if first_error(grammar, &tree).is_some() {
        let mut error_in = |text: &[u8]| first_error(grammar, &tree_of(&mut parser, text));
        let mut text = grammar.repaired(&source, &mut |snippet| error_in(snippet).is_none());
        text.push(b'\n');
        // The grammar's own recovery can swallow the declarations after an error, so each is tried alone.
        for range in error_in(&text).map_or(Vec::new(), |_| grammar.parts(&source)) {
            let preamble = if range.start == 0 { "" } else { grammar.preamble() };
            if let Some(offset) = error_in(&[preamble.as_bytes(), &text[range.clone()], b"\n"].concat()) {
                let line = line_at(&source, (range.start + offset.saturating_sub(preamble.len())).min(range.end - 1));
                blank(&mut text[range.clone()]);
                broken.push(Broken { range, line });
            }
        }
        parser.set_included_ranges(&true_lines(&source, &text)).expect("the ranges are in order");
        // Without the line break that was added, so that no node reaches past the source.
        tree = tree_of(&mut parser, &text[..source.len()]);
        if let Some(offset) = first_error(grammar, &tree)
            .filter(|_| broken.is_empty() && first_error(grammar, &tree_of(&mut parser, &text)).is_some())
        {
            broken.push(Broken { range: 0..source.len(), line: line_at(&source, offset.min(source.len())) });
        }
    }
    Syntax { path: path.to_owned(), source, tree, broken }
}

fn is_too_deep(tree: &Tree) -> bool {
    let mut deepest = 0;
    walk(tree.root_node(), |step| {
        deepest = deepest.max(step.ancestors.len());
        deepest <= DEEPEST && step.ancestors.len() + step.node.descendant_count() > DEEPEST
    });
    deepest > DEEPEST
}

fn tree_of(parser: &mut Parser, text: &[u8]) -> Tree {
    parser.parse(text, None).expect("no time limit is set")
}

/// Tells the parser the real position after each line break that a repair removed.
fn true_lines(source: &[u8], text: &[u8]) -> Vec<tree_sitter::Range> {
    let removed = memchr::memchr_iter(b'\n', source).enumerate().filter(|&(_, at)| text[at] != b'\n');
    let starts: Vec<_> = [(0, 0)].into_iter().chain(removed.map(|(row, at)| (at + 1, row + 1))).collect();
    let ends = starts.iter().skip(1).copied().chain([(u32::MAX as usize, u32::MAX as usize)]);
    let range = |(&(start_byte, first), (end_byte, last))| tree_sitter::Range {
        start_byte,
        end_byte,
        start_point: Point::new(first, 0),
        end_point: Point::new(last, 0),
    };
    starts.iter().zip(ends).map(range).collect()
}

fn first_error(grammar: &dyn Grammar, tree: &Tree) -> Option<usize> {
    let mut error = None;
    walk(tree.root_node(), |step| {
        if error.is_some() || !step.node.has_error() {
            return false;
        }
        // A missing token may have no node of its own.
        let is_innermost =
            step.node.is_error() || !step.node.children(&mut step.node.walk()).any(|child| child.has_error());
        error = (is_innermost && !grammar.excuses(step)).then(|| step.node.start_byte());
        !is_innermost
    });
    error.or_else(|| grammar.misplaced(tree.root_node()).map(|node| node.start_byte()))
}
