//! A result in the format that was asked for.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;
use touchstone::render::{self, Text};
use touchstone::{Error, Report, Result, Touchstone};

use crate::arguments::Format;

pub(crate) fn show(result: &(impl Text + Serialize), format: Format) -> Result<u8> {
    print(&match format {
        Format::Json => json(result),
        Format::Markdown => result.markdown(),
        _ => result.text(AutoStream::choice(&std::io::stdout()) != ColorChoice::Never),
    })?;
    Ok(result.exit_code())
}

pub(crate) fn show_report(
    gates: &Touchstone,
    repo: &Path,
    report: &Report,
    format: Format,
    page: Option<&Path>,
) -> Result<u8> {
    match format {
        Format::Sarif => print(&json(&render::sarif(report))),
        Format::Github => print(&render::github(report)),
        Format::Stryker => print(&json(&gates.stryker(repo, report)?)),
        _ => show(report, format).map(drop),
    }?;
    if let Some(page) = page.map(|page| repo.join(page)) {
        std::fs::write(&page, gates.html(repo, report)?).map_err(Error::file(&page))?;
    }
    Ok(report.exit_code())
}

pub(crate) fn show_error(error: &Error, format: Format) -> u8 {
    let _ = write!(std::io::stderr(), "{}", error.text(false));
    if format == Format::Json {
        let _ =
            print(&json(&serde_json::json!({ "error": { "message": error.to_string(), "remedy": error.remedy() } })));
    }
    error.exit_code()
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results are plain data") + "\n"
}

/// A reader that has gone away changes no exit code.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::file("standard output".as_ref())(cause)),
        _ => Ok(()),
    }
}
