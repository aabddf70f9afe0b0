//! Sorts the options of the project's test command, and of GOFLAGS, by who has to be given them.

use touchstone_core::language::LanguageSettings;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It says how to build.
    Build,
    /// A test binary takes it too.
    Run,
    /// Touchstone decides this for itself.
    Own,
}

struct Known {
    kind: Kind,
    takes_value: bool,
}

fn known(flag: &str) -> Option<Known> {
    let switch = |kind| Some(Known { kind, takes_value: false });
    let valued = |kind| Some(Known { kind, takes_value: true });
    match name_of(flag) {
        "race" | "msan" | "asan" | "trimpath" | "buildvcs" | "modcacherw" => switch(Kind::Build),
        "tags" | "mod" | "modfile" | "p" | "ldflags" | "pgo" => valued(Kind::Build),
        "short" => switch(Kind::Run),
        "parallel" | "cpu" => valued(Kind::Run),
        "v" | "json" | "failfast" | "cover" => switch(Kind::Own),
        "vet" | "count" | "timeout" | "covermode" | "coverpkg" | "coverprofile" => valued(Kind::Own),
        _ => None,
    }
}

/// `tags` for `--tags=slow`, and `short` for `-test.short`.
pub(super) fn name_of(flag: &str) -> &str {
    flag.trim_start_matches('-').trim_start_matches("test.").split('=').next().unwrap_or_default()
}

pub(super) fn is_for_the_build(flag: &str) -> bool {
    known(flag).is_some_and(|known| known.kind == Kind::Build)
}

/// The environment may neither choose which tests count, nor set what Touchstone decides.
pub(super) fn may_stay_in_goflags(flag: &str) -> bool {
    let selects_tests = ["run", "skip", "short", "list", "exec", "n", "c", "overlay"].contains(&name_of(flag));
    !selects_tests && known(flag).is_none_or(|known| known.kind != Kind::Own)
}

/// The project's test command, taken apart.
pub(super) struct TestCommand {
    /// The words that start the tests, before any option.
    pub words: Vec<String>,
    pub build_flags: Vec<String>,
    /// As `name` or `name=value`.
    pub run_flags: Vec<String>,
    /// What only the test command itself understands.
    pub other_flags: Vec<String>,
}

impl TestCommand {
    pub(super) fn read(settings: &LanguageSettings) -> Self {
        let mut command = Self {
            words: vec!["go".into(), "test".into()],
            build_flags: Vec::from_iter(crate::tools::tags_flag(settings)),
            run_flags: Vec::new(),
            other_flags: Vec::new(),
        };
        if let Some(options) = settings.test_command.strip_prefix(&command.words[..]) {
            command.sort_options(options);
        } else if !settings.test_command.is_empty() {
            command.words.clone_from(&settings.test_command);
        }
        command
    }

    fn sort_options(&mut self, options: &[String]) {
        // Touchstone chooses the packages.
        let names_packages = |word: &str| word == "." || (word.starts_with("./") && word.ends_with('.'));
        let mut words = options.iter().filter(|word| !names_packages(word));
        while let Some(word) = words.next() {
            let known = if word.starts_with('-') { known(word) } else { None };
            let Some(Known { kind, takes_value }) = known else {
                self.other_flags.push(word.clone());
                continue;
            };
            let mut flag = word.trim_start_matches('-').to_owned();
            if takes_value
                && !word.contains('=')
                && let Some(value) = words.next()
            {
                flag += &format!("={value}");
            }
            match kind {
                Kind::Build => self.build_flags.push(format!("-{flag}")),
                Kind::Run => self.run_flags.push(flag),
                Kind::Own => {}
            }
        }
    }

    /// Whether building the test binaries and starting them does the same as this command.
    pub(super) fn is_plain(&self) -> bool {
        self.words == ["go", "test"] && self.other_flags.is_empty()
    }
}
