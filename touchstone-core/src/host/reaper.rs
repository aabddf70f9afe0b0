//! Cleans up after a Touchstone that was killed outright.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Reads the list of live process groups until the pipe closes, which happens however this process ends.
/// A test's child may have left its group, but still has a worker's temporary folder in its environment.
const SCRIPT: &str = r#"while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
if [ -d "$1/0" ]; then
    ps axeww -o pid= -o command= | SCRATCH=$1 awk 'index($0, " TMPDIR=" ENVIRON["SCRATCH"] "/") { print $1 }' |
        while read -r stray; do kill -9 "$stray"; done &
fi
chmod -R u+rwx "$1"; rm -rf "$1""#;

pub(super) struct Reaper {
    shell: Child,
    groups: BTreeSet<u32>,
}

impl Reaper {
    pub(super) fn start(scratch: &Path) -> std::io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "touchstone-reaper"]).arg(scratch).process_group(0);
        let shell = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { shell, groups: BTreeSet::new() })
    }

    pub(super) fn watch(&mut self, group: u32) {
        self.groups.insert(group);
        self.tell();
    }

    pub(super) fn forget(&mut self, group: u32) {
        self.groups.remove(&group);
        self.tell();
    }

    fn tell(&mut self) {
        let line = self.groups.iter().map(u32::to_string).collect::<Vec<_>>().join(" ") + "\n";
        // The run itself does not depend on the reaper, so losing it is no error.
        let _ = self.shell.stdin.as_mut().map(|pipe| pipe.write_all(line.as_bytes()));
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        let _ = self.shell.wait();
    }
}
