//! Which of a language's settings can loosen a gate.

use super::files::CONFIG_FILE;
use super::loosening::Review;
use crate::language::LanguageSettings;

impl LanguageSettings {
    pub(crate) fn hold_to(&mut self, base: &Self, language: &str, review: &mut Review<'_>) {
        let Self { test_command, launcher, test_timeout_seconds, build_tags, roots, entry_points, library } = self;

        review.refuse_additions(entry_points, &base.entry_points, "adds the entry point");

        let may_keep_more_alive = *library != base.library && *library != Some(false);
        if may_keep_more_alive
            && review.refuses(CONFIG_FILE, &format!("keeps the public names of {language} code alive"))
        {
            *library = base.library;
        }

        if *test_command != base.test_command || *launcher != base.launcher || *roots != base.roots {
            let words = [&launcher[..], test_command, roots].concat().join(" ");
            if review.refuses(CONFIG_FILE, &format!("changes how {language} tests run to `{words}`")) {
                test_command.clone_from(&base.test_command);
                launcher.clone_from(&base.launcher);
                roots.clone_from(&base.roots);
            }
        }

        // Without its tag, a test is not built.
        review.refuse_removals(build_tags, &base.build_tags, "drops the build tag");
        // Tests that run out of time are unmeasured, and never pass.
        review.cannot_loosen(test_timeout_seconds);
    }
}
