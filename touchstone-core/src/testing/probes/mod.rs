//! A probe is a call, put before a statement, that writes down which test ran it. Each has a number, its site.
//!
//! For an interpreted language the probes are written into the files of a copy, where they serve every loader, thread
//! and child process alike. The language says where a probe can stand and how it is spelled, and [`Probes`] places it.

mod log;
mod statements;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub use self::log::ProbeLog;
pub use self::statements::Statements;
use super::Span;
use crate::host::overwrite::Overwrite;
use crate::language::splice::{Splice, spliced};
use crate::language::{ContainedFolder, Coverage, Language, Node, Region, Step, Syntax, walk};
use crate::model::RepoPath;
use crate::model::Result;

/// In a probe's text this stands for the [loader](ProbeSyntax::loader), which differs from one copy to the next.
pub const LOADER: &str = "\0\x01\0";

pub trait ProbeSyntax: Language {
    /// Whether a probe can show that this node has run.
    fn takes_a_probe(&self, step: Step<'_, '_>) -> bool;

    /// What counts as covered once the node's probe has run: the node itself, and any clause that it opens.
    fn regions(&self, step: Step<'_, '_>) -> Vec<Region>;

    /// The text that has the node report this site whenever it runs.
    fn probe(&self, node: Node<'_>, site: usize, file: &Syntax) -> Vec<Splice>;

    /// The text that a file needs once, if it has probes.
    fn preamble(&self, _file: &Syntax) -> Vec<Splice> {
        Vec::new()
    }

    /// The text that loads the probes' own code in this copy.
    fn loader(&self, root: &ContainedFolder) -> Result<String>;
}

/// Files with probes in them.
#[derive(Default)]
pub(super) struct Probes {
    /// By path.
    files: BTreeMap<RepoPath, Vec<u8>>,
    last_site: usize,
    statements: Statements,
}

/// The site of each node that has a probe in one file.
pub(super) struct Sites(HashMap<usize, usize>);

impl Sites {
    pub(super) fn of(&self, node: Node<'_>) -> usize {
        self.0[&node.id()]
    }
}

/// Probes that are in a copy until this is dropped.
pub(super) struct Installed {
    pub log: PathBuf,
    _files: Vec<Overwrite>,
}

impl Probes {
    /// A probe for each statement of some functions.
    pub(super) fn for_coverage(syntax: &dyn ProbeSyntax, root: &Path, spans: &[Span]) -> Result<Self> {
        let mut probes = Self::default();
        for spans in spans.chunk_by(|a, b| a.path == b.path) {
            let file = syntax.parse(&spans[0].path, spans[0].source(root)?);
            let mut nodes = Vec::new();
            let mut regions = Vec::new();
            walk(file.tree.root_node(), |step| {
                if syntax.takes_a_probe(step) && spans.iter().any(|span| span.encloses(step.node)) {
                    nodes.push(step.node);
                    regions.push(syntax.regions(step));
                }
                spans.iter().any(|span| span.overlaps(step.node))
            });
            let sites = probes.add(syntax, &file, nodes.clone(), Vec::new());
            for (node, regions) in nodes.into_iter().zip(regions) {
                for region in regions {
                    probes.statements.add(&file.path, region, sites.of(node));
                }
            }
        }
        Ok(probes)
    }

    /// Gives each of these nodes one probe, however often it is listed. `spaces` go into the file too.
    pub(super) fn add(
        &mut self,
        syntax: &dyn ProbeSyntax,
        file: &Syntax,
        mut nodes: Vec<Node<'_>>,
        spaces: Vec<Splice>,
    ) -> Sites {
        // Where two probes meet, the outer has to open first.
        nodes.sort_by_key(|node| (node.start_byte(), std::cmp::Reverse(node.end_byte())));
        let mut splices = syntax.preamble(file);
        let mut sites = HashMap::new();
        for node in nodes {
            sites.entry(node.id()).or_insert_with(|| {
                self.last_site += 1;
                splices.extend(syntax.probe(node, self.last_site, file));
                self.last_site
            });
        }
        splices.extend(spaces);
        self.files.insert(file.path.clone(), spliced(&file.source, 0..file.source.len(), &mut splices));
        Sites(sites)
    }

    pub(super) fn paths_in(&self, root: &Path) -> Vec<PathBuf> {
        self.files.keys().map(|path| path.under(root)).collect()
    }

    pub(super) fn install(&self, syntax: &dyn ProbeSyntax, root: &ContainedFolder) -> Result<Installed> {
        let loader = syntax.loader(root)?;
        ProbeLog::clear(root)?;
        let mut files = Vec::new();
        for (path, text) in &self.files {
            let places = memchr::memmem::find_iter(text, LOADER);
            let mut splices: Vec<Splice> =
                places.map(|at| Splice { range: at..at + LOADER.len(), text: loader.clone() }).collect();
            files.push(Overwrite::new(root, path, &spliced(text, 0..text.len(), &mut splices))?);
        }
        Ok(Installed { log: ProbeLog::path_in(root), _files: files })
    }

    pub(super) fn coverage(&self, installed: &Installed) -> Coverage {
        self.statements.coverage(&ProbeLog::sites_in(&installed.log))
    }
}
