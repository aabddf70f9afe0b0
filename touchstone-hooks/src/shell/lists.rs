//! Follows scripts, and the operators that join commands: `;`, `&`, `&&`, `||` and `|`.

use std::mem;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CompoundList, CompoundListItem, Pipeline, Program, SeparatorOperator,
};
use brush_parser::{Parser, ParserOptions};

use super::state::ExitStates;
use super::{MAX_DEPTH, State, Walker};

const MAX_SCRIPT_BYTES: usize = 1 << 20;

impl Walker<'_> {
    /// Follows a script in the current shell.
    pub(super) fn script(&mut self, script: &str, state: State) -> ExitStates {
        let Some(program) = self.parse(script) else {
            self.observer.unparsed(script, &state);
            return ExitStates::either(vec![state]);
        };
        self.depth += 1;
        let mut exits = ExitStates::success(vec![state]);
        for list in &program.complete_commands {
            exits = self.list(list, exits.all());
        }
        self.depth -= 1;
        exits
    }

    fn parse(&self, script: &str) -> Option<Program> {
        if self.depth >= MAX_DEPTH || script.len() > MAX_SCRIPT_BYTES {
            return None;
        }
        Parser::new(script.as_bytes(), &ParserOptions::default()).parse_program().ok()
    }

    /// Follows commands that `;`, `&` or line ends separate.
    pub(super) fn list(&mut self, list: &CompoundList, states: Vec<State>) -> ExitStates {
        let mut exits = ExitStates::success(states);
        for CompoundListItem(chain, separator) in &list.0 {
            let states = exits.all();
            exits = match separator {
                SeparatorOperator::Sequence => self.chain(chain, states),
                SeparatorOperator::Async => {
                    let background = self.in_subshell(states, |walker, state| walker.chain(chain, vec![state]));
                    ExitStates::either(background.all())
                }
            };
        }
        exits
    }

    /// Calls `follow` for each state, and keeps only the effects that outlast a subshell.
    pub(super) fn in_subshell(
        &mut self,
        states: Vec<State>,
        mut follow: impl FnMut(&mut Self, State) -> ExitStates,
    ) -> ExitStates {
        let mut exits = ExitStates::default();
        for state in states {
            let exited_earlier = self.exited.len();
            let mut subshell = follow(self, state.clone());
            // `exit` ends only the subshell.
            subshell.add(ExitStates::either(self.exited.split_off(exited_earlier)));
            exits.add(subshell.back_in(&state));
        }
        exits
    }

    /// Follows pipelines that `&&` and `||` join. The states in which a pipeline is skipped carry on unchanged.
    fn chain(&mut self, chain: &AndOrList, states: Vec<State>) -> ExitStates {
        let mut exits = self.pipeline(&chain.first, states);
        for link in &chain.additional {
            let next = match link {
                AndOr::And(pipeline) => self.pipeline(pipeline, mem::take(&mut exits.succeeded)),
                AndOr::Or(pipeline) => self.pipeline(pipeline, mem::take(&mut exits.failed)),
            };
            exits.add(next);
        }
        exits
    }

    fn pipeline(&mut self, pipeline: &Pipeline, states: Vec<State>) -> ExitStates {
        self.input = None;
        let exits = match &pipeline.seq[..] {
            [command] => self.command(command, states),
            commands => self.piped_commands(commands, states),
        };
        if pipeline.bang { exits.negated() } else { exits }
    }

    /// Each command of a pipe runs in a subshell, and only the last one's exit status counts, unless `pipefail` is set.
    fn piped_commands(&mut self, commands: &[Command], mut states: Vec<State>) -> ExitStates {
        let was_piped = self.is_piped;
        for (index, command) in commands.iter().enumerate() {
            let is_last = index + 1 == commands.len();
            let exits = self.in_subshell(states, |walker, state| {
                let status_is_seen = is_last || state.pipefail || walker.reads_pipe_status;
                walker.is_piped = was_piped || !status_is_seen;
                ExitStates::either(walker.command(command, vec![state]).all())
            });
            states = exits.all();
        }
        self.is_piped = was_piped;
        ExitStates::either(states)
    }

    pub(super) fn command(&mut self, command: &Command, states: Vec<State>) -> ExitStates {
        match command {
            Command::Simple(simple) => {
                let mut exits = ExitStates::default();
                for state in states {
                    exits.add(self.simple_command(simple, state));
                }
                exits
            }
            Command::Compound(compound, redirects) => {
                if let Some(redirects) = redirects {
                    self.redirect_all(redirects, &states);
                }
                self.compound_command(compound, states)
            }
            Command::Function(function) => {
                self.functions.insert(function.fname.value.clone(), function.body.0.clone());
                ExitStates::success(states)
            }
        }
    }
}
