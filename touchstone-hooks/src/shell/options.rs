//! Reads another program's options as getopt does.
//!
//! The functions take a list of option names as one string, with spaces between the names and no dashes. For example,
//! `Options::read(args, "m message")` reads `-am Fix a.go` as the switch `a`, the option `m` with the value `Fix`, and
//! the operand `a.go`.

use std::slice::Iter;

use touchstone_core::language::text::is_among;

#[derive(Debug, Default)]
pub(crate) struct Options {
    given: Vec<GivenOption>,
    pub(crate) operands: Vec<String>,
    /// How many operands stood before `--`, if there was one.
    pub(crate) separator: Option<usize>,
}

#[derive(Debug)]
struct GivenOption {
    name: String,
    value: Option<String>,
}

/// Where a program accepts its options.
#[derive(Clone, Copy, PartialEq)]
enum Placement {
    Anywhere,
    BeforeOperands,
}

impl Options {
    /// Reads options wherever they stand. `with_value` names those that take a value.
    pub(crate) fn read(args: &[String], with_value: &str) -> Self {
        Self::scan(args, with_value, Placement::Anywhere)
    }

    /// Reads options up to the first operand, as a program does whose operands are another command.
    pub(crate) fn leading(args: &[String], with_value: &str) -> Self {
        Self::scan(args, with_value, Placement::BeforeOperands)
    }

    fn scan(args: &[String], with_value: &str, placement: Placement) -> Self {
        let mut options = Self::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.separator = Some(options.operands.len());
                break;
            }
            if let Some(long) = arg.strip_prefix("--") {
                options.add_long(long, with_value, &mut args);
            } else if arg.starts_with('-') && arg != "-" {
                options.add_cluster(&arg[1..], with_value, &mut args);
            } else {
                options.operands.push(arg.clone());
                if placement == Placement::BeforeOperands {
                    break;
                }
            }
        }
        options.operands.extend(args.cloned());
        options
    }

    /// Reads `--name`, `--name=value` or `--name value`.
    fn add_long(&mut self, long: &str, with_value: &str, following: &mut Iter<'_, String>) {
        match long.split_once('=') {
            Some((name, value)) => self.add(name, Some(value)),
            None if is_among(long, with_value) => self.add(long, following.next().map(String::as_str)),
            None => self.add(long, None),
        }
    }

    /// Reads one-letter options, such as `-am`. One that takes a value takes the rest of the word, or else the next word.
    fn add_cluster(&mut self, cluster: &str, with_value: &str, following: &mut Iter<'_, String>) {
        for (start, letter) in cluster.char_indices() {
            let (name, rest) = cluster[start..].split_at(letter.len_utf8());
            if !is_among(name, with_value) && !rest.starts_with('=') {
                self.add(name, None);
                continue;
            }
            if rest.is_empty() {
                self.add(name, following.next().map(String::as_str));
            } else {
                self.add(name, Some(rest.trim_start_matches('=')));
            }
            return;
        }
    }

    fn add(&mut self, name: &str, value: Option<&str>) {
        self.given.push(GivenOption { name: name.to_owned(), value: value.map(str::to_owned) });
    }

    /// Whether one of these options is given. The last one decides, and a value of `false` or `0` turns it off.
    pub(crate) fn has(&self, names: &str) -> bool {
        match self.given.iter().rfind(|option| is_among(&option.name, names)) {
            Some(last) => !matches!(last.value.as_deref(), Some("false" | "0")),
            None => false,
        }
    }

    /// The values of these options, in order.
    pub(crate) fn values<'o>(&'o self, names: &'o str) -> impl Iterator<Item = &'o str> {
        let named = self.given.iter().filter(move |option| is_among(&option.name, names));
        named.filter_map(|option| option.value.as_deref())
    }

    /// The last value of these options.
    pub(crate) fn value<'o>(&'o self, names: &'o str) -> Option<&'o str> {
        self.values(names).last()
    }
}
