//! The few options of `git commit` that matter to Touchstone. Git itself interprets all of them.

/// The long options whose value may be the next argument.
const LONG_WITH_VALUE: [&str; 12] = [
    "message",
    "file",
    "author",
    "date",
    "reedit-message",
    "reuse-message",
    "fixup",
    "squash",
    "template",
    "cleanup",
    "trailer",
    "pathspec-from-file",
];
const SHORT_WITH_VALUE: [char; 5] = ['m', 'F', 'c', 'C', 't'];
/// These take a value only if it is attached, as in `-Skey`.
const SHORT_WITH_OPTIONAL_VALUE: [char; 2] = ['S', 'u'];

#[derive(Debug, Default, PartialEq)]
pub struct CommitOptions {
    pub amends: bool,
    pub is_dry_run: bool,
    pub is_interactive: bool,
    /// An option names standard input as its file.
    pub reads_input: bool,
    /// `None` where git's settings decide.
    pub signs: Option<bool>,
}

impl CommitOptions {
    pub fn read(args: &[String]) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().map(String::as_str).take_while(|arg| *arg != "--");
        while let Some(arg) = args.next() {
            if let Some(long) = arg.strip_prefix("--") {
                options.read_long(long, &mut args);
            } else if let Some(letters) = arg.strip_prefix('-') {
                options.read_short(letters, &mut args);
            }
        }
        options
    }

    fn read_long<'a>(&mut self, option: &'a str, later: &mut impl Iterator<Item = &'a str>) {
        let (name, mut value) = match option.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (option, None),
        };
        // Git accepts any prefix that is not ambiguous.
        let is = |full: &str| name.len() > 1 && full.starts_with(name);
        if value.is_none() && LONG_WITH_VALUE.into_iter().any(is) {
            value = later.next();
        }
        match name {
            "no-amend" => self.amends = false,
            "no-dry-run" => self.is_dry_run = false,
            "no-gpg-sign" => self.signs = Some(false),
            _ if is("amend") => self.amends = true,
            _ if is("dry-run") => self.is_dry_run = true,
            _ if is("gpg-sign") => self.signs = Some(true),
            _ if is("interactive") || is("patch") => self.is_interactive = true,
            _ if is("file") || is("pathspec-from-file") => self.reads_input |= value.is_some_and(is_standard_input),
            _ => {}
        }
    }

    /// In `-amText`, the letters up to the first that takes a value are options, and the rest is that value.
    fn read_short<'a>(&mut self, letters: &'a str, later: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in letters.char_indices() {
            self.is_interactive |= letter == 'p';
            if letter == 'S' {
                self.signs = Some(true);
            }
            if SHORT_WITH_OPTIONAL_VALUE.contains(&letter) {
                return;
            }
            if SHORT_WITH_VALUE.contains(&letter) {
                let attached = &letters[at + 1..];
                let value = if attached.is_empty() { later.next() } else { Some(attached) };
                self.reads_input |= letter == 'F' && value.is_some_and(is_standard_input);
                return;
            }
        }
    }
}

fn is_standard_input(file: &str) -> bool {
    matches!(file, "-" | "/dev/stdin")
}

#[cfg(test)]
mod tests {
    use super::CommitOptions;

    fn read(line: &str) -> CommitOptions {
        CommitOptions::read(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn a_value_is_not_an_option() {
        let lines = ["-m --amend", "-am -p", "-mpatch", "--message --patch", "-a -- --amend", "-C --dry-run"];
        for line in lines {
            assert_eq!(read(line), CommitOptions::default(), "{line}");
        }
    }

    #[test]
    fn options_are_found_in_clusters_and_abbreviations() {
        assert!(read("-m x --ame").amends);
        assert!(read("--dry -a").is_dry_run);
        assert!(read("-vp").is_interactive);
        assert!(read("-aF -").reads_input);
        assert!(read("--file=-").reads_input);
        assert_eq!(read("-aS").signs, Some(true));
    }

    #[test]
    fn a_later_option_takes_an_earlier_one_back() {
        assert_eq!(read("--amend --no-amend --dry-run --no-dry-run"), CommitOptions::default());
        assert_eq!(read("-S --no-gpg-sign").signs, Some(false));
    }
}
