//! The test runs of one call. Its gates share one private copy, and what they learn about red tests.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::TestSuites;
use super::choice::{Choice, Frameworks};
use super::language_tests::LanguageTests;
use super::triage::Triage;
use crate::change::change_set::{ChangeSet, LanguageChange};
use crate::host::confinement::ConfinementSettings;
use crate::host::copy::PrivateCopy;
use crate::host::process::Processes;
use crate::host::tree::Tree;
use crate::language::Language;
use crate::model::Result;

/// Which tests the first run of a session includes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Those that seem to load the change. The others follow only before something blocks.
    Likely,
    /// All that might load it.
    Whole,
}

pub(crate) struct TestSession<'a> {
    pub change: &'a ChangeSet<'a>,
    pub frameworks: &'a Frameworks,
    pub processes: &'a Processes,
    pub(super) confinement: ConfinementSettings<'a>,
    /// If any gate needs the whole run, a narrower one would only be an extra one.
    pub(super) extent: Extent,
    /// Like the suites, this is set up when a gate first needs it.
    copy: OnceLock<Result<PrivateCopy>>,
    /// The copy is known to equal the measured tree.
    is_pristine: AtomicBool,
    /// In the order of the change's languages.
    languages: Vec<LanguageState<'a>>,
    toolchain: OnceLock<Result<String>>,
}

struct LanguageState<'a> {
    part: &'a LanguageChange<'a>,
    suites: OnceLock<Result<Box<dyn TestSuites + 'a>>>,
    triage: Mutex<Triage>,
}

impl<'a> TestSession<'a> {
    pub(crate) fn new(
        change: &'a ChangeSet<'a>,
        frameworks: &'a Frameworks,
        processes: &'a Processes,
        confinement: ConfinementSettings<'a>,
        extent: Extent,
    ) -> Self {
        let state_of = |part| LanguageState { part, suites: OnceLock::new(), triage: Mutex::default() };
        Self {
            change,
            frameworks,
            processes,
            confinement,
            extent,
            copy: OnceLock::new(),
            is_pristine: false.into(),
            languages: change.by_language.iter().map(state_of).collect(),
            toolchain: OnceLock::new(),
        }
    }

    pub(crate) fn choose(&self, language: &dyn Language, tree: &Tree) -> Result<Choice<'a>> {
        self.frameworks.choose(language, tree, self.change.settings_of(language))
    }

    pub(crate) fn toolchain_of(&self, language: &dyn Language) -> Result<String> {
        let tree = &self.change.scope.tree;
        self.choose(language, tree)?.toolchain(&self.change.checkout_site(language, tree, self.processes))
    }

    /// That of every language in which something changed.
    pub(crate) fn toolchain(&self) -> Result<String> {
        let describe = || {
            let each = self.change.by_language.iter().map(|part| self.toolchain_of(part.language));
            Ok(each.collect::<Result<Vec<_>>>()?.join("; "))
        };
        self.toolchain.get_or_init(describe).clone()
    }

    pub(crate) fn tests_of(&self, part: &LanguageChange<'_>) -> Result<LanguageTests<'_, 'a>> {
        let state = self.languages.iter().find(|state| state.part.language.name() == part.language.name());
        let LanguageState { part, suites, triage } = state.expect("the session has each language of its change");
        let copy = self.copy.get_or_init(|| self.change.lease_copy("tests")).as_ref().map_err(Clone::clone)?;
        let open = || {
            self.restore(copy)?;
            let tree = &self.change.scope.tree;
            let site = self.change.site(part.language, tree, &copy.root, self.processes);
            self.choose(part.language, tree)?.open(&site, &part.touched)
        };
        let suites = suites.get_or_init(open).as_deref().map_err(Clone::clone)?;
        Ok(LanguageTests { session: self, part, copy, suites, triage })
    }

    /// Makes the copy equal to the measured tree.
    pub(super) fn restore(&self, copy: &PrivateCopy) -> Result<()> {
        if !self.is_pristine.load(Relaxed) {
            copy.update(&self.change.scope.tree, self.change.languages)?;
            self.is_pristine.store(true, Relaxed);
        }
        Ok(())
    }

    pub(super) fn note_copy_disturbed(&self) {
        self.is_pristine.store(false, Relaxed);
    }
}
