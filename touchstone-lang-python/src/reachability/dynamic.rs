//! The ways in which a tree reaches code without spelling its name. Each is looked for when it is first asked about.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use touchstone_core::Result;
use touchstone_core::language::Files;

use crate::classify::absolute;

type Names = BTreeSet<String>;
type Found = OnceLock<Result<Names>>;

pub struct Dynamic<'a> {
    files: &'a dyn Files,
    starred: Found,
    prefixes: Found,
    suffixes: Found,
    mixed_in: Found,
    searched: Found,
}

impl<'a> Dynamic<'a> {
    pub fn of(files: &'a dyn Files) -> Self {
        let [starred, prefixes, suffixes, mixed_in, searched] = Default::default();
        Self { files, starred, prefixes, suffixes, mixed_in, searched }
    }

    /// Modules whose public names another takes with `import *`.
    pub fn starred(&self) -> Result<&Names> {
        self.scan(&self.starred, r"from ([\w.]+) import \*", |module, path| vec![absolute(module, path)])
    }

    /// Whether the name may be put together from a fixed part and another, as in `"visit_" + kind`.
    pub fn composes(&self, name: &str) -> Result<bool> {
        let prefixes = || self.scan(&self.prefixes, r#"["'](_*[^\W_]\w*_)(?:["'] *\+|%s|%\(|\{)"#, as_it_is);
        let suffixes = || self.scan(&self.suffixes, r#"(?:%s|\}|\+ *["'])(_\w+)["']"#, as_it_is);
        Ok((name.trim_start_matches('_').contains('_') && prefixes()?.iter().any(|prefix| name.starts_with(prefix)))
            || (name.contains('_') && suffixes()?.iter().any(|suffix| name.ends_with(suffix))))
    }

    /// Classes that are one of several bases, so that another base may call their methods.
    pub fn mixed_in(&self) -> Result<&Names> {
        let each = |list: &str, _: &str| list.split([',', '.', '[']).map(|base| base.trim().to_owned()).collect();
        self.scan(&self.mixed_in, r"class \w+\(([^)]*,[^)]*)\)", each)
    }

    /// Modules and classes whose members are looked up by a computed name or listed, and those named by a dotted path.
    pub fn searched(&self) -> Result<&Names> {
        let pattern = r#"getattr\(\s*(?:[\w.]+\.)?(\w+)(?:\(\))?,\s*[a-zA-Z_][\w.]*\s*[,)\[(]|(?:getmembers|vars|dir|Fire)\((\w+)[,)]|["'](?:\w+[.:])+([A-Z]\w+)["']"#;
        self.scan(&self.searched, pattern, as_it_is)
    }

    /// `names` is given the text of each match's group, and the file's path.
    fn scan<'s>(&self, found: &'s Found, pattern: &str, names: fn(&str, &str) -> Vec<String>) -> Result<&'s Names> {
        let scan_all = || {
            let mut paths = self.files.paths();
            paths.retain(|path| path.ends_with(".py"));
            self.files.preload(&paths)?;
            let pattern = Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid");
            let scan = |path: &&str| -> Result<Vec<String>> {
                let source = self.files.read(path)?.unwrap_or_default();
                let groups = pattern.captures_iter(&source).filter_map(|groups| groups.iter().skip(1).flatten().next());
                Ok(groups.flat_map(|group| names(&String::from_utf8_lossy(group.as_bytes()), path)).collect())
            };
            Ok(paths.par_iter().map(scan).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        found.get_or_init(scan_all).as_ref().map_err(Clone::clone)
    }
}

fn as_it_is(name: &str, _: &str) -> Vec<String> {
    vec![name.to_owned()]
}
