//! PHPStan, Psalm, opengrep and Roave's check of backward compatibility, where a project has them.

use std::collections::BTreeSet;

use touchstone_core::Result;
use touchstone_core::language::RepoPath;
use touchstone_core::language::text::contains;
use touchstone_core::language::{Site, Tool, ToolJob, Toolbox, folder_of, folders_up, joined};

use crate::{Php, checker_settings};

const PHPSTAN_SETTINGS: [&str; 3] = ["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"];
const PSALM_SETTINGS: [&str; 2] = ["psalm.xml", "psalm.xml.dist"];
/// Only rules that the repository holds are used, so that nothing is downloaded.
const SECURITY_RULES: [&str; 2] = [".opengrep.yml", ".semgrep.yml"];

impl Toolbox for Php {
    fn tools(&self, site: &Site<'_>, job: ToolJob<'_>, changed: &[RepoPath]) -> Result<Vec<Tool>> {
        let paths = site.files.paths();
        let folders: BTreeSet<&str> = changed.iter().flat_map(|path| folders_up(folder_of(path))).collect();
        let mut tools = Vec::new();
        for folder in folders {
            let is_there = |name: &&str| paths.binary_search(&joined(folder, name).as_str()).is_ok();
            match job {
                ToolJob::Types => {
                    if PHPSTAN_SETTINGS.iter().any(is_there) {
                        let phpstan =
                            Tool::new(folder, "phpstan analyse --no-progress --no-interaction --error-format=raw", 1);
                        tools.push(Tool { gives_up: &["?:?:"], ..phpstan });
                    }
                    if PSALM_SETTINGS.iter().any(is_there) {
                        tools.push(Tool::new(folder, "psalm --no-progress --output-format=emacs", 2));
                    }
                }
                ToolJob::Security => {
                    let opengrep = |rules| Tool::new(folder, "opengrep scan --quiet --emacs --config", 1).with([rules]);
                    tools.extend(SECURITY_RULES.into_iter().find(is_there).map(opengrep));
                }
                ToolJob::Api { base, commit, .. } => tools.extend(roave(site, folder, base, commit)?),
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
}

fn roave(site: &Site<'_>, folder: &str, base: &str, commit: &str) -> Result<Option<Tool>> {
    let manifest = site.files.read(&joined(folder, "composer.json"))?.unwrap_or_default();
    if !contains(&manifest, "roave/backward-compatibility-check") {
        return Ok(None);
    }
    let tool = Tool::new(folder, "roave-backward-compatibility-check --no-ansi", 3)
        .with([format!("--from={base}"), format!("--to={commit}")]);
    Ok(Some(Tool { break_mark: Some("[BC]"), ..tool }))
}
