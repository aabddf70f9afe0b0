//! The gates that are a list of commands: `cleanliness` and `checks`.

use super::workshop::{ToolCopy, Workshop, not_run};
use crate::gates::checks;
use crate::language::Files;
use crate::model::counted;
use crate::policy::text_of;
use crate::process::abridged;
use crate::{Error, Finding, FindingKind, Gate, GateReport, Result, Verdict};

pub fn cleanliness(shop: &mut Workshop<'_>) -> Result<GateReport> {
    let subject = shop.subject;
    let (tree, commands) = (&subject.scope.tree, &subject.scope.policy.config.cleanliness.commands);
    if commands.is_empty() {
        return Ok(GateReport::new(Gate::Cleanliness, Verdict::NotApplicable, "no formatter is configured"));
    }
    let mut findings = Vec::new();
    for command in commands {
        let copy = shop.hold(tree)?;
        let ended = copy.shell(command, &[])?;
        let disturbed = copy.disturbed()?;
        if !ended.status.success() && disturbed.is_empty() {
            return Err(not_run(command, "fails, and changes nothing", &ended));
        }
        for path in disturbed.iter().filter(|path| tree.files.contains_key(*path)) {
            let (before, after) =
                (tree.source(path)?, std::fs::read(copy.root().join(crate::path_on_disk(path))).unwrap_or_default());
            let texts = [&before[..], &after].map(String::from_utf8_lossy);
            let diff =
                similar::TextDiff::from_lines(&*texts[0], &*texts[1]).unified_diff().context_radius(0).to_string();
            let finding = Finding::new(FindingKind::Unclean, path, command, "")
                .saying(format!("`{command}` changes this file"), "Run it, and commit the result.");
            // A file that the branch did not touch was like this before.
            findings.push(Finding {
                blocking: subject.diff()?.iter().any(|file| file.path == *path),
                ..finding.showing(abridged(&diff))
            });
        }
    }
    Ok(GateReport::of(Gate::Cleanliness, commands.join("; "), findings))
}

/// The file that lists them, and each command with whether it is only advisory.
pub fn listed_checks(files: &dyn Files) -> Result<(&'static str, Vec<(String, bool)>)> {
    for file in checks::FILES {
        let notes = files.read(file)?.map(|bytes| text_of(file, &bytes)).transpose()?.unwrap_or_default();
        let under = |heading, is_advisory| {
            checks::commands(&notes, heading).into_iter().map(move |command| (command, is_advisory))
        };
        let listed: Vec<_> = under("Checks", false).chain(under("Advisory checks", true)).collect();
        if !listed.is_empty() {
            return Ok((file, listed));
        }
    }
    Ok(("", Vec::new()))
}

pub fn checks(shop: &mut Workshop<'_>) -> Result<GateReport> {
    let scope = shop.subject.scope;
    let has_base = !scope.bases[0].id.is_empty();
    let (file, listed) = listed_checks(if has_base { &scope.bases[0] } else { &scope.tree })?;
    if listed.is_empty() {
        return Ok(GateReport::new(Gate::Checks, Verdict::NotApplicable, "the base lists none"));
    }
    let mut findings = Vec::new();
    for (command, is_advisory) in &listed {
        shop.subject.progress.stage(command, None);
        let failed = match failure(&shop.hold(&scope.tree)?, command) {
            Err(Error::Unmeasured { message, .. }) if *is_advisory => Some(("cannot be run".to_owned(), message)),
            failed => failed?,
        };
        let Some((problem, output)) = failed else { continue };
        // A red base excuses the branch, and may have been red only for want of a tool, so that is tried again.
        let is_red_on_base = match (has_base && !is_advisory)
            .then(|| shop.on_base(command, |is_red: &bool| !is_red, |copy| Ok(failure(copy, command)?.is_some())))
        {
            None | Some(Err(Error::Unmeasured { .. })) => false,
            Some(is_red) => is_red?,
        };
        findings
            .push(checks::finding(file, command, &problem, is_red_on_base, *is_advisory).showing(abridged(&output)));
    }
    Ok(GateReport::of(Gate::Checks, format!("{} from {file}", counted(listed.len(), "command")), findings))
}

/// How a check fails, with its evidence.
fn failure(copy: &ToolCopy<'_>, command: &str) -> Result<Option<(String, String)>> {
    let ended = copy.shell(command, &[])?;
    if !ended.status.success() {
        return Ok(Some(("fails".to_owned(), ended.text())));
    }
    let is_residue = |path: &String| {
        copy.subject.selector.classify(path).is_some_and(|(_, class)| class == crate::language::FileClass::Residue)
    };
    let disturbed: Vec<String> = copy.disturbed()?.into_iter().filter(|path| !is_residue(path)).collect();
    Ok((!disturbed.is_empty()).then(|| ("leaves the tree changed".to_owned(), disturbed.join("\n"))))
}
