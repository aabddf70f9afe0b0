//! An agent that works on a ticket stays in the ticket's worktree.

use crate::hooks::Decision;
use crate::host::checkout::Checkout;

pub fn judge(ticket: &Checkout, edited: &Checkout, file: &str) -> Option<Decision> {
    (edited.common_dir == ticket.common_dir && edited.root != ticket.root).then(|| {
        Decision::Refuse(format!(
            "This file is outside the ticket's worktree. Edit {} instead.",
            ticket.root.join(file).display()
        ))
    })
}
