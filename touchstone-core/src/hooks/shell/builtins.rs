//! A simple command: its assignments, the shell's own commands, and the scripts that it starts.

use brush_parser::ast::{AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, SimpleCommand};

use super::options::Options;
use super::{Call, DEEPEST, Ends, State, Status, UNKNOWN, Walker, wrappers};
use crate::language::file_name_of;

const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];

impl Walker<'_> {
    pub(super) fn simple(&mut self, command: &SimpleCommand, mut state: State) -> Ends {
        let (mut words, mut assigned) = (Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &state, &mut assigned);
        }
        words.extend(command.word_or_name.iter().flat_map(|name| self.expand(&name.value, &state)));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &state, &mut words);
        }
        let before = state.variables.clone();
        assigned.iter().for_each(|word| state.assign(word));
        if words.is_empty() {
            return Ends::either(vec![state]);
        }
        let mut ends = self.run(&words, state);
        for (name, _) in assigned.iter().filter_map(|word| word.split_once('=')) {
            for state in ends.ok.iter_mut().chain(&mut ends.failed) {
                state.variables.remove(name);
                state.variables.extend(before.get(name).map(|value| (name.to_owned(), value.clone())));
            }
        }
        ends
    }

    fn item(&mut self, item: &Item, state: &State, words: &mut Vec<String>) {
        match item {
            Item::Word(word) => words.extend(self.expand(&word.value, state)),
            Item::IoRedirect(redirect) => self.redirect(redirect, state),
            Item::AssignmentWord(assignment, word) => match (&assignment.name, &assignment.value) {
                (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) if !assignment.append => {
                    words.push(format!("{name}={}", self.value(&value.value, state, true)));
                }
                (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _), _) => {
                    self.substitutions(&word.value, state);
                    words.push(format!("{name}={UNKNOWN}"));
                }
            },
            Item::ProcessSubstitution(_, inner) => {
                self.list(&inner.list, vec![state.clone()]);
                words.push(UNKNOWN.into());
            }
        }
    }

    fn run(&mut self, words: &[String], mut state: State) -> Ends {
        let Some((name, args)) = words.split_first() else { return Ends::either(vec![state]) };
        let (program, input) = (file_name_of(name), self.input.take());
        // A function that wraps its namesake calls the program, so it is out of the table while it runs.
        if let Some(body) = self.functions.remove(name) {
            state.set_arguments(args);
            let ends = self.compound(&body, vec![state]);
            self.functions.insert(name.clone(), body);
            return ends;
        }
        let status = match program {
            "cd" | "pushd" | "popd" => state.change_folder(program, args),
            "exit" => return Ends::default(),
            "eval" => return self.script(&args.join(" "), state),
            "trap" => return self.child(args.first().map_or("", String::as_str), &state, state.clone()),
            "echo" | "printf" | "cat" => {
                self.input = if program == "cat" { input } else { Some(args.join(" ").replace("\\n", "\n")) };
                Status::Unknown
            }
            "export" | "local" | "declare" | "readonly" | "unset" | "read" | "set" => {
                state.declare(program, args);
                Status::Unknown
            }
            _ if SHELLS.contains(&program) => return self.shell(args, input, state),
            _ => {
                let mut inner = state.clone();
                if let Some(commands) = wrappers::unwrapped(program, args, &mut inner).filter(|_| self.depth < DEEPEST)
                {
                    self.input = input;
                    let mut ends = Ends::either(if commands.is_empty() { vec![state.clone()] } else { Vec::new() });
                    commands.iter().for_each(|words| ends.add(self.run(words, inner.clone())));
                    return if matches!(program, "command" | "builtin") { ends } else { ends.outside(&state) };
                }
                self.observer.call(&Call { program, args, is_piped: self.is_piped }, &mut state)
            }
        };
        match status {
            Status::Succeeds => Ends { ok: vec![state], failed: Vec::new() },
            Status::Fails => Ends { ok: Vec::new(), failed: vec![state] },
            Status::Unknown => Ends::either(vec![state]),
            Status::Runs(script) => self.child(&script, &state, state.clone()),
        }
    }

    fn shell(&mut self, args: &[String], input: Option<String>, state: State) -> Ends {
        let options = Options::leading(args, "o O rcfile init-file");
        let mut inner = State { pipefail: options.values("o").any(|name| name == "pipefail"), ..state.clone() };
        inner.set_arguments(options.operands.get(2..).unwrap_or_default());
        let script = match options.operands.first() {
            Some(script) if options.has("c") => Some(script.clone()),
            Some(_) if !options.has("s") => None,
            _ => input,
        };
        self.child(&script.filter(|_| !options.has("n")).unwrap_or_default(), &state, inner)
    }

    /// The child may leave early with `exit`, so the outer state is always one way to end.
    fn child(&mut self, script: &str, outer: &State, inner: State) -> Ends {
        let ends = self.script(script, inner).outside(outer).all();
        Ends::either(if ends.is_empty() { vec![outer.clone()] } else { ends })
    }
}

impl State {
    pub(super) fn assign(&mut self, word: &str) {
        self.variables.extend(word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
    }

    fn declare(&mut self, program: &str, args: &[String]) {
        match program {
            "set" => {
                let switch = args.windows(2).rfind(|pair| pair[0].ends_with('o') && pair[1] == "pipefail");
                self.pipefail = switch.map_or(self.pipefail, |pair| pair[0].starts_with('-'));
            }
            "unset" | "read" => self.variables.retain(|name, _| !args.contains(name)),
            _ => args.iter().for_each(|word| self.assign(word)),
        }
    }

    fn change_folder(&mut self, program: &str, args: &[String]) -> Status {
        let named = Options::leading(args, "").operands.into_iter().next();
        let target = match (program, named.as_deref()) {
            ("popd", _) => self.folders.pop().flatten(),
            (_, Some("-")) => self.variable("OLDPWD").and_then(|folder| self.path(&folder)),
            (_, Some(folder)) => self.path(folder),
            (_, None) => self.variable("HOME").filter(|_| program == "cd").and_then(|folder| self.path(&folder)),
        };
        let status = match &target {
            Some(folder) if folder.is_dir() || self.plans.makes(folder) => Status::Succeeds,
            Some(_) if !self.plans.may_make_folders => return Status::Fails,
            _ => Status::Unknown,
        };
        self.variables.insert("OLDPWD".to_owned(), self.variable("PWD").unwrap_or(UNKNOWN.into()));
        self.folders.extend((program == "pushd").then(|| self.folder.clone()));
        // Where it may or may not exist by then, what follows may run in either place.
        self.folder = target.filter(|_| matches!(status, Status::Succeeds));
        status
    }
}
