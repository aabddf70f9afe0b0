//! One page with no script and nothing to fetch.

mod chart;

use quick_xml::escape::escape;

use super::Sources;
use super::report::place;
use crate::language::line_at;
use crate::model::spelled;
use crate::{Finding, FunctionScore, MutantResult, Report, Scorecard};

const LINES_AROUND: usize = 2;

pub struct Page<'a> {
    pub report: &'a Report,
    pub scorecard: Option<Scorecard>,
    pub functions: Vec<FunctionScore>,
    /// The soft and the hard limit of CRAP.
    pub limits: [f64; 2],
    pub sources: Sources,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let (verdict, tree) = (spelled(&self.report.verdict), escape(self.report.tree.get(..12).unwrap_or_default()));
        let mut out = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>Touchstone: {verdict}</title>\n<style>{}</style>\n<h1>Touchstone: <span class=\"{verdict}\">{verdict}</span></h1>\
             <p class=\"quiet\">Tree {tree}</p>\n",
            include_str!("page.css"),
        );
        out += &self.table();
        if !self.functions.is_empty() {
            out += &format!("<h2>Complexity against coverage</h2>\n{}", chart::svg(&self.functions, self.limits));
        }
        let (blocking, notes): (Vec<_>, Vec<_>) =
            self.report.findings().map(|(_, finding)| finding).partition(|finding| finding.blocking);
        for (title, findings) in
            [("Findings", blocking), ("Notes", notes)].into_iter().filter(|(_, findings)| !findings.is_empty())
        {
            out += &format!("<h2>{title}</h2>\n");
            out.extend(findings.into_iter().map(|finding| self.article(finding)));
        }
        out
    }

    fn table(&self) -> String {
        let row = |class: String, cells: &[String], evidence: &str| {
            let rest: String = cells[2..].iter().map(|cell| format!("<td>{cell}")).collect();
            format!("<tr><td>{}<td class=\"{class}\">{}{rest}<td>{}\n", escape(&cells[0]), cells[1], escape(evidence))
        };
        let (title, more, rows): (_, _, String) = match &self.scorecard {
            Some(card) => (
                format!("Confidence: {}", card.headline()),
                "<th>Grade<th>Weight",
                card.rows.iter().map(|it| row(spelled(&it.status), &it.cells(), &it.evidence)).collect(),
            ),
            None => {
                let gates = self.report.gates.iter().map(|gate| {
                    row(
                        spelled(&gate.verdict),
                        &[gate.gate.to_string(), spelled(&gate.verdict).replace('_', " ")],
                        &gate.reason,
                    )
                });
                ("Gates".to_owned(), "", gates.collect())
            }
        };
        format!("<h2>{title}</h2>\n<table><tr><th>Gate<th>Result{more}<th>Evidence\n{rows}</table>\n")
    }

    fn article(&self, finding: &Finding) -> String {
        let mutant = self.report.gates.iter().flat_map(|gate| &gate.mutants).find(|mutant| mutant.id == finding.id);
        let code = mutant.and_then(|mutant| Some(in_its_source(mutant, &self.sources.get(&mutant.path)?.1)));
        let code = code.or(finding.excerpt.as_ref().map(|line| escape(line).into()));
        let blocks: String = code
            .into_iter()
            .chain(finding.detail.iter().map(|detail| escape(detail).into()))
            .map(|text| format!("<pre>{text}</pre>"))
            .collect();
        let next = finding.waiver.as_ref().map_or(finding.next.clone(), |waiver| {
            format!("{}: {}", if waiver.proposed { "A waiver is proposed" } else { "Waived" }, waiver.reason)
        });
        let [place, id, message, next] =
            [&place(finding), &finding.id, &finding.message, &next].map(|text| escape(text).into_owned());
        let class = if finding.blocking { "blocking" } else { "note" };
        format!(
            "<article class=\"{class}\"><h3>{place} <span class=\"quiet\">{id}</span></h3><p>{message}</p>{blocks}<p class=\"quiet\">{next}</p></article>\n"
        )
    }
}

fn in_its_source(mutant: &MutantResult, source: &[u8]) -> String {
    let (start, end) = (mutant.start_byte, mutant.end_byte);
    let from = memchr::memrchr_iter(b'\n', &source[..start]).nth(LINES_AROUND).map_or(0, |at| at + 1);
    let to = memchr::memchr_iter(b'\n', &source[end..]).nth(LINES_AROUND).map_or(source.len(), |at| end + at);
    let [before, mutated, after] =
        [from..start, start..end, end..to].map(|range| escape(String::from_utf8_lossy(&source[range])).into_owned());
    let marked = format!("{before}<mark>{mutated}</mark>{after}");
    let numbered = (line_at(source, from)..)
        .zip(marked.lines())
        .map(|(number, line)| format!("<span class=\"quiet\">{number:>4}</span>  {line}"));
    numbered.collect::<Vec<_>>().join("\n")
}
