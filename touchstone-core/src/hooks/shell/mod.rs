//! Follows a command line as bash would run it, through every state that it might pass through.

mod builtins;
pub mod options;
mod words;
mod wrappers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brush_parser::ast::{self, AndOr, Command, CompoundCommand, CompoundList, Pipeline};
use brush_parser::{Parser, ParserOptions};

pub use self::words::{UNKNOWN, is_known};
use super::acts::Plans;
use crate::host::checkout::normalized;

/// Past this many possible states, they are merged into one in which little is known.
const MOST_STATES: usize = 24;
/// Of scripts within scripts, and of functions that call functions.
const DEEPEST: usize = 16;
const LONGEST_COMMAND: usize = 1 << 20;

/// What is known at one point of the line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub folder: Option<PathBuf>,
    /// The stack of `pushd`.
    folders: Vec<Option<PathBuf>>,
    pub variables: BTreeMap<String, String>,
    pipefail: bool,
    /// What earlier commands will have done to repositories.
    pub plans: Plans,
}

impl State {
    pub fn new(folder: &Path, home: Option<&Path>) -> Self {
        let variables = home.map(|home| ("HOME".to_owned(), home.to_string_lossy().into_owned())).into_iter().collect();
        Self { folder: Some(folder.to_owned()), variables, ..Self::default() }
    }

    /// `None` where the word, or the folder that it is relative to, is not known.
    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let folder = self.folder.as_deref().or(word.starts_with('/').then_some(Path::new("/")));
        folder.filter(|_| is_known(word)).map(|folder| normalized(&folder.join(word)))
    }
}

/// A program that would be started.
pub struct Call<'a> {
    /// Its name without the folder.
    pub program: &'a str,
    pub args: &'a [String],
    /// A pipe hides its exit status.
    pub is_piped: bool,
}

pub enum Status {
    Succeeds,
    Fails,
    Unknown,
    /// An alias has this script run in its place.
    Runs(String),
}

pub trait Observer {
    fn call(&mut self, call: &Call<'_>, state: &mut State) -> Status;
    fn redirect(&mut self, path: PathBuf);
    fn unparsed(&mut self, script: &str, state: &State);
}

/// The states in which a command may end.
#[derive(Default)]
struct Ends {
    ok: Vec<State>,
    failed: Vec<State>,
}

impl Ends {
    fn either(states: Vec<State>) -> Self {
        Self { ok: states.clone(), failed: states }
    }

    fn all(self) -> Vec<State> {
        merged(self.ok, self.failed)
    }

    fn add(&mut self, other: Self) {
        self.ok = merged(std::mem::take(&mut self.ok), other.ok);
        self.failed = merged(std::mem::take(&mut self.failed), other.failed);
    }

    /// A child shell keeps its folder and variables to itself, but not what it does to a repository.
    fn outside(self, outer: &State) -> Self {
        let leave = |states: Vec<State>| {
            states.into_iter().map(|inner| State { plans: inner.plans, ..outer.clone() }).collect()
        };
        Self { ok: merged(Vec::new(), leave(self.ok)), failed: merged(Vec::new(), leave(self.failed)) }
    }
}

fn merged(mut states: Vec<State>, more: Vec<State>) -> Vec<State> {
    for state in more {
        if !states.contains(&state) {
            states.push(state);
        }
    }
    if states.len() > MOST_STATES {
        let mut one = states.swap_remove(0);
        one.variables.retain(|name, value| states.iter().all(|other| other.variables.get(name) == Some(value)));
        one.folder = one
            .folder
            .take()
            .filter(|folder| states.iter().all(|s| s.folder.as_ref() == Some(folder) && s.plans == one.plans));
        one.pipefail &= states.iter().all(|other| other.pipefail);
        return vec![one];
    }
    states
}

pub fn follow(script: &str, state: State, observer: &mut dyn Observer) {
    // A line that reads PIPESTATUS has not lost the status.
    let reads_statuses = script.contains("${PIPESTATUS[");
    Walker { observer, functions: BTreeMap::new(), depth: 0, is_piped: false, reads_statuses, input: None }
        .script(script, state);
}

struct Walker<'a> {
    observer: &'a mut dyn Observer,
    functions: BTreeMap<String, CompoundCommand>,
    depth: usize,
    is_piped: bool,
    reads_statuses: bool,
    /// The text that the last command left for the next one to read.
    input: Option<String>,
}

impl Walker<'_> {
    fn script(&mut self, script: &str, state: State) -> Ends {
        let is_readable = self.depth < DEEPEST && script.len() <= LONGEST_COMMAND;
        let parse = || Parser::new(script.as_bytes(), &ParserOptions::default()).parse_program().ok();
        let Some(program) = is_readable.then(parse).flatten() else {
            self.observer.unparsed(script, &state);
            return Ends::either(vec![state]);
        };
        self.depth += 1;
        let start = Ends { ok: vec![state], failed: Vec::new() };
        let ends = program.complete_commands.iter().fold(start, |ends, list| self.list(list, ends.all()));
        self.depth -= 1;
        ends
    }

    fn list(&mut self, list: &CompoundList, states: Vec<State>) -> Ends {
        let mut ends = Ends { ok: states, failed: Vec::new() };
        for ast::CompoundListItem(chain, separator) in &list.0 {
            ends = match separator {
                ast::SeparatorOperator::Sequence => self.chain(chain, ends.all()),
                ast::SeparatorOperator::Async => {
                    Ends::either(self.apart(ends.all(), |w, s| w.chain(chain, vec![s])).all())
                }
            };
        }
        ends
    }

    fn apart(&mut self, states: Vec<State>, mut run: impl FnMut(&mut Self, State) -> Ends) -> Ends {
        let mut ends = Ends::default();
        states.into_iter().for_each(|state| ends.add(run(self, state.clone()).outside(&state)));
        ends
    }

    fn chain(&mut self, chain: &ast::AndOrList, states: Vec<State>) -> Ends {
        let mut ends = self.pipeline(&chain.first, states);
        for link in &chain.additional {
            let next = match link {
                AndOr::And(pipeline) => self.pipeline(pipeline, std::mem::take(&mut ends.ok)),
                AndOr::Or(pipeline) => self.pipeline(pipeline, std::mem::take(&mut ends.failed)),
            };
            ends.add(next);
        }
        ends
    }

    fn pipeline(&mut self, pipeline: &Pipeline, mut states: Vec<State>) -> Ends {
        self.input = None;
        let ends = if let [only] = &pipeline.seq[..] {
            self.command(only, states)
        } else {
            let was_piped = self.is_piped;
            for (index, command) in pipeline.seq.iter().enumerate() {
                let hides = index + 1 < pipeline.seq.len() && !self.reads_statuses;
                let run = |walker: &mut Self, state: State| {
                    walker.is_piped = was_piped || (hides && !state.pipefail);
                    Ends::either(merged(vec![], walker.command(command, vec![state]).all()))
                };
                states = self.apart(states, run).all();
            }
            self.is_piped = was_piped;
            Ends::either(states)
        };
        if pipeline.bang { Ends { ok: ends.failed, failed: ends.ok } } else { ends }
    }

    fn command(&mut self, command: &Command, states: Vec<State>) -> Ends {
        let mut ends = Ends::default();
        match command {
            Command::Simple(simple) => states.into_iter().for_each(|state| ends.add(self.simple(simple, state))),
            Command::Compound(compound, redirects) => {
                for (state, list) in states.iter().zip(redirects.iter().cycle()) {
                    list.0.iter().for_each(|redirect| self.redirect(redirect, state));
                }
                ends = self.compound(compound, states);
            }
            Command::Function(function) => {
                self.functions.insert(function.fname.value.clone(), function.body.0.clone());
                ends.ok = states;
            }
            Command::ExtendedTest(test, _) => {
                states.iter().for_each(|state| self.substitutions(&test.expr.to_string(), state));
                ends = Ends::either(states);
            }
        }
        ends
    }

    fn compound(&mut self, compound: &CompoundCommand, states: Vec<State>) -> Ends {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, states),
            CompoundCommand::Subshell(inner) => {
                self.apart(states, |walker, state| walker.list(&inner.list, vec![state]))
            }
            CompoundCommand::Coprocess(inner) => {
                self.apart(states, |walker, state| walker.command(&inner.body, vec![state]))
            }
            CompoundCommand::Arithmetic(sum) => {
                states.iter().for_each(|state| self.substitutions(&sum.expr.value, state));
                Ends::either(states)
            }
            CompoundCommand::IfClause(clause) => {
                let elses = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
                let (mut ends, mut waiting) = (Ends::default(), states);
                for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(elses) {
                    let tested = match condition {
                        Some(condition) => self.list(condition, waiting),
                        None => Ends { ok: waiting, failed: Vec::new() },
                    };
                    ends.add(self.list(body, tested.ok));
                    waiting = tested.failed;
                }
                ends.add(Ends { ok: waiting, failed: Vec::new() });
                ends
            }
            CompoundCommand::CaseClause(clause) => {
                states.iter().for_each(|state| drop(self.expand(&clause.value.value, state)));
                let mut ends = Ends::either(states.clone());
                clause
                    .cases
                    .iter()
                    .flat_map(|case| &case.cmd)
                    .for_each(|body| ends.add(self.list(body, states.clone())));
                ends
            }
            CompoundCommand::ForClause(clause) => {
                let mut ends = Ends::default();
                for state in states {
                    let mut values: Vec<_> =
                        clause.values.iter().flatten().flat_map(|word| self.expand(&word.value, &state)).collect();
                    if clause.values.is_none()
                        || values.len() > MOST_STATES
                        || !values.iter().all(|value| is_known(value))
                    {
                        values = vec![UNKNOWN.to_string(); 2];
                    }
                    let pass = |mut states: Vec<State>, value: String| {
                        states.iter_mut().for_each(|state| {
                            drop(state.variables.insert(clause.variable_name.clone(), value.clone()))
                        });
                        self.list(&clause.body.list, states).all()
                    };
                    ends.add(Ends::either(values.into_iter().fold(vec![state], pass)));
                }
                ends
            }
            CompoundCommand::ArithmeticForClause(clause) => self.repeated(None, &clause.body.list, states),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.repeated(Some(&clause.0), &clause.1.list, states)
            }
        }
    }

    /// A second pass shows what the first one's effects lead to.
    fn repeated(&mut self, condition: Option<&CompoundList>, body: &CompoundList, mut states: Vec<State>) -> Ends {
        for _ in 0..2 {
            states = condition.into_iter().fold(states, |states, condition| self.list(condition, states).all());
            let next = merged(states.clone(), self.list(body, states.clone()).all());
            if std::mem::replace(&mut states, next) == states {
                break;
            }
        }
        Ends::either(states)
    }
}
