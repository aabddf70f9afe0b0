//! The shell's own commands that change its folder, its variables or its options.

use std::path::PathBuf;

use super::options::Options;
use super::{State, Status, UNKNOWN};

impl State {
    /// `export`, `local`, `declare` and `readonly`.
    pub(super) fn declare(&mut self, args: &[String]) {
        for word in args {
            self.assign(word);
        }
    }

    /// `unset` and `read`, after which the variables' values are not known.
    pub(super) fn forget(&mut self, names: &[String]) {
        for name in names {
            self.variables.remove(name);
        }
    }

    /// `set`. Only `pipefail` matters: `-o` or a cluster such as `-euo` turns it on, and `+o` turns it off.
    pub(super) fn set_options(&mut self, args: &[String]) {
        for pair in args.windows(2) {
            if pair[0].ends_with('o') && pair[1] == "pipefail" {
                self.pipefail = pair[0].starts_with('-');
            }
        }
    }

    /// `cd`, `pushd` and `popd`.
    pub(super) fn change_folder(&mut self, program: &str, args: &[String]) -> Status {
        let target = match program {
            "popd" => self.folder_stack.pop().flatten(),
            _ => self.named_folder(program, args),
        };
        let will_exist = target.as_ref().is_some_and(|folder| folder.is_dir() || self.plans.makes_folder(folder));
        if target.is_some() && !will_exist && !self.plans.may_make_folders {
            return Status::Fails;
        }

        let previous = self.variable("PWD").unwrap_or(UNKNOWN.into());
        self.variables.insert("OLDPWD".to_owned(), previous);
        if program == "pushd" {
            self.folder_stack.push(self.folder.clone());
        }
        if will_exist {
            self.folder = target;
            Status::Succeeds
        } else {
            // The change may or may not work, so the commands after it may run in either folder.
            self.folder = None;
            Status::Unknown
        }
    }

    /// Where `cd` or `pushd` goes, if that is known.
    fn named_folder(&self, program: &str, args: &[String]) -> Option<PathBuf> {
        let operands = Options::leading(args, "").operands;
        match operands.first().map(String::as_str) {
            Some("-") => self.path(&self.variable("OLDPWD")?),
            Some(folder) => self.path(folder),
            None if program == "cd" => self.path(&self.variable("HOME")?),
            None => None,
        }
    }
}
