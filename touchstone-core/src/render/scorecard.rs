//! The confidence block and the signals.

use super::markdown::{cell, code, list, one_line};
use super::{Text, printable};
use crate::model::{counted, spelled};
use crate::{RowStatus, ScoreRow, Scorecard, Signal, SignalValue, Signals};

impl ScoreRow {
    /// Its name, result, grade and weight.
    pub(super) fn cells(&self) -> [String; 4] {
        let weight = if self.weight == 0 { "hard".to_owned() } else { self.weight.to_string() };
        let share = if self.status == RowStatus::Pass && self.value < 1.0 {
            format!(" {:.0}%", 100.0 * self.value)
        } else {
            String::new()
        };
        let grade = if self.status == RowStatus::Pass { spelled(&self.grade) } else { String::new() };
        [self.name.clone(), spelled(&self.status).replace('_', " ") + &share, grade, weight]
    }
}

impl Scorecard {
    pub(super) fn headline(&self) -> String {
        format!("{}, score {}", spelled(&self.verdict).to_uppercase(), self.score)
    }

    fn effort(&self) -> String {
        let rounds =
            self.rounds.map_or(String::new(), |rounds| format!("{} of repair, ", counted(rounds as usize, "round")));
        format!("{rounds}{:.1} s", self.seconds)
    }

    fn waived(&self) -> impl Iterator<Item = String> {
        let state = |proposed| if proposed { "proposed" } else { "accepted" };
        self.waivers.iter().map(move |waiver| {
            format!("{} ({}) {}: {}", waiver.id, state(waiver.proposed), waiver.finding, waiver.reason)
        })
    }
}

impl Text for Scorecard {
    fn text(&self, _: bool) -> String {
        let mut out = format!("{:<12} {:<15} grade weight evidence\n", "gate", "result");
        for row in &self.rows {
            let [name, result, grade, weight] = row.cells();
            out += format!("{name:<12} {result:<15} {grade:<5} {weight:<6} {}", one_line(&row.evidence)).trim_end();
            out += "\n";
        }
        out.extend(self.waived().map(|waiver| format!("waiver {}\n", one_line(&waiver))));
        let limits = if self.limits.is_empty() { String::new() } else { format!(": {}", self.limits.join("; ")) };
        out +=
            &format!("{} against {}; {}\n{}{limits}\n", &self.commit[..12], self.base, self.effort(), self.headline());
        if self.rows.iter().any(|row| row.evidence == "no record") {
            out += &format!("Run `touchstone check --base {}` first.\n", self.base);
        }
        printable(&out)
    }

    fn markdown(&self) -> String {
        let mut out = format!(
            "## Confidence: {}\n\n| Gate | Result | Grade | Weight | Evidence |\n|---|---|---|---|---|\n",
            self.headline()
        );
        out.extend(self.rows.iter().map(|row| format!("| {} | {} |\n", row.cells().join(" | "), cell(&row.evidence))));
        out += &format!(
            "\nOn commit {}; {}. The score measures how much was executed, and not correctness.\n",
            self.commit,
            self.effort()
        );
        out + &list("What holds it down", self.limits.iter().map(|limit| code(limit)))
            + &list("Waivers", self.waived().map(|waiver| code(&waiver)))
    }
}

impl Signal {
    fn shown(&self) -> String {
        match self.value {
            None => "unmeasured".to_owned(),
            Some(SignalValue::Truth(truth)) => truth.to_string(),
            Some(SignalValue::Count(count)) => count.to_string(),
            Some(SignalValue::Number(number)) => format!("{number:.2}"),
        }
    }
}

impl Text for Signals {
    fn text(&self, _: bool) -> String {
        printable(&String::from_iter(
            self.signals
                .iter()
                .map(|signal| format!("{:<18} {:<10} {}\n", signal.name, signal.shown(), one_line(&signal.evidence))),
        ))
    }

    fn markdown(&self) -> String {
        let rows = self
            .signals
            .iter()
            .map(|signal| format!("| {} | {} | {} |\n", signal.name, signal.shown(), cell(&signal.evidence)));
        "## Risk signals\n\n| Signal | Value | Evidence |\n|---|---|---|\n".to_owned() + &rows.collect::<String>()
    }
}
