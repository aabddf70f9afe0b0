//! The names that reports use for the gates and for what they find. A new gate adds its own here.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::serde_name;

/// Ordered from the cheapest to the dearest, which is the order in which they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, VariantArray)]
#[serde(rename = "Gate", rename_all = "snake_case")]
pub enum GateName {
    Size,
    Fanout,
    Complexity,
    Deadcode,
    Types,
    Cleanliness,
    Crap,
    Regression,
    Tamper,
    Behaviors,
    Checks,
    Realworld,
    Mutation,
}

impl GateName {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }
}

impl fmt::Display for GateName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&serde_name(self))
    }
}

impl FromStr for GateName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(gate) = Self::all().find(|gate| gate.to_string() == name) {
            return Ok(gate);
        }
        let names: Vec<String> = Self::all().map(|gate| gate.to_string()).collect();
        Err(format!("the gates are {}", names.join(", ")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Dead,
    TestOnly,
    PossiblyDead,
    NeedsTests,
    Hard,
    Soft,
    Legacy,
    Cognitive,
    Survived,
    Uncovered,
    /// A mutant that confinement kept from being measured.
    Confined,
    TestFailed,
    TestLeftOut,
    /// Tests that are red on the base too, where the base could not be run as it was.
    BaseUntrusted,
    /// The tests ran without a file that git ignores.
    IgnoredFile,
    /// An edited test could not be run on the other side's code, so nothing shows that it still demands as much.
    TestUncompared,
    /// The tests pass with the old code put back.
    UnnoticedChange,
    LooserPolicy,
    Size,
    Fanout,
    Complex,
    TypeError,
    Suppression,
    Unclean,
    CheckFailed,
    /// The branch edits what one of the `## Checks` runs.
    CheckEdited,
    RealWorld,
    Behavior,
    TestRemoved,
    SkipAdded,
    EarlyExit,
    AssertionRemoved,
    AssertionWeakened,
    ExpectationChanged,
    RunnerNarrowed,
    MarkedGenerated,
    /// Touchstone's own code failed inside the tests, and a slower way was taken.
    OwnFault,
    Unmeasured,
}

impl FindingKind {
    /// Kinds of one family are the same fault in more or less degree, so they share an id and a waiver.
    /// A family's name goes into the ids that users store, so it never changes.
    pub(super) fn family(self) -> &'static str {
        use FindingKind::*;
        match self {
            Dead | TestOnly | PossiblyDead => "deadcode",
            NeedsTests | Hard | Soft | Legacy => "crap",
            Cognitive => "cognitive",
            Survived | Uncovered | Confined | UnnoticedChange => "mutant",
            TestFailed | TestLeftOut | BaseUntrusted | IgnoredFile | TestUncompared => "test",
            LooserPolicy => "policy",
            Fanout => "fanout",
            Size => "size",
            Complex => "complexity",
            TypeError | Suppression => "types",
            Unclean => "cleanliness",
            CheckFailed | CheckEdited => "checks",
            RealWorld => "realworld",
            Behavior => "behaviors",
            TestRemoved | SkipAdded | EarlyExit | AssertionRemoved | AssertionWeakened | ExpectationChanged
            | RunnerNarrowed | MarkedGenerated => "tamper",
            Unmeasured | OwnFault => "unmeasured",
        }
    }

    /// A note does not block. Every other kind does, unless its gate says otherwise of one finding.
    pub(super) fn is_note(self) -> bool {
        use FindingKind::*;
        matches!(self, PossiblyDead | Soft | Legacy | Cognitive | TestLeftOut | LooserPolicy | Suppression | OwnFault)
            || self == IgnoredFile
            || self.limits_confidence()
    }

    /// A note of such a kind keeps the score's verdict from `high`.
    pub(crate) fn limits_confidence(self) -> bool {
        matches!(self, Self::UnnoticedChange | Self::CheckEdited | Self::TestUncompared)
    }

    /// Every other waiver needs a person.
    pub fn agent_may_waive(self) -> bool {
        self == Self::Fanout
    }

    /// A red test or a failed measurement leaves the rest unknown, so accepting it would prove nothing.
    pub(crate) fn can_be_waived(self) -> bool {
        !matches!(self, Self::TestFailed | Self::TestLeftOut | Self::IgnoredFile | Self::Unmeasured | Self::OwnFault)
    }

    /// Whether another run of the same code might not find it, because it comes from how the tests happened to end.
    pub(crate) fn may_not_recur(self) -> bool {
        !self.can_be_waived() || matches!(self, Self::ExpectationChanged | Self::Confined | Self::BaseUntrusted)
    }
}
