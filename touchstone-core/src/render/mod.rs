//! Results as people read them. JSON needs nothing here: it is the types' own serialisation.

mod github;
pub(crate) mod html;
pub(crate) mod markdown;
mod report;
mod responses;
mod sarif;
mod scorecard;
pub(crate) mod stryker;

/// By path: the language's name and the source.
pub(crate) type Sources = std::collections::BTreeMap<String, (&'static str, std::sync::Arc<[u8]>)>;

/// A result as a terminal gets it.
pub trait Text {
    fn text(&self, colour: bool) -> String;

    fn markdown(&self) -> String {
        markdown::block(&self.text(false))
    }

    fn exit_code(&self) -> u8 {
        0
    }
}

/// Keeps what a file or a test printed from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// The same on one line, so that a file's name cannot pass for a line of the report.
fn printable_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
