//! The confidence block and the signals.

use touchstone_core::client::{counted, serde_name};
use touchstone_core::{RowStatus, ScoreRow, Scorecard, Signal, SignalValue, Signals, Waiver};

use crate::Text;
use crate::markdown::{cell, code, list, one_line};
use crate::wording::{in_words, printable};

/// A row's columns, apart from its name and its evidence.
pub(crate) struct Columns {
    pub(crate) result: String,
    pub(crate) grade: String,
    pub(crate) weight: String,
}

impl Columns {
    pub(crate) fn of(row: &ScoreRow) -> Self {
        let mut result = in_words(&row.status);
        let mut grade = String::new();
        if row.status == RowStatus::Pass {
            grade = serde_name(&row.grade);
            if row.value < 1.0 {
                result += &format!(" {:.0}%", 100.0 * row.value);
            }
        }
        let weight = if row.weight == 0 { "hard".to_owned() } else { row.weight.to_string() };
        Self { result, grade, weight }
    }
}

pub(crate) fn headline(card: &Scorecard) -> String {
    format!("{}, score {}", serde_name(&card.verdict).to_uppercase(), card.score)
}

fn effort(card: &Scorecard) -> String {
    match card.rounds {
        Some(rounds) => format!("{} of repair, {:.1} s", counted(rounds as usize, "round"), card.seconds),
        None => format!("{:.1} s", card.seconds),
    }
}

fn waiver_line(waiver: &Waiver) -> String {
    let state = if waiver.proposed { "proposed" } else { "accepted" };
    format!("{} ({state}) {}: {}", waiver.id, waiver.finding, waiver.reason)
}

impl Text for Scorecard {
    fn text(&self, _: bool) -> String {
        let mut out = format!("{:<12} {:<15} grade weight evidence\n", "gate", "result");
        for row in &self.rows {
            let Columns { result, grade, weight } = Columns::of(row);
            let line = format!("{:<12} {result:<15} {grade:<5} {weight:<6} {}", row.name, one_line(&row.evidence));
            out += &format!("{}\n", line.trim_end());
        }
        for waiver in &self.waivers {
            out += &format!("waiver {}\n", one_line(&waiver_line(waiver)));
        }
        out += &format!("{} against {}; {}\n{}", &self.commit[..12], self.base, effort(self), headline(self));
        if !self.limits.is_empty() {
            out += &format!(": {}", self.limits.join("; "));
        }
        out += "\n";
        if self.rows.iter().any(|row| row.lacks_record) {
            out += &format!("Run `touchstone check --base {}` first.\n", self.base);
        }
        printable(&out)
    }

    fn markdown(&self) -> String {
        let mut out = format!("## Confidence: {}\n\n", headline(self));
        out += "| Gate | Result | Grade | Weight | Evidence |\n|---|---|---|---|---|\n";
        for row in &self.rows {
            let Columns { result, grade, weight } = Columns::of(row);
            out += &format!("| {} | {result} | {grade} | {weight} | {} |\n", row.name, cell(&row.evidence));
        }
        out += &format!("\nOn commit {}; {}. ", self.commit, effort(self));
        out += "The score measures how much was executed, and not correctness.\n";
        out += &list("What holds it down", self.limits.iter().map(|limit| code(limit)));
        out + &list("Waivers", self.waivers.iter().map(|waiver| code(&waiver_line(waiver))))
    }
}

fn value_of(signal: &Signal) -> String {
    match signal.value {
        None => "unmeasured".to_owned(),
        Some(SignalValue::Truth(truth)) => truth.to_string(),
        Some(SignalValue::Count(count)) => count.to_string(),
        Some(SignalValue::Number(number)) => format!("{number:.2}"),
    }
}

impl Text for Signals {
    fn text(&self, _: bool) -> String {
        let mut out = String::new();
        for signal in &self.signals {
            out += &format!("{:<18} {:<10} {}\n", signal.name, value_of(signal), one_line(&signal.evidence));
        }
        printable(&out)
    }

    fn markdown(&self) -> String {
        let mut out = "## Risk signals\n\n| Signal | Value | Evidence |\n|---|---|---|\n".to_owned();
        for signal in &self.signals {
            out += &format!("| {} | {} | {} |\n", signal.name, value_of(signal), cell(&signal.evidence));
        }
        out
    }
}
