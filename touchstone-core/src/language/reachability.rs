//! What a language tells the `deadcode` gate: what each file defines and mentions, and what a mention can mean.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Broken, Files, LanguageSettings};
use crate::model::RepoPath;
use crate::model::Result;

pub trait Reachability: Sync {
    /// What a source, test or support file defines and mentions.
    fn facts(&self, path: &str, source: Arc<[u8]>) -> Facts;

    /// Whether a file that is not code, such as a template, may name code.
    fn names_code(&self, _path: &str) -> bool {
        false
    }

    /// Whether names match in any letter case. The facts then spell them in lower case.
    fn ignores_case(&self) -> bool {
        false
    }

    fn resolver<'a>(&self, files: &'a dyn Files, settings: &LanguageSettings) -> Result<Box<dyn Resolver + 'a>>;
}

/// The language's rules of visibility, for one tree.
pub trait Resolver: Send + Sync {
    fn root_kind(&self, file: &Facts, definition: &Definition) -> RootKind;

    /// Whether a reference with the definition's name might mean that definition.
    fn might_bind(&self, from: &Facts, reference: &Reference, to: &Facts, definition: &Definition) -> bool;

    /// False only where the file cannot refer to a definition in `to`. It saves parsing the file.
    fn might_refer(&self, path: &str, source: &[u8], to: &Facts) -> bool;

    /// False only where the file cannot define what the reference means. It saves reading the file.
    fn might_define(&self, path: &str, from: &Facts, reference: &Reference) -> bool;

    /// Whether something that names no definition, such as a computed name, might reach this one. It is asked only
    /// about what is otherwise dead, so it may read the whole tree.
    fn spares(&self, _file: &Facts, _definition: &Definition) -> Result<bool> {
        Ok(false)
    }

    /// What was assumed about the project's public interface, for the report.
    fn assumption(&self) -> String;
}

#[derive(Debug, Default)]
pub struct Facts {
    pub path: RepoPath,
    /// The name that the file gives to its package or namespace.
    pub module: String,
    pub imports: Vec<Import>,
    pub definitions: Vec<Definition>,
    pub references: Vec<Reference>,
    pub broken: Vec<Broken>,
}

impl Facts {
    /// Just what is needed to resolve this file's references.
    pub(crate) fn header(&self) -> Self {
        Self { path: self.path.clone(), module: self.module.clone(), imports: self.imports.clone(), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    pub target: String,
    pub alias: Option<String>,
}

#[derive(Debug)]
pub struct Definition {
    /// The word by which it is referred to.
    pub name: String,
    /// The same as its [`Declaration`](super::Declaration)'s.
    pub symbol: String,
    pub kind: DefinitionKind,
    /// The name of the type that a method belongs to.
    pub owner: Option<String>,
    pub range: Range<usize>,
    pub line: u32,
    /// It exists to serve tests, so a test is reason enough to keep it.
    pub serves_tests: bool,
    /// The language keeps it from code outside its class or its package, by rule or by custom.
    pub is_private: bool,
    /// What its own text shows, such as a decorator. The resolver has the last word.
    pub root_kind: RootKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    Method,
    /// When it is dead it is reported in place of its methods.
    Class,
    /// A link in a chain that is never reported itself, such as an import.
    Link,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference {
    pub name: String,
    pub qualifier: Qualifier,
    /// The index of the enclosing definition; `None` in code that runs when the file is loaded.
    pub from: Option<usize>,
}

impl Reference {
    /// Each distinct word of a text, as a reference from code that always runs.
    pub fn each_word(text: &[u8], qualifier: &Qualifier) -> Vec<Self> {
        let words: BTreeSet<&[u8]> = super::text::words(text).map(|(_, word)| word).collect();
        words
            .into_iter()
            .map(|word| Self {
                name: String::from_utf8_lossy(word).into_owned(),
                qualifier: qualifier.clone(),
                from: None,
            })
            .collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Qualifier {
    /// The name alone.
    Bare,
    /// After a word that may be an import or a value.
    Word(String),
    /// After a value.
    Member,
    /// Where syntax cannot say what is meant, such as a directive.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RootKind {
    /// Alive whatever refers to it.
    Root,
    /// Alive when live code refers to it.
    Referenced,
    /// Alive with its owner, because outside code may call it. `expected` is set for a name that such code is
    /// known to call; any other earns a note when nothing mentions it.
    WithOwner { expected: bool },
}
