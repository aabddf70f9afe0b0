//! `deadcode`: the change leaves no code that nothing can run.
//!
//! An agent writes a new function and forgets to call it, or to delete the old one. Only what the change itself makes
//! dead is reported. If a branch removes the last call of `old_total`, that function is reported, even though its own
//! file is unchanged.
//!
//! `search.rs` finds the definitions to ask about, `graph.rs` says whether each is alive, and `rule.rs` judges that.

mod graph;
mod index;
mod rule;
mod search;

use self::search::Search;
use super::Gate;
use super::context::GateContext;
use super::declaration::{Declaration, Lane, Need, OptIn, RunsOn, ScoreRule};
use super::measurement::Measurement;
use crate::change::change_set::{ChangeSet, DOES_NOT_PARSE};
use crate::language::parsing::LARGEST_MEGABYTES;
use crate::model::RepoPath;
use crate::model::{Result, Verdict, counted};

pub(crate) struct Deadcode;

impl Gate for Deadcode {
    fn declaration(&self) -> Declaration {
        Declaration {
            runs_by_default: RunsOn::EveryScope,
            opt_in: OptIn::CrapMarker,
            lane: Lane::Code,
            needs: &[Need::SupportedSource],
            record_depends_on: &[],
            score: ScoreRule { weight: 0, is_hard: true, position: 1 },
        }
    }

    fn measure(&self, context: &GateContext<'_>) -> Result<Measurement> {
        measure(context.change)
    }
}

pub(crate) fn measure(change: &ChangeSet<'_>) -> Result<Measurement> {
    let is_huge =
        |path: &RepoPath| change.scope.tree.source(path).is_ok_and(|text| text.len() > LARGEST_MEGABYTES << 20);
    let mut measured = Measurement::not_applicable("no source changed", []);
    let mut reasons = Vec::new();
    for part in change.by_language.iter().filter(|part| part.changes_source()) {
        if part.files().new.iter().any(is_huge) {
            // It is unmeasured in any case, and indexing its words would take many times its size.
            measured.findings.extend(part.unparsed()?);
            return Ok(Measurement { reason: DOES_NOT_PARSE.to_owned(), ..measured });
        }
        let mut search = Search::new(change, part)?;
        let examined = search.run(&mut measured.findings)?;
        reasons.push(format!("{} examined; {}", counted(examined, "definition"), search.assumption()));
        measured.verdict = Verdict::Pass;
        measured.reason = reasons.join("; ");
    }
    Ok(measured)
}
