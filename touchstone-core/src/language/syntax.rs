//! A parsed file, and the one way to walk it.

use crate::model::RepoPath;
use std::ops::Range;
use std::sync::Arc;

pub use tree_sitter::Node;
use tree_sitter::Tree;

/// A source file and its tree.
pub struct Syntax {
    pub path: RepoPath,
    pub source: Arc<[u8]>,
    /// Its offsets are those of `source`.
    pub tree: Tree,
    /// The parts of the file that do not parse. The tree leaves them out.
    pub broken: Vec<Broken>,
}

/// A part of a file that does not parse.
#[derive(Debug, Clone)]
pub struct Broken {
    pub range: Range<usize>,
    /// The line of the first error in `range`.
    pub line: u32,
}

impl Syntax {
    /// The nodes from the root down to the smallest that holds these bytes.
    pub fn path_to(&self, range: &Range<usize>) -> Vec<Node<'_>> {
        let root = self.tree.root_node();
        let target = root.descendant_for_byte_range(range.start, range.end).unwrap_or(root);
        std::iter::successors(Some(root), |node| node.child_with_descendant(target)).collect()
    }

    pub fn text(&self, node: Node<'_>) -> &str {
        self.slice(node.byte_range())
    }

    /// Bytes that are not UTF-8 give a single replacement character.
    pub fn slice(&self, range: Range<usize>) -> &str {
        std::str::from_utf8(&self.source[range]).unwrap_or("\u{fffd}")
    }

    /// The text of a child, or an empty text when the node has no such field.
    pub fn field(&self, node: Node<'_>, name: &str) -> &str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }
}

/// The first line of a node, counted from 1.
pub fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// The line and the column, counted from 1.
pub fn position(point: tree_sitter::Point) -> super::Position {
    (point.row as u32 + 1, point.column as u32 + 1)
}

/// The named children in one field.
pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The token in a node's `operator` field, or an empty text when it has none.
pub fn operator(node: Node<'_>) -> &str {
    node.child_by_field_name("operator").map_or("", |operator| operator.kind())
}

/// The named children of a node, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// A node with its ancestors. They are carried along because [`Node::parent`] searches from the root each time.
#[derive(Clone, Copy)]
pub struct Step<'tree, 'walk> {
    pub node: Node<'tree>,
    pub kind: &'tree str,
    /// From the start of the walk down to the parent.
    pub ancestors: &'walk [Node<'tree>],
}

impl<'tree, 'walk> Step<'tree, 'walk> {
    /// The last node of a path from the root.
    pub fn at_end_of(path: &'walk [Node<'tree>]) -> Option<Self> {
        let (&node, ancestors) = path.split_last()?;
        Some(Self { node, kind: node.kind(), ancestors })
    }

    pub fn parent(&self) -> Option<Node<'tree>> {
        self.ancestors.last().copied()
    }

    /// Empty for the node at which the walk started.
    pub fn parent_kind(&self) -> &'tree str {
        self.parent().map_or("", |parent| parent.kind())
    }

    /// Whether this node is its parent's field of that name.
    pub fn is_field(&self, name: &str) -> bool {
        self.parent().and_then(|parent| parent.child_by_field_name(name)) == Some(self.node)
    }

    /// The step of the parent.
    pub fn up(&self) -> Option<Self> {
        Self::at_end_of(self.ancestors)
    }

    /// This step, then each enclosing one.
    pub fn outward(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(*self), Self::up)
    }
}

/// Visits `root` and everything below it in source order, entering a node when `visit` returns true.
/// It does not recurse, so no depth of nesting overflows the stack.
pub fn walk<'tree>(root: Node<'tree>, mut visit: impl FnMut(Step<'tree, '_>) -> bool) {
    let mut cursor = root.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        let enters = visit(Step { node, kind: node.kind(), ancestors: &ancestors });
        if enters && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}
