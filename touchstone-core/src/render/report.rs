//! A report in a compiler's manner: place, excerpt, what is wrong, what to do next.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Text, printable, printable_line};
use crate::model::{counted, spelled};
use crate::{Finding, FindingKind, MutantStatus, Report, SkipReason, Verdict};

/// Agents pay for each line, so notes past this many are only counted.
const NOTES_SHOWN: usize = 10;
const FILES_SHOWN: usize = 5;

impl Text for Report {
    fn exit_code(&self) -> u8 {
        match self.verdict {
            Verdict::Pass | Verdict::NotApplicable => 0,
            Verdict::Fail => 1,
            Verdict::Unmeasured => 4,
        }
    }

    fn markdown(&self) -> String {
        super::markdown::report(self)
    }

    fn text(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let (blocking, notes): (Vec<_>, Vec<_>) =
            self.findings().map(|(_, finding)| finding).partition(|finding| finding.blocking);
        let notes: Vec<_> = notes.into_iter().filter(|note| note.waiver.as_ref().is_none_or(|w| w.proposed)).collect();
        let mut out = String::new();
        for group in blocking.chunk_by(|a, b| have_one_cause(a, b)) {
            out += &match group {
                [finding] => diagnostic(&renderer, finding),
                _ => diagnostic(&renderer, &merged(group)),
            };
        }
        for note in notes.iter().take(NOTES_SHOWN) {
            let needs_acting_on = matches!(note.kind, FindingKind::LooserPolicy | FindingKind::OwnFault);
            let next = if needs_acting_on { format!(". {}", note.next) } else { String::new() };
            out += &printable(&format!(
                "note[{}]: {}{}{next}\n",
                note.id,
                if note.path.is_empty() { String::new() } else { place(note) + ": " },
                printable_line(&note.message)
            ));
            if note.kind == FindingKind::OwnFault {
                out += &printable(&format!("{}\n", note.detail.as_deref().unwrap_or_default()));
            }
        }
        if notes.len() > NOTES_SHOWN {
            out += &format!("note: {} more; --format json has them all\n", notes.len() - NOTES_SHOWN);
        }
        for mutant in self.gates.iter().flat_map(|gate| &gate.mutants).filter(|m| m.status == MutantStatus::Listed) {
            out += &printable(&format!(
                "{} {}:{}: {}\n",
                mutant.id,
                printable_line(&mutant.path),
                mutant.line,
                mutant.description
            ));
        }
        out + &self.files_not_measured() + &self.verdicts()
    }
}

impl Report {
    /// Each finding once, with the first gate that met it.
    pub fn findings(&self) -> impl Iterator<Item = (crate::Gate, &Finding)> {
        let all = self.gates.iter().flat_map(|report| report.findings.iter().map(|finding| (report.gate, finding)));
        let mut seen = HashSet::new();
        all.filter(move |(_, finding)| seen.insert((&finding.id, finding.line)))
    }

    fn files_not_measured(&self) -> String {
        let reasons =
            [SkipReason::UnsupportedLanguage, SkipReason::Generated, SkipReason::Vendored, SkipReason::NeverBuilt];
        let line = |reason| {
            let paths: Vec<_> =
                self.not_measured.iter().filter(|f| f.reason == reason).map(|f| printable_line(&f.path)).collect();
            let more = paths
                .get(FILES_SHOWN..)
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!(" and {} more", rest.len()));
            let (why, shown) = (spelled(&reason).replace('_', " "), paths[..paths.len().min(FILES_SHOWN)].join(", "));
            (!paths.is_empty())
                .then(|| printable(&format!("not measured ({why}): {shown}{}\n", more.unwrap_or_default())))
        };
        reasons.into_iter().filter_map(line).collect()
    }

    fn verdicts(&self) -> String {
        let mut out = String::new();
        // Agents pay for each line, so in a battery the gates with nothing to measure share one.
        let is_idle = |gate: &&crate::GateReport| {
            gate.verdict == Verdict::NotApplicable && self.gates.len() > crate::Gate::MARKED.len()
        };
        let idle: Vec<String> = self.gates.iter().filter(is_idle).map(|gate| gate.gate.to_string()).collect();
        if !idle.is_empty() {
            out += &format!("not applicable: {}\n", idle.join(", "));
        }
        for gate in self
            .gates
            .iter()
            .filter(|gate| !is_idle(gate) && gate.mutants.iter().all(|m| m.status != MutantStatus::Listed))
        {
            let count = |wanted: fn(&Finding) -> bool| gate.findings.iter().filter(|finding| wanted(finding)).count();
            let verdict = match gate.verdict {
                Verdict::Fail => format!("FAIL, {}", counted(count(|finding| finding.blocking), "finding")),
                Verdict::Unmeasured => "UNMEASURED".to_owned(),
                Verdict::Pass => "pass".to_owned(),
                Verdict::NotApplicable => "not applicable".to_owned(),
            };
            let waived = count(|finding| finding.waiver.as_ref().is_some_and(|waiver| !waiver.proposed));
            let waived = if waived > 0 { format!("; {waived} waived") } else { String::new() };
            let reused = if gate.reused { "; from its record" } else { "" };
            out +=
                &printable(&format!("{}: {verdict} ({}{waived}{reused})\n", gate.gate, printable_line(&gate.reason)));
        }
        out
    }
}

/// One missing test usually explains all the uncovered mutants of a function, and one refusal all that it hinders.
fn have_one_cause(a: &Finding, b: &Finding) -> bool {
    match (a.kind, b.kind) {
        (FindingKind::Uncovered, FindingKind::Uncovered) => a.path == b.path && a.symbol == b.symbol,
        (FindingKind::Confined, FindingKind::Confined) => a.path == b.path && obstacle_of(a) == obstacle_of(b),
        _ => false,
    }
}

/// It stands below the mutant's diff.
fn obstacle_of(finding: &Finding) -> &str {
    finding.detail.as_deref().and_then(|detail| detail.lines().last()).unwrap_or_default()
}

fn merged(group: &[&Finding]) -> Finding {
    let first = group[0];
    let count = counted(group.len(), "mutant");
    let mutants: Vec<_> = group.iter().map(|finding| format!("{} (line {})", finding.id, finding.line)).collect();
    let mut detail = mutants.chunks(4).map(|row| row.join(", ")).collect::<Vec<_>>().join("\n");
    let message = if first.kind == FindingKind::Confined {
        detail = format!("{detail}\n{}", obstacle_of(first));
        format!("it is not known whether a test notices {count}")
    } else if first.symbol.is_empty() {
        format!("no test reaches {count} here")
    } else {
        format!("no test reaches {count} in `{}`", first.symbol)
    };
    Finding { message, detail: Some(detail), ..first.clone() }
}

pub(super) fn place(finding: &Finding) -> String {
    let path = printable_line(&finding.path);
    if finding.line == 0 { path } else { format!("{path}:{}", finding.line) }
}

fn diagnostic(renderer: &Renderer, finding: &Finding) -> String {
    let path = printable_line(&finding.path);
    let mut group = Group::with_title(Level::ERROR.primary_title(printable_line(&finding.message)).id(&finding.id));
    group = match &finding.excerpt {
        Some(excerpt) => {
            let code = excerpt.len() - excerpt.trim_start().len()..excerpt.len();
            let snippet = Snippet::source(excerpt).path(&path).line_start(finding.line as usize);
            group.element(snippet.annotation(AnnotationKind::Primary.span(code)))
        }
        None if finding.path.is_empty() => group,
        None => group.element(Origin::path(&path)),
    };
    if let Some(detail) = &finding.detail {
        group =
            group.element(Level::NOTE.no_name().message(printable(&detail.replace('\t', "    ").replace('\r', ""))));
    }
    let next = match &finding.waiver {
        Some(waiver) => format!("A waiver is proposed and waits for a person: {}", waiver.reason),
        None => finding.next.clone(),
    };
    renderer.render(&[group.element(Level::HELP.message(printable(&next)))]) + "\n\n"
}
