//! The go command, as this project runs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use touchstone_core::language::{Site, Worker};
use touchstone_core::process::{Limits, abridged};
use touchstone_core::{Error, Result};

/// `go test -c` takes several packages from this version on.
const OLDEST_MINOR_VERSION: u32 = 21;
const DESCRIBED: [&str; 7] = ["GOROOT", "GOFLAGS", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "GOEXPERIMENT"];
/// The folders that the go command writes to. One that this version does not have is empty.
const CACHES: [&str; 4] = ["GOCACHE", "GOMODCACHE", "GOTMPDIR", "GOTELEMETRYDIR"];

/// Options that say how to build, with whether each takes a value.
const BUILD_FLAGS: [(&str, bool); 12] = [
    ("race", false),
    ("msan", false),
    ("asan", false),
    ("trimpath", false),
    ("buildvcs", false),
    ("modcacherw", false),
    ("tags", true),
    ("mod", true),
    ("modfile", true),
    ("p", true),
    ("ldflags", true),
    ("pgo", true),
];
/// Options that a test binary takes too.
const RUN_FLAGS: [(&str, bool); 3] = [("short", false), ("parallel", true), ("cpu", true)];
/// Options that Touchstone decides for itself.
const OWN_FLAGS: [(&str, bool); 10] = [
    ("v", false),
    ("json", false),
    ("failfast", false),
    ("cover", false),
    ("vet", true),
    ("count", true),
    ("timeout", true),
    ("covermode", true),
    ("coverpkg", true),
    ("coverprofile", true),
];
/// In GOFLAGS these would let the environment choose which tests count.
const SELECTING_FLAGS: [&str; 8] = ["run", "skip", "short", "list", "exec", "n", "c", "overlay"];

pub struct GoCommand<'a> {
    pub site: Site<'a>,
    pub toolchain: String,
    goroot: PathBuf,
    pub caches: Vec<PathBuf>,
    /// GOFLAGS, where the user's own will not do.
    goflags: Option<String>,
    /// The words that start the tests, before any option.
    test_words: Vec<String>,
    pub build_flags: Vec<String>,
    /// As `name` or `name=value`.
    pub run_flags: Vec<String>,
    /// What only the test command itself understands.
    other_flags: Vec<String>,
    pub allows_harness: bool,
}

impl<'a> GoCommand<'a> {
    pub fn new(site: Site<'a>) -> Result<Self> {
        let mut go = Self {
            site,
            toolchain: String::new(),
            goroot: PathBuf::new(),
            caches: Vec::new(),
            goflags: None,
            test_words: vec!["go".into(), "test".into()],
            build_flags: Vec::new(),
            run_flags: Vec::new(),
            other_flags: Vec::new(),
            allows_harness: true,
        };
        go.read_settings();
        go.read_environment()?;
        Ok(go)
    }

    fn read_settings(&mut self) {
        let settings = self.site.settings;
        self.build_flags
            .extend((!settings.build_tags.is_empty()).then(|| format!("-tags={}", settings.build_tags.join(","))));
        let Some(options) = settings.test_command.strip_prefix(&self.test_words[..]) else {
            if !settings.test_command.is_empty() {
                (self.test_words, self.allows_harness) = (settings.test_command.clone(), false);
            }
            return;
        };
        // Touchstone chooses the packages.
        let mut words = options.iter().filter(|word| !word.starts_with("./") && *word != "." || !word.ends_with('.'));
        while let Some(word) = words.next() {
            let mut known_in = |table: &[(&str, bool)]| {
                let (_, takes_value) =
                    table.iter().find(|(name, _)| word.starts_with('-') && *name == flag_name(word))?;
                let value = if *takes_value && !word.contains('=') { words.next() } else { None };
                Some(
                    word.trim_start_matches('-').to_owned() + &value.map_or(String::new(), |value| format!("={value}")),
                )
            };
            if let Some(flag) = known_in(&BUILD_FLAGS) {
                self.build_flags.push(format!("-{flag}"));
            } else if let Some(flag) = known_in(&RUN_FLAGS) {
                self.run_flags.push(flag);
            } else if known_in(&OWN_FLAGS).is_none() {
                self.other_flags.push(word.clone());
                self.allows_harness = false;
            }
        }
    }

    /// One line for each of `CACHES` and `DESCRIBED`.
    fn ask_environment(&self) -> Result<String> {
        let mut command = self.launch("go", &self.site.root);
        let asked = self
            .site
            .processes
            .run(command.env("GOWORK", "off").arg("env").args(CACHES).args(DESCRIBED), Limits::NONE)?;
        let text = asked.text();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        lines
            .last_chunk::<{ CACHES.len() + DESCRIBED.len() }>()
            .filter(|_| asked.status.success())
            .map(|values| values.concat())
            .ok_or_else(|| {
                Error::setup(format!("`go env` failed: {}", abridged(&text)), "Fix what the go command reports.")
            })
    }

    fn read_environment(&mut self) -> Result<()> {
        // A module can ask for another toolchain.
        let question = format!("go env {:?}", std::fs::read_to_string(self.site.root.join("go.mod")).ok());
        let text = self.site.processes.ask_once(question, || self.ask_environment())?;
        let lines: Vec<&str> = text.lines().collect();
        let (caches, lines) = lines.split_at(CACHES.len());
        self.caches = caches.iter().map(PathBuf::from).filter(|folder| folder.is_absolute()).collect();
        let (goroot, goflags, version) = (lines[0], lines[1], lines[2]);
        let minor = version
            .split_once("go1.")
            .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < OLDEST_MINOR_VERSION) {
            return Err(Error::setup(
                format!("{version} is too old"),
                format!("Install Go 1.{OLDEST_MINOR_VERSION} or later."),
            ));
        }
        let is_own = |flag: &&str| {
            SELECTING_FLAGS.contains(&flag_name(flag)) || OWN_FLAGS.iter().any(|own| own.0 == flag_name(flag))
        };
        let (dropped, kept): (Vec<&str>, Vec<&str>) = goflags.split_whitespace().partition(is_own);
        // An empty variable would leave what `go env -w` stored in force.
        self.goflags = (!dropped.is_empty()).then(|| format!("{} -vet=off", kept.join(" ")));
        self.allows_harness &= kept.iter().all(|flag| BUILD_FLAGS.iter().any(|known| known.0 == flag_name(flag)));
        self.toolchain =
            lines[2..].iter().flat_map(|line| line.split_whitespace()).chain(kept).collect::<Vec<_>>().join(" ");
        self.goroot = goroot.into();
        Ok(())
    }

    /// Whether the project passes this option itself, so that Touchstone's own would replace it.
    pub fn sets(&self, name: &str) -> bool {
        self.build_flags.iter().map(String::as_str).chain(self.toolchain.split(' ')).any(|flag| flag_name(flag) == name)
    }

    fn launch(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut words = self.site.settings.launcher.iter().map(OsStr::new).chain([program.as_ref()]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(folder).envs(self.goflags.iter().map(|flags| ("GOFLAGS", flags)));
        // Touchstone may itself be running in a test that is being mutated.
        for name in ["TOUCHSTONE_MUTANT", "TOUCHSTONE_TRACE", "TOUCHSTONE_CRASH", "TOUCHSTONE_PARENT"] {
            command.env_remove(name);
        }
        command
    }

    fn launch_in(&self, program: impl AsRef<OsStr>, place: &Place<'_>) -> Command {
        let mut command = self.launch(program, &place.root.join(place.folder));
        command.env("GOWORK", place.workspace.map_or("off".into(), |file| place.root.join(file)));
        command
    }

    /// The compiler and the linker spend a sixth of their time on collecting garbage. Tests never see this setting.
    fn lazier_collector(&self) -> Option<(&str, &str)> {
        let is_free =
            self.allows_harness && self.site.settings.launcher.is_empty() && std::env::var_os("GOGC").is_none();
        is_free.then_some(("GOGC", "300"))
    }

    pub fn subcommand(&self, words: &[&str], place: &Place<'_>) -> Command {
        let mut command = self.launch_in("go", place);
        command.args(words).args(&self.build_flags).envs(self.lazier_collector());
        command
    }

    pub fn test(&self, options: &[String], packages: &[String], place: &Place<'_>) -> Command {
        let mut command = self.launch_in(&self.test_words[0], place);
        command
            .args(&self.test_words[1..])
            .args(&self.build_flags)
            .args(self.run_flags.iter().map(|flag| format!("-{flag}")));
        command.envs(self.lazier_collector()).args(self.lazier_collector().map(|_| "-exec=env -u GOGC"));
        // The go command hands a flag that it does not know, and all that follows, to the tests.
        command.args(options).args(packages).args(&self.other_flags);
        command
    }

    /// A test binary, started as `go test` would start it.
    pub fn binary(&self, path: &Path, place: &Place<'_>, worker: &Worker) -> Command {
        let mut command = self.launch_in(path, place);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([self.goroot.join("bin")].into_iter().chain(std::env::split_paths(&inherited)));
        command.env("PATH", path.unwrap_or(inherited.clone())).env("GOTMPDIR", &worker.temp);
        command.args(self.run_flags.iter().map(|flag| format!("-test.{flag}")));
        command
    }
}

/// Where a command runs.
pub struct Place<'a> {
    pub root: &'a Path,
    pub folder: &'a str,
    /// The `go.work` that applies there.
    pub workspace: Option<&'a str>,
}

fn flag_name(flag: &str) -> &str {
    flag.trim_start_matches('-').trim_start_matches("test.").split('=').next().unwrap_or_default()
}

/// The pattern that matches exactly these tests.
pub fn exactly<'n>(names: impl IntoIterator<Item = &'n String>) -> String {
    format!("^({})$", names.into_iter().map(String::as_str).collect::<Vec<_>>().join("|"))
}
