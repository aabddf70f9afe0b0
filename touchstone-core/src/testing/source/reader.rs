//! Reads what each function of a test file demands, with the help of a framework's [`TestSyntax`].

use std::collections::HashSet;
use std::ops::Range;

use super::terms::{Terms, TestFile};
use super::{Demand, Form, Skip, Unit, Words};
use crate::language::{Node, Syntax, line_of, walk};
use crate::testing::{Mark, Strength, TestSyntax, TestUnit};

/// The units of some files that belong together.
pub(crate) fn units(rules: &dyn TestSyntax, files: &[Syntax]) -> Vec<Unit> {
    let units = read(rules, files, &HashSet::new());
    // A call of a helper that asserts is a demand too, and only now is it known which helpers do.
    let asserting = units.iter().filter(|unit| !unit.is_test && unit.count_of(Form::Assertion) > 0);
    let helpers: HashSet<String> = asserting.map(|unit| unit.name.clone()).collect();
    if helpers.is_empty() { units } else { read(rules, files, &helpers) }
}

fn read(rules: &dyn TestSyntax, files: &[Syntax], helpers: &HashSet<String>) -> Vec<Unit> {
    let mut units = Vec::new();
    for syntax in files {
        let found = rules.units(syntax);
        let is_shared = !found.iter().any(|unit| unit.is_test && unit.outer_skips.is_empty());
        for unit in &found {
            units.push(Unit { is_shared, ..UnitReader::new(TestFile { rules, syntax }, helpers).read(unit) });
        }
    }
    units
}

struct PlacedDemand {
    range: Range<usize>,
    demand: Demand,
}

struct Exit {
    line: u32,
    offset: usize,
    /// The block that it stands in.
    block: Range<usize>,
}

/// Collects the marks of one unit, in the order of its source.
struct UnitReader<'a> {
    file: TestFile<'a>,
    helpers: &'a HashSet<String>,
    demands: Vec<PlacedDemand>,
    skips: Vec<Skip>,
    exits: Vec<Exit>,
    /// The parts in which a failure is caught.
    swallowed: Vec<Range<usize>>,
    /// The parts that run only under a condition.
    guarded: Vec<Range<usize>>,
    loops: Vec<Range<usize>>,
}

impl<'a> UnitReader<'a> {
    fn new(file: TestFile<'a>, helpers: &'a HashSet<String>) -> Self {
        Self {
            file,
            helpers,
            demands: Vec::new(),
            skips: Vec::new(),
            exits: Vec::new(),
            swallowed: Vec::new(),
            guarded: Vec::new(),
            loops: Vec::new(),
        }
    }

    fn read(mut self, unit: &TestUnit<'_>) -> Unit {
        let TestFile { rules, syntax } = self.file;
        let line = line_of(unit.node.child_by_field_name("definition").unwrap_or(unit.node));
        self.skips.extend(unit.outer_skips.iter().map(|&is_conditional| Skip { line, is_conditional }));
        walk(unit.node, |step| {
            for mark in rules.marks(step, syntax) {
                self.note(mark, step.node, step.parent().unwrap_or(step.node));
            }
            true
        });

        let Terms { names, literals } = self.file.terms(&[unit.node]);
        let setting = self.outside_the_demands(literals.clone());
        let mut words: Words = names.into_iter().chain(literals).collect();
        words.extend(rules.mentions(unit.node, syntax).into_iter().map(Into::into));
        Unit {
            path: syntax.path.clone(),
            containers: unit.containers.clone(),
            name: unit.name.clone(),
            symbol: [&unit.containers[..], std::slice::from_ref(&unit.name)].concat().join("::"),
            line,
            is_test: unit.is_test,
            is_shared: false,
            words,
            setting,
            exits: self.exits.iter().filter(|exit| self.is_early(exit)).map(|exit| exit.line).collect(),
            skips: self.skips,
            demands: self.demands.into_iter().map(|placed| placed.demand).collect(),
        }
    }

    fn note(&mut self, mark: Mark<'_>, node: Node<'_>, parent: Node<'_>) {
        let file = self.file;
        match mark {
            Mark::Claim(claim) => self.add(node, file.assertion(node, &claim)),
            Mark::Call { name, arguments } => {
                if self.helpers.contains(name) {
                    self.add(node, file.demand(Form::Helper, node, &arguments));
                }
            }
            Mark::Row(cells) => {
                // A computed item is no case of its own.
                let is_written_out = |cell: &Node<'_>| !file.values(*cell).is_empty() || cell.child_count() < 4;
                if !self.is_in_a_row(node) && cells.iter().any(is_written_out) {
                    self.add(node, file.demand(Form::Row, node, &cells));
                }
            }
            Mark::Expectation(value) => {
                if !self.is_in_a_row(node) {
                    self.add(node, file.demand(Form::Expectation, node, &[value]));
                }
            }
            Mark::Skip { is_conditional } => {
                let is_conditional = is_conditional || is_in(&self.guarded, node);
                self.skips.push(Skip { line: line_of(node), is_conditional });
            }
            Mark::Exit => {
                self.exits.push(Exit { line: line_of(node), offset: node.start_byte(), block: parent.byte_range() });
            }
            Mark::Swallow(part) => self.swallowed.push(part.byte_range()),
            Mark::Guard(part) => {
                // In a loop, a condition usually chooses by the case at hand, and then guards nothing.
                let condition = node.child_by_field_name("condition");
                if !is_in(&self.loops, node) || condition.is_some_and(|test| file.terms(&[test]).is_constant()) {
                    self.guarded.push(part.byte_range());
                }
            }
            Mark::Loop => self.loops.push(node.byte_range()),
        }
    }

    fn add(&mut self, node: Node<'_>, mut demand: Demand) {
        demand.is_guarded = is_in(&self.guarded, node);
        if is_in(&self.swallowed, node) {
            demand.strength = Strength::Vacuous;
        }
        self.demands.push(PlacedDemand { range: node.byte_range(), demand });
    }

    fn is_in_a_row(&self, node: Node<'_>) -> bool {
        self.demands.iter().any(|placed| placed.demand.form == Form::Row && placed.range.contains(&node.start_byte()))
    }

    /// An exit is early if a check follows it, unless it only ends a branch that has made a check of its own.
    fn is_early(&self, exit: &Exit) -> bool {
        let checks = || self.demands.iter().filter(|placed| !placed.demand.form.is_data()).map(|placed| &placed.range);
        let is_in_a_branch = checks().any(|check| check.start > exit.block.end);
        let follows_a_check = checks().any(|check| check.start < exit.offset && exit.block.start < check.end);
        let ends_a_checked_branch = is_in_a_branch && follows_a_check;
        checks().any(|check| check.start > exit.offset) && !ends_a_checked_branch
    }

    /// Takes one copy of each demand's literals out of all the unit's.
    fn outside_the_demands(&self, mut literals: Vec<String>) -> Words {
        for literal in self.demands.iter().flat_map(|placed| &placed.demand.literals) {
            if let Some(position) = literals.iter().position(|other| other == literal) {
                literals.swap_remove(position);
            }
        }
        literals.into_iter().collect()
    }
}

fn is_in(parts: &[Range<usize>], node: Node<'_>) -> bool {
    parts.iter().any(|part| part.contains(&node.start_byte()))
}
