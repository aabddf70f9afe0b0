//! `go vet`, gosec and apidiff.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::{LanguageSettings, Site, Tool, ToolJob, Toolbox, folder_of, within};

use crate::Go;
use crate::modules::Modules;

/// What the go command says when it cannot load the packages.
const UNLOADED: [&str; 6] = [
    "errors parsing go",
    "no required module",
    "missing go.sum entry",
    "module lookup disabled",
    "cannot find module",
    "dial tcp",
];

impl Toolbox for Go {
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[RepoPath]) -> Result<Vec<Tool>> {
        let modules = Modules::read(site.files)?;
        let owners: BTreeSet<usize> = changed.iter().filter_map(|path| modules.owner(path)).collect();
        let mut tools = Vec::new();
        for owner in owners {
            let is_own = |path: &str| modules.owner(path) == Some(owner);
            if !site.files.paths().iter().any(|path| path.ends_with(".go") && is_own(path)) {
                continue;
            }
            let folder = &modules.all[owner].folder;
            let tags = tags_flag(site.settings);
            tools.push(match job {
                ToolJob::Types => Tool {
                    name: "go vet".to_owned(),
                    gives_up: &UNLOADED,
                    ..Tool::new(folder, "go vet", 1).with(tags).with(["./..."])
                },
                ToolJob::Security => {
                    let inside =
                        changed.iter().filter(|path| is_own(path)).filter_map(|path| within(folder, folder_of(path)));
                    let packages: BTreeSet<String> = inside.map(|package| format!("./{package}")).collect();
                    Tool::new(folder, "gosec -quiet -fmt=golint", 1).with(tags).with(packages)
                }
                ToolJob::Api { scratch, .. } => {
                    let module_path = &modules.all[owner].manifest.module_path;
                    let old_api = scratch.join(owner.to_string()).display().to_string();
                    Tool {
                        on_base: Some(["apidiff", "-m", "-w", &old_api, module_path].map(Into::into).into()),
                        break_mark: Some("- "),
                        ..Tool::new(folder, "apidiff -m -incompatible", 0).with([&old_api, module_path])
                    }
                }
            });
        }
        Ok(tools)
    }
}

pub(crate) fn tags_flag(settings: &LanguageSettings) -> Option<String> {
    if settings.build_tags.is_empty() { None } else { Some(format!("-tags={}", settings.build_tags.join(","))) }
}
