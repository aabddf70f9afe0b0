//! Has the project's own command open a page, and looks for the expected text in what it prints.

use std::path::PathBuf;

use super::settings::Screenshot;
use crate::change::tool_copy::{ToolCopy, not_run};
use crate::host::files::replace_file;
use crate::host::records::Records;
use crate::model::{Error, Finding, FindingKind, Plan, Result, spaced};

pub(super) struct Shot {
    /// Where the image is kept, from the repository's root if it lies below it.
    pub file: PathBuf,
    pub findings: Vec<Finding>,
}

pub(super) fn take(copy: &mut ToolCopy<'_>, ui: &Screenshot, plan: Option<&Plan>) -> Result<Shot> {
    let scope = copy.change.scope;
    let expected: Vec<&String> = ui.expect.iter().chain(plan.iter().flat_map(|plan| &plan.ui_text)).collect();
    if expected.is_empty() {
        let remedy = "Set `expect` under [realworld.ui] in touchstone.toml.";
        return Err(Error::unmeasured("no text is expected of the page", remedy));
    }
    let taken = copy.processes.scratch_path("screenshot.png");
    let ended =
        copy.hold(&scope.tree)?.run_line(&ui.command, &[("TOUCHSTONE_SCREENSHOT", &taken.to_string_lossy())])?;
    let image = std::fs::read(&taken).unwrap_or_default();
    if !ended.status.success() || !image.starts_with(b"\x89PNG") {
        return Err(not_run(&ui.command, "took no screenshot", &ended));
    }
    let kept = Records::of(&scope.git).path(&scope.tree.fingerprint[..12], "png");
    replace_file(&kept, &image)?;

    let page = spaced(&ended.text());
    let mut findings = Vec::new();
    for text in expected.iter().filter(|text| !page.contains(&spaced(text))) {
        let finding = Finding::new(FindingKind::RealWorld, "", "ui", text);
        findings
            .push(finding.saying(format!("the page does not show {text:?}"), format!("Look at {}.", kept.display())));
    }
    Ok(Shot { file: kept.strip_prefix(&scope.git.root).unwrap_or(&kept).to_owned(), findings })
}
