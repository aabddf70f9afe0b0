//! A branch cannot loosen its own gates: each looser setting counts only once a person has waived it.

use std::collections::BTreeSet;

use super::Policy;
use super::config::{CONFIG_FILE, Config};
use super::marker::{CRAP_MARKER, MUTATION_MARKER, Threshold};
use super::waivers::Waivers;
use crate::model::spelled;
use crate::{Finding, FindingKind};

/// The policy that holds for the branch, and a note for each way in which `wanted` is looser than `base`.
/// `paths` are the files of the branch's tree.
pub fn restrain(wanted: &Policy, base: &Policy, waivers: &Waivers, paths: &[&str]) -> (Policy, Vec<Finding>) {
    let mut held = wanted.clone();
    let mut review = Review { waivers, notes: Vec::new() };
    if base.opted_in().is_empty() && !base.has_config_file {
        return (held, review.notes);
    }
    held.crap_gated |= base.crap_gated && !wanted.crap_gated && review.refuses(CRAP_MARKER, "removes the marker");
    held.mutation_gated |=
        base.mutation_gated && !wanted.mutation_gated && review.refuses(MUTATION_MARKER, "removes the marker");
    for threshold in Threshold::ALL {
        let (before, after) = (base.threshold(threshold), wanted.threshold(threshold));
        if after > before && review.refuses(CRAP_MARKER, &format!("raises {} to {after}", threshold.key())) {
            held.config.thresholds.insert(threshold, before);
        }
    }
    let (was_exempt, is_exempt) = (base.exemptions(), wanted.exemptions());
    if wanted.exempt != base.exempt && paths.iter().any(|path| is_exempt.cover(path) && !was_exempt.cover(path)) {
        let change = format!("changes the exempt paths to `{}`", wanted.exempt.concat().join(" "));
        if review.refuses(CRAP_MARKER, &change) {
            held.exempt.extend(base.exempt.clone());
        }
    }
    let (mutation, before) = (&mut held.config.mutation, &base.config.mutation);
    review.limit(&mut mutation.exclude_calls, &before.exclude_calls, "excludes calls to");
    review.limit(&mut mutation.exclude_operators, &before.exclude_operators, "excludes the operator");
    let (config, before) = (&mut held.config, &base.config);
    review.keep(&mut config.types.commands, &before.types.commands, "drops the type checker");
    review.keep(&mut config.cleanliness.commands, &before.cleanliness.commands, "drops the formatter");
    review.keep(&mut config.fanout, &before.fanout, "drops the fan-out rule");
    let (tries, tried) = (&config.realworld, &before.realworld);
    let is_changed = (tried.ui.is_some() && tries.ui != tried.ui)
        || (tried.migration.is_some() && tries.migration != tried.migration)
        || (tries.only_in_ci && !tried.only_in_ci && *tried != Default::default());
    if is_changed && review.refuses(CONFIG_FILE, &format!("changes [realworld] to {}", serde_json::json!(tries))) {
        config.realworld = tried.clone();
    }

    for (language, settings) in &mut held.config.languages {
        let before = base.settings(language);
        review.limit(&mut settings.entry_points, &before.entry_points, "adds the entry point");
        let widened = settings.library != before.library && settings.library != Some(false);
        if widened && review.refuses(CONFIG_FILE, &format!("keeps the public names of {language} code alive")) {
            settings.library = before.library;
        }
        let runs = (&settings.test_command, &settings.launcher, &settings.roots);
        let changed = runs != (&before.test_command, &before.launcher, &before.roots);
        let command = [&settings.launcher[..], &settings.test_command, &settings.roots].concat().join(" ");
        if changed && review.refuses(CONFIG_FILE, &format!("changes how {language} tests run to `{command}`")) {
            settings.test_command.clone_from(&before.test_command);
            settings.launcher.clone_from(&before.launcher);
            settings.roots.clone_from(&before.roots);
        }
    }
    (held, review.notes)
}

/// Holds what mutants may touch to `base`. This guards the machine and not a gate, so it needs no marker on the base.
pub fn restrain_confinement(held: &mut Config, base: &Config, waivers: &Waivers) -> Vec<Finding> {
    let mut review = Review { waivers, notes: Vec::new() };
    review.limit(&mut held.writable, &base.writable, "lets mutants write to");
    let change = format!("sets `confinement` to `{}`", spelled(&held.confinement));
    if held.confinement > base.confinement && review.refuses(CONFIG_FILE, &change) {
        held.confinement = base.confinement;
    }
    review.notes
}

struct Review<'a> {
    waivers: &'a Waivers,
    notes: Vec<Finding>,
}

impl Review<'_> {
    fn refuses(&mut self, file: &str, change: &str) -> bool {
        let note = Finding::new(FindingKind::LooserPolicy, file, "", change);
        let next =
            format!("The base's setting holds until a person runs `touchstone waive {} --reason TEXT`.", note.id);
        let mut note = note.saying(format!("this branch {change}"), next);
        let accepted = self.waivers.apply(&mut note);
        self.notes.push(note);
        !accepted
    }

    fn keep<T: PartialEq + Clone + serde::Serialize>(&mut self, items: &mut Vec<T>, before: &[T], change: &str) {
        for item in before {
            if !items.contains(item) && self.refuses(CONFIG_FILE, &format!("{change} {}", serde_json::json!(item))) {
                items.push(item.clone());
            }
        }
    }

    fn limit<T: Ord + serde::Serialize>(&mut self, items: &mut BTreeSet<T>, before: &BTreeSet<T>, change: &str) {
        items.retain(|item| {
            before.contains(item) || !self.refuses(CONFIG_FILE, &format!("{change} `{}`", spelled(item)))
        });
    }
}
