//! The interpreter that a project's tests run on. Nothing is ever installed into it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use touchstone_core::language::{Site, folders_up, prepend};
use touchstone_core::process::Limits;
use touchstone_core::{Error, Result};

const LOCAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];
const LISTING: &str = "import os, sys; print(sys.version, [sorted(os.listdir(p)) for p in sys.path if p.endswith('-packages') and os.path.isdir(p)])";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Environment {
    /// A virtual or conda environment. Without one, `python3` is taken from the PATH.
    pub prefix: Option<PathBuf>,
    /// How this project would install something.
    installer: &'static str,
}

impl Environment {
    /// The project's own environment, else the active one, else the one that Poetry keeps elsewhere.
    pub fn of(site: &Site<'_>, project: &str) -> Self {
        let folders: Vec<PathBuf> =
            site.checkouts.iter().flat_map(|top| folders_up(project).map(|folder| top.join(folder))).collect();
        let beside = |file: &str| folders.iter().find(|folder| folder.join(file).exists());
        let local = folders.iter().flat_map(|folder| LOCAL_NAMES.map(|name| folder.join(name)));
        let active = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from);
        let found: Vec<PathBuf> =
            local.chain(active).filter(|prefix| prefix.is_absolute() && prefix.join("bin/python").exists()).collect();
        let from_poetry = || {
            let mut ask = Command::new("poetry");
            let answer = site
                .processes
                .run(ask.args(["env", "info", "--path"]).current_dir(beside("poetry.lock")?), Limits::NONE)
                .ok()?;
            answer.text().lines().last().map(PathBuf::from).filter(|prefix| prefix.join("bin/python").exists())
        };
        let has_pytest = |prefix: &&PathBuf| packages(prefix).iter().any(|name| name == "pytest");
        let installer = match (beside("uv.lock"), beside("poetry.lock")) {
            (Some(_), _) => "uv add --dev",
            (_, Some(_)) => "poetry add --group dev",
            _ => "",
        };
        Self {
            prefix: found.iter().find(has_pytest).cloned().or_else(from_poetry).or(found.first().cloned()),
            installer,
        }
    }

    pub fn python(&self) -> PathBuf {
        self.prefix.as_ref().map_or("python3".into(), |prefix| prefix.join("bin/python"))
    }

    pub fn activate(&self, command: &mut Command) {
        if let Some(prefix) = &self.prefix {
            prepend(command, "PATH", [prefix.join("bin")]);
            command.env("VIRTUAL_ENV", prefix).env("UV_PROJECT_ENVIRONMENT", prefix).env("UV_NO_SYNC", "1");
        }
    }

    pub fn lacks(&self, package: &str) -> Error {
        let python = self.python().display().to_string();
        let installer =
            if self.installer.is_empty() { format!("{python} -m pip install") } else { self.installer.to_owned() };
        Error::setup(
            format!("{python} does not have {package}"),
            format!("Run `{installer} {package}`, or activate the project's environment."),
        )
    }
}

fn packages(prefix: &Path) -> BTreeSet<String> {
    let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let installed = entries(prefix.join("lib")).flat_map(|version| entries(version.path().join("site-packages")));
    installed
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| name != "__pycache__")
        .collect()
}

/// Changes whenever an interpreter or an installed package does.
pub fn describe(site: &Site<'_>, projects: &BTreeSet<String>) -> Result<String> {
    let mut descriptions = Vec::new();
    for environment in projects.iter().map(|project| Environment::of(site, project)).collect::<BTreeSet<_>>() {
        let content = match &environment.prefix {
            Some(prefix) => format!("{:?} {:?}", environment.python().canonicalize().ok(), packages(prefix)),
            None => site
                .processes
                .run(Command::new("python3").args(["-c", LISTING]), Limits::NONE)
                .map(|listing| listing.text())
                .unwrap_or_default(),
        };
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(content) as u32;
        descriptions.push(format!("{} (packages {digest:08x})", environment.python().display()));
    }
    Ok(descriptions.join(", "))
}
