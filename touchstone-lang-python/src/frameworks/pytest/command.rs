//! Starts pytest with the project's own options and plugins, and with Touchstone's reporter.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use touchstone_core::language::text::contains;
use touchstone_core::language::{ContainedFolder, RepoPath, file_name_of, folder_of, folders_up, prepend, within};
use touchstone_core::testing::protocol::{Job, as_text, pass_setting};
use touchstone_core::testing::{Suite, Worker};
use touchstone_core::{Result, path_on_disk};

use super::runtime;
use super::suites::PytestSuites;
use crate::classify::MANIFESTS;
use crate::environment::import_roots;

pub(super) struct Launch<'l> {
    pub root: &'l ContainedFolder,
    pub suite: &'l Suite,
    pub worker: &'l Worker,
    /// `None` for a server, which gets its jobs later.
    pub job: Option<&'l Job<'l>>,
    pub ignored: &'l [PathBuf],
}

impl PytestSuites<'_> {
    /// The project's options for pytest. `None` when its test command is something else.
    pub(super) fn pytest_options(&self) -> Option<&[String]> {
        let words = &self.site.settings.test_command[..];
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => Some(words),
            ["pytest" | "py.test", ..] => Some(&words[1..]),
            ["python" | "python3", "-m", "pytest", ..] => Some(&words[3..]),
            _ => None,
        }
    }

    pub(super) fn launch(&self, launch: &Launch<'_>) -> Result<Command> {
        let Launch { root, suite, worker, .. } = *launch;
        let mut command = match self.pytest_options() {
            Some(options) => self.pytest(launch, options),
            None => self.other_test_command(),
        };
        command.current_dir(root.join(path_on_disk(suite.folder())));

        let bytecode = runtime::bytecode_cache(&self.site)?;
        runtime::drop_stale_bytecode(&bytecode, root);
        command.env("PYTHONPYCACHEPREFIX", &*bytecode).env_remove("PYTHONDONTWRITEBYTECODE").env("PYTHONHASHSEED", "0");
        command.env("HYPOTHESIS_STORAGE_DIRECTORY", worker.temp.join("hypothesis")).env_remove("PYTEST_CURRENT_TEST");
        prepend(
            &mut command,
            "PYTHONPATH",
            import_roots(root, suite.folder()).into_iter().chain([runtime::folder(root)?]),
        );
        self.environments[suite].activate(&mut command);
        pass_setting(&mut command, &self.setting(launch), &self.site)?;
        Ok(command)
    }

    fn pytest(&self, launch: &Launch<'_>, options: &[String]) -> Command {
        let python =
            if self.site.settings.has_launcher() { "python".into() } else { self.environments[launch.suite].python() };
        let module = if launch.job.is_some() { "pytest" } else { "touchstone_server" };
        let temp = &launch.worker.temp;
        let mut command = self.site.command(python);
        command.args(["-m", module, "-p", "touchstone_pytest"]);
        command.args(options_against_outer_settings(launch.root, launch.suite.folder(), &self.changed)).args(options);
        command.arg("-o").arg(format!("cache_dir={}", temp.join("cache").display()));
        command.arg("--basetemp").arg(temp.join("pytest"));
        // The user's own PYTEST_ADDOPTS could deselect a red test.
        command.env("PYTEST_ADDOPTS", "");
        command
    }

    /// A command such as `tox`, which starts pytest itself.
    fn other_test_command(&self) -> Command {
        let words = &self.site.settings.test_command;
        let mut command = self.site.command(&words[0]);
        command.args(&words[1..]).env("PYTEST_ADDOPTS", "-p touchstone_pytest");
        command
    }

    /// What the reporter has to know.
    fn setting(&self, Launch { root, suite, job, ignored, .. }: &Launch<'_>) -> Value {
        let folder = suite.folder();
        let inner_projects =
            self.layout.projects.iter().filter(|other| *other != folder && within(folder, other).is_some());
        let ignored: Vec<PathBuf> =
            ignored.iter().cloned().chain(inner_projects.map(|other| root.join(other))).collect();
        // As bytes, because a checkout's path need not be UTF-8.
        let checkouts: Vec<&[u8]> = self.site.checkouts.iter().map(|top| top.as_os_str().as_encoded_bytes()).collect();
        let mut setting = json!({
            "ignored": as_text(&ignored),
            "root": ***root,
            "checkouts": checkouts,
            "names_pytest": names_pytest(root, folder),
            "changed": self.changed_sources().map(end_of_module_path).collect::<BTreeSet<_>>(),
        });
        if let Some(job) = job {
            setting["job"] = json!(job);
        }
        setting
    }
}

/// The end of a path that any copy of this module has.
fn end_of_module_path(path: &str) -> String {
    let name = file_name_of(path);
    if name == "__init__.py" { format!("{}/{name}", file_name_of(folder_of(path))) } else { format!("/{name}") }
}

fn manifests_in(folder: &Path) -> Vec<PathBuf> {
    MANIFESTS.iter().map(|name| folder.join(name)).filter(|file| file.is_file()).collect()
}

/// Those of a project and of the folders above it, up to the copy's root.
fn manifests_around(root: &Path, project: &str) -> impl Iterator<Item = PathBuf> {
    folders_up(project).flat_map(|folder| manifests_in(&root.join(folder)))
}

/// Whether a manifest mentions pytest. Otherwise the project's own runner may be unittest.
fn names_pytest(root: &Path, project: &str) -> bool {
    manifests_around(root, project).any(|file| fs::read(file).is_ok_and(|text| contains(&text, "pytest")))
}

/// Options that keep pytest from taking the settings of a folder above the copy, such as the user's home.
fn options_against_outer_settings(root: &Path, project: &str, changed: &[RepoPath]) -> Vec<OsString> {
    let has_outer_manifest = root.ancestors().skip(1).any(|folder| !manifests_in(folder).is_empty());
    if !has_outer_manifest || manifests_around(root, project).any(|file| sets_up_pytest(&file)) {
        return Vec::new();
    }
    let folder = OsString::from(root.join(project));
    // A manifest with no section of pytest's sets nothing, but pytest still fails if it does not parse.
    let is_changed =
        |file: &PathBuf| !file.ends_with("setup.py") && changed.iter().any(|path| path.under(root) == *file);
    let settings = manifests_around(root, project).find(is_changed).unwrap_or("/dev/null".into());
    vec!["-c".into(), settings.into(), "--rootdir".into(), folder.clone(), "--confcutdir".into(), folder]
}

fn sets_up_pytest(manifest: &Path) -> bool {
    let has_section =
        |text: Vec<u8>| ["[tool.pytest", "[tool:pytest]", "[pytest]"].iter().any(|head| contains(&text, head));
    manifest.file_name().is_some_and(|name| name.to_string_lossy().contains("pytest"))
        || fs::read(manifest).is_ok_and(has_section)
}
