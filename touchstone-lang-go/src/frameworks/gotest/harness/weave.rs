//! Rewrites a file so that it holds all its mutants, each behind a switch that is read at run time.
//!
//! Each mutant belongs to a [unit](super::units), such as a statement or a condition. A mutated copy of the unit goes
//! before the original, which stays in place. With the mutant `+=` to `-=` as number 1, `total += n` becomes:
//!
//! ```text
//! if _touchstone.At(2); _touchstone.Active == 1 {
//! /*line :7:2*/total -= n } else {
//! /*line :7:2*/total += n }
//! ```
//!
//! `Active` is the number of the mutant that is switched on. `At` records that a test reached a site, which tells which
//! tests can kill the mutants there. The line directives keep the line numbers of the original file.
//!
//! Units nest: a statement may hold a condition that has mutants too. Only the original gets those inner switches. A
//! copy needs none, since only one mutant is on at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use touchstone_core::language::splice::{Splice, insertion, spliced};
use touchstone_core::language::{Edit, Node, Syntax};
use touchstone_core::testing::switch::number_of;

use super::copies::{function_of, label_suffixes, redeclarations, result_assignments};
use super::units::{Shape, Unit, around, evident_type};
use crate::frameworks::gotest::probe::{PROBE, imports, loop_counters};

/// The compiler's time grows faster than a function's size, so mutants past this many bytes of copies are left out.
const COPIED_BYTES_PER_DECLARATION: usize = 1 << 20;

/// How many sites that many mutants can have.
pub(super) fn most_sites(mutants: usize) -> usize {
    2 * number_of(mutants)
}

/// The site at the start of a unit, which is numbered after the unit's first mutant.
fn unit_site(first_mutant: usize) -> usize {
    2 * number_of(first_mutant)
}

/// The site at one statement of a list, which is numbered after the statement's first mutant.
fn statement_site(first_mutant: usize) -> usize {
    unit_site(first_mutant) + 1
}

/// Woven text, and where its mutants are in it: a whole file, or a piece that will be inserted into one.
#[derive(Default)]
pub(super) struct Weave {
    pub text: Vec<u8>,
    pub woven: Vec<WovenMutant>,
}

pub(super) struct WovenMutant {
    pub mutant: usize,
    /// The site that a test passes whenever it reaches the mutant.
    pub site: usize,
    /// The bytes of its copy in the woven text.
    pub copy: Range<usize>,
    /// The part of that copy in which a compile error is the mutant's own fault.
    pub holder: Range<usize>,
    /// The lines of the top-level declaration that it is in.
    pub lines: Range<u32>,
}

impl Weave {
    fn plain(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), woven: Vec::new() }
    }

    fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    fn append(&mut self, other: Self) {
        let shift = self.text.len();
        for mut woven in other.woven {
            woven.copy = woven.copy.start + shift..woven.copy.end + shift;
            woven.holder = woven.holder.start + shift..woven.holder.end + shift;
            self.woven.push(woven);
        }
        self.text.extend(other.text);
    }
}

/// A mutant for which a unit was found.
struct PlacedMutant<'a> {
    index: usize,
    edit: &'a Edit,
    unit: Unit<'a>,
}

/// A piece to insert into the original file.
struct Insertion {
    offset: usize,
    order: Order,
    piece: Weave,
}

/// Orders the pieces at one offset so that they nest: inner units end first, and outer units start first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    OutsideUnits,
    UnitEnd { length: usize, shape: Reverse<Shape> },
    UnitStart { length: Reverse<usize>, shape: Shape },
}

/// Weaves the mutants, each given as its index and its edit, and adds a counter to each loop that might not end.
///
/// A mutant that cannot be woven is absent from the result. `None` when there is nothing to add to the file.
pub(super) fn weave(file: &Syntax, mutants: &[(usize, &Edit)], probe_path: &str) -> Option<Weave> {
    let counters = loop_counters(file);
    let mut insertions = Vec::new();
    for group in group_by_unit(file, mutants) {
        insertions.extend(switch(&group, &counters, file));
    }
    if insertions.is_empty() && counters.is_empty() {
        return None;
    }
    let import = imports(&file.source, &[(PROBE.to_owned(), probe_path.to_owned())]);
    for Splice { range, text } in counters.into_iter().chain([import]) {
        insertions.push(Insertion { offset: range.start, order: Order::OutsideUnits, piece: Weave::plain(text) });
    }
    Some(insert_all(&file.source, insertions))
}

/// The mutants that can be woven, in one group for each unit.
fn group_by_unit<'a>(file: &'a Syntax, mutants: &[(usize, &'a Edit)]) -> Vec<Vec<PlacedMutant<'a>>> {
    let mut groups: BTreeMap<_, Vec<PlacedMutant<'a>>> = BTreeMap::new();
    let mut copied_by_declaration: HashMap<Range<u32>, usize> = HashMap::new();
    for &(index, edit) in mutants {
        let Some(unit) = around(&edit.range, file) else { continue };
        if unit.shape == Shape::List && result_assignments(unit.node, file).is_none() {
            continue;
        }
        let copied = copied_by_declaration.entry(declaration_lines(unit.node, file)).or_default();
        let copied_with_this = *copied + unit.range().len();
        if copied_with_this > COPIED_BYTES_PER_DECLARATION {
            continue;
        }
        *copied = copied_with_this;
        let key = (unit.node.start_byte(), unit.node.end_byte(), unit.shape);
        groups.entry(key).or_default().push(PlacedMutant { index, edit, unit });
    }
    groups.into_values().collect()
}

fn insert_all(source: &[u8], mut insertions: Vec<Insertion>) -> Weave {
    insertions.sort_by_key(|insertion| (insertion.offset, insertion.order));
    let mut whole = Weave::default();
    let mut copied_until = 0;
    for insertion in insertions {
        whole.text.extend_from_slice(&source[copied_until..insertion.offset]);
        whole.append(insertion.piece);
        copied_until = insertion.offset;
    }
    whole.text.extend_from_slice(&source[copied_until..]);
    whole
}

/// The insertions that put the mutated copies of one unit before it, and choose between them and the original.
fn switch(mutants: &[PlacedMutant<'_>], counters: &[Splice], file: &Syntax) -> Vec<Insertion> {
    let unit = mutants[0].unit;
    let site = unit_site(mutants[0].index);
    let form = SwitchForm::of(unit, file);

    let mut start = Weave::plain(form.opening(site));
    // By the offset of the statement.
    let mut statement_sites = BTreeMap::new();
    for (position, mutant) in mutants.iter().enumerate() {
        // A test can enter a list and leave before the mutant's statement, so that statement gets a site of its own.
        // One under a label does not, because a jump to the label could pass the site by.
        let holder = mutant.unit.holder;
        let mutant_site = if unit.shape == Shape::List && holder.parent() == Some(unit.node) {
            *statement_sites.entry(holder.start_byte()).or_insert(statement_site(mutant.index))
        } else {
            site
        };
        if position > 0 {
            start.push(form.between_copies());
        }
        // The compiler counts columns only up to 255. Each copy starts a line, so that an error can be traced to it.
        start.push(&form.before_copy(mutant.index));
        start.push("\n");
        start.append(mutated_copy(mutant, mutant_site, counters, file));
        start.push(form.after_copy());
    }
    start.push(&form.before_original(mutants));
    start.push("\n");
    start.push(&line_directive(unit.node));

    let range = unit.range();
    let length = range.len();
    let mut insertions = vec![
        Insertion {
            offset: range.start,
            order: Order::UnitStart { length: Reverse(length), shape: unit.shape },
            piece: start,
        },
        Insertion {
            offset: range.end,
            order: Order::UnitEnd { length, shape: Reverse(unit.shape) },
            piece: Weave::plain(form.after_original()),
        },
    ];
    for (offset, site) in statement_sites {
        // Inside the list's own switch, and outside any switch within the statement.
        let order = Order::UnitStart { length: Reverse(length), shape: Shape::Statement };
        insertions.push(Insertion { offset, order, piece: Weave::plain(format!("{PROBE}.At({site}); ")) });
    }
    insertions
}

/// The Go code that goes around a unit's copies and its original.
enum SwitchForm {
    /// `(At(2) < 0 || Active == 1 && (COPY) || Active != 1 && (ORIGINAL))`. `At` never gives less than 0.
    Boolean,
    /// `func() T { At(2); if Active == 1 { return func() T { return (COPY) }() }; return (ORIGINAL) }()`
    Value { value_type: String },
    /// `if At(2); Active == 1 { COPY } else { ORIGINAL }`
    Block { redeclarations: String },
    /// `if At(2); Active == 1 { COPY; return } else {}; ORIGINAL`, which leaves the original in the function's own
    /// scope. A function that has results already ends in a `return` or the like, so its copies need none.
    FunctionBody { redeclarations: String, has_results: bool },
}

impl SwitchForm {
    fn of(unit: Unit<'_>, file: &Syntax) -> Self {
        match unit.shape {
            Shape::Boolean => Self::Boolean,
            Shape::Value => {
                let spec = unit.node.parent().and_then(|values| values.parent());
                let value_type = spec.and_then(|spec| evident_type(spec, file));
                Self::Value { value_type: value_type.unwrap_or_default() }
            }
            Shape::Statement => Self::Block { redeclarations: String::new() },
            Shape::List => {
                let redeclarations = redeclarations(unit.node, file);
                let Some(function) = function_of(unit.node) else { return Self::Block { redeclarations } };
                Self::FunctionBody { redeclarations, has_results: function.child_by_field_name("result").is_some() }
            }
        }
    }

    fn opening(&self, site: usize) -> String {
        match self {
            Self::Boolean => format!("({PROBE}.At({site}) < 0 || "),
            Self::Value { value_type } => format!("func() {value_type} {{ {PROBE}.At({site}); if "),
            Self::Block { .. } | Self::FunctionBody { .. } => format!("if {PROBE}.At({site}); "),
        }
    }

    fn before_copy(&self, mutant: usize) -> String {
        let is_on = format!("{PROBE}.Active == {}", number_of(mutant));
        match self {
            Self::Boolean => format!("{is_on} && ("),
            Self::Value { value_type } => format!("{is_on} {{ return func() {value_type} {{ return ("),
            Self::Block { redeclarations } | Self::FunctionBody { redeclarations, .. } => {
                format!("{is_on} {{ {redeclarations}")
            }
        }
    }

    fn after_copy(&self) -> &'static str {
        match self {
            Self::Boolean => ") || ",
            Self::Value { .. } => ") }() }; ",
            Self::FunctionBody { has_results: false, .. } => "; return } else ",
            Self::Block { .. } | Self::FunctionBody { .. } => " } else ",
        }
    }

    fn between_copies(&self) -> &'static str {
        match self {
            Self::Boolean => "",
            Self::Value { .. } | Self::Block { .. } | Self::FunctionBody { .. } => "if ",
        }
    }

    fn before_original(&self, mutants: &[PlacedMutant<'_>]) -> String {
        match self {
            Self::Boolean => {
                let mut all_are_off = String::new();
                for mutant in mutants {
                    all_are_off.push_str(&format!("{PROBE}.Active != {} && ", number_of(mutant.index)));
                }
                all_are_off + "("
            }
            Self::Value { .. } => "return (".to_owned(),
            Self::Block { redeclarations } => format!("{{ {redeclarations}"),
            Self::FunctionBody { .. } => "{}; ".to_owned(),
        }
    }

    fn after_original(&self) -> &'static str {
        match self {
            Self::Boolean => "))",
            Self::Value { .. } => ") }()",
            Self::Block { .. } => " }",
            Self::FunctionBody { .. } => "",
        }
    }
}

/// The text of a mutant's unit, with its edit applied.
fn mutated_copy(mutant: &PlacedMutant<'_>, site: usize, counters: &[Splice], file: &Syntax) -> Weave {
    let unit = mutant.unit;
    let edit = mutant.edit;
    let range = unit.range();

    let mut splices = label_suffixes(unit.node, number_of(mutant.index), file);
    for counter in counters {
        if range.start < counter.range.start && counter.range.start < range.end {
            splices.push(counter.clone());
        }
    }
    if unit.shape == Shape::List {
        splices.extend(result_assignments(unit.node, file).unwrap_or_default());
    }
    // Splices must not overlap, and the mutant's edit takes precedence.
    splices.retain(|splice| splice.range.end <= edit.range.start || edit.range.end <= splice.range.start);
    splices.push(Splice { range: edit.range.clone(), text: edit.replacement.clone() });
    splices.push(insertion(range.start, line_directive(unit.node)));

    let holder_start = offset_in_copy(unit.holder.start_byte(), range.start, &splices);
    let holder_end = offset_in_copy(unit.holder.end_byte(), range.start, &splices);
    let text = spliced(&file.source, range, &mut splices);
    let woven = WovenMutant {
        mutant: mutant.index,
        site,
        copy: 0..text.len(),
        holder: holder_start..holder_end,
        lines: declaration_lines(unit.node, file),
    };
    Weave { text, woven: vec![woven] }
}

/// Where an offset of the file ends up in a copy that starts at `copy_start`, once the splices are applied.
fn offset_in_copy(offset: usize, copy_start: usize, splices: &[Splice]) -> usize {
    let mut added = 0;
    let mut removed = 0;
    for Splice { range: replaced, text: replacement } in splices {
        if replaced.start < offset {
            added += replacement.len();
            removed += replaced.len();
        }
    }
    (offset - copy_start + added).saturating_sub(removed)
}

/// Tells the compiler that the text which follows stands where this node does in the original file.
fn line_directive(node: Node<'_>) -> String {
    let start = node.start_position();
    format!("/*line :{}:{}*/", start.row + 1, start.column + 1)
}

/// The lines of the top-level declaration around a node, counted from 1.
fn declaration_lines(node: Node<'_>, file: &Syntax) -> Range<u32> {
    let declaration = file.tree.root_node().child_with_descendant(node).unwrap_or(node);
    let first = declaration.start_position().row as u32 + 1;
    let last = declaration.end_position().row as u32 + 1;
    first..last + 1
}
