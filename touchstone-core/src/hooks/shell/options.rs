//! Another program's options, read as getopt reads them. Names are given in one string, apart by spaces.

use crate::language::text::is_among;

#[derive(Debug, Default)]
pub struct Options {
    given: Vec<(String, Option<String>)>,
    pub operands: Vec<String>,
    /// How many operands stood before a `--`.
    pub separator: Option<usize>,
}

impl Options {
    /// Options may stand anywhere.
    pub fn read(args: &[String], with_value: &str) -> Self {
        Self::scan(args, with_value, false)
    }

    /// Options end at the first operand.
    pub fn leading(args: &[String], with_value: &str) -> Self {
        Self::scan(args, with_value, true)
    }

    fn scan(args: &[String], with_value: &str, stops: bool) -> Self {
        let (mut options, mut args) = (Self::default(), args.iter().cloned());
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                options.given.push(match long.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
                    None => (long.to_owned(), is_among(long, with_value).then(|| args.next()).flatten()),
                });
            } else if let Some(cluster) = arg.strip_prefix('-').filter(|cluster| !cluster.is_empty()) {
                for (at, letter) in cluster.char_indices() {
                    let (name, rest) = cluster[at..].split_at(letter.len_utf8());
                    if is_among(name, with_value) || rest.starts_with('=') {
                        let attached = Some(rest.trim_start_matches('=').to_owned()).filter(|_| !rest.is_empty());
                        options.given.push((name.to_owned(), attached.or_else(|| args.next())));
                        break;
                    }
                    options.given.push((name.to_owned(), None));
                }
            } else {
                options.operands.push(arg);
                if stops {
                    break;
                }
            }
        }
        options.operands.extend(args);
        options
    }

    /// Whether the last of these switches that was given is on.
    pub fn has(&self, names: &str) -> bool {
        let last = self.given.iter().rfind(|(name, _)| is_among(name, names));
        last.is_some_and(|(_, value)| !matches!(value.as_deref(), Some("false" | "0")))
    }

    pub fn values<'o>(&'o self, names: &'o str) -> impl Iterator<Item = &'o str> {
        self.given.iter().filter(move |(name, _)| is_among(name, names)).filter_map(|(_, value)| value.as_deref())
    }

    pub fn value<'o>(&'o self, names: &'o str) -> Option<&'o str> {
        self.values(names).last()
    }
}
