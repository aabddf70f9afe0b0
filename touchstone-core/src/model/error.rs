//! The one error type.

use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no answer, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The repository, its settings or the machine need fixing.
    #[error("{message}")]
    Setup { message: String, remedy: String },
    /// The code could not be measured. A gate turns this into its `unmeasured` verdict.
    #[error("{message}")]
    Unmeasured { message: String, remedy: String },
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub fn setup(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Setup { message: message.into(), remedy: remedy.into() }
    }

    pub fn unmeasured(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unmeasured { message: message.into(), remedy: remedy.into() }
    }

    /// For `map_err` on a file operation.
    pub fn file<E: std::fmt::Display>(path: &Path) -> impl FnOnce(E) -> Self {
        move |cause| {
            Self::setup(
                format!("cannot use {}: {cause}", path.display()),
                "Check the path, its permissions and the free space on its disk.",
            )
        }
    }

    pub fn remedy(&self) -> &str {
        match self {
            Self::Setup { remedy, .. } | Self::Unmeasured { remedy, .. } => remedy,
            Self::Cancelled => "Run the command again; mutants that were finished are not repeated.",
        }
    }
}
