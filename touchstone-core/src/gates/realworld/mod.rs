//! `realworld`: a change is tried as it will be used, a page in a browser and a migration on a database.
//!
//! Unit tests pass while a page is blank, or while a migration cannot be undone. If the branch changes a file under
//! `[realworld.migration]`'s paths, the base's schema is built, and the branch migrates up, down and up again.

mod migration;
mod screenshot;
pub(crate) mod settings;

use super::Gate;
use super::context::{GateContext, is_in_ci};
use super::declaration::{Circumstance, Declaration, Lane, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::change_set::ChangeSet;
use crate::change::policy::patterns::PathPatterns;
use crate::model::{GateName, Grade, Result};

pub(crate) struct Realworld;

impl Gate for Realworld {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::Branches,
            opt_in: OptIn::Always,
            lane: Lane::Alone,
            needs: &[],
            record_depends_on: &[Circumstance::Plan, Circumstance::Ci, Circumstance::Machine],
            score: ScoreRule { weight: 10, is_hard: true, position: 1 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        let config = &context.policy().config;
        let settings = &config.realworld;
        let changed_ui = changed_among(context.change, settings.ui.as_ref().map(|ui| &ui.paths))?;
        let changed_migrations = changed_among(context.change, settings.migration.as_ref().map(|it| &it.paths))?;
        if changed_ui.is_empty() && changed_migrations.is_empty() {
            return Ok(Measurement::not_applicable("no configured UI or migration changed", []));
        }
        if settings.only_in_ci && !is_in_ci() {
            return Ok(Measurement { grade: Grade::B, ..Measurement::of("left to CI", []) });
        }
        context.change.progress.stage("trying the change", None);
        let mut copy = context.tool_copy(GateName::Realworld)?;
        let mut evidence = Vec::new();
        let mut findings = Vec::new();
        if let Some(ui) = &settings.ui
            && !changed_ui.is_empty()
        {
            let shot = screenshot::take(&mut copy, ui, context.request.plan.as_ref())?;
            evidence.push(format!("screenshot in {}", shot.file.display()));
            findings.extend(shot.findings);
        }
        if let Some(migration) = &settings.migration
            && !changed_migrations.is_empty()
        {
            findings.extend(migration::try_out(&mut copy, migration, config.database.as_ref(), &changed_migrations)?);
            evidence.push("migrated up, down and up".to_owned());
        }
        Ok(Measurement::of(evidence.join("; "), findings))
    }
}

fn changed_among<'c>(change: &'c ChangeSet<'_>, patterns: Option<&Vec<String>>) -> Result<Vec<&'c str>> {
    let Some(patterns) = patterns else { return Ok(Vec::new()) };
    let patterns = PathPatterns::new(patterns);
    Ok(change.diff()?.iter().map(|file| file.path.as_str()).filter(|path| patterns.cover(path)).collect())
}
