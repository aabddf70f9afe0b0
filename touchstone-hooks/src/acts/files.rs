//! Finds the files that programs such as `tee`, `sed -i`, `rm` and `git restore` write to, where the arguments name them.

use std::path::PathBuf;

use super::{Act, Collector};
use crate::shell::options::Options;
use crate::shell::{State, UNKNOWN};
use touchstone_core::client::{Checkout, POLICY_FILES};
use touchstone_core::language::file_name_of;

/// The options with which `sed` and `perl` are given their script.
const SCRIPT_OPTIONS: &str = "e expression f file";
/// The switches of `sed` and `perl` that may stand before `i` in a cluster, as in `-pi`.
const SWITCHES_BEFORE_IN_PLACE: &str = "nErsuzpl0w";

impl Collector {
    /// `program` may also be a subcommand of git.
    pub(super) fn file_command(&mut self, program: &str, args: &[String], state: &mut State) {
        state.plans.may_make_folders = true;
        if program == "mkdir" {
            for word in operands(args, "m mode") {
                if let Some(folder) = state.path(&word) {
                    state.plans.folders.insert(folder);
                }
            }
            return;
        }

        let is_edit = matches!(program, "tee" | "truncate" | "dd" | "sed" | "perl");
        for word in written_files(program, args, state).iter().flat_map(|word| without_braces(word)) {
            if let Some(path) = self.written_path(&word, state) {
                self.add(Act::Write { path, is_edit });
            }
            for policy_file in policy_files_matching(&word) {
                if let Some(path) = state.path(&policy_file)
                    && path.exists()
                {
                    self.add(Act::Write { path, is_edit });
                }
            }
        }
    }

    /// A policy file in a folder that is not known, as in `$REPO/.crap-gated`, is taken to be this repository's.
    pub(super) fn written_path(&self, word: &str, state: &State) -> Option<PathBuf> {
        let name = file_name_of(word);
        match state.path(word) {
            None if POLICY_FILES.contains(&name) => Some(Checkout::around(self.start.as_ref()?)?.root.join(name)),
            path => path,
        }
    }
}

/// `.{a,b}-gated` names two files. Only the first pair of braces is expanded, which bounds the work.
fn without_braces(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match parts {
        Some((before, (choices, after))) if choices.contains(',') => {
            choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
        }
        _ => vec![word.to_owned()],
    }
}

fn operands(args: &[String], with_value: &str) -> Vec<String> {
    Options::read(args, with_value).operands
}

/// The words that name the files which a program writes to or removes.
fn written_files(program: &str, args: &[String], state: &State) -> Vec<String> {
    match program {
        "tee" | "rm" | "unlink" => operands(args, ""),
        "truncate" => operands(args, "s size r reference"),
        "dd" => args.iter().filter_map(|arg| arg.strip_prefix("of=")).map(str::to_owned).collect(),
        "sed" | "perl" => edited_in_place(args),
        "cp" | "mv" | "ln" | "install" => copied_or_moved(program, args, state),
        // Git's `checkout` and `restore` count only with a revision. Without one, they just undo an edit.
        "checkout" => operands(args, "").into_iter().skip(1).collect(),
        "restore" if Options::read(args, "s source").has("s source") => operands(args, "s source"),
        _ => Vec::new(),
    }
}

/// The destinations, and for `mv` also the sources, which disappear.
fn copied_or_moved(program: &str, args: &[String], state: &State) -> Vec<String> {
    let mut sources = operands(args, "m mode");
    let Some(destination) = sources.pop() else { return Vec::new() };
    let mut files = Vec::new();
    if state.path(&destination).is_some_and(|path| path.is_dir()) {
        for source in &sources {
            files.push(format!("{destination}/{}", file_name_of(source)));
        }
    } else {
        files.push(destination);
    }
    if program == "mv" {
        files.extend(sources);
    }
    files
}

/// The files that `sed -i` or `perl -i` edits.
fn edited_in_place(args: &[String]) -> Vec<String> {
    // An empty word is how BSD's sed is told to keep no backup.
    let args: Vec<String> = args.iter().filter(|arg| !arg.is_empty()).map(|arg| without_backup_suffix(arg)).collect();
    let options = Options::read(&args, SCRIPT_OPTIONS);
    if !options.has("i in-place") {
        return Vec::new();
    }
    if options.value(SCRIPT_OPTIONS).is_some() {
        return options.operands;
    }
    // The first operand is the script.
    options.operands.into_iter().skip(1).collect()
}

/// Turns `-pi.bak` into `-pi`, so that the suffix is not read as more options.
fn without_backup_suffix(arg: &str) -> String {
    if let Some(cluster) = arg.strip_prefix('-')
        && let Some((switches, _suffix)) = cluster.split_once('i')
        && switches.chars().all(|switch| SWITCHES_BEFORE_IN_PLACE.contains(switch))
    {
        return format!("-{switches}i");
    }
    arg.to_owned()
}

/// The policy files that a word with unknown parts, such as the pattern `.crap-*`, might name.
fn policy_files_matching(word: &str) -> Vec<String> {
    let name = file_name_of(word);
    let folder = &word[..word.len() - name.len()];
    let Some((start, _)) = name.split_once(UNKNOWN) else { return Vec::new() };
    let Some((_, end)) = name.rsplit_once(UNKNOWN) else { return Vec::new() };
    if start.is_empty() && end.is_empty() {
        return Vec::new();
    }
    let mut matching = Vec::new();
    for file in POLICY_FILES {
        // As in the shell, only a pattern that starts with a dot finds a hidden file.
        let is_visible = file.starts_with('.') == start.starts_with('.');
        if is_visible && file.starts_with(start) && file.ends_with(end) {
            matching.push(format!("{folder}{file}"));
        }
    }
    matching
}
