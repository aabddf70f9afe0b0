//! The text of the results other than a report.

use touchstone_core::client::{CRAP_MARKER, WAIVERS_FILE, counted};
use touchstone_core::{Committed, Diagnosis, Error, Initialized, Metrics, Runs, Verification, Waived};

use crate::Text;
use crate::wording::{in_words, printable, printable_line};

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
        let mut out = self.report.as_ref().map(|report| report.text(colour)).unwrap_or_default();
        out += &self.git_output;
        if self.exit_code != 0 {
            out += "Nothing was committed.\n";
        }
        out
    }
}

impl Text for Verification {
    fn exit_code(&self) -> u8 {
        if self.verified { 0 } else { 5 }
    }

    fn text(&self, _: bool) -> String {
        if self.gates.is_empty() {
            return "No gate is opted in, so there is nothing to verify.\n".to_owned();
        }
        let mut out = String::new();
        for gate in &self.gates {
            let verdict = gate.verdict.as_ref().map_or("no record".to_owned(), in_words);
            out += &format!("{}: {verdict}\n", gate.gate);
        }
        let commit = &self.commit[..12];
        let base = &self.base;
        if self.verified {
            out + &format!("{commit} is verified against {base}.\n")
        } else {
            out + &format!("{commit} is not verified. With it checked out, run `touchstone check --base {base}`.\n")
        }
    }
}

impl Text for Waived {
    fn text(&self, _: bool) -> String {
        let id = &self.waiver.id;
        let mut out = if self.revoked {
            format!("Revoked {id}.\n")
        } else if self.waiver.proposed {
            format!(
                "Proposed a waiver for {id}; it blocks until a person runs `touchstone waive {id} --reason TEXT`.\n"
            )
        } else {
            format!("Waived {id}: {}.\n", self.waiver.finding)
        };
        if !self.pruned.is_empty() {
            out += &format!("Removed as lapsed: {}.\n", self.pruned.join(", "));
        }
        out += &format!("Commit {WAIVERS_FILE} for this to count.\n");
        printable(&out)
    }
}

impl Text for Metrics {
    fn exit_code(&self) -> u8 {
        if self.unparsed.is_empty() { 0 } else { 4 }
    }

    fn text(&self, _: bool) -> String {
        let mut out = "cyclomatic cognitive function\n".to_owned();
        for function in &self.functions {
            let place = format!("{}:{}", printable_line(&function.path), function.line);
            out += &format!("{:>10} {:>9} {} {place}\n", function.cyclomatic, function.cognitive, function.name);
        }
        for place in &self.unparsed {
            out += &format!("error: {}: this code does not parse. Fix the syntax error.\n", printable_line(place));
        }
        printable(&out)
    }
}

impl Text for Initialized {
    fn text(&self, _: bool) -> String {
        let mut out = String::new();
        out.extend(self.created.iter().map(|file| format!("Created {file}.\n")));
        out.extend(self.kept.iter().map(|file| format!("Kept {file}.\n")));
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
            if let Some(remedy) = &check.remedy {
                out += &format!("     {remedy}\n");
            }
        }
        printable(&out)
    }
}

impl Text for Runs {
    fn text(&self, _: bool) -> String {
        let mut out = String::new();
        if self.versions.is_empty() {
            out += "No run is recorded here.\n";
        }
        for summary in &self.versions {
            out += &format!("{}: {}, {} merged, ", summary.version, counted(summary.runs, "run"), summary.merged);
            out += &format!("{:.1} rounds of repair a run", summary.mean_rounds);
            if let Some(cost) = summary.cost_per_line {
                out += &format!(", {cost:.4} US dollars a line");
            }
            out += "\n";
            out.extend(summary.halts_by_phase.iter().map(|(phase, count)| format!("  {count} halted in {phase}\n")));
            out.extend(summary.verdict_and_outcome.iter().map(|(pair, count)| format!("  {count} {pair}\n")));
        }
        out.extend(self.problems.iter().map(|problem| format!("note: {problem}\n")));
        printable(&out)
    }
}
