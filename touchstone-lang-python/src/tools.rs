//! mypy and pyright where a project configures them, bandit and griffe.

use std::collections::BTreeSet;
use std::process::Command;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::text::contains;
use touchstone_core::language::{Site, Tool, ToolJob, Toolbox, folder_of, folders_up, joined, prepend, within};

use crate::classify::MANIFESTS;
use crate::environment::{Environment, import_roots};
use crate::{Python, checker_settings};

/// The files that configure a checker, each with the section that it has to have.
type Settings = [(&'static str, Option<&'static str>)];

const MYPY_SETTINGS: &Settings =
    &[("mypy.ini", None), (".mypy.ini", None), ("pyproject.toml", Some("[tool.mypy]")), ("setup.cfg", Some("[mypy]"))];
const PYRIGHT_SETTINGS: &Settings = &[("pyrightconfig.json", None), ("pyproject.toml", Some("[tool.pyright]"))];
const BANDIT_FORMAT: &str = "{relpath}:{line}: {test_id} {msg}";

impl Toolbox for Python {
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[RepoPath]) -> Result<Vec<Tool>> {
        let folders: BTreeSet<&str> = changed.iter().flat_map(|path| folders_up(folder_of(path))).collect();
        let mut tools = match job {
            ToolJob::Types => type_checkers(site, &folders)?,
            ToolJob::Security if changed.is_empty() => Vec::new(),
            ToolJob::Security => vec![bandit(changed)],
            ToolJob::Api { base, .. } => top_packages(site, &folders).map(|package| griffe(package, base)).collect(),
        };
        for tool in &mut tools {
            if let Some(prefix) = Environment::of(site, &tool.folder).prefix
                && let installed = prefix.join("bin").join(&tool.words[0])
                && installed.exists()
                && !site.settings.has_launcher()
            {
                tool.words[0] = installed.display().to_string();
            }
        }
        Ok(tools)
    }

    fn is_settings(&self, path: &str) -> bool {
        checker_settings::is_settings(path)
    }

    fn loosenings(&self, path: &str, before: &str, after: &str) -> Vec<String> {
        checker_settings::loosenings(path, before, after)
    }

    fn equip(&self, site: &Site<'_>, command: &mut Command) {
        if site.files.paths().iter().any(|path| path.ends_with(".py")) {
            let folder = command.get_current_dir().and_then(|folder| folder.strip_prefix(&site.root).ok());
            let folder = folder.map_or(String::new(), |folder| folder.to_string_lossy().into_owned());
            Environment::of(site, &folder).activate(command);
            // An editable install would lead back to the user's checkout.
            prepend(command, "PYTHONPATH", import_roots(&site.root, &folder));
        }
    }
}

fn type_checkers(site: &Site<'_>, folders: &BTreeSet<&str>) -> Result<Vec<Tool>> {
    let mut checkers = Vec::new();
    for folder in folders {
        if let Some(settings) = first_settings(site, folder, MYPY_SETTINGS)? {
            checkers.push(mypy(site, folder, &settings)?);
        }
        if first_settings(site, folder, PYRIGHT_SETTINGS)?.is_some() {
            checkers.push(Tool::new(folder, "pyright", 1));
        }
    }
    Ok(checkers)
}

/// The text of the first of these files that configures a checker in this folder.
fn first_settings(site: &Site<'_>, folder: &str, settings: &Settings) -> Result<Option<String>> {
    for (file, section) in settings {
        if let Some(text) = site.files.read(&joined(folder, file))?
            && section.is_none_or(|section| contains(&text, section))
        {
            return Ok(Some(String::from_utf8_lossy(&text).into_owned()));
        }
    }
    Ok(None)
}

fn mypy(site: &Site<'_>, folder: &str, settings: &str) -> Result<Tool> {
    let cache = site.cache_folder("mypy")?.join(format!("in_{}", folder.replace('/', "_")));
    let mut tool = Tool::new(folder, "mypy --no-pretty --no-color-output --no-error-summary", 1)
        .with([format!("--cache-dir={}", cache.display())]);
    tool.of_a_library = &["[import-untyped]"];
    if names_targets(settings) {
        return Ok(tool);
    }
    let paths = site.files.paths();
    let has_src = paths.iter().any(|path| within(&joined(folder, "src"), path).is_some() && path.ends_with(".py"));
    let is_project =
        paths.iter().any(|path| folder_of(path) == folder && MANIFESTS.iter().any(|name| path.ends_with(name)));
    Ok(tool.with([if has_src && is_project { "src" } else { "." }]))
}

/// Whether mypy's own settings say what to check. They may be TOML or INI.
fn names_targets(settings: &str) -> bool {
    const TARGET_KEYS: [&str; 3] = ["files", "packages", "modules"];
    if let Ok(table) = settings.parse::<toml::Table>()
        && let Some(mypy) = table.get("tool").and_then(|tools| tools.get("mypy"))
    {
        return TARGET_KEYS.iter().any(|key| mypy.get(key).is_some());
    }
    let after_heading = settings.lines().skip_while(|line| !line.contains("mypy]")).skip(1);
    let mut section = after_heading.take_while(|line| !line.starts_with('['));
    section.any(|line| line.split('=').next().is_some_and(|key| TARGET_KEYS.contains(&key.trim())))
}

fn bandit(changed: &[RepoPath]) -> Tool {
    let files = changed.iter().map(|path| format!("./{path}"));
    Tool::new("", "bandit --quiet --format=custom --msg-template", 1).with([BANDIT_FORMAT]).with(files)
}

/// Those of `folders` that are packages, and lie in no other.
fn top_packages<'f>(site: &Site<'_>, folders: &BTreeSet<&'f str>) -> impl Iterator<Item = &'f str> {
    let is_package = |folder: &str| {
        !folder.is_empty() && site.files.read(&joined(folder, "__init__.py")).is_ok_and(|file| file.is_some())
    };
    folders.iter().copied().filter(move |folder| is_package(folder) && !is_package(folder_of(folder)))
}

fn griffe(package: &str, base: &str) -> Tool {
    let (above, name) = package.rsplit_once('/').unwrap_or((".", package));
    let tool = Tool::new("", "griffe check --format=oneline", 1).with([name, "--search", above, "--against", base]);
    Tool { break_mark: Some(".py:"), gives_up: &["Traceback"], ..tool }
}
