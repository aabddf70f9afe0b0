//! The ways in which a tree reaches code without spelling its name. Each needs a search of every Python file, which is
//! made when it is first asked about.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use touchstone_core::Result;
use touchstone_core::language::Files;

use crate::classify::absolute;

// In each match of these patterns, one group captures the name.

const STAR_IMPORT: &str = r"from ([\w.]+) import \*";
/// `"visit_" + kind`, `"visit_%s"` and `f"visit_{kind}"`.
const NAME_PREFIX: &str = r#"["'](_*[^\W_]\w*_)(?:["'] *\+|%s|%\(|\{)"#;
/// `kind + "_hook"`, `"%s_hook"` and `f"{kind}_hook"`.
const NAME_SUFFIX: &str = r#"(?:%s|\}|\+ *["'])(_\w+)["']"#;
const SEVERAL_BASES: &str = r"class \w+\(([^)]*,[^)]*)\)";
const SEARCHED_OWNER: &str = concat!(
    // `getattr(owner, variable)`
    r"getattr\(\s*(?:[\w.]+\.)?(\w+)(?:\(\))?,\s*[a-zA-Z_][\w.]*\s*[,)\[(]",
    // `dir(owner)`
    r"|(?:getmembers|vars|dir|Fire)\((\w+)[,)]",
    // `"package.module.Owner"`
    r#"|["'](?:\w+[.:])+([A-Z]\w+)["']"#,
);

type Names = BTreeSet<String>;

pub(super) struct Dynamic<'a> {
    files: &'a dyn Files,
    starred: Search,
    prefixes: Search,
    suffixes: Search,
    mixed_in: Search,
    searched: Search,
}

impl<'a> Dynamic<'a> {
    pub(super) fn of(files: &'a dyn Files) -> Self {
        Self {
            files,
            starred: Search::new(STAR_IMPORT, Captured::Module),
            prefixes: Search::new(NAME_PREFIX, Captured::Name),
            suffixes: Search::new(NAME_SUFFIX, Captured::Name),
            mixed_in: Search::new(SEVERAL_BASES, Captured::Bases),
            searched: Search::new(SEARCHED_OWNER, Captured::Name),
        }
    }

    /// Modules whose public names another takes with `import *`.
    pub(super) fn starred(&self) -> Result<&Names> {
        self.starred.names(self.files)
    }

    /// Whether the name may be put together from a fixed part and another, as in `"visit_" + kind`.
    pub(super) fn composes(&self, name: &str) -> Result<bool> {
        let may_have_prefix = name.trim_start_matches('_').contains('_');
        if may_have_prefix && self.prefixes.names(self.files)?.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(true);
        }
        let may_have_suffix = name.contains('_');
        Ok(may_have_suffix && self.suffixes.names(self.files)?.iter().any(|suffix| name.ends_with(suffix)))
    }

    /// Classes that are one of several bases, so that another base may call their methods.
    pub(super) fn mixed_in(&self) -> Result<&Names> {
        self.mixed_in.names(self.files)
    }

    /// Modules and classes whose members are looked up by a computed name or listed, and those named by a dotted path.
    pub(super) fn searched(&self) -> Result<&Names> {
        self.searched.names(self.files)
    }
}

/// What a pattern's group holds.
#[derive(Clone, Copy)]
enum Captured {
    Name,
    /// A module as an import spells it, which may be relative.
    Module,
    /// A class's list of bases.
    Bases,
}

struct Search {
    pattern: &'static str,
    captured: Captured,
    found: OnceLock<Result<Names>>,
}

impl Search {
    fn new(pattern: &'static str, captured: Captured) -> Self {
        Self { pattern, captured, found: OnceLock::new() }
    }

    fn names(&self, files: &dyn Files) -> Result<&Names> {
        self.found.get_or_init(|| self.in_tree(files)).as_ref().map_err(Clone::clone)
    }

    fn in_tree(&self, files: &dyn Files) -> Result<Names> {
        let mut paths = files.paths();
        paths.retain(|path| path.ends_with(".py"));
        files.preload(&paths)?;
        let regex = Regex::new(&format!("(?-u){}", self.pattern)).expect("the pattern is valid");
        let by_file: Result<Vec<_>> = paths.par_iter().map(|path| self.in_file(&regex, files, path)).collect();
        Ok(by_file?.into_iter().flatten().collect())
    }

    fn in_file(&self, regex: &Regex, files: &dyn Files, path: &str) -> Result<Vec<String>> {
        let source = files.read(path)?.unwrap_or_default();
        let mut names = Vec::new();
        for groups in regex.captures_iter(&source) {
            let Some(group) = groups.iter().skip(1).flatten().next() else { continue };
            let text = String::from_utf8_lossy(group.as_bytes());
            match self.captured {
                Captured::Name => names.push(text.into_owned()),
                Captured::Module => names.push(absolute(&text, path)),
                Captured::Bases => names.extend(text.split([',', '.', '[']).map(|base| base.trim().to_owned())),
            }
        }
        Ok(names)
    }
}
