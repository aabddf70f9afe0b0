//! What is kept of a file once its syntax tree is dropped: its declarations, with their places, counts and words.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use super::complexity::{Counts, count};
use crate::language::text::{is_among, is_word};
use crate::language::{Broken, Declaration, Language, Position, Role, Step, Syntax, Token, line_of, position, walk};
use crate::model::RepoPath;

pub(crate) struct Outline {
    pub path: RepoPath,
    pub source: Arc<[u8]>,
    pub parts: Vec<Part>,
    pub broken: Vec<Broken>,
}

/// How much of each part is worked out. Each level has all of the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Its place and its complexity.
    Counts,
    /// The hash of its code.
    Code,
    /// Its words, which are needed to compare two versions of it.
    Words,
}

/// One declaration of a file.
pub(crate) struct Part {
    /// Unique in its file: a repeated symbol gains `#2`, `#3` and so on.
    pub symbol: String,
    pub role: Role,
    pub range: Range<usize>,
    pub start: Position,
    pub end: Position,
    /// A hash of the words alone, so it holds across formatting, comments and versions of the grammar.
    pub code: String,
    pub counts: Counts,
    /// The line of its name.
    pub line: u32,
    /// `None` where there is nothing to run.
    pub body_start: Option<Position>,
    /// The hash of its own name.
    pub name: Option<u64>,
    /// Empty below `Detail::Words`.
    pub words: Vec<Word>,
}

/// A token of the source, or the start of a node.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub hash: u64,
    pub line: u32,
    /// How many blocks that opened on an earlier line it is in.
    pub depth: u16,
    pub kind: WordKind,
    /// The hash of the `math` in `math.floor`, where that is a plain name and no variable of the function.
    pub qualifier: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WordKind {
    Text,
    /// A local variable, numbered in the order in which the variables first appear.
    Local(u16),
    /// The start of a node. It keeps apart code that has the same words and another structure.
    Structure,
    /// The same for an expression on one line, with the id of its kind. It tells `(a + b) * c` from `a + b * c`.
    Grouping(u16),
}

/// For comparing within one run. It may differ between builds, so it is never stored.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Part {
    /// The symbol without the `#2` of a repeat.
    pub(crate) fn base_symbol(&self) -> &str {
        self.symbol.split('#').next().unwrap_or_default()
    }

    /// The symbol without its class.
    pub(crate) fn own_name(&self) -> &str {
        self.base_symbol().rsplit(['.', ':']).next().unwrap_or_default()
    }

    /// The class or the type that it belongs to.
    pub(crate) fn container(&self) -> Option<&str> {
        let (container, _) = self.base_symbol().rsplit_once(['.', ':'])?;
        Some(container.trim_end_matches(':'))
    }

    /// What a message calls it.
    pub(crate) fn title(&self) -> String {
        if self.symbol.is_empty() { "this top-level code".to_owned() } else { format!("`{}`", self.symbol) }
    }
}

impl Outline {
    pub(crate) fn new(language: &dyn Language, path: &str, source: Arc<[u8]>, detail: Detail) -> Self {
        let file = language.parse(path, source);
        let mut times_seen: HashMap<String, u32> = HashMap::new();
        let mut parts = Vec::new();
        for declaration in language.complexity().declarations(&file) {
            let mut part = outline_part(language, &declaration, &file, detail);
            let times = times_seen.entry(part.symbol.clone()).or_default();
            *times += 1;
            if *times > 1 && !part.symbol.is_empty() {
                part.symbol = format!("{}#{times}", part.symbol);
            }
            parts.push(part);
        }
        Self { path: file.path, source: file.source, parts, broken: file.broken }
    }

    /// The innermost part that holds a byte.
    pub(crate) fn part_at(&self, offset: usize) -> Option<&Part> {
        let started = self.parts.partition_point(|part| part.range.start <= offset);
        self.parts[..started].iter().rfind(|part| part.range.contains(&offset))
    }
}

fn outline_part(language: &dyn Language, declaration: &Declaration<'_>, file: &Syntax, detail: Detail) -> Part {
    let mut reader = WordReader::new(language, declaration, file, detail);
    if detail != Detail::Counts {
        walk(declaration.node, |step| reader.visit(step));
    }
    let mut part = Part {
        symbol: declaration.symbol.clone(),
        role: declaration.role,
        range: declaration.node.byte_range(),
        start: position(declaration.node.start_position()),
        end: position(declaration.node.end_position()),
        code: blake3::hash(&reader.spelling).to_hex()[..16].to_owned(),
        counts: Counts::default(),
        line: line_of(declaration.name.unwrap_or(declaration.node)),
        body_start: None,
        name: declaration.name.map(|name| hash_of(&file.source[name.byte_range()])),
        words: reader.words,
    };
    if declaration.role != Role::Other {
        part.counts = count(language.complexity(), declaration, file);
        part.body_start = match declaration.role {
            Role::TopLevel => Some(part.start),
            _ => language.coverage().body_start(declaration.node, file),
        };
    }
    if part.role == Role::TopLevel && part.counts.branches.is_empty() {
        part.role = Role::Other;
    }
    part
}

/// Collects the words of one declaration as its nodes are visited.
struct WordReader<'a> {
    language: &'a dyn Language,
    file: &'a Syntax,
    detail: Detail,
    locals: HashSet<&'a str>,
    /// The number of each local variable that has appeared.
    local_numbers: HashMap<&'a [u8], u16>,
    /// Where each [`Token::Wrapper`] around the current node ends.
    wrapper_ends: Vec<usize>,
    /// The text of each token, followed by a zero byte.
    spelling: Vec<u8>,
    words: Vec<Word>,
}

impl<'a> WordReader<'a> {
    fn new(language: &'a dyn Language, declaration: &Declaration<'a>, file: &'a Syntax, detail: Detail) -> Self {
        let locals = match detail {
            Detail::Words => language.complexity().locals(declaration, file),
            Detail::Counts | Detail::Code => HashSet::new(),
        };
        Self {
            language,
            file,
            detail,
            locals,
            local_numbers: HashMap::new(),
            wrapper_ends: Vec::new(),
            spelling: Vec::new(),
            words: Vec::new(),
        }
    }

    /// Returns whether the node's children are to be visited.
    fn visit(&mut self, step: Step<'_, '_>) -> bool {
        while self.wrapper_ends.last().is_some_and(|&end| end <= step.node.start_byte()) {
            self.wrapper_ends.pop();
        }
        match self.language.complexity().token(step) {
            Token::Layout => false,
            Token::Wrapper => {
                self.wrapper_ends.push(step.node.end_byte());
                true
            }
            Token::Other if step.node.child_count() > 0 => {
                self.add_structure(step);
                true
            }
            token => {
                self.add_text(step, token);
                false
            }
        }
    }

    fn add_structure(&mut self, step: Step<'_, '_>) {
        if self.detail == Detail::Words {
            let depth_in_tree = step.ancestors.len() - self.wrapper_ends.len();
            let is_on_one_line = step.node.start_position().row == step.node.end_position().row;
            let is_expression =
                ["_operator", "_expression", "call", "attribute"].iter().any(|end| step.kind.ends_with(end));
            let kind = if is_on_one_line && is_expression {
                WordKind::Grouping(step.node.kind_id())
            } else {
                WordKind::Structure
            };
            self.add_word(step, hash_of((step.kind, depth_in_tree)), kind, None);
        }
    }

    fn add_text(&mut self, step: Step<'_, '_>, token: Token) {
        let text = &self.file.source[step.node.byte_range()];
        self.spelling.extend(text.iter().filter(|&&byte| byte != b'\r'));
        self.spelling.push(0);
        if self.detail != Detail::Words {
            return;
        }
        let kind = if token == Token::Variable && self.locals.contains(self.file.text(step.node)) {
            let next_number = self.local_numbers.len() as u16;
            WordKind::Local(*self.local_numbers.entry(text).or_insert(next_number))
        } else {
            WordKind::Text
        };
        self.add_word(step, hash_of(text), kind, self.qualifier_of(step.node.start_byte()));
    }

    fn qualifier_of(&self, offset: usize) -> Option<u64> {
        let before = &self.file.source[..offset];
        let before = before.strip_suffix(b".").or(before.strip_suffix(b"::"))?;
        let (earlier, name) = before.split_at(before.iter().rposition(|&byte| !is_word(byte)).map_or(0, |at| at + 1));
        let text = str::from_utf8(name).ok()?;
        let is_a_value = earlier.ends_with(b".") || earlier.ends_with(b"$") || self.locals.contains(text);
        if name.is_empty() || is_a_value || is_among(text, "self static parent") { None } else { Some(hash_of(name)) }
    }

    fn add_word(&mut self, step: Step<'_, '_>, hash: u64, kind: WordKind, qualifier: Option<u64>) {
        let rules = self.language.complexity();
        let line = line_of(step.node);
        let blocks = step.ancestors.iter().filter(|&&outer| line_of(outer) < line && rules.is_block(outer));
        self.words.push(Word { hash, line, depth: blocks.count() as u16, kind, qualifier });
    }
}
