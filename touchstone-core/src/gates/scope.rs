//! A scope, with the policy and the waivers that hold for it.

use std::sync::OnceLock;

use super::policy::Policy;
use super::settings::Config;
use super::verdict::judge;
use crate::change::adoption::adopting;
use crate::change::change_set::ChangeSet;
use crate::change::policy::files::{CONFIG_FILE, or_marker_of_main_checkout, text_in, working_text};
use crate::change::policy::loosening::Review;
use crate::change::policy::marker::{CRAP_MARKER, MUTATION_MARKER};
use crate::change::policy::waivers::Waivers;
use crate::change::scope::{Scope, ScopeKind};
use crate::change::selection::Selector;
use crate::host::git::Git;
use crate::host::progress::Progress;
use crate::host::records::{Record, Records};
use crate::host::tree::{Depth, Files, Tree};
use crate::language::Languages;
use crate::model::{CommitId, Finding, GateName, GateReport, Result, VERSION, WAIVERS_FILE, digest};

pub(crate) struct GatedScope {
    pub scope: Scope,
    /// The tree's own, held to the base's.
    pub policy: Policy,
    pub waivers: Waivers,
    /// A note for each way in which the tree's own policy is looser than the base's.
    pub loosenings: Vec<Finding>,
    /// They know the files of this change that are not what their names suggest.
    languages: OnceLock<Result<Languages>>,
}

impl GatedScope {
    pub(crate) fn new(scope: Scope, languages: &Languages) -> Result<Self> {
        let names = languages.names();
        scope.tree.preload([CRAP_MARKER, MUTATION_MARKER, CONFIG_FILE, WAIVERS_FILE])?;
        let waivers = Waivers::parse(text_in(&scope.tree, WAIVERS_FILE)?.unwrap_or_default())?;
        let trusted = trusted_top(&scope, languages)?;
        let mut policy = Policy::read(&names, |file| {
            let text = text_in(&scope.tree, file)?;
            // If the branch has removed a marker of its base, that is a loosening, and has to be seen as one.
            if trusted.as_ref().unwrap_or(scope.base()).files.contains_key(file) {
                return Ok(text);
            }
            or_marker_of_main_checkout(text, &scope.git, file)
        })?;

        let mut review = Review::new(&waivers);
        let trusted = trusted.as_ref().unwrap_or(scope.base());
        if trusted.commit.is_some() {
            // A base whose policy does not parse enforced nothing, and the branch may be its repair.
            let base = Policy::read(&names, |file| text_in(trusted, file));
            if let Ok(base) = &base {
                // The scope may have only the top of the tree. Its files matter only if the exemptions differ.
                let mut whole = Tree::empty(&scope.git, Depth::Whole);
                if policy.exempt != base.exempt {
                    whole = whole.beside(&scope.tree.id()?)?;
                }
                policy.hold_to(base, &whole.paths(), &mut review);
            }
            policy.config.hold_confinement_to(&base.map(|base| base.config).unwrap_or_default(), &mut review);
        }
        let loosenings = review.notes;
        Ok(Self { scope, policy, waivers, loosenings, languages: OnceLock::new() })
    }

    /// `asked` narrows the change to some files and folders, unless it is empty.
    pub(crate) fn change<'a>(
        &'a self,
        languages: &'a Languages,
        asked: &'a [String],
        progress: &'a dyn Progress,
    ) -> Result<ChangeSet<'a>> {
        let adopt = || adopting(languages, &self.scope);
        let languages = self.languages.get_or_init(adopt).as_ref().map_err(Clone::clone)?;
        let selector = Selector { languages, exempt: self.policy.exemptions(), asked };
        ChangeSet::new(&self.scope, selector, self.policy.config.shared(), progress)
    }

    /// Everything that a gate's verdict on the whole scope depends on, except what the gate declares.
    pub(crate) fn record_key(&self, gate: GateName) -> String {
        // The markers are left out: opting in to a gate changes what is enforced, and not what is measured.
        let loosenings: Vec<&str> = self.loosenings.iter().map(|note| note.id.as_str()).collect();
        let settings = serde_json::json!([self.policy.exempt, self.policy.config, loosenings]).to_string();
        let bases: Vec<&str> = self.scope.bases.iter().flat_map(|base| &base.commit).map(CommitId::as_str).collect();
        digest(&[VERSION, &gate.to_string(), &self.scope.tree.fingerprint, &bases.join(" "), &settings])
    }

    pub(crate) fn record_of(&self, gate: GateName) -> Option<Record> {
        Records::of(&self.scope.git).load(&self.record_key(gate))
    }

    /// What a measurement means for a pull request, whichever scope it was made in.
    pub(crate) fn judge_as_branch(&self, report: GateReport) -> GateReport {
        judge(report, &self.waivers, ScopeKind::Branch)
    }
}

/// The top of the commit at which the work leaves its base branch. `None` where that is the scope's own base, or
/// where there is no commit yet.
fn trusted_top(scope: &Scope, languages: &Languages) -> Result<Option<Tree>> {
    if matches!(scope.kind, ScopeKind::Branch | ScopeKind::WorkingTree) {
        return Ok(None);
    }
    let git = &scope.git;
    let (head, base) = rayon::join(|| git.commit_of("HEAD"), || default_base(git, languages));
    let Some(head) = head? else { return Ok(None) };
    // A merge of the base branch brings that branch's later policy with it.
    let merge_base_of = |commit: &CommitId| git.merge_base(base.as_ref().ok()?, commit).ok();
    let merged = git.merge_heads().into_iter().find(|commit| merge_base_of(commit).as_ref() == Some(commit));
    let commit = merged.or_else(|| merge_base_of(&head)).unwrap_or(head);
    if scope.base_commit() == Some(&commit) {
        return Ok(None);
    }
    Tree::empty(git, Depth::Top).of_commit(&commit).map(Some)
}

/// The branch that work is compared with when the caller names none.
///
/// A branch must not name itself. So the usual default branch has the first word, and the working files' choice counts
/// only if that branch has not opted in, or if the chosen branch is another one and says the same.
pub(crate) fn default_base(git: &Git, languages: &Languages) -> Result<String> {
    let names = languages.names();
    let wished = Config::parse(&working_text(git, CONFIG_FILE)?.unwrap_or_default(), &names)?.base_branches;
    let wished = wished.first().map(String::as_str);
    let Ok(usual) = git.default_branch(None) else { return git.default_branch(wished) };
    let file_of = |branch: &str, file: &str| git.ask(&["cat-file", "blob", &format!("{branch}:{file}")]);
    let named_by = |branch: &str| -> Result<Option<String>> {
        let config = Config::parse(&file_of(branch, CONFIG_FILE)?.unwrap_or_default(), &names);
        Ok(config.ok().and_then(|config| config.base_branches.into_iter().next()))
    };
    if let Some(named) = named_by(&usual)? {
        return git.default_branch(Some(&named));
    }
    let Some(wished) = wished else { return Ok(usual) };
    let chosen = git.default_branch(Some(wished))?;
    let mut has_opted_in = false;
    for file in [CRAP_MARKER, MUTATION_MARKER, CONFIG_FILE] {
        has_opted_in |= file_of(&usual, file)?.is_some();
    }
    let is_confirmed =
        git.checkout().branch()?.as_deref() != Some(wished) && named_by(&chosen)?.as_deref() == Some(wished);
    Ok(if is_confirmed || !has_opted_in { chosen } else { usual })
}
