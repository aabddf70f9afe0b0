//! Programs that write to files which their arguments plainly name.

use super::{Act, Reader};
use crate::hooks::shell::options::Options;
use crate::hooks::shell::{State, UNKNOWN};
use crate::language::file_name_of;
use crate::policy::POLICY_FILES;

impl Reader {
    pub(super) fn files(&mut self, program: &str, args: &[String], state: &mut State) {
        state.plans.may_make_folders = true;
        let operands = |with_value| Options::read(args, with_value).operands;
        let (targets, is_edit) = match program {
            "mkdir" => {
                let folders: Vec<_> = operands("m mode").iter().filter_map(|word| state.path(word)).collect();
                return state.plans.folders.extend(folders);
            }
            "tee" => (operands(""), true),
            "truncate" => (operands("s size r reference"), true),
            "dd" => (args.iter().filter_map(|arg| arg.strip_prefix("of=")).map(Into::into).collect(), true),
            "sed" | "perl" => (edited_in_place(args), true),
            "rm" | "unlink" => (operands(""), false),
            // Without a revision these only undo an edit.
            "checkout" => (operands("").split_first().map_or(Vec::new(), |(_, paths)| paths.to_vec()), false),
            "restore" if Options::read(args, "s source").has("s source") => (operands("s source"), false),
            "cp" | "mv" | "ln" | "install" => {
                let mut sources = operands("m mode");
                let Some(last) = sources.pop() else { return };
                let mut targets = match state.path(&last).is_some_and(|path| path.is_dir()) {
                    true => sources.iter().map(|source| format!("{last}/{}", file_name_of(source))).collect(),
                    false => vec![last],
                };
                targets.extend(sources.into_iter().filter(|_| program == "mv"));
                (targets, false)
            }
            _ => return,
        };
        for word in &targets {
            let matched = policy_files_like(word).filter_map(|word| state.path(&word)).filter(|path| path.exists());
            state.path(word).into_iter().chain(matched).for_each(|path| self.add(Act::Write { path, is_edit }));
        }
    }
}

/// The policy's files that a pattern such as `.crap-*` might mean.
fn policy_files_like(word: &str) -> impl Iterator<Item = String> {
    let name = file_name_of(word);
    let ends = name.split_once(UNKNOWN).map(|(start, _)| (start, name.rsplit(UNKNOWN).next().unwrap_or_default()));
    let fits = move |file: &&str| {
        ends.is_some_and(|(start, end)| {
            // As in the shell, only a pattern that starts with a dot finds a hidden file.
            start.len() + end.len() > 0
                && file.starts_with('.') == start.starts_with('.')
                && file.starts_with(start)
                && file.ends_with(end)
        })
    };
    POLICY_FILES.into_iter().filter(fits).map(move |file| format!("{}{file}", &word[..word.len() - name.len()]))
}

fn edited_in_place(args: &[String]) -> Vec<String> {
    // What follows `i` in a cluster is the suffix of a backup, and BSD's sed takes an empty word for none.
    let plain = |arg: &String| match arg.split_once('i') {
        Some((flags, _))
            if flags.strip_prefix('-').is_some_and(|flags| flags.chars().all(|c| "nErsuzpl0w".contains(c))) =>
        {
            format!("{flags}i")
        }
        _ => arg.clone(),
    };
    let options =
        Options::read(&args.iter().filter(|arg| !arg.is_empty()).map(plain).collect::<Vec<_>>(), "e expression f file");
    let script = usize::from(options.value("e expression f file").is_none());
    options.operands.iter().skip(script).filter(|_| options.has("i in-place")).cloned().collect()
}
