//! Writes one file with all its mutants, each under a switch. Line directives keep every line's number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use touchstone_core::language::{Edit, Node, Syntax};

use super::copies::{function_of, label_suffixes, redeclarations, result_assignments};
use super::units::{Shape, Unit, around, written_type};
use crate::probe::{PROBE, imports, loop_counters};
use touchstone_core::language::probe::{Splice, insertion, spliced};

/// The compiler's time grows faster than a function's size, so mutants past this many bytes of copies are left out.
const COPIES_PER_DECLARATION: usize = 1 << 20;

/// The value of the switch for a mutant. 0 is for none.
pub fn number(mutant: usize) -> usize {
    mutant + 1
}

/// How many sites that many mutants can have: an even one for each unit, and an odd one for each statement in it.
pub fn most_sites(mutants: usize) -> usize {
    2 * number(mutants)
}

#[derive(Default)]
pub struct Weave {
    pub text: Vec<u8>,
    pub woven: Vec<WovenMutant>,
}

pub struct WovenMutant {
    pub mutant: usize,
    pub site: usize,
    /// Its copy in the text, and the part of that which the edit is answerable for.
    pub copy: Range<usize>,
    pub holder: Range<usize>,
    /// The lines of the declaration that it is in.
    pub lines: Range<u32>,
}

/// Text to insert, with the mutants in it placed relative to its start.
#[derive(Default)]
struct Piece(Weave);

impl Piece {
    fn push(&mut self, text: &str) {
        self.0.text.extend_from_slice(text.as_bytes());
    }

    fn append(&mut self, other: Self) {
        let shift = |range: Range<usize>| range.start + self.0.text.len()..range.end + self.0.text.len();
        let moved = other.0.woven.into_iter().map(|woven| WovenMutant {
            copy: shift(woven.copy),
            holder: shift(woven.holder),
            ..woven
        });
        self.0.woven.extend(moved.collect::<Vec<_>>());
        self.0.text.extend(other.0.text);
    }
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self(Weave { text: text.into(), woven: Vec::new() })
    }
}

/// Where a piece goes. At one offset, inner units end first and outer ones start first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Plain,
    Close(usize, Reverse<Shape>),
    Open(Reverse<usize>, Shape),
}

struct Weaver<'t> {
    file: &'t Syntax,
    counters: Vec<Splice>,
    pieces: Vec<(usize, Turn, Piece)>,
}

/// A mutant that cannot be woven is absent from the result. `None` when there is nothing to add to the file.
pub fn weave(file: &Syntax, mutants: &[(usize, &Edit)], probe_path: &str) -> Option<Weave> {
    let mut weaver = Weaver { file, counters: loop_counters(file), pieces: Vec::new() };
    let mut by_unit: BTreeMap<_, Vec<(usize, &Edit, Unit<'_>)>> = BTreeMap::new();
    let mut copied: HashMap<Range<u32>, usize> = HashMap::new();
    for &(mutant, edit) in mutants {
        let Some(unit) = around(&edit.range, file) else { continue };
        let bytes = copied.entry(declaration_lines(unit.node, file)).or_default();
        let can_be_copied = unit.shape != Shape::List || result_assignments(unit.node, file).is_some();
        if can_be_copied && *bytes + unit.range().len() <= COPIES_PER_DECLARATION {
            *bytes += unit.range().len();
            by_unit
                .entry((unit.node.start_byte(), unit.node.end_byte(), unit.shape))
                .or_default()
                .push((mutant, edit, unit));
        }
    }
    by_unit.values().for_each(|members| weaver.switch(members));
    let Weaver { mut pieces, mut counters, .. } = weaver;
    if pieces.is_empty() && counters.is_empty() {
        return None;
    }
    counters.push(imports(&file.source, &[(PROBE.to_owned(), probe_path.to_owned())]));
    pieces.extend(counters.iter().map(|(range, text)| (range.start, Turn::Plain, Piece::from(text.as_str()))));
    pieces.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let (mut whole, mut at) = (Piece::default(), 0);
    for (offset, _, piece) in pieces {
        whole.0.text.extend_from_slice(&file.source[std::mem::replace(&mut at, offset)..offset]);
        whole.append(piece);
    }
    whole.0.text.extend_from_slice(&file.source[at..]);
    Some(whole.0)
}

impl Weaver<'_> {
    /// Puts the mutated copies of one unit before it.
    fn switch(&mut self, members: &[(usize, &Edit, Unit<'_>)]) {
        let (file, unit) = (self.file, members[0].2);
        let (range, unit_site) = (unit.range(), 2 * number(members[0].0));
        let function = function_of(unit.node).filter(|_| unit.shape == Shape::List);
        let again = if unit.shape == Shape::List { redeclarations(unit.node, file) } else { String::new() };
        let value_type = unit.node.parent().and_then(|list| written_type(list.parent()?, file)).unwrap_or_default();
        let mut open = Piece::from(&*match unit.shape {
            Shape::Boolean => format!("({PROBE}.At({unit_site}) < 0 || "),
            Shape::Value => format!("func() {value_type} {{ {PROBE}.At({unit_site}); "),
            Shape::Statement | Shape::List => String::new(),
        });
        let mut sites = HashMap::new();
        for (index, &(mutant, edit, Unit { holder, .. })) in members.iter().enumerate() {
            // A probe at the statement itself tells an unreached mutant from a survivor. A jump could pass it by.
            let own_probe = unit.shape == Shape::List && holder.parent() == Some(unit.node);
            let site =
                if own_probe { *sites.entry(holder.start_byte()).or_insert(2 * number(mutant) + 1) } else { unit_site };
            let is_on = format!("{PROBE}.Active == {}", number(mutant));
            let probe = if index == 0 { format!("{PROBE}.At({unit_site}); ") } else { String::new() };
            let (before, after) = match (unit.shape, function) {
                (Shape::Boolean, _) => (format!("{is_on} && ("), ") || "),
                (Shape::Value, _) => (format!("if {is_on} {{ return func() {value_type} {{ return ("), ") }() }; "),
                (_, Some(function)) if function.child_by_field_name("result").is_none() => {
                    (format!("if {probe}{is_on} {{ {again}"), "; return } else ")
                }
                _ => (format!("if {probe}{is_on} {{ {again}"), " } else "),
            };
            // The compiler counts columns only up to 255, so an error is told apart by a line of its own.
            open.push(&(before + "\n"));
            open.append(self.copy(unit, holder, mutant, edit, site));
            open.push(after);
        }
        let all_off =
            || members.iter().map(|member| format!("{PROBE}.Active != {} && ", number(member.0))).collect::<String>();
        let (before, after) = match unit.shape {
            Shape::Boolean => (all_off() + "(", "))"),
            Shape::Value => ("return (".to_owned(), ") }()"),
            // A function's own statements stay in its scope, after copies that never fall through to them.
            _ if function.is_some() => ("{}; ".to_owned(), ""),
            _ => (format!("{{ {again}"), " }"),
        };
        open.push(&(before + "\n" + &line_directive(unit.node)));
        self.pieces.push((range.start, Turn::Open(Reverse(range.len()), unit.shape), open));
        self.pieces.push((range.end, Turn::Close(range.len(), Reverse(unit.shape)), after.into()));
        for (start, site) in sites {
            let turn = Turn::Open(Reverse(range.len()), Shape::Statement);
            self.pieces.push((start, turn, format!("{PROBE}.At({site}); ").as_str().into()));
        }
    }

    fn copy(&self, unit: Unit<'_>, holder: Node<'_>, mutant: usize, edit: &Edit, site: usize) -> Piece {
        let (file, range) = (self.file, unit.range());
        let mut splices = label_suffixes(unit.node, number(mutant), file);
        splices.extend(self.counters.iter().filter(|(at, _)| range.start < at.start && at.start < range.end).cloned());
        splices.extend(
            (unit.shape == Shape::List).then(|| result_assignments(unit.node, file)).flatten().unwrap_or_default(),
        );
        splices.retain(|(at, _)| at.end <= edit.range.start || edit.range.end <= at.start);
        splices.extend([
            (edit.range.clone(), edit.replacement.clone()),
            insertion(range.start, line_directive(unit.node)),
        ]);
        let growth = |splice: &Splice| splice.1.len() as isize - splice.0.len() as isize;
        let moved = |offset: usize| {
            let earlier = splices.iter().filter(|(at, _)| at.start < offset);
            (offset - range.start).saturating_add_signed(earlier.map(growth).sum())
        };
        let holder = moved(holder.start_byte())..moved(holder.end_byte());
        let text = spliced(&file.source, range, &mut splices);
        let woven =
            WovenMutant { mutant, site, copy: 0..text.len(), holder, lines: declaration_lines(unit.node, file) };
        Piece(Weave { text, woven: vec![woven] })
    }
}

fn line_directive(node: Node<'_>) -> String {
    format!("/*line :{}:{}*/", node.start_position().row + 1, node.start_position().column + 1)
}

fn declaration_lines(node: Node<'_>, file: &Syntax) -> Range<u32> {
    let declaration = file.tree.root_node().child_with_descendant(node).unwrap_or(node);
    declaration.start_position().row as u32 + 1..declaration.end_position().row as u32 + 2
}
