//! `go vet`, gosec and apidiff.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::{Site, Tool, ToolJob, Toolbox, folder_of, within};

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
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[String]) -> Result<Vec<Tool>> {
        let (modules, settings) = (Modules::read(site.files)?, site.settings);
        let owners: BTreeSet<usize> = changed.iter().filter_map(|path| modules.owner(path)).collect();
        let tags = (!settings.build_tags.is_empty()).then(|| format!("-tags={}", settings.build_tags.join(",")));
        let tool = |index: usize| {
            let (folder, path) = (&modules.all[index].folder, &modules.all[index].manifest.module_path);
            let mut tool = match job {
                ToolJob::Types => Tool {
                    name: "go vet".to_owned(),
                    gives_up: &UNLOADED,
                    ..Tool::new(folder, "go vet", 1).with(tags.clone()).with(["./..."])
                },
                ToolJob::Security => {
                    let own = changed.iter().filter(|path| modules.owner(path) == Some(index));
                    let packages: BTreeSet<_> =
                        own.filter_map(|path| Some(format!("./{}", within(folder, folder_of(path))?))).collect();
                    Tool::new(folder, "gosec -quiet -fmt=golint", 1).with(tags.clone()).with(packages)
                }
                ToolJob::Api { scratch, .. } => {
                    let old = scratch.join(index.to_string()).display().to_string();
                    let on_base = ["apidiff", "-m", "-w", &old, path].map(Into::into).into();
                    Tool { on_base, sign: "- ", ..Tool::new(folder, "apidiff -m -incompatible", 0).with([&old, path]) }
                }
            };
            tool.words.splice(..0, settings.launcher.iter().cloned());
            tool
        };
        let has_code = |index: &usize| {
            site.files.paths().iter().any(|path| path.ends_with(".go") && modules.owner(path) == Some(*index))
        };
        Ok(owners.into_iter().filter(has_code).map(tool).collect())
    }
}
