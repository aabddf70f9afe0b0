//! What a repository asks of the gates: its markers and its settings together.

use super::declaration::OptIn;
use super::declaration_of;
use super::settings::Config;
use crate::change::policy::files::CONFIG_FILE;
use crate::change::policy::loosening::Review;
use crate::change::policy::marker::{CRAP_MARKER, MUTATION_MARKER, Marker, Threshold};
use crate::change::policy::patterns::Exemptions;
use crate::model::{GateName, Result};

#[derive(Debug, Clone)]
pub struct Policy {
    pub crap_gated: bool,
    pub mutation_gated: bool,
    /// Lists of gitignore patterns. A path is exempt when every list says so.
    pub(super) exempt: Vec<Vec<String>>,
    /// With the marker's thresholds merged in.
    pub config: Config,
    has_config_file: bool,
}

impl Policy {
    /// `read` gives the text of a file at the repository's root.
    pub(crate) fn read(languages: &[&str], read: impl Fn(&str) -> Result<Option<String>>) -> Result<Self> {
        let marker_text = read(CRAP_MARKER)?;
        let marker = Marker::parse(marker_text.as_deref().unwrap_or_default())?;
        let config_text = read(CONFIG_FILE)?;
        let mut config = Config::parse(config_text.as_deref().unwrap_or_default(), languages)?;
        config.thresholds.extend(marker.thresholds);
        Ok(Self {
            crap_gated: marker_text.is_some(),
            mutation_gated: read(MUTATION_MARKER)?.is_some(),
            exempt: vec![marker.patterns],
            config,
            has_config_file: config_text.is_some(),
        })
    }

    pub(crate) fn threshold(&self, threshold: Threshold) -> f64 {
        self.config.thresholds.get(&threshold).copied().unwrap_or(threshold.default_value())
    }

    pub(crate) fn exemptions(&self) -> Exemptions {
        Exemptions::new(&self.exempt)
    }

    pub fn enables(&self, gate: GateName) -> bool {
        match declaration_of(gate).opt_in {
            OptIn::Always => true,
            OptIn::CrapMarker => self.crap_gated,
            OptIn::MutationMarker => self.mutation_gated,
        }
    }

    /// The gates that this repository's markers ask for.
    pub(crate) fn opted_in(&self) -> Vec<GateName> {
        GateName::all().filter(|&gate| declaration_of(gate).opt_in != OptIn::Always && self.enables(gate)).collect()
    }

    /// Puts back whatever of `base` this loosens without a waiver. `paths` are the files of the branch's tree.
    pub(super) fn hold_to(&mut self, base: &Self, paths: &[&str], review: &mut Review<'_>) {
        // The branch that first opts in may choose any settings.
        if !base.crap_gated && !base.mutation_gated && !base.has_config_file {
            return;
        }
        let is_exempt = self.exemptions();
        let Self { crap_gated, mutation_gated, exempt, config, has_config_file } = self;
        if base.crap_gated && !*crap_gated && review.refuses(CRAP_MARKER, "removes the marker") {
            *crap_gated = true;
        }
        if base.mutation_gated && !*mutation_gated && review.refuses(MUTATION_MARKER, "removes the marker") {
            *mutation_gated = true;
        }
        for threshold in Threshold::ALL {
            let before = base.threshold(threshold);
            let after = config.thresholds.get(&threshold).copied().unwrap_or(threshold.default_value());
            if after > before && review.refuses(CRAP_MARKER, &format!("raises {} to {after}", threshold.key())) {
                config.thresholds.insert(threshold, before);
            }
        }
        let was_exempt = base.exemptions();
        if paths.iter().any(|path| is_exempt.cover(path) && !was_exempt.cover(path)) {
            let change = format!("changes the exempt paths to `{}`", exempt.concat().join(" "));
            if review.refuses(CRAP_MARKER, &change) {
                exempt.extend(base.exempt.clone());
            }
        }
        config.hold_to(&base.config, review);
        // Removing the file removes its settings, which are held one by one.
        review.cannot_loosen(has_config_file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::policy::waivers::Waivers;

    const PATHS: [&str; 2] = ["web/a.x", "api/b.x"];

    fn policy(marker: Option<&str>, config: &str) -> Policy {
        let read = |file: &str| match file {
            CRAP_MARKER => Ok(marker.map(str::to_owned)),
            CONFIG_FILE if !config.is_empty() => Ok(Some(config.to_owned())),
            _ => Ok(None),
        };
        Policy::read(&["toy"], read).unwrap()
    }

    /// Holds the branch to the base, and gives what the notes say.
    fn hold(branch: &mut Policy, base: &Policy, waivers: &Waivers) -> Vec<String> {
        let mut review = Review::new(waivers);
        branch.hold_to(base, &PATHS, &mut review);
        branch.config.hold_confinement_to(&base.config, &mut review);
        review.notes.into_iter().map(|note| note.message).collect()
    }

    #[test]
    fn each_looser_setting_is_noted_and_put_back() {
        let cases = [
            ("", "mutation.exclude_calls = ['log']", "excludes calls to `log`"),
            ("", "mutation.exclude_operators = ['number']", "excludes the operator `number`"),
            ("types.commands = ['tsc']", "", "drops the type checker \"tsc\""),
            ("cleanliness.commands = ['fmt']", "", "drops the formatter \"fmt\""),
            ("fanout = [{ when = ['a'], expect = ['b'] }]", "", "drops the fan-out rule {"),
            ("realworld.ui = { paths = ['web/'], command = 'shot' }", "", "changes [realworld] to {"),
            ("", "languages.toy.entry_points = ['*']", "adds the entry point `*`"),
            ("", "languages.toy.library = true", "keeps the public names of toy code alive"),
            ("", "languages.toy.test_command = ['true']", "changes how toy tests run to `true`"),
            ("", "languages.toy.launcher = ['true']", "changes how toy tests run to `true`"),
            ("", "languages.toy.roots = ['api']", "changes how toy tests run to `api`"),
            ("languages.toy.build_tags = ['slow']", "", "drops the build tag \"slow\""),
            ("", "writable = ['~']", "lets mutants write to `~`"),
            ("", "confinement = 'off'", "sets `confinement` to `off`"),
        ];
        for (before, after, said) in cases {
            let base = policy(Some(""), before);
            let mut branch = policy(Some(""), after);
            let notes = hold(&mut branch, &base, &Waivers::default());
            assert!(notes.len() == 1 && notes[0].contains(said), "{said}: {notes:?}");
            assert_eq!(serde_json::json!(branch.config), serde_json::json!(base.config), "{said}");
        }
    }

    #[test]
    fn a_stricter_branch_keeps_its_settings() {
        let base = policy(Some("web/"), "mutation.exclude_calls = ['log']\nlanguages.toy.library = true");
        let mut branch = policy(Some("crap-hard = 5"), "types.commands = ['tsc']\nlanguages.toy.library = false");
        assert!(hold(&mut branch, &base, &Waivers::default()).is_empty());
        assert_eq!(branch.threshold(Threshold::CrapHard), 5.0);
        assert!(!branch.exemptions().cover("web/a.x"));
    }

    #[test]
    fn the_marker_and_what_it_holds_are_put_back() {
        let base = policy(Some("crap-hard = 5\nweb/"), "");
        let mut removed = policy(None, "");
        assert_eq!(hold(&mut removed, &base, &Waivers::default()).len(), 2);
        assert!(removed.crap_gated);
        assert_eq!(removed.threshold(Threshold::CrapHard), 5.0);

        let mut wider = policy(Some("crap-hard = 5\n*.x"), "");
        assert_eq!(hold(&mut wider, &base, &Waivers::default()), ["this branch changes the exempt paths to `*.x`"]);
        assert_eq!(PATHS.map(|path| wider.exemptions().cover(path)), [true, false]);
    }

    #[test]
    fn only_an_accepted_waiver_lets_a_looser_setting_hold() {
        let base = policy(Some(""), "");
        let no_waivers = Waivers::default();
        let mut review = Review::new(&no_waivers);
        policy(Some("crap-hard = 30"), "").hold_to(&base, &PATHS, &mut review);
        for (proposed, limit) in [(true, 8.0), (false, 30.0)] {
            let text = format!("[[waiver]]\nid = '{}'\nreason = 'old code'\nproposed = {proposed}", review.notes[0].id);
            let mut branch = policy(Some("crap-hard = 30"), "");
            hold(&mut branch, &base, &Waivers::parse(text).unwrap());
            assert_eq!(branch.threshold(Threshold::CrapHard), limit);
        }
    }

    #[test]
    fn the_branch_that_opts_in_chooses_freely_except_for_confinement() {
        let mut branch = policy(Some("crap-hard = 30\nweb/"), "writable = ['~']");
        let notes = hold(&mut branch, &policy(None, ""), &Waivers::default());
        assert_eq!(notes, ["this branch lets mutants write to `~`"]);
    }
}
