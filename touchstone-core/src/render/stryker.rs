//! The report format of Stryker, which its viewer and its dashboard read.

use serde_json::{Map, Value, json};

use super::Sources;
use crate::language::line_at;
use crate::model::spelled;
use crate::{MutantResult, MutantStatus, Report, VERSION};

pub fn report(report: &Report, sources: &Sources) -> Value {
    let mut files = Map::new();
    for (path, (language, source)) in sources {
        let mutants = report.gates.iter().flat_map(|gate| &gate.mutants).filter(|mutant| mutant.path == *path);
        let mutants: Vec<Value> = mutants.map(|mutant| entry(mutant, source, report)).collect();
        files.insert(
            path.clone(),
            json!({ "language": language, "source": String::from_utf8_lossy(source), "mutants": mutants }),
        );
    }
    json!({ "schemaVersion": "2", "thresholds": { "high": 100, "low": 100 }, "framework": { "name": "Touchstone", "version": VERSION }, "files": files })
}

fn entry(mutant: &MutantResult, source: &[u8], report: &Report) -> Value {
    // The viewer counts columns as JavaScript does.
    let position = |offset: usize| {
        let start = memchr::memrchr(b'\n', &source[..offset]).map_or(0, |at| at + 1);
        json!({ "line": line_at(source, offset), "column": String::from_utf8_lossy(&source[start..offset]).encode_utf16().count() + 1 })
    };
    let waiver =
        report.findings().find(|(_, finding)| finding.id == mutant.id).and_then(|(_, finding)| finding.waiver.as_ref());
    let waiver = waiver.filter(|waiver| !waiver.proposed);
    let status = match mutant.status {
        _ if waiver.is_some() => "Ignored",
        MutantStatus::Killed => "Killed",
        MutantStatus::Timeout => "Timeout",
        MutantStatus::Survived => "Survived",
        MutantStatus::Uncovered => "NoCoverage",
        MutantStatus::Unviable => "CompileError",
        MutantStatus::Error => "RuntimeError",
        MutantStatus::Listed => "Pending",
    };
    json!({
        "id": mutant.id,
        "mutatorName": spelled(&mutant.operator),
        "description": mutant.description,
        "replacement": mutant.replacement,
        "location": { "start": position(mutant.start_byte), "end": position(mutant.end_byte) },
        "status": status,
        "statusReason": waiver.map(|waiver| &waiver.reason).or(mutant.killed_by.as_ref()).cloned().unwrap_or_default(),
    })
}
