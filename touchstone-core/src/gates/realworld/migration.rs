//! Migrates a test database from the base's schema up, down and up again.

use super::settings::{Database, Migration};
use crate::change::policy::patterns::PathPatterns;
use crate::change::tool_copy::{ToolCopy, ToolShell, not_run};
use crate::host::database::Keeper;
use crate::host::process::abridged;
use crate::model::{Error, Finding, FindingKind, Result, short_id};

/// A dump has comments and one-time keys, which say nothing about the schema.
const NOISE: [&str; 3] = ["--", "\\restrict", "\\unrestrict"];

struct Trial<'t> {
    settings: &'t Migration,
    variables: [(&'t str, &'t str); 2],
    /// The path of any finding.
    first_migration: &'t str,
}

/// `changed` are the branch's migrations, of which there is at least one.
pub(super) fn try_out(
    copy: &mut ToolCopy<'_>,
    settings: &Migration,
    database: Option<&Database>,
    changed: &[&str],
) -> Result<Option<Finding>> {
    let scope = copy.change.scope;
    let Some(database) = database else {
        let remedy = "Set `create` and `drop` under [database] in touchstone.toml.";
        return Err(Error::unmeasured("a migration needs a test database", remedy));
    };
    let name = format!("touchstone_{}", short_id(&[&copy.processes.scratch_path("database").to_string_lossy()]));
    let files = changed.join("\n");
    let variables = [("TOUCHSTONE_DATABASE", name.as_str()), ("TOUCHSTONE_MIGRATIONS", &files)];
    let trial = Trial { settings, variables, first_migration: changed[0] };

    let base = copy.hold(scope.base())?;
    let mut shell = base.command("sh", "");
    shell.envs(variables);
    let _drops_the_database = Keeper::start(shell, &database.drop)?;
    trial.require(&base, &database.create)?;
    let migrations = PathPatterns::new(&settings.paths);
    if scope.base().files.keys().any(|path| migrations.cover(path)) {
        trial.require(&base, &settings.up)?;
    }
    let old_schema = trial.schema(&base)?;
    trial.up_down_up(&copy.hold(&scope.tree)?, &old_schema)
}

impl Trial<'_> {
    fn up_down_up(&self, branch: &ToolShell<'_>, old_schema: &str) -> Result<Option<Finding>> {
        for (step, line) in [("up", &self.settings.up), ("down", &self.settings.down)] {
            if let Some(failure) = self.migrate(branch, step, line)? {
                return Ok(Some(failure));
            }
        }
        let schema = self.schema(branch)?;
        if schema != old_schema {
            let diff = similar::TextDiff::from_lines(old_schema, &schema).unified_diff().context_radius(1).to_string();
            return Ok(Some(self.finding("migrating down does not bring the schema back", &diff)));
        }
        self.migrate(branch, "up a second time", &self.settings.up)
    }

    fn migrate(&self, shell: &ToolShell<'_>, step: &str, line: &str) -> Result<Option<Finding>> {
        let ended = shell.run_line(line, &self.variables)?;
        if ended.status.success() {
            return Ok(None);
        }
        Ok(Some(self.finding(&format!("migrating {step} fails"), &ended.text())))
    }

    /// Runs a line whose failure is not the branch's fault, and gives its output.
    fn require(&self, shell: &ToolShell<'_>, line: &str) -> Result<String> {
        let ended = shell.run_line(line, &self.variables)?;
        if ended.status.success() { Ok(ended.text()) } else { Err(not_run(line, "fails", &ended)) }
    }

    fn schema(&self, shell: &ToolShell<'_>) -> Result<String> {
        let dump = self.require(shell, &self.settings.schema)?;
        let is_noise = |line: &str| line.trim().is_empty() || NOISE.iter().any(|start| line.starts_with(start));
        Ok(dump.lines().filter(|line| !is_noise(line)).map(|line| format!("{line}\n")).collect())
    }

    fn finding(&self, problem: &str, evidence: &str) -> Finding {
        Finding::new(FindingKind::RealWorld, self.first_migration, "migration", problem)
            .saying(problem, "Fix the migration.")
            .showing(abridged(evidence))
    }
}
