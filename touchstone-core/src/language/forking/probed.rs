//! Probes that are written into the files of a copy, where they serve every loader, thread and child process alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::language::probe::{Overwrite, ProbeLog, Splice, Statements, spliced};
use crate::language::{ContainedFolder, Coverage, Node, Syntax};

#[derive(Default)]
pub struct Probed {
    files: BTreeMap<String, Vec<u8>>,
    sites: usize,
    pub statements: Statements,
}

/// Probes that are in a copy until this is dropped.
pub struct Installed {
    log: PathBuf,
    _files: Vec<Overwrite>,
}

impl Probed {
    /// Stands for the text that depends on the copy's path.
    pub const LATER: &str = "\0\x01\0";

    /// Puts `probe` at each node, after the `other` splices. Returns the site of each node, by the node's id.
    pub fn add(
        &mut self,
        file: &Syntax,
        nodes: &[Node<'_>],
        mut other: Vec<Splice>,
        probe: impl Fn(Node<'_>, usize) -> Vec<Splice>,
    ) -> BTreeMap<usize, usize> {
        let mut sites = BTreeMap::new();
        for node in nodes {
            sites.entry(node.id()).or_insert_with(|| {
                self.sites += 1;
                other.extend(probe(*node, self.sites));
                self.sites
            });
        }
        self.files.insert(file.path.clone(), spliced(&file.source, 0..file.source.len(), &mut other));
        sites
    }

    pub(super) fn paths_in(&self, root: &Path) -> Vec<PathBuf> {
        self.files.keys().map(|path| root.join(path)).collect()
    }

    pub fn install(&self, root: &ContainedFolder, later: &str) -> Result<Installed> {
        let log = ProbeLog::path_in(root);
        ProbeLog::clear(root)?;
        let write = |(path, text): (&String, &Vec<u8>)| {
            let places =
                memchr::memmem::find_iter(text, Self::LATER).map(|at| (at..at + Self::LATER.len(), later.to_owned()));
            Overwrite::new(root, path, &spliced(text, 0..text.len(), &mut places.collect::<Vec<_>>()))
        };
        Ok(Installed { log, _files: self.files.iter().map(write).collect::<Result<_>>()? })
    }

    pub fn coverage(&self, installed: &Installed) -> Coverage {
        self.statements.coverage(&installed.log())
    }
}

impl Installed {
    pub fn log(&self) -> ProbeLog {
        ProbeLog::read(&self.log, &Default::default())
    }
}
