//! The PHP and the PHPUnit that a project's tests run on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use quick_xml::events::Event;
use touchstone_core::language::{Site, Worker};
use touchstone_core::process::{Limits, abridged};
use touchstone_core::{Error, Result};

use crate::classify::SETTINGS;
use crate::coverage::attribute;

/// Touchstone's probes need no coverage driver, and either one would slow every test.
const INI: [&str; 3] = ["xdebug.mode=off", "pcov.enabled=0", "opcache.enable_cli=0"];
/// Code runs as it was written, and a file that is written while the tests run is never cached.
const OPCACHE: &str = "enable=1 enable_cli=1 optimization_level=0 jit=disable save_comments=1 validate_timestamps=1 \
    revalidate_freq=0 file_update_protection=1 revalidate_path=1 record_warnings=1 file_cache= file_cache_only=0 preload=";
const ABOUT: &str = "echo 'PHP ', PHP_VERSION, function_exists('pcntl_fork') && function_exists('posix_kill') ? ' with' : ' without', ' pcntl';";

pub fn php(site: &Site<'_>) -> Command {
    let mut words = site.settings.launcher.iter().map(String::as_str).chain(["php"]);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args(INI.iter().flat_map(|setting| ["-d", setting])).env("XDEBUG_MODE", "off");
    command
}

/// Forks share OPcache's memory, so a file that one has compiled costs the next nothing. `changing` files stay out of it.
pub fn php_with_opcache(site: &Site<'_>, worker: &Worker, changing: impl Iterator<Item = PathBuf>) -> Result<Command> {
    let uncached: String = changing.chain([worker.temp.clone()]).map(|path| format!("{}\n", path.display())).collect();
    let list = site.processes.scratch_path("uncached");
    std::fs::write(&list, uncached).map_err(Error::file(&list))?;
    let mut command = php(site);
    let paths = [format!("blacklist_filename={}", list.display()), format!("lockfile_path={}", worker.temp.display())];
    for setting in OPCACHE.split_whitespace().chain(paths.iter().map(String::as_str)) {
        command.arg("-d").arg(format!("opcache.{setting}"));
    }
    Ok(command)
}

pub fn describe(site: &Site<'_>) -> Result<String> {
    let about = site.processes.run(php(site).args(["-r", ABOUT]), Limits::NONE)?;
    let last = about.text().lines().last().map(str::to_owned).filter(|_| about.status.success());
    last.ok_or_else(|| Error::setup(format!("php does not start: {}", abridged(&about.text())), "Fix what it reports."))
}

pub struct Installation {
    /// The script that starts the tests, relative to the project unless it is on the PATH, and the project's options.
    pub words: Vec<OsString>,
    /// PHPUnit 10 and later.
    pub has_events: bool,
    pub is_phpunit: bool,
    pub bootstrap: Option<String>,
    pub has_settings: bool,
}

impl Installation {
    pub fn of(site: &Site<'_>, folder: &Path) -> Result<Self> {
        let configured =
            site.settings.test_command.strip_prefix(&["php".to_owned()]).unwrap_or(&site.settings.test_command);
        let names = configured.first().map_or(vec!["vendor/bin/phpunit", "phpunit"], |name| vec![name]);
        let on_path = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH")?)
                .map(|folder| folder.join(name))
                .find(|path| path.is_file())
        };
        let script = names.iter().find_map(|name| {
            if name.contains('/') { folder.join(name).is_file().then(|| PathBuf::from(name)) } else { on_path(name) }
        });
        let missing = || {
            Error::setup(
                format!("cannot find {}", names.join(" or ")),
                "Run `composer install`, or `composer require --dev phpunit/phpunit`.",
            )
        };
        let script = script.ok_or_else(missing)?;
        let version =
            site.processes.run(php(site).arg(&script).arg("--version").current_dir(folder), Limits::NONE)?.text();
        let major = version.split_once("PHPUnit ").and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
        if major.is_some_and(|major| major < 9) {
            return Err(Error::setup(format!("{} is too old", version.trim()), "Upgrade to PHPUnit 9.3 or later."));
        }
        let options = configured.get(1..).unwrap_or_default();
        let named = options
            .iter()
            .position(|option| option == "-c" || option == "--configuration")
            .and_then(|at| options.get(at + 1));
        let settings = named
            .map(String::as_str)
            .into_iter()
            .chain(SETTINGS)
            .find_map(|name| Some((name, std::fs::read_to_string(folder.join(name)).ok()?)));
        let bootstrap = settings.as_ref().and_then(|(name, xml)| {
            Some(Path::new(name).with_file_name(bootstrap_in(xml)?).to_string_lossy().into_owned())
        });
        Ok(Self {
            words: [script.into()].into_iter().chain(options.iter().map(Into::into)).collect(),
            has_events: major != Some(9),
            is_phpunit: major.is_some(),
            bootstrap: bootstrap
                .or(folder.join("vendor/autoload.php").exists().then(|| "vendor/autoload.php".to_owned())),
            has_settings: settings.is_some(),
        })
    }
}

fn bootstrap_in(settings: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(settings);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => return attribute(&root, "bootstrap"),
            Event::Eof => return None,
            _ => {}
        }
    }
}
