//! PHPStan, Psalm, opengrep and Roave's check of backward compatibility, where a project has them.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::text::contains;
use touchstone_core::language::{Site, Tool, ToolJob, Toolbox, folder_of, folders_up, joined};

use crate::Php;

impl Toolbox for Php {
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[String]) -> Result<Vec<Tool>> {
        let (paths, mut tools) = (site.files.paths(), Vec::new());
        for folder in changed.iter().flat_map(|path| folders_up(folder_of(path))).collect::<BTreeSet<_>>() {
            let first_of = |names: &'static str| {
                names.split(' ').find(|name| paths.binary_search(&joined(folder, name).as_str()).is_ok())
            };
            match job {
                ToolJob::Types => {
                    let phpstan =
                        Tool::new(folder, "phpstan analyse --no-progress --no-interaction --error-format=raw", 1);
                    tools.extend(
                        first_of("phpstan.neon phpstan.neon.dist phpstan.dist.neon")
                            .map(|_| Tool { gives_up: &["?:?:"], ..phpstan }),
                    );
                    tools.extend(
                        first_of("psalm.xml psalm.xml.dist")
                            .map(|_| Tool::new(folder, "psalm --no-progress --output-format=emacs", 2)),
                    );
                }
                // Only rules that the repository holds, so that nothing is downloaded.
                ToolJob::Security => tools.extend(
                    first_of(".opengrep.yml .semgrep.yml")
                        .map(|rules| Tool::new(folder, "opengrep scan --quiet --emacs --config", 1).with([rules])),
                ),
                ToolJob::Api { base, commit, .. } => {
                    let has_it = site
                        .files
                        .read(&joined(folder, "composer.json"))?
                        .is_some_and(|text| contains(&text, "roave/backward-compatibility-check"));
                    let tool = Tool::new(folder, "roave-backward-compatibility-check --no-ansi", 3)
                        .with([format!("--from={base}"), format!("--to={commit}")]);
                    tools.extend(has_it.then_some(Tool { sign: "[BC]", ..tool }));
                }
            }
        }
        tools.iter_mut().for_each(|tool| drop(tool.words.splice(..0, site.settings.launcher.iter().cloned())));
        Ok(tools)
    }
}
