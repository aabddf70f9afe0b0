use std::collections::BTreeSet;

use super::Touchstone;
use crate::analysis::selection::{Selector, exempting_pattern};
use crate::host::git::Git;
use crate::host::tree::Tree;
use crate::host::{git_hooks, replace_file};
use crate::measure::scope::working_policy;
use crate::policy::marker::{CRAP_MARKER, MUTATION_MARKER, Threshold};
use crate::{InitRequest, Initialized, Result, SkipReason};

impl Touchstone {
    /// Opts a repository in. A marker that exists is left as it is.
    pub fn init(&self, request: &InitRequest) -> Result<Initialized> {
        let git = Git::discover(&request.repo)?;
        let policy = working_policy(&git, &self.languages)?;
        let tree = Tree::open(&git, &git.snapshot(&["."])?)?;
        let selector = Selector { languages: &self.languages, exempt: policy.exemptions(), paths: &[] };
        let skipped = selector.select(&tree, &tree.beside("")?)?.not_measured;
        let unsupported = skipped.iter().filter(|file| file.reason == SkipReason::UnsupportedLanguage);
        let unsupported: BTreeSet<_> = unsupported.map(|file| exempting_pattern(&file.path)).collect();

        let defaults =
            Threshold::ALL.map(|threshold| format!("# {} = {}\n", threshold.key(), threshold.default_value()));
        let crap = format!(
            "# Touchstone checks each commit for dead code and for complexity that tests do not cover.\n\
             # Add a gitignore pattern to exempt paths. The limits, at their defaults:\n{}",
            defaults.concat()
        );
        let mutation = "# Touchstone mutates each changed line before a pull request.\n";
        let mut done = Initialized { created: vec![], kept: vec![], unsupported: unsupported.into_iter().collect() };
        for (marker, text) in [(CRAP_MARKER, crap.as_str()), (MUTATION_MARKER, mutation)] {
            let path = git.root.join(marker);
            if path.exists() {
                done.kept.push(marker.to_owned());
            } else {
                replace_file(&path, text.as_bytes())?;
                done.created.push(marker.to_owned());
            }
        }
        if request.git_hooks {
            let (hook, was_there) = git_hooks::install(&git)?;
            let list = if was_there { &mut done.kept } else { &mut done.created };
            list.push(hook.strip_prefix(&git.root).unwrap_or(&hook).display().to_string());
        }
        Ok(done)
    }
}
