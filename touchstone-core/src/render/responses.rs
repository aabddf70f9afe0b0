//! The text of the results other than a report.

use super::{Text, printable, printable_line};
use crate::model::{counted, spelled};
use crate::policy::marker::CRAP_MARKER;
use crate::policy::waivers::WAIVERS_FILE;
use crate::{Committed, Diagnosis, Error, Initialized, Metrics, Runs, Verification, Waived};

impl Text for Error {
    fn exit_code(&self) -> u8 {
        match self {
            Self::Setup { .. } => 2,
            Self::Unmeasured { .. } => 4,
            Self::Cancelled => 130,
        }
    }

    fn text(&self, _: bool) -> String {
        printable(&format!("error: {self}\n help: {}\n", self.remedy()))
    }
}

impl Text for Committed {
    fn exit_code(&self) -> u8 {
        self.exit_code
    }

    fn text(&self, colour: bool) -> String {
        let refusal = if self.exit_code == 0 { "" } else { "Nothing was committed.\n" };
        format!("{}{}{refusal}", self.report.as_ref().map_or(String::new(), |r| r.text(colour)), self.git_output)
    }
}

impl Text for Verification {
    fn exit_code(&self) -> u8 {
        if self.verified { 0 } else { 5 }
    }

    fn text(&self, _: bool) -> String {
        let mut out = String::new();
        for gate in &self.gates {
            let verdict = gate.verdict.map_or("no record".to_owned(), |verdict| spelled(&verdict).replace('_', " "));
            out += &format!("{}: {verdict}\n", gate.gate);
        }
        let (commit, base) = (&self.commit[..12], &self.base);
        out + &match (self.verified, self.gates.is_empty()) {
            (_, true) => "No gate is opted in, so there is nothing to verify.\n".to_owned(),
            (true, _) => format!("{commit} is verified against {base}.\n"),
            (false, _) => {
                format!("{commit} is not verified. With it checked out, run `touchstone check --base {base}`.\n")
            }
        }
    }
}

impl Text for Waived {
    fn text(&self, _: bool) -> String {
        let id = &self.waiver.id;
        let done = match (self.revoked, self.waiver.proposed) {
            (true, _) => format!("Revoked {id}."),
            (_, true) => format!(
                "Proposed a waiver for {id}; it blocks until a person runs `touchstone waive {id} --reason TEXT`."
            ),
            _ => format!("Waived {id}: {}.", self.waiver.finding),
        };
        let pruned = if self.pruned.is_empty() {
            String::new()
        } else {
            format!("Removed as lapsed: {}.\n", self.pruned.join(", "))
        };
        printable(&format!("{done}\n{pruned}Commit {WAIVERS_FILE} for this to count.\n"))
    }
}

impl Text for Metrics {
    fn exit_code(&self) -> u8 {
        if self.unparsed.is_empty() { 0 } else { 4 }
    }

    fn text(&self, _: bool) -> String {
        let mut out = "cyclomatic cognitive function\n".to_owned();
        for f in &self.functions {
            out +=
                &format!("{:>10} {:>9} {} {}:{}\n", f.cyclomatic, f.cognitive, f.name, printable_line(&f.path), f.line);
        }
        for place in &self.unparsed {
            out += &format!("error: {}: this code does not parse. Fix the syntax error.\n", printable_line(place));
        }
        printable(&out)
    }
}

impl Text for Initialized {
    fn text(&self, _: bool) -> String {
        let created = self.created.iter().map(|file| format!("Created {file}.\n"));
        let mut out: String = created.chain(self.kept.iter().map(|file| format!("Kept {file}.\n"))).collect();
        if !self.unsupported.is_empty() {
            let patterns = self.unsupported.join(" ");
            out += &format!(
                "Changes to {patterns} cannot be measured, and are refused until {CRAP_MARKER} exempts them.\n"
            );
        }
        out + "Next: `touchstone doctor` tries your tests, and `touchstone commit` commits under the gates.\n"
    }
}

impl Text for Diagnosis {
    fn exit_code(&self) -> u8 {
        if self.healthy { 0 } else { 2 }
    }

    fn text(&self, _: bool) -> String {
        let mut out = String::new();
        for check in &self.checks {
            let mark = if check.ok {
                "ok"
            } else if check.required {
                "FAIL"
            } else {
                "note"
            };
            out += &format!("{mark:<4} {}: {}\n", check.name, check.detail);
            out += &check.remedy.as_ref().map_or(String::new(), |remedy| format!("     {remedy}\n"));
        }
        printable(&out)
    }
}

impl Text for Runs {
    fn text(&self, _: bool) -> String {
        let mut out = if self.versions.is_empty() { "No run is recorded here.\n".to_owned() } else { String::new() };
        for it in &self.versions {
            let cost = it.cost_per_line.map_or(String::new(), |cost| format!(", {cost:.4} US dollars a line"));
            out += &format!(
                "{}: {}, {} merged, {:.1} rounds of repair a run{cost}\n",
                it.version,
                counted(it.runs, "run"),
                it.merged,
                it.mean_rounds
            );
            out.extend(it.halts_by_phase.iter().map(|(phase, count)| format!("  {count} halted in {phase}\n")));
            out.extend(it.verdict_and_outcome.iter().map(|(pair, count)| format!("  {count} {pair}\n")));
        }
        out.extend(self.problems.iter().map(|problem| format!("note: {problem}\n")));
        printable(&out)
    }
}
