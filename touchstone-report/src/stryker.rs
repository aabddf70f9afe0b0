//! The report format of Stryker, which its viewer and its dashboard read.

use serde_json::{Map, Value, json};
use touchstone_core::client::{MutatedSources, serde_name};
use touchstone_core::language::line_at;
use touchstone_core::{MutantResult, MutantStatus, Report, VERSION};

use crate::wording::{accepted_waiver, mutants};

/// A report's mutants in Stryker's format.
pub fn stryker(report: &Report, sources: &MutatedSources) -> Value {
    let mut files = Map::new();
    for (path, source) in sources {
        let in_file = mutants(report).filter(|mutant| mutant.path == *path);
        let entries: Vec<Value> = in_file.map(|mutant| entry(mutant, &source.text, report)).collect();
        let file = json!({
            "language": source.language.unwrap_or_default(),
            "source": String::from_utf8_lossy(&source.text),
            "mutants": entries,
        });
        files.insert(path.clone(), file);
    }
    json!({
        "schemaVersion": "2",
        "thresholds": { "high": 100, "low": 100 },
        "framework": { "name": "Touchstone", "version": VERSION },
        "files": files,
    })
}

fn entry(mutant: &MutantResult, source: &[u8], report: &Report) -> Value {
    let finding = report.findings().map(|(_, finding)| finding).find(|finding| finding.id == mutant.id);
    let (status, reason) = match finding.and_then(accepted_waiver) {
        Some(waiver) => ("Ignored", waiver.reason.as_str()),
        None => (status_name(mutant.status), mutant.killed_by.as_deref().unwrap_or_default()),
    };
    json!({
        "id": mutant.id,
        "mutatorName": serde_name(&mutant.operator),
        "description": mutant.description,
        "replacement": mutant.replacement,
        "location": { "start": position(source, mutant.start_byte), "end": position(source, mutant.end_byte) },
        "status": status,
        "statusReason": reason,
    })
}

fn status_name(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::Killed => "Killed",
        MutantStatus::Timeout => "Timeout",
        MutantStatus::Survived => "Survived",
        MutantStatus::Uncovered => "NoCoverage",
        MutantStatus::Unviable => "CompileError",
        MutantStatus::Error => "RuntimeError",
        MutantStatus::Listed => "Pending",
    }
}

/// The viewer counts columns as JavaScript does, in UTF-16.
fn position(source: &[u8], offset: usize) -> Value {
    let line_start = memchr::memrchr(b'\n', &source[..offset]).map_or(0, |at| at + 1);
    let before = String::from_utf8_lossy(&source[line_start..offset]);
    json!({ "line": line_at(source, offset), "column": before.encode_utf16().count() + 1 })
}
