//! Chooses a test framework for each project. [`TestFramework::projects`] has the rule.

use std::collections::BTreeMap;
use std::sync::Arc;

use tracing::debug;

use super::combined::CombinedSuites;
use super::{TestFramework, TestSuites, TestSyntax};
use crate::language::{Files, Language, LanguageSettings, Site};
use crate::model::RepoPath;
use crate::model::{Error, Result, folders_up};

/// The frameworks that are registered, in order.
#[derive(Clone, Default)]
pub(crate) struct Frameworks(Vec<Arc<dyn TestFramework>>);

impl Frameworks {
    pub(crate) fn add(&mut self, framework: Box<dyn TestFramework>) {
        self.0.push(framework.into());
    }

    fn of(&self, language: &dyn Language) -> impl Iterator<Item = &dyn TestFramework> {
        let name = language.name();
        self.0.iter().map(AsRef::as_ref).filter(move |framework| framework.language() == name)
    }

    /// The syntax of each of the language's frameworks that has one.
    pub(crate) fn syntaxes(&self, language: &dyn Language) -> Vec<&dyn TestSyntax> {
        self.of(language).filter_map(TestFramework::syntax).collect()
    }

    pub(crate) fn choose(
        &self,
        language: &dyn Language,
        files: &dyn Files,
        settings: &LanguageSettings,
    ) -> Result<Choice<'_>> {
        let frameworks: Vec<&dyn TestFramework> = self.of(language).collect();
        if frameworks.is_empty() {
            let problem = format!("no test framework is registered for {}", language.name());
            return Err(Error::setup(problem, "Add one with `Touchstone::with_framework`."));
        }
        let mut projects = BTreeMap::new();
        // A language's only framework has every project, so there is nothing to look for.
        if frameworks.len() > 1 {
            for (index, framework) in frameworks.iter().enumerate() {
                for folder in framework.projects(files, settings)?.iter() {
                    projects.insert(folder.to_owned(), index);
                }
            }
        }
        Ok(Choice { frameworks, owners: ProjectOwners(projects) })
    }
}

/// For the folder of each project, its framework's index among those of the language.
#[derive(Clone)]
pub(crate) struct ProjectOwners(BTreeMap<String, usize>);

impl ProjectOwners {
    pub(crate) fn of_folder(&self, folder: &str) -> usize {
        folders_up(folder).find_map(|above| self.0.get(above).copied()).unwrap_or(0)
    }
}

/// One language's frameworks in one tree.
pub(crate) struct Choice<'f> {
    frameworks: Vec<&'f dyn TestFramework>,
    owners: ProjectOwners,
}

impl<'f> Choice<'f> {
    pub(crate) fn for_folder(&self, folder: &str) -> &'f dyn TestFramework {
        self.frameworks[self.owners.of_folder(folder)]
    }

    /// Those that have some folder, each with its index.
    fn in_use(&self) -> BTreeMap<usize, &'f dyn TestFramework> {
        let indexes = self.owners.0.values().copied().chain([self.owners.of_folder("")]);
        indexes.map(|index| (index, self.frameworks[index])).collect()
    }

    pub(crate) fn toolchain(&self, site: &Site<'_>) -> Result<String> {
        let each = self.in_use().into_values().map(|framework| framework.toolchain(site));
        Ok(each.collect::<Result<Vec<_>>>()?.join(", "))
    }

    pub(crate) fn open<'s>(&self, site: &Site<'s>, changed: &[RepoPath]) -> Result<Box<dyn TestSuites + 's>> {
        let mut opened = BTreeMap::new();
        for (index, framework) in self.in_use() {
            let suites = framework.open(site.clone(), changed, &|folder| self.owners.of_folder(folder) == index)?;
            debug!("{} has {} suites that load the change", framework.name(), suites.affected().len());
            opened.insert(index, suites);
        }
        if opened.len() == 1
            && let Some((_, only)) = opened.pop_first()
        {
            return Ok(only);
        }
        Ok(Box::new(CombinedSuites { owners: self.owners.clone(), by_framework: opened }))
    }
}
