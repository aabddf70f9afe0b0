//! The test runs of one call. Its gates share one private copy, and what they learn about red tests.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::TestSuites;
use super::choice::{Choice, Frameworks};
use super::language_tests::LanguageTests;
use super::triage::Triage;
use super::withheld::{TestCopyRules, Withheld};
use crate::change::change_set::{ChangeSet, LanguageChange};
use crate::host::confinement::ConfinementSettings;
use crate::host::copy::PrivateCopy;
use crate::host::copy::inputs::UntrackedInputs;
use crate::host::process::Processes;
use crate::host::tree::Tree;
use crate::language::Language;
use crate::model::{Finding, Result};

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
    inputs: OnceLock<Result<UntrackedInputs>>,
    withheld: OnceLock<Result<Withheld>>,
    saw_a_skip: AtomicBool,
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
            inputs: OnceLock::new(),
            withheld: OnceLock::new(),
            saw_a_skip: false.into(),
        }
    }

    pub(crate) fn choose(&self, language: &dyn Language, tree: &Tree) -> Result<Choice<'a>> {
        self.frameworks.choose(language, tree, self.change.settings_of(language))
    }

    pub(crate) fn toolchain_of(&self, language: &dyn Language) -> Result<String> {
        let tree = &self.change.scope.tree;
        self.choose(language, tree)?.toolchain(&self.change.checkout_site(language, tree, self.processes))
    }

    /// That of every language in which something changed, and the state of what the tests get beside the tree.
    pub(crate) fn toolchain(&self) -> Result<String> {
        let describe = || {
            if self.change.by_language.is_empty() {
                return Ok(String::new());
            }
            let each = || self.change.by_language.iter().map(|part| self.toolchain_of(part.language));
            let (inputs, parts) = std::thread::scope(|threads| {
                let inputs = threads.spawn(|| self.inputs());
                let parts = each().collect::<Result<Vec<_>>>();
                (inputs.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), parts)
            });
            Ok(format!("{}; ignored files {}", parts?.join("; "), inputs?.digest))
        };
        self.toolchain.get_or_init(describe).clone()
    }

    fn inputs(&self) -> Result<&UntrackedInputs> {
        let ChangeSet { scope, languages, .. } = self.change;
        let read = || UntrackedInputs::of(&scope.git, &scope.tree, *languages);
        self.inputs.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Makes a copy equal to `tree`, with the ignored files that tests may have.
    pub(crate) fn fill(&self, copy: &PrivateCopy, tree: &Tree) -> Result<()> {
        let find = || Withheld::among(&self.inputs()?.ignored, self);
        let withheld = self.withheld.get_or_init(find).as_ref().map_err(Clone::clone)?;
        copy.update(tree, &TestCopyRules { languages: self.change.languages, withheld })
    }

    /// A note for each ignored file that the tests have run without.
    pub(crate) fn withheld_files(&self) -> Vec<Finding> {
        self.withheld.get().into_iter().flatten().flat_map(|withheld| withheld.0.clone()).collect()
    }

    pub(super) fn note_skip(&self) {
        self.saw_a_skip.store(true, Relaxed);
    }

    /// Whether some test of the measured tree has been skipped.
    pub(crate) fn saw_a_skip(&self) -> bool {
        self.saw_a_skip.load(Relaxed)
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
            self.fill(copy, &self.change.scope.tree)?;
            self.is_pristine.store(true, Relaxed);
        }
        Ok(())
    }

    pub(super) fn note_copy_disturbed(&self) {
        self.is_pristine.store(false, Relaxed);
    }
}
