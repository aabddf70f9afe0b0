use std::io::Read;
use std::path::Path;

use super::Touchstone;
use crate::host::git::{Git, line};
use crate::host::git_commit::{Attempt, GitCommit, person_present};
use crate::measure::scope::{Kind, Scope};
use crate::render::Text;
use crate::{CheckRequest, CommitRequest, Committed, Error, Result};

/// The tree as staged, as `pre-commit` left it, and once more for a hook that changes it on the way.
const MOST_TREES: usize = 4;

impl Touchstone {
    /// Runs the commit gates, then commits exactly the tree that passed. Git keeps the terminal, if there is one.
    pub fn commit(&self, request: &CommitRequest) -> Result<Committed> {
        let git = &Git::discover(&request.repo)?;
        let options = Options::read(&request.args);
        if options.interactive {
            let remedy = "Stage the changes with `git add --patch`, then run `touchstone commit`.";
            return Err(Error::setup("changes cannot be picked during a gated commit", remedy));
        }
        let input = options.reads_input.then(standard_input).transpose()?;
        let commit = GitCommit { git, settings: signing(git, &options)?, args: &request.args, input };
        let head = git.commit_of("HEAD")?;
        let parents = match &head {
            Some(head) if options.amend => {
                line(&git.run(&["rev-parse", &format!("{head}^@")])?).lines().map(str::to_owned).collect()
            }
            head => head.iter().cloned().chain(git.merge_heads()).collect::<Vec<_>>(),
        };
        let mut done = Committed { report: None, commit: None, git_output: String::new(), exit_code: 0 };
        for attempt in 0..=MOST_TREES {
            let approved = done.report.as_ref().map(|report| report.tree.as_str());
            // `pre-commit` runs once, as it would under git alone.
            match commit.attempt(approved, attempt == 1, &mut done.git_output)? {
                Attempt::Ended { code } => {
                    let commit = git.commit_of("HEAD")?.filter(|_| code == 0 && approved.is_some());
                    return Ok(Committed { commit, exit_code: code, ..done });
                }
                Attempt::Stopped { tree } => {
                    let scope = Scope::new(git, &self.languages, Kind::Commit, &tree, parents.clone())?;
                    let report = done.report.insert(self.check_scope(&scope, &CheckRequest::default())?);
                    if report.exit_code() != 0 {
                        return Ok(Committed { exit_code: report.exit_code(), ..done });
                    }
                }
            }
        }
        Err(Error::setup(
            "the files keep changing while they are measured",
            "Stop what is writing to them, and try again.",
        ))
    }
}

fn standard_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).map_err(Error::file(Path::new("standard input")))?;
    Ok(input)
}

/// The git settings for `CRAP_SIGNING_KEY`.
fn signing(git: &Git, options: &Options) -> Result<Vec<String>> {
    let own_key = std::env::var("CRAP_SIGNING_KEY").ok().filter(|key| !key.is_empty());
    let configured =
        || git.ask(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|on| on.as_deref() == Some("true"));
    let key = match &own_key {
        _ if options.sign == Some(false) => None,
        Some(key) => Some(key.clone()),
        None if options.sign == Some(true) || configured() => git.ask(&["config", "user.signingkey"])?,
        None => None,
    };
    if let Some(key) = key.filter(|key| key.trim_end_matches(".pub").ends_with("_sk") && !person_present()) {
        return Err(Error::setup(
            format!("{key} is a hardware key, and nobody is at a terminal to touch it"),
            "Set CRAP_SIGNING_KEY to an SSH key file that needs no touch, or commit from a terminal.",
        ));
    }
    let Some(key) = own_key else { return Ok(Vec::new()) };
    let key = Path::new(&key).canonicalize().map_err(|cause| {
        Error::setup(format!("CRAP_SIGNING_KEY names {key}: {cause}"), "Set it to the path of an SSH key file.")
    })?;
    Ok(vec!["gpg.format=ssh".into(), "commit.gpgsign=true".into(), format!("user.signingkey={}", key.display())])
}

/// The few options of `git commit` that matter here. Git itself interprets all of them.
#[derive(Debug, Default, PartialEq)]
struct Options {
    amend: bool,
    interactive: bool,
    reads_input: bool,
    sign: Option<bool>,
}

impl Options {
    const WITH_VALUE: &str = "message file author date reedit-message reuse-message fixup squash template cleanup \
        trailer pathspec-from-file";

    fn read(args: &[String]) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().map(String::as_str).take_while(|arg| *arg != "--");
        while let Some(arg) = args.next() {
            if let Some(long) = arg.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                // Git accepts any prefix that is not ambiguous.
                let is = |full: &str| name.len() > 1 && full.starts_with(name);
                let takes_value = Self::WITH_VALUE.split_whitespace().any(is);
                let value = attached.or_else(|| takes_value.then(|| args.next()).flatten());
                options.amend = is("amend") || (options.amend && name != "no-amend");
                options.interactive |= is("interactive") || is("patch");
                options.reads_input |= (is("file") || is("pathspec-from-file")) && value.is_some_and(is_input);
                options.sign =
                    if is("gpg-sign") || name == "no-gpg-sign" { Some(is("gpg-sign")) } else { options.sign };
            } else if let Some(cluster) = arg.strip_prefix('-') {
                let (flags, rest) =
                    cluster.split_at(cluster.find(['m', 'F', 'c', 'C', 't', 'S', 'u']).unwrap_or(cluster.len()));
                options.interactive |= flags.contains('p');
                options.sign = if rest.starts_with('S') { Some(true) } else { options.sign };
                if rest.starts_with(['m', 'F', 'c', 'C', 't']) {
                    let value = Some(&rest[1..]).filter(|value| !value.is_empty()).or_else(|| args.next());
                    options.reads_input |= rest.starts_with('F') && value.is_some_and(is_input);
                }
            }
        }
        options
    }
}

fn is_input(file: &str) -> bool {
    matches!(file, "-" | "/dev/stdin")
}

#[cfg(test)]
mod tests {
    use super::Options;

    fn read(line: &str) -> Options {
        Options::read(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn a_value_is_not_an_option() {
        for line in ["-m --amend", "-am -p", "-mpatch", "--message --patch", "-a -- --amend", "--amend --no-amend"] {
            assert_eq!(read(line), Options::default(), "{line}");
        }
    }

    #[test]
    fn options_are_found_in_clusters_and_abbreviations() {
        assert!(read("-m x --ame").amend);
        assert!(read("-vp").interactive);
        assert!(read("-aF -").reads_input && read("--file=-").reads_input);
        assert_eq!((read("-aS").sign, read("-S --no-gpg-sign").sign), (Some(true), Some(false)));
    }
}
