//! Gates the shell scripts of a branch: `shell-language REPO BASE`. A test is a `*_test.sh` that exits with 0.

mod reading;
mod running;

use std::process::ExitCode;
use std::sync::Arc;

use touchstone::language::{self, FileClass, Language, Syntax, parsing};
use touchstone::render::Text;
use touchstone::{CheckRequest, Gate, SkipReason, Touchstone};

struct Shell;

impl Language for Shell {
    fn name(&self) -> &'static str {
        "shell"
    }

    fn classify(&self, path: &str) -> Option<FileClass> {
        path.strip_suffix(".sh").map(|stem| if stem.ends_with("_test") { FileClass::Test } else { FileClass::Source })
    }

    fn skip_reason(&self, source: &[u8]) -> Option<SkipReason> {
        if language::text::has_generated_header(source) { Some(SkipReason::Generated) } else { None }
    }

    fn parse(&self, path: &str, source: Arc<[u8]>) -> Syntax {
        parsing::parse(self, path, source)
    }

    fn complexity(&self) -> &dyn language::Complexity {
        self
    }

    fn coverage(&self) -> &dyn language::CoverageImport {
        self
    }

    fn reachability(&self) -> &dyn language::Reachability {
        self
    }

    fn operators(&self) -> &dyn language::MutationOperator {
        self
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let request = CheckRequest {
        repo: arguments.next().unwrap_or_default().into(),
        base: arguments.next(),
        gates: vec![Gate::Complexity, Gate::Deadcode, Gate::Regression, Gate::Mutation],
        ..CheckRequest::default()
    };
    let result = Touchstone::new(vec![Box::new(Shell)]).with_framework(Box::new(running::Scripts)).check(&request);
    let shown: &dyn Text = match &result {
        Ok(report) => report,
        Err(error) => error,
    };
    print!("{}", shown.text(false));
    shown.exit_code().into()
}
