//! Which guides each agent has read. A host's transcript lags behind its hooks, so it cannot say.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use touchstone_core::Result;
use touchstone_core::client::{Checkout, replace_file, short_id};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

fn mark(checkout: &Checkout, agent: &str, guide: &str) -> PathBuf {
    checkout.common_dir.join("touchstone/reads").join(short_id(&[agent, guide]))
}

pub(crate) fn has_read(checkout: &Checkout, agent: &str, guide: &str) -> bool {
    mark(checkout, agent, guide).exists()
}

pub(crate) fn note(checkout: &Checkout, agent: &str, guide: &str) -> Result<()> {
    let mark = mark(checkout, agent, guide);
    for other in fs::read_dir(mark.with_file_name("")).into_iter().flatten().flatten() {
        let modified = other.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_file(other.path());
        }
    }
    replace_file(&mark, b"")
}
