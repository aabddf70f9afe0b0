//! Tells logging from logic, and finds the logic inside it.
//!
//! In `log.info("charged %s", card.charge(total * 100))` nothing but `total * 100` is mutated.

use super::text::is_among;
use super::{MutationOperator, Step, Syntax};

const LOG_VERBS: &str =
    "print debug info notice warn error exception critical alert emergency fatal panic trace log msg send";
/// These mean logging on anything whose name ends in `log`. An `audit_log.send` is logic.
const LEVELS: &str = "debug info notice warn warning error exception critical";
const LOGGERS: &str = "log slog klog glog logrus zap zerolog logging sugar";
/// Calls that only word a value for a message.
const FORMATTERS: &str = "len count str repr int float round format join sorted list type min max abs get dumps pformat \
    sprintf sprint errorf itoa string since implode json_encode var_export print_r number_format substr strftime";

/// Whether a callee, as written, is a logging verb on something that is named like a logger.
pub fn is_logging(callee: &str) -> bool {
    let names = names_in(callee);
    let Some((method, receivers)) = names.split_last() else { return false };
    let is_verb = LOG_VERBS.split(' ').any(|verb| method.starts_with(verb));
    (is_verb && receivers.iter().any(|name| is_logger(name)))
        || (is_among(method, LEVELS) && receivers.iter().any(|name| name.ends_with("_log")))
}

fn is_logger(name: &str) -> bool {
    is_among(name, LOGGERS) || name.ends_with("logger")
}

fn names_in(callee: &str) -> Vec<String> {
    let names = callee.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty());
    names.map(|name| name.trim_matches('_').to_lowercase()).collect()
}

fn only_formats(callee: &str) -> bool {
    let names = names_in(callee);
    names.iter().any(|name| is_logger(name)) || names.last().is_none_or(|name| is_among(name, FORMATTERS))
}

/// What to do with a node, in a walk over a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Skip,
    /// Only something below it may be mutated.
    Enter,
    Mutate,
}

#[derive(Default)]
pub(crate) struct MutableNodes {
    /// Where the last statement that only logs starts and ends.
    logging: std::ops::Range<usize>,
    /// Where the arguments of the last other call inside it end.
    logic_end: usize,
}

impl MutableNodes {
    /// The nodes have to come in the order of the source.
    pub(crate) fn visit(&mut self, operators: &dyn MutationOperator, step: Step<'_, '_>, file: &Syntax) -> Visit {
        let start = step.node.start_byte();
        if self.logging.contains(&start) && start >= self.logic_end {
            let is_nested =
                |outer: Step<'_, '_>| outer.kind == step.kind && outer.node.start_byte() > self.logging.start;
            if step.is_field("arguments")
                && let Some(call) = step.up()
                && call.outward().any(is_nested)
                && operators.callee(call, file).is_some_and(|callee| !only_formats(callee))
                && !operators.is_inert(step, file)
            {
                self.logic_end = step.node.end_byte();
            }
            Visit::Enter
        } else if !operators.is_inert(step, file) {
            Visit::Mutate
        } else if operators.only_logs(step, file) {
            self.logging = step.node.byte_range();
            Visit::Enter
        } else {
            Visit::Skip
        }
    }
}
