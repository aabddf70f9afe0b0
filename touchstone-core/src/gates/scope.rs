//! A scope, with the policy and the waivers that hold for it.

use super::policy::Policy;
use super::settings::Config;
use super::verdict::judge;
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
}

impl GatedScope {
    pub(crate) fn new(scope: Scope, languages: &Languages) -> Result<Self> {
        let names = languages.names();
        scope.tree.preload([CRAP_MARKER, MUTATION_MARKER, CONFIG_FILE, WAIVERS_FILE])?;
        let waivers = Waivers::parse(text_in(&scope.tree, WAIVERS_FILE)?.unwrap_or_default())?;
        let mut policy = Policy::read(&names, |file| {
            let text = text_in(&scope.tree, file)?;
            // If the branch has removed a marker of its base, that is a loosening, and has to be seen as one.
            if scope.kind == ScopeKind::Branch && scope.base().files.contains_key(file) {
                return Ok(text);
            }
            or_marker_of_main_checkout(text, &scope.git, file)
        })?;

        let mut review = Review::new(&waivers);
        // A base whose policy does not parse enforced nothing, and the branch may be its repair.
        if scope.kind == ScopeKind::Branch
            && let Ok(base) = Policy::read(&names, |file| text_in(scope.base(), file))
        {
            // The scope may have only the top of the tree. Its files matter only if the exemptions differ.
            let mut whole = Tree::empty(&scope.git, Depth::Whole);
            if policy.exempt != base.exempt {
                whole = whole.beside(&scope.tree.id()?)?;
            }
            policy.hold_to(&base, &whole.paths(), &mut review);
        }
        if policy.config.loosens_confinement()
            && let Some(trusted) = trusted_commit(&scope, languages)?
        {
            let top = Tree::empty(&scope.git, Depth::Top).of_commit(&trusted)?;
            let text = text_in(&top, CONFIG_FILE).unwrap_or_default().unwrap_or_default();
            policy.config.hold_confinement_to(&Config::parse(&text, &names).unwrap_or_default(), &mut review);
        }
        let loosenings = review.notes;
        Ok(Self { scope, policy, waivers, loosenings })
    }

    /// `asked` narrows the change to some files and folders, unless it is empty.
    pub(crate) fn change<'a>(
        &'a self,
        languages: &'a Languages,
        asked: &'a [String],
        progress: &'a dyn Progress,
    ) -> Result<ChangeSet<'a>> {
        let selector = Selector { languages, exempt: self.policy.exemptions(), asked };
        ChangeSet::new(&self.scope, selector, self.policy.config.shared(), progress)
    }

    /// Everything that a gate's verdict on the whole scope depends on, except what the gate declares.
    pub(crate) fn record_key(&self, gate: GateName) -> String {
        // The markers are left out: opting in to a gate changes what is enforced, and not what is measured.
        let settings = serde_json::json!([self.policy.exempt, self.policy.config]).to_string();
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

/// Where the work leaves its base branch, whatever it is compared with. `None` before the first commit.
fn trusted_commit(scope: &Scope, languages: &Languages) -> Result<Option<CommitId>> {
    if matches!(scope.kind, ScopeKind::Branch | ScopeKind::WorkingTree) {
        return Ok(scope.base_commit().cloned());
    }
    let git = &scope.git;
    let Some(head) = git.commit_of("HEAD")? else { return Ok(None) };
    let merge_base = default_base(git, languages).and_then(|base| git.merge_base(&base, &head));
    Ok(Some(merge_base.unwrap_or(head)))
}

/// The branch that work is compared with when the caller names none.
pub(crate) fn default_base(git: &Git, languages: &Languages) -> Result<String> {
    let config = Config::parse(&working_text(git, CONFIG_FILE)?.unwrap_or_default(), &languages.names())?;
    git.default_branch(config.base_branches.first().map(String::as_str))
}
