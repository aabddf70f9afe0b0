//! Finds the commands that programs such as `env`, `xargs`, `uv run` and `find` start.

use super::options::Options;
use super::{State, UNKNOWN};

/// A program's name, followed by its arguments.
type Words = Vec<String>;

/// A program whose operands are a command.
struct Wrapper {
    name: &'static str,
    /// Its options that take a value.
    with_value: &'static str,
    /// How many operands stand before the command, such as the duration for `timeout`.
    own_operands: usize,
}

const WRAPPERS: [Wrapper; 18] = [
    Wrapper { name: "env", with_value: "u unset C chdir S split-string", own_operands: 0 },
    Wrapper { name: "sudo", with_value: "u user g group C D chdir h host p prompt R r t T U", own_operands: 0 },
    Wrapper { name: "doas", with_value: "u C", own_operands: 0 },
    Wrapper { name: "time", with_value: "f format o output", own_operands: 0 },
    Wrapper { name: "timeout", with_value: "k kill-after s signal", own_operands: 1 },
    Wrapper { name: "command", with_value: "", own_operands: 0 },
    Wrapper { name: "builtin", with_value: "", own_operands: 0 },
    Wrapper { name: "exec", with_value: "a", own_operands: 0 },
    Wrapper { name: "nohup", with_value: "", own_operands: 0 },
    Wrapper { name: "setsid", with_value: "", own_operands: 0 },
    Wrapper { name: "nice", with_value: "n adjustment", own_operands: 0 },
    Wrapper { name: "ionice", with_value: "c class n classdata", own_operands: 0 },
    Wrapper { name: "stdbuf", with_value: "i input o output e error", own_operands: 0 },
    Wrapper { name: "flock", with_value: "w wait timeout E", own_operands: 1 },
    Wrapper { name: "watch", with_value: "n interval", own_operands: 0 },
    Wrapper { name: "npx", with_value: "p package", own_operands: 0 },
    Wrapper { name: "uvx", with_value: "from with python", own_operands: 0 },
    Wrapper { name: "xargs", with_value: "a arg-file d delimiter E I L n max-args P max-procs s", own_operands: 0 },
];

/// The commands that a program starts, or `None` if it is not a wrapper. `child` gets their folder and variables.
pub(super) fn commands_started_by(program: &str, args: &[String], child: &mut State) -> Option<Vec<Words>> {
    if program == "find" {
        return Some(commands_of_find(args, child));
    }
    if let Some((subcommand, rest)) = args.split_first()
        && runs_in_project_environment(program, subcommand)
    {
        return Some(vec![Options::leading(rest, "with python project group extra").operands]);
    }
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == program)?;
    let options = Options::leading(args, wrapper.with_value);
    // `command -v` only looks a name up.
    if program == "command" && options.has("v V") {
        return Some(Vec::new());
    }
    Some(vec![wrapper.command(&options, child)])
}

fn runs_in_project_environment(program: &str, subcommand: &str) -> bool {
    match program {
        "uv" | "poetry" | "pipenv" | "pdm" => subcommand == "run",
        "mise" | "pnpm" => subcommand == "exec",
        _ => false,
    }
}

impl Wrapper {
    fn command(&self, options: &Options, child: &mut State) -> Words {
        let mut words = Vec::new();
        for text in options.values("S split-string") {
            words.extend(text.split_whitespace().map(str::to_owned));
        }
        words.extend(options.operands.iter().skip(self.own_operands).cloned());

        let folder_options = if self.name == "env" { "C chdir" } else { "D chdir" };
        if let Some(folder) = options.value(folder_options) {
            child.folder = child.path(folder);
        }
        let assignments = words.iter().take_while(|word| word.contains('=')).count();
        for assignment in words.drain(..assignments) {
            child.assign(&assignment);
        }

        match self.name {
            "xargs" => with_unknown_input(words, options.value("I")),
            // `watch` hands its operands to a shell.
            "watch" => vec!["eval".to_owned(), words.join(" ")],
            _ => words,
        }
    }
}

/// `xargs` puts what it reads in place of the placeholder, or else at the end of the command.
fn with_unknown_input(mut words: Words, placeholder: Option<&str>) -> Words {
    if let Some(placeholder) = placeholder {
        for word in &mut words {
            *word = word.replace(placeholder, &UNKNOWN.to_string());
        }
    } else if !words.is_empty() {
        words.push(UNKNOWN.into());
    }
    words
}

fn commands_of_find(args: &[String], child: &mut State) -> Vec<Words> {
    if args.iter().any(|word| word == "-execdir") {
        child.folder = None;
    }
    let mut commands = Vec::new();
    let starts_a_command = |word: &String| word.starts_with("-exec") || word.starts_with("-ok");
    for action in args.split(starts_a_command).skip(1) {
        let words = action.iter().take_while(|word| *word != ";" && *word != "+");
        commands.push(words.map(|word| word.replace("{}", &UNKNOWN.to_string())).collect());
    }
    commands.extend(removals_by_find(args));
    commands
}

/// Treats `find FOLDER -name PATTERN -delete`, or the same with `-exec rm`, as `rm FOLDER/PATTERN`.
fn removals_by_find(args: &[String]) -> Vec<Words> {
    if !args.iter().any(|word| word == "-delete" || word == "rm") {
        return Vec::new();
    }
    let folder = match args.first() {
        Some(word) if !word.starts_with('-') => word,
        _ => ".",
    };
    let mut removals = Vec::new();
    for pair in args.windows(2) {
        if pair[0] == "-name" {
            let pattern = pair[1].replace(['*', '?'], &UNKNOWN.to_string());
            removals.push(vec!["rm".to_owned(), format!("{folder}/{pattern}")]);
        }
    }
    removals
}
