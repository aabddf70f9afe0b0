//! A report in a compiler's manner: place, excerpt, what is wrong, what to do next.
//!
//! Agents pay for each line that they read, so whatever needs no action is kept short.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use touchstone_core::client::{counted, first_few};
use touchstone_core::{Finding, FindingKind, GateReport, MutantStatus, Report, SkipReason, Verdict};

use crate::wording::{accepted_waiver, blocking, in_words, mutants, notes, place, printable, printable_line};
use crate::{Text, markdown};

const NOTES_SHOWN: usize = 10;
const FILES_SHOWN: usize = 5;
/// In a report of more gates than this, those with nothing to measure share one line.
const FEW_GATES: usize = 3;
const IDS_IN_A_ROW: usize = 4;

impl Text for Report {
    fn exit_code(&self) -> u8 {
        Report::exit_code(self)
    }

    fn markdown(&self) -> String {
        markdown::report(self)
    }

    fn text(&self, colour: bool) -> String {
        [errors(self, colour), note_lines(self), listed_mutants(self), files_not_measured(self), verdicts(self)]
            .concat()
    }
}

fn errors(report: &Report, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut out = String::new();
    for group in blocking(report).chunk_by(|a, b| have_one_cause(a, b)) {
        out += &match group {
            [finding] => diagnostic(&renderer, finding),
            _ => diagnostic(&renderer, &merged(group)),
        };
    }
    out
}

fn note_lines(report: &Report) -> String {
    let mut notes = notes(report);
    notes.retain(|note| accepted_waiver(note).is_none());
    let mut out = String::new();
    for note in notes.iter().take(NOTES_SHOWN) {
        out += &format!("note[{}]: ", note.id);
        if !note.path.is_empty() {
            out += &format!("{}: ", place(note));
        }
        out += &printable_line(&note.message);
        out += &match note.kind {
            FindingKind::LooserPolicy => format!(". {}\n", note.next),
            FindingKind::OwnFault => format!(". {}\n{}\n", note.next, note.detail.as_deref().unwrap_or_default()),
            _ => "\n".to_owned(),
        };
    }
    if notes.len() > NOTES_SHOWN {
        out += &format!("note: {} more; --format json has them all\n", notes.len() - NOTES_SHOWN);
    }
    printable(&out)
}

fn listed_mutants(report: &Report) -> String {
    let mut out = String::new();
    for mutant in mutants(report).filter(|mutant| mutant.status == MutantStatus::Listed) {
        out += &format!("{} {}:{}: {}\n", mutant.id, printable_line(&mutant.path), mutant.line, mutant.description);
    }
    printable(&out)
}

fn files_not_measured(report: &Report) -> String {
    let mut paths_by_reason = BTreeMap::<SkipReason, Vec<String>>::new();
    for file in &report.not_measured {
        paths_by_reason.entry(file.reason).or_default().push(printable_line(&file.path));
    }
    let mut out = String::new();
    for (reason, paths) in paths_by_reason {
        out += &format!("not measured ({}): {}\n", in_words(&reason), first_few(&paths, FILES_SHOWN));
    }
    out
}

fn verdicts(report: &Report) -> String {
    let mut idle = Vec::new();
    let mut lines = String::new();
    for gate in &report.gates {
        let only_lists = gate.mutants.iter().any(|mutant| mutant.status == MutantStatus::Listed);
        if gate.verdict == Verdict::NotApplicable && report.gates.len() > FEW_GATES {
            idle.push(gate.gate.to_string());
        } else if !only_lists {
            lines += &verdict_line(gate);
        }
    }
    if idle.is_empty() { lines } else { format!("not applicable: {}\n{lines}", idle.join(", ")) }
}

fn verdict_line(gate: &GateReport) -> String {
    let verdict = match gate.verdict {
        Verdict::Fail => {
            let blocking = gate.findings.iter().filter(|finding| finding.blocking).count();
            format!("FAIL, {}", counted(blocking, "finding"))
        }
        Verdict::Unmeasured => "UNMEASURED".to_owned(),
        Verdict::Pass | Verdict::NotApplicable => in_words(&gate.verdict),
    };
    let mut evidence = printable_line(&gate.reason);
    let waived = gate.findings.iter().filter_map(accepted_waiver).count();
    if waived > 0 {
        evidence += &format!("; {waived} waived");
    }
    if gate.reused {
        evidence += "; from its record";
    }
    format!("{}: {verdict} ({evidence})\n", gate.gate)
}

/// One missing test usually explains all the uncovered mutants of a function, and one refusal all that it hinders.
fn have_one_cause(a: &Finding, b: &Finding) -> bool {
    match (a.kind, b.kind) {
        (FindingKind::Uncovered, FindingKind::Uncovered) => a.path == b.path && a.symbol == b.symbol,
        (FindingKind::Confined, FindingKind::Confined) => a.path == b.path && refusal_in(a) == refusal_in(b),
        _ => false,
    }
}

/// What confinement refused is the last line of the evidence, below the mutant's diff.
fn refusal_in(finding: &Finding) -> &str {
    finding.detail.as_deref().and_then(|detail| detail.lines().last()).unwrap_or_default()
}

fn merged(group: &[&Finding]) -> Finding {
    let first = group[0];
    let count = counted(group.len(), "mutant");
    let ids: Vec<String> = group.iter().map(|finding| format!("{} (line {})", finding.id, finding.line)).collect();
    let mut detail: Vec<String> = ids.chunks(IDS_IN_A_ROW).map(|row| row.join(", ")).collect();
    let message = if first.kind == FindingKind::Confined {
        detail.push(refusal_in(first).to_owned());
        format!("it is not known whether a test notices {count}")
    } else if first.symbol.is_empty() {
        format!("no test reaches {count} here")
    } else {
        format!("no test reaches {count} in `{}`", first.symbol)
    };
    Finding { message, detail: Some(detail.join("\n")), ..first.clone() }
}

fn diagnostic(renderer: &Renderer, finding: &Finding) -> String {
    let path = printable_line(&finding.path);
    let mut group = Group::with_title(Level::ERROR.primary_title(printable_line(&finding.message)).id(&finding.id));
    if let Some(excerpt) = &finding.excerpt {
        let indent = excerpt.len() - excerpt.trim_start().len();
        let snippet = Snippet::source(excerpt).path(&path).line_start(finding.line as usize);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(indent..excerpt.len())));
    } else if !finding.path.is_empty() {
        group = group.element(Origin::path(&path));
    }
    if let Some(detail) = &finding.detail {
        let detail = printable(&detail.replace('\t', "    ").replace('\r', ""));
        group = group.element(Level::NOTE.no_name().message(detail));
    }
    let next = match &finding.waiver {
        Some(waiver) => format!("A waiver is proposed and waits for a person: {}", waiver.reason),
        None => finding.next.clone(),
    };
    renderer.render(&[group.element(Level::HELP.message(printable(&next)))]) + "\n\n"
}
