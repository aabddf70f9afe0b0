//! Runs each type checker on the branch, and on the base when there is an error to explain.

use super::workshop::Workshop;
use crate::analysis::diagnostics::Diagnostic;
use crate::analysis::paths::{Purpose, purpose};
use crate::gates::types::{finding, new_errors, suppression};
use crate::language::{Tool, ToolJob};
use crate::model::counted;
use crate::{Error, Gate, GateReport, Result, Verdict};

pub fn measure(shop: &mut Workshop<'_>) -> Result<GateReport> {
    let subject = shop.subject;
    let (scope, mut findings) = (subject.scope, Vec::new());
    for file in subject
        .diff()?
        .iter()
        .filter(|file| matches!(purpose(&file.path, subject.selector.languages), Purpose::Product | Purpose::Test))
    {
        findings
            .extend(subject.added_lines(file)?.iter().filter_map(|(line, text)| suppression(&file.path, *line, text)));
    }
    let checkers = checkers(shop)?;
    if checkers.is_empty() {
        return Ok(GateReport {
            findings,
            ..GateReport::new(Gate::Types, Verdict::NotApplicable, "no type checker is configured")
        });
    }
    subject.progress.stage("checking types", None);
    let copy = shop.hold(&scope.tree)?;
    let results = checkers.iter().map(|checker| copy.diagnostics(checker)).collect::<Result<Vec<_>>>()?;
    let mut kept = 0;
    for (checker, errors) in checkers.iter().zip(results).filter(|(_, errors)| !errors.is_empty()) {
        let (count, before) = (errors.len(), on_the_base(shop, checker)?);
        let is_added = |error: &Diagnostic| subject.is_added(&error.path, error.line).unwrap_or(false);
        let mut added = new_errors(errors, &before, is_added);
        added.retain(|error| {
            !checker.of_a_library.iter().any(|mark| error.message.contains(mark))
                || before.iter().all(|old| old.message != error.message)
        });
        kept += count - added.len();
        for error in added {
            findings.push(finding(&checker.name, &error, &scope.tree.source(&error.path)?));
        }
    }
    let mut names: Vec<&str> = checkers.iter().map(|checker| &*checker.name).collect();
    names.dedup();
    let old = if kept > 0 { format!("; {} that the base has too", counted(kept, "error")) } else { String::new() };
    Ok(GateReport::of(Gate::Types, names.join(", ") + &old, findings))
}

/// The base's count too, so that removing a checker's settings does not switch it off.
pub fn checkers(shop: &Workshop<'_>) -> Result<Vec<Tool>> {
    let (scope, mut checkers) = (shop.subject.scope, Vec::new());
    for (share, toolbox) in shop.subject.shares.iter().filter_map(|share| Some((share, share.language.toolbox()?))) {
        for tree in [&scope.tree, &scope.bases[0]] {
            let mut found = toolbox.tools(
                &scope.checkout_site(share.language.name(), tree, shop.processes),
                ToolJob::Types,
                &share.touched,
            )?;
            found.retain(|tool| {
                scope.tree.contains(&tool.folder)
                    && !checkers.iter().any(|other: &Tool| (&other.name, &other.folder) == (&tool.name, &tool.folder))
            });
            checkers.extend(found);
        }
    }
    let configured = |line: &String| Tool {
        name: line.clone(),
        words: ["sh", "-c", line].map(Into::into).into(),
        ..Tool::default()
    };
    checkers.extend(scope.policy.config.types.commands.iter().map(configured));
    Ok(checkers)
}

fn on_the_base(shop: &mut Workshop<'_>, checker: &Tool) -> Result<Vec<Diagnostic>> {
    let base = &shop.subject.scope.bases[0];
    if base.id.is_empty() || !base.contains(&checker.folder) {
        return Ok(Vec::new());
    }
    let mut errors = match shop.on_base(&format!("{checker:?}"), |_| true, |copy| copy.diagnostics(checker)) {
        // A base that cannot be checked excuses nothing.
        Err(Error::Unmeasured { .. }) => Vec::new(),
        errors => errors?,
    };
    for error in &mut errors {
        let moved = shop.subject.diff()?.iter().find(|file| file.old_path.as_ref() == Some(&error.path));
        error.path = moved.map_or(error.path.clone(), |file| file.path.clone());
    }
    Ok(errors)
}
