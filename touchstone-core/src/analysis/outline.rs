//! What is kept of a file once its syntax tree is dropped.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use super::complexity::{Counts, count};
use crate::language::{Broken, Declaration, Language, Position, Role, Syntax, Token, line_of, position, walk};

pub struct Outline {
    pub path: String,
    pub source: Arc<[u8]>,
    pub parts: Vec<Part>,
    pub broken: Vec<Broken>,
}

/// How much of each part is worked out. Each level has all of the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Counts,
    Code,
    Words,
}

pub struct Part {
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

#[derive(Clone, Copy)]
pub struct Word {
    pub hash: u64,
    pub line: u32,
    /// How many blocks that opened on an earlier line it is in.
    pub depth: u16,
    pub kind: WordKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Text,
    /// A local variable, numbered in the order in which the variables first appear.
    Local(u16),
    /// The start of a node. It keeps apart code that has the same words and another structure.
    Structure,
}

pub fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Part {
    pub fn base_symbol(&self) -> &str {
        self.symbol.split('#').next().unwrap_or_default()
    }
}

impl Outline {
    pub fn new(language: &dyn Language, path: &str, source: Arc<[u8]>, detail: Detail) -> Self {
        let file = language.parse(path, source);
        let mut seen: HashMap<String, u32> = HashMap::new();
        let mut parts = Vec::new();
        for declaration in language.complexity().declarations(&file) {
            let mut part = outline_part(language, &declaration, &file, detail);
            let times = *seen.entry(part.symbol.clone()).and_modify(|times| *times += 1).or_insert(1);
            if times > 1 && !part.symbol.is_empty() {
                part.symbol = format!("{}#{times}", part.symbol);
            }
            parts.push(part);
        }
        Self { path: file.path, source: file.source, parts, broken: file.broken }
    }

    /// The innermost part that holds a byte.
    pub fn part_at(&self, offset: usize) -> Option<&Part> {
        let started = self.parts.partition_point(|part| part.range.start <= offset);
        self.parts[..started].iter().rfind(|part| part.range.contains(&offset))
    }
}

fn outline_part(language: &dyn Language, declaration: &Declaration<'_>, file: &Syntax, detail: Detail) -> Part {
    let (rules, for_comparing) = (language.complexity(), detail == Detail::Words);
    let locals = if for_comparing { rules.locals(declaration, file) } else { Default::default() };
    let (mut numbers, mut wrappers) = (HashMap::new(), Vec::new());
    let (mut words, mut spelling) = (Vec::new(), Vec::new());
    walk(declaration.node, |step| {
        if detail == Detail::Counts {
            return false;
        }
        let token = rules.token(step);
        while wrappers.last().is_some_and(|&end| end <= step.node.start_byte()) {
            wrappers.pop();
        }
        wrappers.extend((token == Token::Wrapper).then(|| step.node.end_byte()));
        if matches!(token, Token::Layout | Token::Wrapper) {
            return token == Token::Wrapper;
        }
        let is_word = token != Token::Other || step.node.child_count() == 0;
        let bytes = &file.source[step.node.byte_range()];
        if is_word {
            spelling.extend(bytes.iter().filter(|&&byte| byte != b'\r').chain(&[0]));
        }
        if for_comparing {
            let (hash, kind) = match token {
                _ if !is_word => (hash_of((step.kind, step.ancestors.len() - wrappers.len())), WordKind::Structure),
                Token::Variable if locals.contains(file.text(step.node)) => {
                    let next = numbers.len() as u16;
                    (hash_of(bytes), WordKind::Local(*numbers.entry(bytes).or_insert(next)))
                }
                _ => (hash_of(bytes), WordKind::Text),
            };
            let line = line_of(step.node);
            let earlier = step.ancestors.iter().filter(|outer| line_of(**outer) < line);
            let depth = earlier.filter(|outer| rules.is_block(**outer)).count() as u16;
            words.push(Word { hash, line, depth, kind });
        }
        !is_word
    });

    let is_function = declaration.role != Role::Other;
    Part {
        symbol: declaration.symbol.clone(),
        role: declaration.role,
        range: declaration.node.byte_range(),
        start: position(declaration.node.start_position()),
        end: position(declaration.node.end_position()),
        code: blake3::hash(&spelling).to_hex()[..16].to_owned(),
        counts: if is_function { count(rules, declaration, file) } else { Counts::default() },
        line: line_of(declaration.name.unwrap_or(declaration.node)),
        body_start: is_function.then(|| language.coverage().body_start(declaration.node, file)).flatten(),
        name: declaration.name.map(|name| hash_of(&file.source[name.byte_range()])),
        words,
    }
}
