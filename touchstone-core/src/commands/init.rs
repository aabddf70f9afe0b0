//! `init`: opts a repository in.

use std::collections::BTreeSet;

use super::Touchstone;
use crate::change::policy::marker::{CRAP_MARKER, MUTATION_MARKER, Threshold};
use crate::change::selection::{Selector, exempting_pattern};
use crate::host::files::replace_file;
use crate::host::git::Git;
use crate::host::git_hooks;
use crate::host::tree::{Depth, Tree};
use crate::model::{InitRequest, Initialized, Result, SkipReason};

const MUTATION_MARKER_TEXT: &str = "# Touchstone mutates each changed line before a pull request.\n";

impl Touchstone {
    /// Opts a repository in. A marker that exists is left as it is.
    pub fn init(&self, request: &InitRequest) -> Result<Initialized> {
        let git = Git::discover(&request.repo)?;
        let mut done =
            Initialized { created: Vec::new(), kept: Vec::new(), unsupported: self.unsupported_patterns(&git)? };
        for (marker, text) in [(CRAP_MARKER, crap_marker_text().as_str()), (MUTATION_MARKER, MUTATION_MARKER_TEXT)] {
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

    /// The patterns that would exempt the source which no gate can measure.
    fn unsupported_patterns(&self, git: &Git) -> Result<Vec<String>> {
        let selector =
            Selector { languages: &self.languages, exempt: self.working_policy(git)?.exemptions(), asked: &[] };
        let tree = Tree::open(git, &git.snapshot(&["."])?)?;
        let skipped = selector.select(&tree, &Tree::empty(git, Depth::Whole))?.not_measured;
        let unsupported = skipped.iter().filter(|file| file.reason == SkipReason::UnsupportedLanguage);
        let patterns: BTreeSet<String> = unsupported.map(|file| exempting_pattern(&file.path)).collect();
        Ok(patterns.into_iter().collect())
    }
}

fn crap_marker_text() -> String {
    let defaults = Threshold::ALL.map(|threshold| format!("# {} = {}\n", threshold.key(), threshold.default_value()));
    format!(
        "# Touchstone checks each commit for dead code and for complexity that tests do not cover.\n\
         # Add a gitignore pattern to exempt paths. The limits, at their defaults:\n{}",
        defaults.concat()
    )
}
