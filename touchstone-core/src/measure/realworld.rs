//! Tries a change as it will be used: a page in a browser, a migration on a database.

use super::workshop::{ToolCopy, Workshop, not_run};
use crate::host::database::Keeper;
use crate::host::records::Records;
use crate::host::replace_file;
use crate::model::{short_id, spaced};
use crate::policy::battery::{Migration, Screenshot};
use crate::policy::marker::covers;
use crate::process::abridged;
use crate::{Error, Finding, FindingKind, Gate, GateReport, Grade, Plan, Result, Verdict};

pub fn measure(shop: &mut Workshop<'_>, plan: Option<&Plan>) -> Result<GateReport> {
    let (settings, diff) = (&shop.subject.scope.policy.config.realworld, shop.subject.diff()?);
    let matching = |patterns: &[String]| {
        Vec::from_iter(diff.iter().map(|file| file.path.as_str()).filter(|path| covers(patterns, path)))
    };
    let ui = settings.ui.as_ref().filter(|ui| !matching(&ui.paths).is_empty());
    let migration = settings.migration.as_ref().filter(|migration| !matching(&migration.paths).is_empty());
    if ui.is_none() && migration.is_none() {
        return Ok(GateReport::new(Gate::Realworld, Verdict::NotApplicable, "no configured UI or migration changed"));
    }
    if settings.only_in_ci && std::env::var_os("CI").is_none() {
        return Ok(GateReport { grade: Grade::B, ..GateReport::of(Gate::Realworld, "left to CI", []) });
    }
    shop.subject.progress.stage("trying the change", None);
    let (mut evidence, mut findings) = (Vec::new(), Vec::new());
    if let Some(ui) = ui {
        let expected: Vec<&String> = ui.expect.iter().chain(plan.iter().flat_map(|plan| &plan.ui_text)).collect();
        evidence.push(screenshot(shop, ui, &expected, &mut findings)?);
    }
    if let Some(migration) = migration {
        findings.extend(migrate(shop, migration, &matching(&migration.paths))?);
        evidence.push("migrated up, down and up".to_owned());
    }
    Ok(GateReport::of(Gate::Realworld, evidence.join("; "), findings))
}

fn screenshot(
    shop: &mut Workshop<'_>,
    ui: &Screenshot,
    expected: &[&String],
    findings: &mut Vec<Finding>,
) -> Result<String> {
    let scope = shop.subject.scope;
    if expected.is_empty() {
        return Err(Error::unmeasured(
            "no text is expected of the page",
            "Set `expect` under [realworld.ui] in touchstone.toml.",
        ));
    }
    let taken = shop.processes.scratch_path("screenshot.png");
    let ended = shop.hold(&scope.tree)?.shell(&ui.command, &[("TOUCHSTONE_SCREENSHOT", &taken.to_string_lossy())])?;
    let image = std::fs::read(&taken).ok().filter(|image| ended.status.success() && image.starts_with(b"\x89PNG"));
    let kept = Records::of(&scope.git).path(&scope.tree.fingerprint[..12], "png");
    replace_file(&kept, &image.ok_or_else(|| not_run(&ui.command, "took no screenshot", &ended))?)?;
    let page = spaced(&ended.text());
    for text in expected.iter().filter(|text| !page.contains(&spaced(text))) {
        let finding = Finding::new(FindingKind::RealWorld, "", "ui", text);
        findings
            .push(finding.saying(format!("the page does not show {text:?}"), format!("Look at {}.", kept.display())));
    }
    Ok(format!("screenshot in {}", kept.strip_prefix(&scope.git.root).unwrap_or(&kept).display()))
}

fn migrate(shop: &mut Workshop<'_>, migration: &Migration, changed: &[&str]) -> Result<Option<Finding>> {
    let scope = shop.subject.scope;
    let missing = || {
        Error::unmeasured(
            "a migration needs a test database",
            "Set `create` and `drop` under [database] in touchstone.toml.",
        )
    };
    let database = scope.policy.config.database.as_ref().ok_or_else(missing)?;
    let name = format!("touchstone_{}", short_id(&[&shop.processes.scratch_path("database").to_string_lossy()]));
    let files = changed.join("\n");
    let variables = [("TOUCHSTONE_DATABASE", name.as_str()), ("TOUCHSTONE_MIGRATIONS", &files)];
    let required = |copy: &ToolCopy<'_>, line: &str| match copy.shell(line, &variables)? {
        ended if ended.status.success() => Ok(ended.text()),
        ended => Err(not_run(line, "fails", &ended)),
    };
    // A dump has comments and one-time keys, which say nothing about the schema.
    let schema = |copy: &ToolCopy<'_>| {
        let is_schema = |line: &&str| {
            !line.trim().is_empty() && !["--", "\\restrict", "\\unrestrict"].iter().any(|start| line.starts_with(start))
        };
        required(copy, &migration.schema)
            .map(|dump| dump.lines().filter(is_schema).map(|line| format!("{line}\n")).collect::<String>())
    };
    let base = &shop.hold(&scope.bases[0])?;
    let mut shell = base.command("sh", "");
    shell.envs(variables);
    let _keeper = Keeper::start(shell, &database.drop)?;
    required(base, &database.create)?;
    if scope.bases[0].files.keys().any(|path| covers(&migration.paths, path)) {
        required(base, &migration.up)?;
    }
    let before = schema(base)?;
    let branch = &shop.hold(&scope.tree)?;
    let fault = |what: &str, detail: &str| {
        let finding = Finding::new(FindingKind::RealWorld, changed[0], "migration", what);
        Ok(Some(finding.saying(what, "Fix the migration.").showing(abridged(detail))))
    };
    for (step, line) in [("up", &migration.up), ("down", &migration.down), ("up a second time", &migration.up)] {
        let ended = branch.shell(line, &variables)?;
        if !ended.status.success() {
            return fault(&format!("migrating {step} fails"), &ended.text());
        }
        if let Some(after) = (step == "down").then(|| schema(branch)).transpose()?.filter(|after| *after != before) {
            let diff = similar::TextDiff::from_lines(&before, &after).unified_diff().context_radius(1).to_string();
            return fault("migrating down does not bring the schema back", &diff);
        }
    }
    Ok(None)
}
