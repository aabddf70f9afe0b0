//! The ways in which a tree reaches code without spelling its name.

use std::collections::BTreeSet;

use rayon::prelude::*;
use regex::bytes::Regex;
use touchstone_core::Result;
use touchstone_core::language::Files;

use crate::classify::absolute;

#[derive(Default)]
pub struct Dynamic {
    /// Modules whose public names another takes with `import *`.
    pub starred: BTreeSet<String>,
    /// The fixed parts of names that are put together, as in `"visit_" + kind`.
    pub prefixes: BTreeSet<String>,
    pub suffixes: BTreeSet<String>,
    /// Classes that are one of several bases, so that another base may call their methods.
    pub mixed_in: BTreeSet<String>,
    /// Modules and classes whose members are looked up by a computed name or listed, and those named by a dotted path.
    pub searched: BTreeSet<String>,
}

impl Dynamic {
    pub fn of(files: &dyn Files) -> Result<Self> {
        let mut paths = files.paths();
        paths.retain(|path| path.ends_with(".py"));
        files.preload(&paths)?;
        let patterns = [
            r"from ([\w.]+) import \*",
            r#"["'](\w+_)(?:["'] *\+|%s|%\(|\{)"#,
            r#"(?:%s|\}|\+ *["'])(_\w+)["']"#,
            r"class \w+\(([^)]*,[^)]*)\)",
            r#"getattr\(\s*(?:[\w.]+\.)?(\w+)(?:\(\))?,\s*[a-zA-Z_][\w.]*\s*[,)\[(]|(?:getmembers|vars|dir|Fire)\((\w+)[,)]|["'](?:\w+[.:])+([A-Z]\w+)["']"#,
        ];
        let patterns = patterns.map(|pattern| Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid"));
        let scan = |path: &&str| {
            let source = files.read(path)?.unwrap_or_default();
            let found = |pattern: &Regex| -> Vec<String> {
                let groups = pattern.captures_iter(&source).filter_map(|groups| groups.iter().skip(1).flatten().next());
                groups.map(|group| String::from_utf8_lossy(group.as_bytes()).into_owned()).collect()
            };
            Ok(patterns.each_ref().map(found))
        };
        let mut dynamic = Self::default();
        for (path, [starred, prefixes, suffixes, bases, searched]) in
            paths.iter().zip(paths.par_iter().map(scan).collect::<Result<Vec<_>>>()?)
        {
            dynamic.starred.extend(starred.iter().map(|module| absolute(module, path)));
            dynamic.prefixes.extend(prefixes.into_iter().filter(|prefix| !prefix.trim_matches('_').is_empty()));
            dynamic.suffixes.extend(suffixes);
            dynamic
                .mixed_in
                .extend(bases.iter().flat_map(|list| list.split([',', '.', '['])).map(|base| base.trim().to_owned()));
            dynamic.searched.extend(searched);
        }
        Ok(dynamic)
    }
}
