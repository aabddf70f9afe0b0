//! The rules as Landlock takes them. It can only open a folder with all that is inside it.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
    path_beneath_rules,
};

use crate::host::confinement::places::{Access, Places};
use crate::host::confinement::{Network, Rules};

/// With an observer, Landlock may open more than the rules do, since the observer refuses the rest.
pub(super) fn restrict_this_thread(rules: &Rules, is_observed: bool) -> io::Result<()> {
    let mut opened = Vec::new();
    for (path, access) in rules.places.all().iter().filter(|(_, access)| access.allows_writes()) {
        if !is_observed {
            open_around_protected(path, &rules.places, &mut opened);
        } else if *access == Access::Configured {
            // Making or removing the place itself is a write to the folder that holds it.
            opened.push(path.ancestors().skip(1).find(|above| above.exists()).unwrap_or(path).to_owned());
        } else {
            opened.push(path.clone());
        }
    }
    match restrict(&opened, rules.network).map_err(io::Error::other)? {
        RulesetStatus::NotEnforced => Err(io::Error::other("Landlock is not available")),
        RulesetStatus::PartiallyEnforced | RulesetStatus::FullyEnforced => Ok(()),
    }
}

/// What an older kernel does not know is left out.
fn restrict(opened: &[PathBuf], network: Network) -> Result<RulesetStatus, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    let mut ruleset = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?;
    if network != Network::Open {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
    }
    Ok(ruleset.create()?.add_rules(path_beneath_rules(opened, writes))?.restrict_self()?.ruleset)
}

/// Opens a folder, or where a protected place lies inside it, the entries that do not lead there.
fn open_around_protected(path: &Path, places: &Places, opened: &mut Vec<PathBuf>) {
    if !places.allows_write(path) || path.is_symlink() {
        return;
    }
    if !places.has_protected_place_in(path) {
        opened.push(path.to_owned());
        return;
    }
    for entry in std::fs::read_dir(path).into_iter().flatten().flatten() {
        open_around_protected(&entry.path(), places, opened);
    }
}
