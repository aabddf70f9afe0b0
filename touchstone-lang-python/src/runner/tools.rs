//! mypy and pyright where a project configures them, bandit and griffe.

use std::collections::BTreeSet;
use std::process::Command;

use touchstone_core::Result;
use touchstone_core::language::text::contains;
use touchstone_core::language::{Site, Tool, ToolJob, Toolbox, folder_of, folders_up, joined, prepend, within};

use super::environment::Environment;
use crate::Python;
use crate::classify::MANIFESTS;

/// A checker, a file, and the text there that configures it.
const SETTINGS: [(&str, &str, &str); 6] = [
    ("mypy", "mypy.ini", ""),
    ("mypy", ".mypy.ini", ""),
    ("mypy", "pyproject.toml", "[tool.mypy]"),
    ("mypy", "setup.cfg", "[mypy]"),
    ("pyright", "pyrightconfig.json", ""),
    ("pyright", "pyproject.toml", "[tool.pyright]"),
];
const BANDIT_FORMAT: &str = "{relpath}:{line}: {test_id} {msg}";

impl Toolbox for Python {
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[String]) -> Result<Vec<Tool>> {
        let folders: BTreeSet<&str> = changed.iter().flat_map(|path| folders_up(folder_of(path))).collect();
        let mut tools = Vec::new();
        match job {
            ToolJob::Types => {
                for (folder, (checker, file, sign)) in
                    folders.iter().flat_map(|folder| SETTINGS.map(|setting| (folder, setting)))
                {
                    let Some(text) = site.files.read(&joined(folder, file))?.filter(|text| contains(text, sign)) else {
                        continue;
                    };
                    tools.push(if checker == "mypy" {
                        mypy(site, folder, &String::from_utf8_lossy(&text))?
                    } else {
                        Tool::new(folder, checker, 1)
                    });
                }
            }
            ToolJob::Security if changed.is_empty() => {}
            ToolJob::Security => {
                let files = changed.iter().map(|path| format!("./{path}"));
                tools.push(
                    Tool::new("", "bandit --quiet --format=custom --msg-template", 1).with([BANDIT_FORMAT]).with(files),
                );
            }
            ToolJob::Api { base, .. } => {
                let is_package = |folder: &&str| {
                    !folder.is_empty()
                        && site.files.read(&joined(folder, "__init__.py")).is_ok_and(|file| file.is_some())
                };
                for package in
                    folders.iter().copied().filter(|folder| is_package(folder) && !is_package(&folder_of(folder)))
                {
                    let (above, name) = package.rsplit_once('/').unwrap_or((".", package));
                    let tool = Tool::new("", "griffe check --format=oneline", 1).with([
                        name,
                        "--search",
                        above,
                        "--against",
                        base,
                    ]);
                    tools.push(Tool { sign: ".py:", ..tool });
                }
            }
        }
        for tool in &mut tools {
            let path = Environment::of(site, &tool.folder)
                .prefix
                .map(|prefix| prefix.join("bin").join(&tool.name))
                .filter(|path| path.exists());
            tool.words[0] = path
                .filter(|_| site.settings.launcher.is_empty())
                .map_or(tool.name.clone(), |path| path.display().to_string());
            tool.words.splice(..0, site.settings.launcher.iter().cloned());
        }
        Ok(tools)
    }

    fn equip(&self, site: &Site<'_>, command: &mut Command) {
        if site.files.paths().iter().any(|path| path.ends_with(".py")) {
            let folder = command.get_current_dir().and_then(|folder| folder.strip_prefix(&site.root).ok());
            let folder = folder.map_or(String::new(), |folder| folder.to_string_lossy().into_owned());
            Environment::of(site, &folder).activate(command);
            // An editable install would lead back to the user's checkout.
            prepend(command, "PYTHONPATH", super::layout::import_roots(&site.root, &folder));
        }
    }
}

fn mypy(site: &Site<'_>, folder: &str, settings: &str) -> Result<Tool> {
    let section = settings.split_once("mypy]").map_or("", |(_, rest)| rest.split("\n[").next().unwrap_or(rest));
    let names_targets = section
        .lines()
        .any(|line| matches!(line.split('=').next().map(str::trim), Some("files" | "packages" | "modules")));
    let paths = site.files.paths();
    let has_src = paths.iter().any(|path| within(&joined(folder, "src"), path).is_some() && path.ends_with(".py"));
    let is_project =
        paths.iter().any(|path| folder_of(path) == folder && MANIFESTS.iter().any(|name| path.ends_with(name)));
    let cache = site.cache_folder("mypy")?.join(format!("in_{}", folder.replace('/', "_")));
    let tool = Tool::new(folder, "mypy --no-pretty --no-color-output --no-error-summary", 1)
        .with([format!("--cache-dir={}", cache.display())]);
    let tool = Tool { of_a_library: &["[import-untyped]"], ..tool };
    Ok(tool.with((!names_targets).then_some(if has_src && is_project { "src" } else { "." })))
}
