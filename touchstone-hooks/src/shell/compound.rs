//! Follows compound commands: groups, subshells, `if`, `case` and loops.

use brush_parser::ast::{CaseClauseCommand, CompoundCommand, CompoundList, ForClauseCommand, IfClauseCommand};

use super::state::{ExitStates, MAX_STATES, union};
use super::{State, UNKNOWN, Walker, is_known};

/// How often to follow a loop that runs an unknown number of times. The second pass shows what the first one leads to.
const LOOP_PASSES: usize = 2;

impl Walker<'_> {
    pub(super) fn compound_command(&mut self, command: &CompoundCommand, states: Vec<State>) -> ExitStates {
        match command {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, states),
            CompoundCommand::Subshell(subshell) => {
                self.in_subshell(states, |walker, state| walker.list(&subshell.list, vec![state]))
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.in_subshell(states, |walker, state| walker.command(&coprocess.body, vec![state]))
            }
            CompoundCommand::Arithmetic(arithmetic) => self.expression(&arithmetic.expr.value, states),
            CompoundCommand::ExtendedTest(test) => self.expression(&test.expr.to_string(), states),
            CompoundCommand::IfClause(clause) => self.if_clause(clause, states),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause, states),
            CompoundCommand::ForClause(clause) => self.for_loop(clause, states),
            CompoundCommand::ArithmeticForClause(clause) => self.open_ended_loop(None, &clause.body.list, states),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.open_ended_loop(Some(&clause.0), &clause.1.list, states)
            }
        }
    }

    /// Follows the commands inside `[[ .. ]]` or `(( .. ))`. The expression itself is not evaluated.
    fn expression(&mut self, text: &str, states: Vec<State>) -> ExitStates {
        for state in &states {
            self.follow_substitutions(text, state);
        }
        ExitStates::either(states)
    }

    fn if_clause(&mut self, clause: &IfClauseCommand, states: Vec<State>) -> ExitStates {
        let mut exits = ExitStates::default();
        let condition = self.list(&clause.condition, states);
        exits.add(self.list(&clause.then, condition.succeeded));

        // The states in which every condition so far has failed.
        let mut remaining = condition.failed;
        for branch in clause.elses.iter().flatten() {
            let condition = match &branch.condition {
                Some(condition) => self.list(condition, remaining),
                None => ExitStates::success(remaining),
            };
            exits.add(self.list(&branch.body, condition.succeeded));
            remaining = condition.failed;
        }
        exits.add(ExitStates::success(remaining));
        exits
    }

    /// Patterns are not matched, so any one case may run, or none.
    fn case_clause(&mut self, clause: &CaseClauseCommand, states: Vec<State>) -> ExitStates {
        for state in &states {
            self.expand(&clause.value.value, state);
        }
        let mut exits = ExitStates::either(states.clone());
        for case in &clause.cases {
            if let Some(body) = &case.cmd {
                exits.add(self.list(body, states.clone()));
            }
        }
        exits
    }

    fn for_loop(&mut self, clause: &ForClauseCommand, states: Vec<State>) -> ExitStates {
        let mut exits = ExitStates::default();
        for start in states {
            let values = self.loop_values(clause, &start).unwrap_or_else(|| vec![UNKNOWN.to_string(); LOOP_PASSES]);
            let mut current = vec![start];
            for value in values {
                for state in &mut current {
                    state.variables.insert(clause.variable_name.clone(), value.clone());
                }
                current = self.list(&clause.body.list, current).all();
            }
            exits.add(ExitStates::either(current));
        }
        exits
    }

    /// The values that a `for` loop takes. `None` if one is not known, or if there are too many to follow.
    fn loop_values(&mut self, clause: &ForClauseCommand, state: &State) -> Option<Vec<String>> {
        let mut values = Vec::new();
        for word in clause.values.as_ref()? {
            values.extend(self.expand(&word.value, state));
        }
        if values.len() > MAX_STATES || !values.iter().all(|value| is_known(value)) {
            return None;
        }
        Some(values)
    }

    /// Follows `while`, `until` or `for (( .. ))`, whose body may run any number of times, or never.
    fn open_ended_loop(
        &mut self,
        condition: Option<&CompoundList>,
        body: &CompoundList,
        mut states: Vec<State>,
    ) -> ExitStates {
        for _ in 0..LOOP_PASSES {
            if let Some(condition) = condition {
                states = self.list(condition, states).all();
            }
            let after_body = self.list(body, states.clone()).all();
            let next = union(states.clone(), after_body);
            if next == states {
                break;
            }
            states = next;
        }
        ExitStates::either(states)
    }
}
