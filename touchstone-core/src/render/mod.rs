//! Results as people read them. JSON needs nothing here: it is the types' own serialisation.

mod report;
mod responses;

/// A result as a terminal gets it.
pub trait Text {
    fn text(&self, colour: bool) -> String;

    fn exit_code(&self) -> u8 {
        0
    }
}

/// Keeps what a file or a test printed from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
