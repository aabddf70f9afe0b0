use super::Touchstone;
use crate::measure::signals;
use crate::measure::subject::Subject;
use crate::process::Processes;
use crate::{BranchRequest, Result, Signals};

impl Touchstone {
    /// Facts about a branch that tell a reviewer where to look. None of them blocks.
    pub fn signals(&self, request: &BranchRequest) -> Result<Signals> {
        let (scope, commit, base) = self.branch_of(request)?;
        let subject = Subject::new(&scope, &self.languages, &[], self.progress.as_ref())?;
        let signals = signals::take(&subject, &Processes::new(self.cancel.clone())?, &commit);
        self.progress.clear();
        Ok(Signals { signals: signals?, commit, base })
    }
}
