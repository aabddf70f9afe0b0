//! Decides which of the files that differ are measured, and by which language.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::generated;
use super::policy::files::is_policy_file;
use super::policy::patterns::Exemptions;
use crate::host::tree::{Files, Tree};
use crate::language::text::is_among;
use crate::language::{FileClass, Language, Languages, Owner, is_vendor_folder};
use crate::model::RepoPath;
use crate::model::{NotMeasured, Result, SkipReason, file_name_of, within};

/// Source that no gate can measure unless a language claims it. Docs, settings, SQL and shell are not source.
const SOURCE_EXTENSIONS: &str = "ts tsx mts cts js jsx mjs cjs vue svelte astro rs java kt scala groovy cs fs vb \
    swift rb ex erl clj cljs dart lua c cc cpp cxx m mm hs ml jl zig nim cr elm pl pm sol";
const FIXTURE_FOLDERS: [&str; 2] = ["testdata", "fixtures"];

/// The differences between two trees that concern one language.
#[derive(Default)]
pub(crate) struct LanguageFiles {
    /// Measured source, as it is now.
    pub new: Vec<RepoPath>,
    /// Measured source that has since been changed or removed.
    pub old: Vec<RepoPath>,
    /// Everything added, changed or removed that the language's tests might notice.
    pub touched: BTreeSet<RepoPath>,
    /// Changed or removed files that are not code and may name some, such as templates.
    pub naming: Vec<RepoPath>,
}

#[derive(Default)]
pub(crate) struct Selection {
    by_language: HashMap<&'static str, LanguageFiles>,
    pub not_measured: BTreeSet<NotMeasured>,
}

impl Selection {
    pub(crate) fn take(&mut self, language: &dyn Language) -> LanguageFiles {
        self.by_language.remove(language.name()).unwrap_or_default()
    }

    fn files_of(&mut self, language: &dyn Language) -> &mut LanguageFiles {
        self.by_language.entry(language.name()).or_default()
    }

    /// A vendored folder is named once, and not for each of its files.
    fn note_skipped(&mut self, path: &str, reason: SkipReason) {
        let shown = if reason == SkipReason::Vendored { vendor_folder_of(path).unwrap_or(path) } else { path };
        self.not_measured.insert(NotMeasured { path: shown.to_owned(), reason });
    }
}

pub(crate) struct Selector<'a> {
    pub languages: &'a Languages,
    pub exempt: Exemptions,
    /// The files and folders that the caller asked for. Empty for the whole tree.
    pub asked: &'a [String],
}

impl Selector<'_> {
    pub(crate) fn wants(&self, path: &str) -> bool {
        !self.exempt.cover(path) && self.is_asked(path)
    }

    pub(crate) fn is_asked(&self, path: &str) -> bool {
        self.asked.is_empty() || self.asked.iter().any(|asked| within(asked, path).is_some())
    }

    pub(crate) fn asks_for_the_whole_tree(&self) -> bool {
        self.asked.iter().all(String::is_empty)
    }

    pub(crate) fn select(&self, tree: &Tree, base: &Tree) -> Result<Selection> {
        let asked = tree.differing_from(base).into_iter().filter(|path| self.is_asked(path));
        let (exempt_paths, new_paths): (Vec<&str>, Vec<&str>) = asked.partition(|path| self.exempt.cover(path));
        let old_paths = base.differing_from(tree);
        // Code may have moved into the paths that were asked for from anywhere, so the old side is not narrowed.
        let old_measured: Vec<&str> = old_paths.iter().copied().filter(|path| !self.exempt.cover(path)).collect();
        tree.preload(new_paths.iter().copied().filter(|path| self.is_read(path)))?;
        base.preload(old_measured.iter().copied().filter(|path| self.is_read(path)))?;

        let mut selection = Selection::default();
        for path in exempt_paths.into_iter().filter(|path| self.is_read(path)) {
            selection.note_skipped(path, SkipReason::Exempt);
        }
        for path in &old_measured {
            if let Some(Owner { language, class: FileClass::Source }) = self.languages.owner(path)
                && language.skip_reason(&base.source(path)?).is_none()
            {
                selection.files_of(language).old.push((*path).into());
            }
        }
        for path in new_paths.iter().chain(old_measured.iter().filter(|path| self.is_asked(path))) {
            if let Some(owner) = self.languages.owner(path)
                && owner.class != FileClass::Residue
            {
                selection.files_of(owner.language).touched.insert((*path).into());
            }
        }
        let old_blobs: HashSet<&String> = old_paths.iter().map(|path| &base.files[*path]).collect();
        for path in new_paths {
            let is_only_moved = old_blobs.contains(&tree.files[path]);
            match self.languages.owner(path) {
                None if is_only_moved => {}
                owner => add_new_path(path, owner, tree, base, &mut selection)?,
            }
        }
        for language in self.languages.iter() {
            let naming = old_paths.iter().filter(|path| names_code(language, path));
            selection.files_of(language).naming.extend(naming.map(|path| (*path).into()));
        }
        Ok(selection)
    }

    /// Whether selecting needs the file's content.
    fn is_read(&self, path: &str) -> bool {
        match self.languages.class_of(path) {
            Some(class) => class == FileClass::Source,
            None => is_foreign_source(path) && vendor_folder_of(path).is_none(),
        }
    }
}

fn add_new_path(
    path: &str,
    owner: Option<Owner<'_>>,
    tree: &Tree,
    base: &Tree,
    selection: &mut Selection,
) -> Result<()> {
    match owner {
        Some(Owner { language, class: FileClass::Source }) => {
            match lasting_skip_reason(tree, base, path, |source| language.skip_reason(source))? {
                Some(reason) => selection.note_skipped(path, reason),
                None => selection.files_of(language).new.push(path.into()),
            }
        }
        Some(Owner { class: FileClass::Vendored, .. }) => selection.note_skipped(path, SkipReason::Vendored),
        Some(Owner { class: FileClass::Fixture, .. }) if !is_in_fixtures(path) => {
            selection.note_skipped(path, SkipReason::NeverBuilt);
        }
        None if is_foreign_source(path) => selection.note_skipped(path, foreign_skip_reason(tree, base, path)?),
        _ => {}
    }
    Ok(())
}

/// A header counts only if the file is new or had one on the base. Otherwise adding one would switch the gates off.
fn lasting_skip_reason(
    tree: &Tree,
    base: &Tree,
    path: &str,
    reason_in: impl Fn(&[u8]) -> Option<SkipReason>,
) -> Result<Option<SkipReason>> {
    if base.read(path)?.is_some_and(|old| reason_in(&old).is_none()) {
        return Ok(None);
    }
    Ok(reason_in(&tree.source(path)?))
}

fn foreign_skip_reason(tree: &Tree, base: &Tree, path: &str) -> Result<SkipReason> {
    if vendor_folder_of(path).is_some() {
        return Ok(SkipReason::Vendored);
    }
    let reason_in = |source: &[u8]| if generated::says_so(path, source) { Some(SkipReason::Generated) } else { None };
    Ok(lasting_skip_reason(tree, base, path, reason_in)?.unwrap_or(SkipReason::UnsupportedLanguage))
}

/// Whether a name in this file, which is not code, may keep code alive. A waiver names code too, and must not.
pub(crate) fn names_code(language: &dyn Language, path: &str) -> bool {
    language.reachability().names_code(path) && !is_policy_file(path)
}

/// For a file that no language claims: whether it is source all the same.
pub(crate) fn is_foreign_source(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    is_among(extension, SOURCE_EXTENSIONS) && !is_in_fixtures(path)
}

fn is_in_fixtures(path: &str) -> bool {
    outermost_folder(path, |name| FIXTURE_FOLDERS.contains(&name)).is_some()
}

fn vendor_folder_of(path: &str) -> Option<&str> {
    outermost_folder(path, is_vendor_folder)
}

fn outermost_folder(path: &str, has_the_name: impl Fn(&str) -> bool) -> Option<&str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| has_the_name(file_name_of(folder)))
}

/// The marker line that would exempt this file and its like.
pub(crate) fn exempting_pattern(path: &str) -> String {
    format!("*.{}", path.rsplit('.').next().unwrap_or_default())
}
