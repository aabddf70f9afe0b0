//! One page with no script and nothing to fetch.

mod chart;

use std::ops::Range;

use quick_xml::escape::escape;
use touchstone_core::client::{MutatedSources, ReportContext, serde_name};
use touchstone_core::language::line_at;
use touchstone_core::{Finding, MutantResult, Report, Scorecard};

use crate::scorecard::{Columns, headline};
use crate::wording::{blocking, in_words, mutants, notes, place};

const LINES_AROUND: usize = 2;

/// A report as one HTML page.
pub fn html(report: &Report, context: &ReportContext) -> String {
    let mut out = head(report);
    out += &match &context.scorecard {
        Some(card) => score_table(card),
        None => gate_table(report),
    };
    if !context.functions.is_empty() {
        out += "<h2>Complexity against coverage</h2>\n";
        out += &chart::svg(context);
    }
    for (title, findings) in [("Findings", blocking(report)), ("Notes", notes(report))] {
        if !findings.is_empty() {
            out += &format!("<h2>{title}</h2>\n");
            out.extend(findings.into_iter().map(|finding| article(finding, report, &context.sources)));
        }
    }
    out
}

fn head(report: &Report) -> String {
    let verdict = serde_name(&report.verdict);
    let tree = escape(report.tree.get(..12).unwrap_or_default());
    let style = include_str!("page.css");
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>Touchstone: {verdict}</title>\n<style>{style}</style>\n\
         <h1>Touchstone: <span class=\"{verdict}\">{verdict}</span></h1><p class=\"quiet\">Tree {tree}</p>\n"
    )
}

fn score_table(card: &Scorecard) -> String {
    let mut out = format!("<h2>Confidence: {}</h2>\n", headline(card));
    out += "<table><tr><th>Gate<th>Result<th>Grade<th>Weight<th>Evidence\n";
    for row in &card.rows {
        let Columns { result, grade, weight } = Columns::of(row);
        let name = escape(&row.name);
        let class = serde_name(&row.status);
        let evidence = escape(&row.evidence);
        out += &format!("<tr><td>{name}<td class=\"{class}\">{result}<td>{grade}<td>{weight}<td>{evidence}\n");
    }
    out + "</table>\n"
}

fn gate_table(report: &Report) -> String {
    let mut out = "<h2>Gates</h2>\n<table><tr><th>Gate<th>Result<th>Evidence\n".to_owned();
    for gate in &report.gates {
        let class = serde_name(&gate.verdict);
        let result = in_words(&gate.verdict);
        out += &format!("<tr><td>{}<td class=\"{class}\">{result}<td>{}\n", gate.gate, escape(&gate.reason));
    }
    out + "</table>\n"
}

fn article(finding: &Finding, report: &Report, sources: &MutatedSources) -> String {
    let class = if finding.blocking { "blocking" } else { "note" };
    let mut out = format!("<article class=\"{class}\">");
    out += &format!("<h3>{} <span class=\"quiet\">{}</span></h3>", escape(place(finding)), escape(&finding.id));
    out += &format!("<p>{}</p>", escape(&finding.message));
    if let Some(mutant) = mutants(report).find(|mutant| mutant.id == finding.id)
        && let Some(source) = sources.get(&mutant.path)
    {
        out += &format!("<pre>{}</pre>", in_its_source(mutant, &source.text));
    } else if let Some(excerpt) = &finding.excerpt {
        out += &format!("<pre>{}</pre>", escape(excerpt));
    }
    if let Some(detail) = &finding.detail {
        out += &format!("<pre>{}</pre>", escape(detail));
    }
    let next = match &finding.waiver {
        Some(waiver) if waiver.proposed => format!("A waiver is proposed: {}", waiver.reason),
        Some(waiver) => format!("Waived: {}", waiver.reason),
        None => finding.next.clone(),
    };
    out + &format!("<p class=\"quiet\">{}</p></article>\n", escape(next))
}

/// The mutated code, marked among the numbered lines around it.
fn in_its_source(mutant: &MutantResult, source: &[u8]) -> String {
    let start = mutant.start_byte;
    let end = mutant.end_byte;
    let from = memchr::memrchr_iter(b'\n', &source[..start]).nth(LINES_AROUND).map_or(0, |at| at + 1);
    let to = memchr::memchr_iter(b'\n', &source[end..]).nth(LINES_AROUND).map_or(source.len(), |at| end + at);
    let escaped = |range: Range<usize>| escape(String::from_utf8_lossy(&source[range])).into_owned();
    let marked = format!("{}<mark>{}</mark>{}", escaped(from..start), escaped(start..end), escaped(end..to));
    let mut lines = Vec::new();
    for (number, line) in (line_at(source, from)..).zip(marked.lines()) {
        lines.push(format!("<span class=\"quiet\">{number:>4}</span>  {line}"));
    }
    lines.join("\n")
}
