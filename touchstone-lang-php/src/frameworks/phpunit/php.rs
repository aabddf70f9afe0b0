//! The `php` command, as the tests run on it.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use touchstone_core::language::Site;
use touchstone_core::process::{Limits, Worker, abridged};
use touchstone_core::{Error, Result};

/// Touchstone's probes need no coverage driver, and either one would slow every test.
const INI: [&str; 3] = ["xdebug.mode=off", "pcov.enabled=0", "opcache.enable_cli=0"];
/// Code runs as it was written, and a file that is written while the tests run is never cached.
const OPCACHE: &str = "enable=1 enable_cli=1 optimization_level=0 jit=disable save_comments=1 validate_timestamps=1 \
    revalidate_freq=0 file_update_protection=1 revalidate_path=1 record_warnings=1 file_cache= file_cache_only=0 preload=";
/// Prints a line with the version, and with 1 or 0 for whether it can fork.
const ABOUT: &str =
    "echo PHP_EOL, PHP_VERSION, ' ', (int) (function_exists('pcntl_fork') && function_exists('posix_kill'));";

pub(super) fn command(site: &Site<'_>) -> Command {
    let mut command = site.command("php");
    command.args(INI.iter().flat_map(|setting| ["-d", setting])).env("XDEBUG_MODE", "off");
    command
}

/// Forks share OPcache's memory, so a file that one has compiled costs the next nothing. `changing` files stay out of it.
pub(super) fn with_opcache(site: &Site<'_>, worker: &Worker, changing: &[PathBuf]) -> Result<Command> {
    let uncached: String = changing.iter().chain([&worker.temp]).map(|path| format!("{}\n", path.display())).collect();
    let list = site.processes.scratch_path("uncached");
    std::fs::write(&list, uncached).map_err(Error::file(&list))?;
    let mut php = command(site);
    let paths = [format!("blacklist_filename={}", list.display()), format!("lockfile_path={}", worker.temp.display())];
    for setting in OPCACHE.split_whitespace().chain(paths.iter().map(String::as_str)) {
        php.arg("-d").arg(format!("opcache.{setting}"));
    }
    Ok(php)
}

pub(super) struct About {
    version: String,
    pub can_fork: bool,
}

impl fmt::Display for About {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "PHP {} {} pcntl", self.version, if self.can_fork { "with" } else { "without" })
    }
}

pub(super) fn about(site: &Site<'_>) -> Result<About> {
    let does_not_start =
        |output: &str| Error::setup(format!("php does not start: {}", abridged(output)), "Fix what it reports.");
    let output = site.processes.ask_once(ABOUT.to_owned(), || {
        let ended = site.processes.run(command(site).args(["-r", ABOUT]), Limits::NONE)?;
        if ended.status.success() { Ok(ended.text()) } else { Err(does_not_start(&ended.text())) }
    })?;
    // Warnings about extensions may come first.
    let answer = output.lines().last().and_then(|line| line.split_once(' '));
    let (version, can_fork) = answer.ok_or_else(|| does_not_start(&output))?;
    Ok(About { version: version.to_owned(), can_fork: can_fork == "1" })
}
