//! What this system offers to confine a process with.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Error, Result};

/// Whether mutants run confined. Ordered from the strictest to the loosest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConfinementSetting {
    /// Where the system offers no confinement, mutation does not run, except in CI.
    #[default]
    Required,
    /// There, mutants run unconfined.
    IfAvailable,
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mechanism {
    /// Landlock, with seccomp to show Touchstone each write and each connection.
    ObservedLandlock,
    /// Landlock alone, where seccomp's notifications are not to be had.
    Landlock,
    Seatbelt,
    /// Touchstone itself runs in a sandbox, which mutants inherit.
    EnclosingSandbox,
    /// The system offers nothing, and CI or a person accepts that.
    Unavailable,
    SwitchedOff,
}

impl Mechanism {
    /// `scratch` is a folder in which the mechanism can be tried out.
    pub(crate) fn choose(setting: ConfinementSetting, scratch: &Path) -> Result<Self> {
        if setting == ConfinementSetting::Off {
            return Ok(Self::SwitchedOff);
        }
        if let Some(own) = own_mechanism(scratch) {
            return Ok(own);
        }
        if is_home_guarded() {
            return Ok(Self::EnclosingSandbox);
        }
        let is_in_ci = std::env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|no| value == *no));
        if is_in_ci || setting == ConfinementSetting::IfAvailable {
            return Ok(Self::Unavailable);
        }
        Err(Error::setup(
            "this system cannot confine mutants (it has neither Landlock nor Seatbelt), and a mutant can delete any of your files",
            "Use Linux 5.13 or later with Landlock switched on. Or, if you are a person and accept the risk, pass \
             --unconfined, or put `confinement = \"if_available\"` at the top of touchstone.toml.",
        ))
    }

    /// Whether Touchstone restricts the tests itself, so that they may fail on that account.
    pub(crate) fn restricts(self) -> bool {
        matches!(self, Self::ObservedLandlock | Self::Landlock | Self::Seatbelt)
    }

    /// Whether every refusal is seen as it happens. Otherwise only the tests' own messages tell.
    pub(crate) fn observes(self) -> bool {
        self == Self::ObservedLandlock
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::ObservedLandlock => "Landlock and seccomp restrict what mutants write, and where they connect",
            Self::Landlock => {
                "Landlock restricts what mutants write; seccomp's notifications are not available, so TCP is either \
                 closed or open to them"
            }
            Self::Seatbelt => "Seatbelt restricts what mutants write; the network is closed, loopback only or open",
            Self::EnclosingSandbox => "the sandbox around Touchstone, which refuses a write to the home folder",
            Self::Unavailable => "none, since this system offers none; mutants can write wherever you can",
            Self::SwitchedOff => "none, since it is switched off; mutants can write wherever you can",
        }
    }
}

#[cfg(target_os = "linux")]
fn own_mechanism(scratch: &Path) -> Option<Mechanism> {
    super::linux::try_out(scratch)
}

#[cfg(not(target_os = "linux"))]
fn own_mechanism(scratch: &Path) -> Option<Mechanism> {
    // This fails inside another Seatbelt sandbox, because they cannot nest.
    if super::seatbelt::is_available(scratch) { Some(Mechanism::Seatbelt) } else { None }
}

/// Whether the home folder refuses a write that its owner and mode would allow.
fn is_home_guarded() -> bool {
    let Ok(home) = etcetera::home_dir() else { return false };
    let user = rustix::process::geteuid().as_raw();
    let should_allow = home.metadata().is_ok_and(|home| home.uid() == user && home.mode() & 0o300 == 0o300);
    let is_refusal =
        |cause: std::io::Error| matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
    should_allow && tempfile::tempfile_in(home).is_err_and(is_refusal)
}
