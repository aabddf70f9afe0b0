//! Keeps an agent that works on a ticket from editing the repository's other worktrees.

use crate::Decision;
use touchstone_core::client::Checkout;

/// `ticket` is the agent's own worktree, and `file` is relative to the root of `edited`.
pub(crate) fn judge(ticket: &Checkout, edited: &Checkout, file: &str) -> Option<Decision> {
    let is_same_repository = edited.common_dir == ticket.common_dir;
    if !is_same_repository || edited.root == ticket.root {
        return None;
    }
    let own_copy = ticket.root.join(file);
    Some(Decision::Refuse(format!("This file is outside the ticket's worktree. Edit {} instead.", own_copy.display())))
}
