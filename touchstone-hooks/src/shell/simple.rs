//! Follows a simple command, such as `NAME=value program argument >file`, into whatever it starts.

use std::collections::BTreeMap;

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, SimpleCommand, Word,
};

use super::options::Options;
use super::state::ExitStates;
use super::words::Quoting;
use super::{Call, Content, MAX_DEPTH, State, Status, UNKNOWN, Walker, wrappers};
use touchstone_core::language::file_name_of;
use touchstone_core::language::text::is_among;

/// With these, an agent writes a file by hand.
const TEXT_PROGRAMS: &str = ": true echo printf cat sed awk perl head tail grep tr sort cut";

impl Walker<'_> {
    pub(super) fn simple_command(&mut self, command: &SimpleCommand, mut state: State) -> ExitStates {
        let mut assignments = Vec::new();
        if let Some(prefix) = &command.prefix {
            assignments = self.expand_items(&prefix.0, Content::Text, &state);
        }
        let mut words = Vec::new();
        if let Some(name) = &command.word_or_name {
            words = self.expand(&name.value, &state);
        }
        if let Some(suffix) = &command.suffix {
            let is_text = words.first().is_none_or(|name| is_among(file_name_of(name), TEXT_PROGRAMS));
            words.extend(self.expand_items(&suffix.0, if is_text { Content::Text } else { Content::Output }, &state));
        }

        let variables_before = state.variables.clone();
        for assignment in &assignments {
            state.assign(assignment);
        }
        if words.is_empty() {
            return ExitStates::either(vec![state]);
        }
        let mut exits = self.run(&words, state);
        // An assignment in front of a command holds for that command alone.
        for state in exits.succeeded.iter_mut().chain(&mut exits.failed) {
            undo_assignments(&assignments, &variables_before, state);
        }
        exits
    }

    /// The words that stand before or after a command's name. Redirections among them are followed, and give no word.
    fn expand_items(&mut self, items: &[Item], content: Content, state: &State) -> Vec<String> {
        let mut words = Vec::new();
        for item in items {
            match item {
                Item::Word(word) => words.extend(self.expand(&word.value, state)),
                Item::IoRedirect(redirect) => self.redirect(redirect, content, state),
                Item::AssignmentWord(assignment, word) => words.push(self.expand_assignment(assignment, word, state)),
                Item::ProcessSubstitution(_, subshell) => {
                    self.list(&subshell.list, vec![state.clone()]);
                    words.push(UNKNOWN.into());
                }
            }
        }
        words
    }

    /// Returns `NAME=value`. The value of an array, or of a variable after `+=`, is not known.
    fn expand_assignment(&mut self, assignment: &Assignment, word: &Word, state: &State) -> String {
        match (&assignment.name, &assignment.value) {
            (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) if !assignment.append => {
                let value = self.expand_to_text(&value.value, state, Quoting::Quoted);
                format!("{name}={value}")
            }
            (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _), _) => {
                self.follow_substitutions(&word.value, state);
                format!("{name}={UNKNOWN}")
            }
        }
    }

    /// Follows a command whose words have been expanded.
    fn run(&mut self, words: &[String], mut state: State) -> ExitStates {
        let Some((name, args)) = words.split_first() else {
            return ExitStates::either(vec![state]);
        };
        let input = self.input.take();

        // A function is out of the table while it runs, so recursion ends, and `git` inside a function named `git` is
        // taken for the program.
        if let Some(body) = self.functions.remove(name) {
            state.set_arguments(args);
            let exits = self.compound_command(&body, vec![state]);
            self.functions.insert(name.clone(), body);
            return exits;
        }

        let program = file_name_of(name);
        match program {
            "cd" | "pushd" | "popd" => {
                let status = state.change_folder(program, args);
                return self.finish(status, state);
            }
            "exit" => {
                self.exited.push(state);
                return ExitStates::default();
            }
            "eval" => return self.script(&args.join(" "), state),
            "trap" => {
                if let Some(handler) = args.first() {
                    return self.child_script(handler, &state, state.clone());
                }
            }
            "echo" | "printf" => self.input = Some(args.join(" ").replace("\\n", "\n")),
            "cat" => self.input = input,
            "export" | "local" | "declare" | "readonly" => state.declare(args),
            "unset" | "read" => state.forget(args),
            "set" => state.set_options(args),
            "sh" | "bash" | "zsh" | "dash" | "ksh" => return self.child_shell(args, input, state),
            _ => return self.run_program(program, args, input, state),
        }
        ExitStates::either(vec![state])
    }

    /// Follows a wrapper into the commands that it starts, and reports any other program to the observer.
    fn run_program(&mut self, program: &str, args: &[String], input: Option<String>, mut state: State) -> ExitStates {
        let mut child = state.clone();
        if self.depth < MAX_DEPTH
            && let Some(commands) = wrappers::commands_started_by(program, args, &mut child)
        {
            self.input = input;
            let mut exits = ExitStates::default();
            if commands.is_empty() {
                exits = ExitStates::either(vec![state.clone()]);
            }
            for words in &commands {
                exits.add(self.run(words, child.clone()));
            }
            let stays_in_this_shell = matches!(program, "command" | "builtin");
            return if stays_in_this_shell { exits } else { exits.back_in(&state) };
        }
        let call = Call { program, args, is_piped: self.is_piped };
        let status = self.observer.call(&call, &mut state);
        self.finish(status, state)
    }

    fn finish(&mut self, status: Status, state: State) -> ExitStates {
        match status {
            Status::Succeeds => ExitStates::success(vec![state]),
            Status::Fails => ExitStates::failure(vec![state]),
            Status::Unknown => ExitStates::either(vec![state]),
            Status::Runs(script) => self.child_script(&script, &state, state.clone()),
        }
    }

    /// Follows `sh -c SCRIPT NAME ARGUMENTS`, or a shell that reads its script from standard input.
    fn child_shell(&mut self, args: &[String], input: Option<String>, state: State) -> ExitStates {
        let options = Options::leading(args, "o O rcfile init-file");
        let Some(script) = script_of_shell(&options, input) else {
            return ExitStates::either(vec![state]);
        };
        let mut child = state.clone();
        child.pipefail = options.values("o").any(|name| name == "pipefail");
        child.set_arguments(options.operands.get(2..).unwrap_or_default());
        self.child_script(&script, &state, child)
    }

    /// Follows a script in a child process, which starts in the state `child`.
    fn child_script(&mut self, script: &str, parent: &State, child: State) -> ExitStates {
        let exits = self.in_subshell(vec![parent.clone()], |walker, _| walker.script(script, child.clone()));
        ExitStates::either(exits.all())
    }
}

fn undo_assignments(assignments: &[String], before: &BTreeMap<String, String>, state: &mut State) {
    for assignment in assignments {
        let Some((name, _)) = assignment.split_once('=') else { continue };
        match before.get(name) {
            Some(value) => state.variables.insert(name.to_owned(), value.clone()),
            None => state.variables.remove(name),
        };
    }
}

/// The script that a shell runs. `None` if it is in a file, or if `-n` has the shell only check its syntax.
fn script_of_shell(options: &Options, input: Option<String>) -> Option<String> {
    if options.has("n") {
        return None;
    }
    match options.operands.first() {
        Some(script) if options.has("c") => Some(script.clone()),
        Some(_file) if !options.has("s") => None,
        _ => input,
    }
}
