//! The interpreter that a project's tests and tools run on. Nothing is ever installed into it.

use std::collections::BTreeSet;
use std::fs::DirEntry;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use touchstone_core::language::text::is_among;
use touchstone_core::language::{ProjectFolders, Site, folders_up, joined, prepend};
use touchstone_core::process::Limits;
use touchstone_core::{Error, path_on_disk};
use walkdir::WalkDir;

const LOCAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];
const ACTIVE_VARIABLES: [&str; 3] = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX"];
const MOST_LINKED_FILES: usize = 30_000;
const LISTING: &str = "import os, sys; print(sys.version, [sorted(os.listdir(p)) for p in sys.path if p.endswith('-packages') and os.path.isdir(p)])";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Environment {
    /// A virtual or conda environment. Without one, `python3` is taken from the PATH.
    pub prefix: Option<PathBuf>,
    installer: Installer,
}

/// How a project would install something.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Installer {
    Pip,
    Poetry,
    Uv,
}

impl Environment {
    /// The project's own environment, else the active one, else the one that Poetry keeps elsewhere.
    /// One that has pytest goes before one that has not.
    pub(crate) fn of(site: &Site<'_>, project: &str) -> Self {
        let folders: Vec<PathBuf> =
            site.checkouts.iter().flat_map(|top| folders_up(project).map(|folder| top.join(folder))).collect();
        let folder_with = |file: &str| folders.iter().find(|folder| folder.join(file).exists());
        let local = folders.iter().flat_map(|folder| LOCAL_NAMES.map(|name| folder.join(name)));
        let active = ACTIVE_VARIABLES.into_iter().filter_map(std::env::var_os).map(PathBuf::from);
        let found: Vec<PathBuf> =
            local.chain(active).filter(|prefix| prefix.is_absolute() && has_python(prefix)).collect();
        let with_pytest = found.iter().find(|prefix| packages(prefix).contains("pytest")).cloned();
        let prefix = with_pytest.or_else(|| ask_poetry(site, folder_with("poetry.lock")?)).or(found.first().cloned());
        let installer = if folder_with("uv.lock").is_some() {
            Installer::Uv
        } else if folder_with("poetry.lock").is_some() {
            Installer::Poetry
        } else {
            Installer::Pip
        };
        Self { prefix, installer }
    }

    pub(crate) fn python(&self) -> PathBuf {
        self.prefix.as_ref().map_or("python3".into(), |prefix| prefix.join("bin/python"))
    }

    pub(crate) fn activate(&self, command: &mut Command) {
        if let Some(prefix) = &self.prefix {
            prepend(command, "PATH", [prefix.join("bin")]);
            command.env("VIRTUAL_ENV", prefix).env("UV_PROJECT_ENVIRONMENT", prefix).env("UV_NO_SYNC", "1");
        }
    }

    pub(crate) fn lacks(&self, package: &str) -> Error {
        let python = self.python().display().to_string();
        let install = match self.installer {
            Installer::Pip => format!("{python} -m pip install {package}"),
            Installer::Poetry => format!("poetry add --group dev {package}"),
            Installer::Uv => format!("uv add --dev {package}"),
        };
        Error::setup(
            format!("{python} does not have {package}"),
            format!("Run `{install}`, or activate the project's environment."),
        )
    }
}

fn has_python(prefix: &Path) -> bool {
    prefix.join("bin/python").exists()
}

fn ask_poetry(site: &Site<'_>, project: &Path) -> Option<PathBuf> {
    let answer =
        site.processes.run(Command::new("poetry").args(["env", "info", "--path"]).current_dir(project), Limits::NONE);
    answer.ok()?.text().lines().last().map(PathBuf::from).filter(|prefix| has_python(prefix))
}

fn installed(prefix: &Path) -> impl Iterator<Item = DirEntry> {
    let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries(prefix.join("lib")).flat_map(move |version| entries(version.path().join("site-packages")))
}

fn packages(prefix: &Path) -> BTreeSet<String> {
    let names = installed(prefix).map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| name != "__pycache__").collect()
}

/// The folders of the packages that are installed as editable.
fn editable_folders(prefix: &Path) -> Vec<PathBuf> {
    let folder_of = |package: DirEntry| {
        let origin: Value =
            serde_json::from_slice(&std::fs::read(package.path().join("direct_url.json")).ok()?).ok()?;
        let folder = percent_decode_str(origin["url"].as_str()?.strip_prefix("file://")?).decode_utf8().ok()?;
        if origin["dir_info"]["editable"] == true { Some(PathBuf::from(&*folder)) } else { None }
    };
    installed(prefix)
        .filter(|entry| entry.path().extension() == Some("dist-info".as_ref()))
        .filter_map(folder_of)
        .collect()
}

/// The size and the time of each module that is imported from outside the checkout, and that no version stands for.
fn linked_modules(site: &Site<'_>, environment: &Environment) -> String {
    let mut folders = environment.prefix.as_deref().map(editable_folders).unwrap_or_default();
    folders.extend(std::env::split_paths(&std::env::var_os("PYTHONPATH").unwrap_or_default()));
    folders.retain(|folder| folder.is_absolute() && !site.checkouts.iter().any(|top| folder.starts_with(top)));
    let mut stamps = String::new();
    for folder in folders {
        let is_visible = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || is_among(&name, "__pycache__ venv node_modules"))
        };
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible).flatten();
        for entry in entries.take(MOST_LINKED_FILES).filter(|entry| entry.path().extension() == Some("py".as_ref())) {
            let stamp = entry.metadata().ok().map(|data| (data.len(), data.modified().ok()));
            stamps += &format!("{:?} {stamp:?}", entry.path());
        }
    }
    stamps
}

/// Changes whenever an interpreter or an installed package does.
pub(crate) fn describe(site: &Site<'_>, projects: &ProjectFolders) -> String {
    let environments: BTreeSet<Environment> = projects.iter().map(|project| Environment::of(site, project)).collect();
    let mut descriptions = Vec::new();
    for environment in environments {
        let content = match &environment.prefix {
            Some(prefix) => format!("{:?} {:?}", environment.python().canonicalize().ok(), packages(prefix)),
            None => {
                let listing = site.processes.run(Command::new("python3").args(["-c", LISTING]), Limits::NONE);
                listing.map(|listing| listing.text()).unwrap_or_default()
            }
        };
        let digest = BuildHasherDefault::<DefaultHasher>::default()
            .hash_one((content, linked_modules(site, &environment))) as u32;
        descriptions.push(format!("{} (packages {digest:08x})", environment.python().display()));
    }
    descriptions.join(", ")
}

/// The folders of a project from which its own packages are imported.
pub(crate) fn import_roots(root: &Path, project: &str) -> Vec<PathBuf> {
    let folders = [joined(project, "src"), project.to_owned()].map(|path| root.join(path_on_disk(&path)));
    folders.into_iter().filter(|path| path.is_dir() && !path.join("__init__.py").exists()).collect()
}
