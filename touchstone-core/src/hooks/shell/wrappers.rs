//! Programs that only start another.

use super::options::Options;
use super::{State, UNKNOWN};

/// Each with its options that take a value, and how many operands stand before the command.
const WRAPPERS: [(&str, &str, usize); 18] = [
    ("env", "u unset C chdir S split-string", 0),
    ("sudo", "u user g group C D chdir h host p prompt R r t T U", 0),
    ("doas", "u C", 0),
    ("time", "f format o output", 0),
    ("timeout", "k kill-after s signal", 1),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "a", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("nice", "n adjustment", 0),
    ("ionice", "c class n classdata", 0),
    ("stdbuf", "i input o output e error", 0),
    ("flock", "w wait timeout E", 1),
    ("watch", "n interval", 0),
    ("npx", "p package", 0),
    ("uvx", "from with python", 0),
    ("xargs", "a arg-file d delimiter E I L n max-args P max-procs s", 0),
];
/// Tools that run a command in a project's environment after this word.
const RUNNERS: [(&str, &str); 6] =
    [("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"), ("mise", "exec"), ("pnpm", "exec")];

/// The commands that a wrapper starts, and in `state` what it gives them. `None` for any other program.
pub fn unwrapped(program: &str, args: &[String], state: &mut State) -> Option<Vec<Vec<String>>> {
    if program == "find" {
        let actions = args.split(|word| word.starts_with("-exec") || word.starts_with("-ok")).skip(1);
        let command = |words: &[String]| {
            let words = words.iter().take_while(|word| *word != ";" && *word != "+");
            words.map(|word| word.replace("{}", &UNKNOWN.to_string())).collect()
        };
        state.folder.take_if(|_| args.iter().any(|word| word == "-execdir"));
        let start = args.first().filter(|word| !word.starts_with('-')).map_or(".", String::as_str);
        let named = args
            .windows(2)
            .filter(|pair| pair[0] == "-name" && args.iter().any(|word| word == "-delete" || word == "rm"));
        let removal = |pair: &[String]| {
            vec!["rm".to_owned(), format!("{start}/{}", pair[1].replace(['*', '?'], &UNKNOWN.to_string()))]
        };
        return Some(actions.map(command).chain(named.map(removal)).collect());
    }
    if args.first().is_some_and(|first| RUNNERS.contains(&(program, first))) {
        return Some(vec![Options::leading(&args[1..], "with python project group extra").operands]);
    }
    let (_, with_value, skipped) = WRAPPERS.iter().find(|(name, ..)| *name == program)?;
    let options = Options::leading(args, with_value);
    if program == "command" && options.has("v V") {
        return Some(Vec::new());
    }
    let mut words: Vec<String> =
        options.values("S split-string").flat_map(str::split_whitespace).map(Into::into).collect();
    words.extend(options.operands.iter().skip(*skipped).cloned());
    if let Some(folder) = options.value(if program == "env" { "C chdir" } else { "D chdir" }) {
        state.folder = state.path(folder);
    }
    let assignments = words.iter().take_while(|word| word.contains('=')).count();
    words.drain(..assignments).for_each(|word| state.assign(&word));
    match (program, options.value("I")) {
        ("xargs", Some(slot)) => words.iter_mut().for_each(|word| *word = word.replace(slot, &UNKNOWN.to_string())),
        ("xargs", None) if !words.is_empty() => words.push(UNKNOWN.into()),
        ("watch", _) => words = vec!["eval".to_owned(), words.join(" ")],
        _ => {}
    }
    Some(vec![words])
}
