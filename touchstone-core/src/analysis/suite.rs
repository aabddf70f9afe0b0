//! What is kept of a test file once its syntax tree is dropped: what each of its functions demands.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::language::{Claim, Mark, Node, Strength, Syntax, TestSyntax, TestUnit, line_of, walk};
use crate::model::spaced;

pub type Words = BTreeSet<String>;

#[derive(Debug, Clone)]
pub struct Unit {
    pub path: String,
    pub symbol: String,
    pub line: u32,
    pub is_test: bool,
    /// It stands in a file with no test that always runs, so other files may use it.
    pub is_shared: bool,
    /// Its names and literals.
    pub words: Words,
    /// The literals outside its demands.
    pub setting: Words,
    pub demands: Vec<Demand>,
    /// The line of each, and whether it has a condition.
    pub skips: Vec<(u32, bool)>,
    /// The lines that leave before a later assertion, with no failure of their own.
    pub exits: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Assertion,
    /// Only stops a test whose set-up failed.
    Plumbing,
    /// A call to a helper that asserts.
    Helper,
    Row,
    Expectation,
}

#[derive(Debug, Clone)]
pub struct Demand {
    pub form: Form,
    pub line: u32,
    pub text: String,
    pub words: Words,
    pub literals: Words,
    /// The expected values, in order.
    pub values: Vec<String>,
    /// Its values are a list of arguments or columns, to which more can be added.
    pub is_open: bool,
    pub strength: Strength,
    /// It runs only under a condition that no table's case decides.
    pub is_guarded: bool,
}

impl Unit {
    pub fn name(&self) -> &str {
        self.symbol.rsplit(':').next().unwrap_or_default()
    }
}

/// The units of some files that belong together.
pub fn units(rules: &dyn TestSyntax, files: &[Syntax]) -> Vec<Unit> {
    let read = |helpers: &HashSet<String>| -> Vec<Unit> {
        let of_file = |file| {
            let (reader, units) = (Reader { rules, file, helpers }, rules.units(file));
            let is_shared = !units.iter().any(|unit| unit.is_test && unit.outer_skips.is_empty());
            units.iter().map(|unit| Unit { is_shared, ..reader.unit(unit) }).collect::<Vec<_>>()
        };
        files.iter().flat_map(of_file).collect()
    };
    let first = read(&HashSet::new());
    let asserts = |unit: &&Unit| !unit.is_test && unit.demands.iter().any(|demand| demand.form == Form::Assertion);
    let helpers: HashSet<String> = first.iter().filter(asserts).map(|unit| unit.name().to_owned()).collect();
    if helpers.is_empty() { first } else { read(&helpers) }
}

struct Reader<'a> {
    rules: &'a dyn TestSyntax,
    file: &'a Syntax,
    helpers: &'a HashSet<String>,
}

#[derive(Default)]
struct Terms {
    names: Vec<String>,
    literals: Vec<String>,
}

impl Reader<'_> {
    fn unit(&self, unit: &TestUnit<'_>) -> Unit {
        let line = line_of(unit.node.child_by_field_name("definition").unwrap_or(unit.node));
        let (mut demands, mut skips) =
            (Vec::new(), Vec::from_iter(unit.outer_skips.iter().map(|&conditional| (line, conditional))));
        let (mut swallowed, mut guarded, mut loops, mut exits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let is_in = |parts: &[Range<usize>], node: Node<'_>| parts.iter().any(|part| part.contains(&node.start_byte()));
        walk(unit.node, |step| {
            let node = step.node;
            for mark in self.rules.marks(step, self.file) {
                let is_in_row = || {
                    demands
                        .iter()
                        .any(|(at, d): &(Range<usize>, Demand)| d.form == Form::Row && at.contains(&node.start_byte()))
                };
                let mut demand = match mark {
                    Mark::Claim(claim) => self.claim(node, &claim),
                    Mark::Call { name, arguments } if self.helpers.contains(name) => {
                        self.data(Form::Helper, node, &arguments)
                    }
                    // A computed item is no case of its own.
                    Mark::Row(cells)
                        if !is_in_row()
                            && cells.iter().any(|cell| !self.values(*cell).is_empty() || cell.child_count() < 4) =>
                    {
                        self.data(Form::Row, node, &cells)
                    }
                    Mark::Expectation(value) if !is_in_row() => self.data(Form::Expectation, node, &[value]),
                    other => {
                        match other {
                            Mark::Skip { is_conditional } => {
                                skips.push((line_of(node), is_conditional || is_in(&guarded, node)))
                            }
                            Mark::Exit => exits.push((node, step.parent().unwrap_or(node).byte_range())),
                            Mark::Swallow(part) => swallowed.push(part.byte_range()),
                            Mark::Guard(part) if !is_in(&loops, node) || self.is_constant(node) => {
                                guarded.push(part.byte_range())
                            }
                            Mark::Loop => loops.push(node.byte_range()),
                            _ => {}
                        }
                        continue;
                    }
                };
                demand.is_guarded = is_in(&guarded, node);
                demand.strength = if is_in(&swallowed, node) { Strength::Vacuous } else { demand.strength };
                demands.push((node.byte_range(), demand));
            }
            true
        });
        let checks = || {
            demands.iter().filter(|(_, demand)| !matches!(demand.form, Form::Row | Form::Expectation)).map(|(at, _)| at)
        };
        let is_early = |(exit, block): &&(Node<'_>, Range<usize>)| {
            let is_conditional = block.end < checks().map(|at| at.start).max().unwrap_or(0);
            let ends_a_case =
                is_conditional && checks().any(|at| at.start < exit.start_byte() && (block.start < at.end));
            !ends_a_case && checks().any(|at| at.start > exit.start_byte())
        };
        let exits = exits.iter().filter(is_early).map(|(exit, _)| line_of(*exit)).collect();
        let (all, demands) = (self.terms(&[unit.node]), Vec::from_iter(demands.into_iter().map(|(_, demand)| demand)));
        let mut setting = all.literals.clone();
        for literal in demands.iter().flat_map(|demand| &demand.literals) {
            setting.iter().position(|other| other == literal).map(|at| setting.swap_remove(at));
        }
        Unit {
            path: self.file.path.clone(),
            symbol: unit.symbol.clone(),
            line,
            is_test: unit.is_test,
            is_shared: false,
            words: all
                .names
                .into_iter()
                .chain(all.literals)
                .chain(self.rules.mentions(unit.node, self.file).into_iter().map(Into::into))
                .collect(),
            setting: setting.into_iter().collect(),
            demands,
            skips,
            exits,
        }
    }

    fn is_constant(&self, conditional: Node<'_>) -> bool {
        conditional.child_by_field_name("condition").is_some_and(|condition| self.terms(&[condition]).names.is_empty())
    }

    fn claim(&self, node: Node<'_>, claim: &Claim<'_>) -> Demand {
        let terms: Vec<Terms> = claim.operands.iter().map(|operand| self.terms(&[*operand])).collect();
        let is_constant = |index: &usize| terms[*index].names.is_empty();
        let expected = claim.expected.filter(|index| *index < terms.len());
        // People put the expected value on either side.
        let expected = expected.filter(is_constant).or(expected.and((0..terms.len()).find(is_constant))).or(expected);
        let is_bare = |index: &usize| {
            terms[*index].literals.is_empty()
                && claim.operands[*index].child_count() == 0
                && self.values(claim.operands[*index]).is_empty()
        };
        let is_written_out = |index: &usize| {
            !terms[*index].literals.is_empty()
                && !self.file.text(claim.operands[*index]).starts_with(|c: char| c.is_lowercase() || c == '$')
        };
        let expected = expected.filter(is_bare).and((0..terms.len()).find(is_written_out)).or(expected);
        let mut values: Vec<String> = claim.relation.split_whitespace().map(str::to_owned).collect();
        match expected {
            Some(index) => values.extend(self.values(claim.operands[index])),
            // The only argument of a helper is what it looks at, and not what it expects.
            None if claim.strength == Strength::Partial || (claim.strength > Strength::Partial && terms.len() > 1) => {
                values.extend(claim.operands.iter().flat_map(|operand| self.values(*operand)))
            }
            None => {}
        }
        let is_tautology = match &claim.operands[..] {
            [one, other] if self.file.text(*one) == self.file.text(*other) => true,
            [_] if expected.is_some() => false,
            operands => {
                !operands.is_empty()
                    && (0..terms.len()).all(|index| is_constant(&index))
                    && claim.strength < Strength::Exact
            }
        };
        // `== true` and `== []` say hardly more than a bare truth does.
        let is_truth = expected.is_some_and(|index| {
            is_constant(&index)
                && terms[index].literals.len() < 2
                && terms[index].literals.iter().all(|one| one == "true" || one == "not")
        });
        values.extend(expected.filter(|index| is_truth && terms[*index].literals.is_empty()).map(|_| "not".to_owned()));
        values.retain(|value| value != "true");
        let strength = match claim.strength {
            _ if is_tautology => Strength::Vacuous,
            strength if is_truth => strength.min(Strength::Partial),
            strength => strength,
        };
        let form = if claim.is_plumbing { Form::Plumbing } else { Form::Assertion };
        Demand { values, strength, is_open: expected.is_none(), ..self.data(form, node, &claim.operands) }
    }

    fn data(&self, form: Form, node: Node<'_>, parts: &[Node<'_>]) -> Demand {
        let Terms { names, literals } = self.terms(parts);
        Demand {
            form,
            line: line_of(node),
            text: spaced(self.file.text(node)),
            words: names.into_iter().chain(literals.iter().cloned()).collect(),
            literals: literals.into_iter().collect(),
            values: parts.iter().flat_map(|part| self.values(*part)).collect(),
            is_open: form != Form::Expectation,
            strength: Strength::Exact,
            is_guarded: false,
        }
    }

    /// An operand's literals, or the constant or the class that it names.
    fn values(&self, operand: Node<'_>) -> Vec<String> {
        let (Terms { names, literals }, text) = (self.terms(&[operand]), self.file.text(operand));
        let is_path = text.chars().all(|c| c.is_alphanumeric() || "_.:\\".contains(c))
            && !text.starts_with(|c: char| c.is_lowercase() && text.contains('.'));
        let constant = names
            .into_iter()
            .rfind(|name| name != "class")
            .filter(|name| is_path && name.starts_with(char::is_uppercase));
        literals.into_iter().chain(constant).collect()
    }

    fn terms(&self, nodes: &[Node<'_>]) -> Terms {
        let mut terms = Terms::default();
        for node in nodes {
            walk(*node, |step| {
                let literal = self.rules.literal(step.node, self.file);
                let is_name =
                    literal.is_none() && step.node.is_named() && step.node.child_count() == 0 && !step.node.is_extra();
                terms.names.extend(is_name.then(|| self.file.text(step.node).to_owned()));
                let is_negative = step.parent().is_some_and(|outer| {
                    outer.start_byte() + 1 == step.node.start_byte() && self.file.text(outer).starts_with('-')
                });
                terms.literals.extend(
                    literal.as_ref().map(|text| if is_negative { format!("-{text}") } else { spelled_alike(text) }),
                );
                literal.is_none()
            });
        }
        terms
    }
}

/// A literal in a form that quoting, escaping and indenting do not change.
fn spelled_alike(literal: &str) -> String {
    match literal.to_lowercase().as_str() {
        "none" | "null" | "nil" => "nil".to_owned(),
        "false" => "not".to_owned(),
        "true" => "true".to_owned(),
        _ => {
            let lines = literal.replace("\\n", "\n").replace("\\t", "\t").replace(['\\', '\r'], "");
            let lines: Vec<&str> = lines.split('\n').collect();
            lines
                .iter()
                .map(|line| if lines.len() > 1 { line.trim_start() } else { line })
                .collect::<Vec<_>>()
                .join("\n")
        }
    }
}
