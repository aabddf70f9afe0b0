//! Which tree is measured, and what it is compared with.

use crate::host::git::Git;
use crate::host::tree::{Depth, Tree};
use crate::model::{CommitId, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    /// What is about to be committed, against its parents.
    Commit,
    /// A commit, against its merge base with a base branch.
    Branch,
    /// The files on disk, against their merge base with the default branch.
    WorkingTree,
    /// Every line of a commit, against nothing.
    Everything,
}

pub(crate) struct Scope {
    pub git: Git,
    pub kind: ScopeKind,
    pub tree: Tree,
    /// One for each commit that the tree is compared with, so two in a merge. With no such commit, the empty tree.
    pub bases: Vec<Tree>,
}

impl Scope {
    pub(crate) fn staged(git: &Git) -> Result<Self> {
        let (tree, head) = rayon::join(|| git.snapshot(&[]), || git.commit_of("HEAD"));
        let tree = tree?;
        let parents: Vec<CommitId> = head?.into_iter().chain(git.merge_heads()).collect();
        Self::new(git, ScopeKind::Commit, &tree, &parents)
    }

    pub(crate) fn branch(git: &Git, commit: &CommitId, base: &str) -> Result<Self> {
        let (tree, merge_base) = rayon::join(|| git.tree_of(commit), || git.merge_base(base, commit));
        Self::new(git, ScopeKind::Branch, &tree?, &[merge_base?])
    }

    pub(crate) fn everything(git: &Git, commit: &CommitId) -> Result<Self> {
        Self::new(git, ScopeKind::Everything, &git.tree_of(commit)?, &[])
    }

    /// `default_base` is not asked before the first commit, when there is no branch to find.
    pub(crate) fn working_tree(git: &Git, default_base: impl FnOnce() -> Result<String> + Send) -> Result<Self> {
        let merge_bases = || -> Result<Vec<CommitId>> {
            let Some(head) = git.commit_of("HEAD")? else { return Ok(Vec::new()) };
            let base = default_base()?;
            [head].iter().chain(&git.merge_heads()).map(|parent| git.merge_base(&base, parent)).collect()
        };
        let (tree, bases) = rayon::join(|| git.snapshot(&["."]), merge_bases);
        Self::new(git, ScopeKind::WorkingTree, &tree?, &bases?)
    }

    /// Only the top of a branch's trees. That is enough to find its records, and not enough to measure it.
    pub(crate) fn top_of_branch(git: &Git, commit: &CommitId, merge_base: CommitId) -> Result<Self> {
        Self::list(git, ScopeKind::Branch, commit.as_str(), &[merge_base], Depth::Top)
    }

    pub(crate) fn new(git: &Git, kind: ScopeKind, tree: &str, base_commits: &[CommitId]) -> Result<Self> {
        Self::list(git, kind, tree, base_commits, Depth::Whole)
    }

    fn list(git: &Git, kind: ScopeKind, tree: &str, base_commits: &[CommitId], depth: Depth) -> Result<Self> {
        let empty = Tree::empty(git, depth);
        let list_bases = || base_commits.iter().map(|commit| empty.of_commit(commit)).collect::<Result<Vec<_>>>();
        let (tree, bases) = rayon::join(|| empty.beside(tree), list_bases);
        let tree = tree?;
        let mut bases = bases?;
        if bases.is_empty() {
            bases.push(empty);
        }
        Ok(Self { git: git.clone(), kind, tree, bases })
    }

    /// The first base. Most gates look at no other.
    pub(crate) fn base(&self) -> &Tree {
        &self.bases[0]
    }

    /// `None` where the tree is compared with nothing.
    pub(crate) fn base_commit(&self) -> Option<&CommitId> {
        self.base().commit.as_ref()
    }

    /// The bases without the empty tree.
    pub(crate) fn committed_bases(&self) -> impl Iterator<Item = &Tree> {
        self.bases.iter().filter(|base| base.commit.is_some())
    }
}
