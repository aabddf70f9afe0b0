//! Decides which of the files that differ are measured, and by which language.

use std::collections::{BTreeSet, HashSet};

use crate::host::tree::Tree;
use crate::language::text::is_among;
use crate::language::{FileClass, Files, Language, within};
use crate::policy::Exemptions;
use crate::{NotMeasured, Result, SkipReason};

/// Source that no gate can measure unless a language claims it. Docs, settings, SQL and shell are not source.
const SOURCE_EXTENSIONS: &str = "ts tsx mts cts js jsx mjs cjs vue svelte astro rs java kt scala groovy cs fs vb \
    swift rb ex erl clj cljs dart lua c cc cpp cxx m mm hs ml jl zig nim cr elm pl pm sol";
const VENDOR_FOLDERS: [&str; 3] = ["vendor", "node_modules", "third_party"];
const FIXTURE_FOLDERS: [&str; 2] = ["testdata", "fixtures"];

/// The differences between two trees that concern one language.
#[derive(Default)]
pub struct LanguageFiles {
    /// Measured source, as it is now.
    pub new: Vec<String>,
    /// Measured source that has since been changed or removed.
    pub old: Vec<String>,
    /// Everything added, changed or removed that the language's tests might notice.
    pub touched: BTreeSet<String>,
    /// Changed or removed files that are not code and may name some.
    pub naming: Vec<String>,
}

pub struct Selection {
    /// In the order of the languages.
    pub by_language: Vec<LanguageFiles>,
    pub not_measured: BTreeSet<NotMeasured>,
}

pub struct Selector<'a> {
    pub languages: &'a [Box<dyn Language>],
    pub exempt: Exemptions,
    /// Empty for the whole tree.
    pub paths: &'a [String],
}

impl Selector<'_> {
    pub fn wants(&self, path: &str) -> bool {
        !self.exempt.cover(path) && self.is_asked(path)
    }

    pub fn is_asked(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|asked| within(asked, path).is_some())
    }

    pub fn classify(&self, path: &str) -> Option<(usize, FileClass)> {
        let claims = self.languages.iter().enumerate().filter_map(|(index, l)| Some((index, l.classify(path)?)));
        claims.min_by_key(|(_, class)| *class != FileClass::Source)
    }

    pub fn select(&self, tree: &Tree, base: &Tree) -> Result<Selection> {
        let (added, removed) = (differing(tree, base), differing(base, tree));
        let is_read = |path: &&str| match self.classify(path) {
            Some((_, class)) => class == FileClass::Source,
            None => is_foreign_source(path) && folder_named(path, &VENDOR_FOLDERS).is_none(),
        };
        tree.preload(added.iter().copied().filter(|path| self.wants(path)).filter(is_read))?;
        base.preload(removed.iter().copied().filter(|path| !self.exempt.cover(path)).filter(is_read))?;

        let mut by_language: Vec<_> = self.languages.iter().map(|_| LanguageFiles::default()).collect();
        for path in removed.iter().filter(|path| !self.exempt.cover(path)) {
            if let Some((index, FileClass::Source)) = self.classify(path)
                && self.languages[index].skip_reason(&base.source(path)?).is_none()
            {
                by_language[index].old.push((*path).to_owned());
            }
        }
        for path in added.iter().chain(&removed).filter(|path| self.wants(path)) {
            if let Some((index, _)) = self.classify(path).filter(|(_, class)| *class != FileClass::Residue) {
                by_language[index].touched.insert((*path).to_owned());
            }
        }
        let moved: HashSet<&String> = removed.iter().map(|path| &base.files[*path]).collect();
        let mut not_measured = BTreeSet::new();
        for path in added.into_iter().filter(|path| self.wants(path)) {
            let reason = match self.classify(path) {
                Some((index, FileClass::Source)) => {
                    let language = &self.languages[index];
                    let reason = skip_reason(tree, base, path, |source| language.skip_reason(source))?;
                    by_language[index].new.extend(reason.is_none().then(|| path.to_owned()));
                    reason
                }
                Some((_, FileClass::Vendored)) => Some(SkipReason::Vendored),
                None if is_foreign_source(path) && !moved.contains(&tree.files[path]) => foreign(tree, base, path)?,
                _ => None,
            };
            let shown = folder_named(path, &VENDOR_FOLDERS).filter(|_| reason == Some(SkipReason::Vendored));
            let path = shown.unwrap_or(path);
            let is_news = |reason: &SkipReason| *reason == SkipReason::UnsupportedLanguage || !base.contains(path);
            not_measured.extend(reason.filter(is_news).map(|reason| NotMeasured { path: path.to_owned(), reason }));
        }
        // A template or a setting may hold the last mention of some code.
        for (language, files) in self.languages.iter().zip(&mut by_language) {
            let naming = removed.iter().filter(|path| language.reachability().names_code(path));
            files.naming.extend(naming.map(|path| (*path).to_owned()));
        }
        Ok(Selection { by_language, not_measured })
    }
}

pub fn differing<'t>(tree: &'t Tree, other: &Tree) -> Vec<&'t str> {
    let differs = tree.files.iter().filter(|(path, blob)| other.files.get(*path) != Some(blob));
    differs.map(|(path, _)| path.as_str()).collect()
}

/// A header counts only if the file was born with it; otherwise adding one would switch the gates off.
fn skip_reason(
    tree: &Tree,
    base: &Tree,
    path: &str,
    reason_in: impl Fn(&[u8]) -> Option<SkipReason>,
) -> Result<Option<SkipReason>> {
    let was_skipped = base.read(path)?.is_none_or(|old| reason_in(&old).is_some());
    Ok(reason_in(&tree.source(path)?).filter(|_| was_skipped))
}

fn foreign(tree: &Tree, base: &Tree, path: &str) -> Result<Option<SkipReason>> {
    if folder_named(path, &VENDOR_FOLDERS).is_some() {
        return Ok(Some(SkipReason::Vendored));
    }
    let generated = skip_reason(tree, base, path, |source| {
        super::generated::says_so(path, source).then_some(SkipReason::Generated)
    });
    Ok(generated?.or(Some(SkipReason::UnsupportedLanguage)))
}

pub fn is_foreign_source(path: &str) -> bool {
    let is_source = |(_, extension)| is_among(extension, SOURCE_EXTENSIONS);
    path.rsplit_once('.').is_some_and(is_source) && folder_named(path, &FIXTURE_FOLDERS).is_none()
}

/// The outermost folder of `path` that has one of these names.
fn folder_named<'p>(path: &'p str, names: &[&str]) -> Option<&'p str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| names.contains(&crate::language::file_name_of(folder)))
}

/// The marker line that would exempt this file and its like.
pub fn exempting_pattern(path: &str) -> String {
    format!("*.{}", path.rsplit('.').next().unwrap_or_default())
}
