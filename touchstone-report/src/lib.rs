//! Results as people and other programs read them, with one file for each format.
//!
//! JSON needs nothing here, since it is the types' own serialisation.

mod github;
mod html;
pub mod markdown;
mod responses;
mod sarif;
mod scorecard;
mod stryker;
mod terminal;
mod wording;

pub use self::github::github;
pub use self::html::html;
pub use self::sarif::sarif;
pub use self::stryker::stryker;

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
