//! Which tree is measured, against what, and under which policy.

use crate::host::contained::ContainedFolder;
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::language::{Files, Language, Site};
use crate::model::digest;
use crate::policy::config::{CONFIG_FILE, Config};
use crate::policy::marker::{CRAP_MARKER, MUTATION_MARKER};
use crate::policy::waivers::{WAIVERS_FILE, Waivers};
use crate::policy::{Policy, loosening, text_of};
use crate::process::Processes;
use crate::{Error, Finding, Gate, Result, VERSION};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Commit,
    Branch,
    WorkingTree,
    Everything,
}

pub struct Scope {
    pub git: Git,
    pub kind: Kind,
    pub tree: Tree,
    /// The commits that it is compared with: none, one, or the parents of a merge.
    pub base_commits: Vec<String>,
    /// Their trees, or the empty tree where there is none.
    pub bases: Vec<Tree>,
    pub policy: Policy,
    pub waivers: Waivers,
    pub looser: Vec<Finding>,
}

type Languages = [Box<dyn Language>];

impl Scope {
    pub fn staged(git: &Git, languages: &Languages) -> Result<Self> {
        let (tree, head) = rayon::join(|| git.snapshot(&[]), || git.commit_of("HEAD"));
        Self::new(git, languages, Kind::Commit, &tree?, head?.into_iter().chain(git.merge_heads()).collect())
    }

    pub fn branch(git: &Git, languages: &Languages, commit: &str, base: &str) -> Result<Self> {
        let (tree, merge_base) = rayon::join(|| git.tree_of(commit), || git.merge_base(base, commit));
        Self::new(git, languages, Kind::Branch, &tree?, vec![merge_base?])
    }

    pub fn everything(git: &Git, languages: &Languages) -> Result<Self> {
        Self::new(git, languages, Kind::Everything, &git.tree_of(&git.require_commit("HEAD")?)?, Vec::new())
    }

    pub fn working_tree(git: &Git, languages: &Languages) -> Result<Self> {
        let merge_bases = || -> Result<Vec<String>> {
            let Some(head) = git.commit_of("HEAD")? else { return Ok(Vec::new()) };
            let base = default_base(git, languages)?;
            [head].iter().chain(&git.merge_heads()).map(|parent| git.merge_base(&base, parent)).collect()
        };
        let (tree, bases) = rayon::join(|| git.snapshot(&["."]), merge_bases);
        Self::new(git, languages, Kind::WorkingTree, &tree?, bases?)
    }

    /// Enough of a branch to find its records, and not enough to measure it.
    pub fn recorded(git: &Git, languages: &Languages, commit: &str, merge_base: String) -> Result<Self> {
        Self::beside(Tree::top(git, "")?, git, languages, Kind::Branch, commit, vec![merge_base])
    }

    pub fn new(git: &Git, languages: &Languages, kind: Kind, tree: &str, base_commits: Vec<String>) -> Result<Self> {
        Self::beside(Tree::open(git, "")?, git, languages, kind, tree, base_commits)
    }

    fn beside(
        empty: Tree,
        git: &Git,
        languages: &Languages,
        kind: Kind,
        tree: &str,
        base_commits: Vec<String>,
    ) -> Result<Self> {
        let bases = || base_commits.iter().map(|commit| empty.of_commit(commit)).collect::<Result<Vec<_>>>();
        let (tree, bases) = rayon::join(|| empty.beside(tree), bases);
        let (tree, mut bases) = (tree?, bases?);
        if bases.is_empty() {
            bases.push(empty);
        }
        tree.preload([CRAP_MARKER, MUTATION_MARKER, CONFIG_FILE, WAIVERS_FILE])?;
        let waivers = Waivers::parse(text_in(&tree, WAIVERS_FILE)?.unwrap_or_default())?;
        let mut policy = Policy::read(&names(languages), |file| match text_in(&tree, file)? {
            // The base has the marker and the branch removed it, which is for the loosening rule to judge.
            None if kind == Kind::Branch && bases[0].files.contains_key(file) => Ok(None),
            None if file != CONFIG_FILE => marker_of_main_checkout(git, file),
            text => Ok(text),
        })?;
        let mut looser = Vec::new();
        // A base whose policy does not parse enforced nothing, and the branch may be its repair.
        if kind == Kind::Branch
            && let Ok(before) = Policy::read(&names(languages), |file| text_in(&bases[0], file))
        {
            let whole = Tree::open(git, if policy.exempt == before.exempt { "" } else { &tree.id })?;
            (policy, looser) = loosening::restrain(&policy, &before, &waivers, &whole.paths());
        }
        if policy.config.loosens_confinement()
            && let Some(trusted) = trusted_commit(git, languages, kind, &base_commits)?
        {
            let text = text_in(&Tree::top(git, &trusted)?, CONFIG_FILE).unwrap_or_default();
            let before = Config::parse(&text.unwrap_or_default(), &names(languages)).unwrap_or_default();
            looser.extend(loosening::restrain_confinement(&mut policy.config, &before, &waivers));
        }
        Ok(Self { git: git.clone(), kind, tree, base_commits, bases, policy, waivers, looser })
    }

    /// Where one language's commands run on `files`, which the copy holds.
    pub fn site<'s>(
        &'s self,
        language: &str,
        files: &'s Tree,
        copy: &ContainedFolder,
        processes: &'s Processes,
    ) -> Site<'s> {
        Site { root: copy.to_path_buf(), ..self.checkout_site(language, files, processes) }
    }

    /// The user's own checkout, only for asking which tools there are. No test or checker may run there.
    pub fn checkout_site<'s>(&'s self, language: &str, files: &'s Tree, processes: &'s Processes) -> Site<'s> {
        Site {
            root: self.git.root.clone(),
            checkouts: self.git.checkouts().into_iter().map(|git| git.root).collect(),
            files,
            settings: self.policy.settings(language),
            processes,
            git: &self.git,
        }
    }

    /// Everything that a gate's verdict on the whole scope depends on, except the toolchain.
    pub fn key(&self, gate: Gate) -> String {
        // Opting in to a gate changes what is enforced and not what is measured.
        let policy =
            serde_json::to_string(&(&self.policy.exempt, &self.policy.config)).expect("a policy is plain data");
        digest(&[VERSION, &gate.to_string(), &self.tree.fingerprint, &self.base_commits.join(" "), &policy])
    }
}

/// Where the work leaves its base branch, whatever it is compared with. `None` before the first commit.
fn trusted_commit(git: &Git, languages: &Languages, kind: Kind, base_commits: &[String]) -> Result<Option<String>> {
    if matches!(kind, Kind::Branch | Kind::WorkingTree) {
        return Ok(base_commits.first().cloned());
    }
    let Some(head) = git.commit_of("HEAD")? else { return Ok(None) };
    let merge_base = default_base(git, languages).and_then(|base| git.merge_base(&base, &head));
    Ok(Some(merge_base.unwrap_or(head)))
}

fn names(languages: &Languages) -> Vec<&'static str> {
    languages.iter().map(|language| language.name()).collect()
}

fn text_in(tree: &Tree, file: &str) -> Result<Option<String>> {
    if tree.links.contains_key(file) {
        return Err(Error::setup(format!("{file} is a symbolic link"), "Replace it with a regular file."));
    }
    tree.read(file)?.map(|bytes| text_of(file, &bytes)).transpose()
}

/// A file at the root of a checkout, as it is on disk.
pub fn working_text(git: &Git, file: &str) -> Result<Option<String>> {
    let path = git.root.join(file);
    path.exists().then(|| text_of(file, &std::fs::read(&path).map_err(Error::file(&path))?)).transpose()
}

pub fn working_policy(git: &Git, languages: &Languages) -> Result<Policy> {
    Policy::read(&names(languages), |file| match working_text(git, file)? {
        None if file != CONFIG_FILE => marker_of_main_checkout(git, file),
        text => Ok(text),
    })
}

/// The staged marker is preferred, so that an unstaged edit cannot loosen it.
fn marker_of_main_checkout(git: &Git, file: &str) -> Result<Option<String>> {
    let main = git.main_or_self();
    match main.ask(&["cat-file", "blob", &format!(":0:{file}")])? {
        Some(staged) => text_of(file, staged.as_bytes()).map(Some),
        None => working_text(&main, file),
    }
}

pub fn default_base(git: &Git, languages: &Languages) -> Result<String> {
    let config = Config::parse(&working_text(git, CONFIG_FILE)?.unwrap_or_default(), &names(languages))?;
    git.default_branch(config.base_branches.first().map(String::as_str))
}
