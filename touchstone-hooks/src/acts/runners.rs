//! Finds a guarded command behind a program that the walker does not know, as in `conda run -n app git commit`.
//!
//! There are too many such runners to list. So any program is taken for one, unless it is known not to be.

use super::git::quote_all;
use touchstone_core::language::file_name_of;
use touchstone_core::language::text::is_among;

const FOLLOWED: &str = "git gh touchstone sh bash zsh";
/// Their operands are words, files or targets, or a command for another machine.
const NO_RUNNERS: &str = "grep egrep rg ag man tldr info help which type whereis ls tree wc diff touch mkdir rm cp mv ln \
    tee sed awk head tail less test [ make cargo go pytest apt apt-get brew pip ssh";

/// The script that the program may run.
pub(super) fn guarded_command_behind(program: &str, args: &[String]) -> Option<String> {
    if is_among(program, NO_RUNNERS) {
        return None;
    }
    // The word after `-n` or `--name` may be an environment that happens to have such a name.
    let starts_it = |&at: &usize| is_among(file_name_of(&args[at]), FOLLOWED) && !is_among(&args[at + 1], FOLLOWED);
    if let Some(start) = (0..args.len().saturating_sub(1)).find(starts_it) {
        return Some(quote_all(&args[start..]));
    }
    let script = args.windows(2).find(|pair| is_among(&pair[0], "--run --command"))?;
    Some(script[1].clone())
}
