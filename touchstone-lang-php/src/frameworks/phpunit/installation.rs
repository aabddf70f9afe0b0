//! The PHPUnit that a project's tests run on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use touchstone_core::language::Site;
use touchstone_core::process::Limits;
use touchstone_core::{Error, Result};

use super::php;
use crate::classify::SETTINGS;
use crate::coverage::attribute;

pub(super) struct Installation {
    /// The script that starts the tests, relative to the project unless it is on the PATH, and the project's options.
    pub words: Vec<OsString>,
    /// `None` for another runner that is built on PHPUnit.
    pub version: Option<[u32; 3]>,
    pub bootstrap: Option<String>,
    pub has_settings: bool,
}

impl Installation {
    pub(super) fn of(site: &Site<'_>, folder: &Path) -> Result<Self> {
        let configured =
            site.settings.test_command.strip_prefix(&["php".to_owned()]).unwrap_or(&site.settings.test_command);
        let names = configured.first().map_or(vec!["vendor/bin/phpunit", "phpunit"], |name| vec![name]);
        let on_path = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH")?)
                .map(|folder| folder.join(name))
                .find(|path| path.is_file())
        };
        let script = names.iter().find_map(|name| {
            if !name.contains('/') {
                return on_path(name);
            }
            if folder.join(name).is_file() { Some(PathBuf::from(name)) } else { None }
        });
        let missing = || {
            Error::setup(
                format!("cannot find {}", names.join(" or ")),
                "Run `composer install`, or `composer require --dev phpunit/phpunit`.",
            )
        };
        let script = script.ok_or_else(missing)?;
        let version = site
            .processes
            .run(php::command(site).arg(&script).arg("--version").current_dir(folder), Limits::NONE)?
            .text();
        let numbers = version_in(&version);
        let is_too_old = |numbers| numbers < [9, 3, 0] || ([10, 0, 0]..[10, 0, 17]).contains(&numbers);
        if numbers.is_some_and(is_too_old) {
            let remedy = "Upgrade to PHPUnit 9.3 or a later 9, or to 10.0.17 or later.";
            return Err(Error::setup(format!("{} is too old", version.trim()), remedy));
        }
        let options = configured.get(1..).unwrap_or_default();
        let named = options.iter().enumerate().find_map(|(at, option)| match option.as_str() {
            "-c" | "--configuration" => options.get(at + 1).map(String::as_str),
            _ => option.strip_prefix("--configuration=").or(option.strip_prefix("-c")),
        });
        let settings = named
            .into_iter()
            .chain(SETTINGS)
            .find_map(|name| Some((name, std::fs::read_to_string(folder.join(name)).ok()?)));
        let bootstrap = settings.as_ref().and_then(|(name, xml)| {
            Some(Path::new(name).with_file_name(bootstrap_in(xml)?).to_string_lossy().into_owned())
        });
        Ok(Self {
            words: [script.into()].into_iter().chain(options.iter().map(Into::into)).collect(),
            version: numbers,
            bootstrap: match bootstrap {
                None if folder.join("vendor/autoload.php").exists() => Some("vendor/autoload.php".to_owned()),
                configured => configured,
            },
            has_settings: settings.is_some(),
        })
    }

    /// The options that have this version report to Touchstone, and leave no file behind.
    pub(super) fn quiet_options(&self) -> &'static [&'static str] {
        match self.version {
            Some([9, ..]) => &["--do-not-cache-result", "--printer", "Touchstone\\Listener"],
            Some(version) if version >= [13, 3, 0] => &["--do-not-record-test-run-history", "--no-progress"],
            _ => &["--do-not-cache-result", "--no-progress"],
        }
    }
}

fn version_in(banner: &str) -> Option<[u32; 3]> {
    let word = banner.split_once("PHPUnit ")?.1.split_whitespace().next()?;
    let mut numbers = word.split(['.', '-']).map(|number| number.parse().ok());
    // A development version has no third number.
    Some([numbers.next()??, numbers.next().flatten().unwrap_or(0), numbers.next().flatten().unwrap_or(u32::MAX)])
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_gets_the_options_that_it_knows() {
        let cases = [
            ("PHPUnit 9.6.7 by", "--do-not-cache-result --printer Touchstone\\Listener"),
            ("PHPUnit 13.2.9 by", "--do-not-cache-result --no-progress"),
            ("PHPUnit 13.3-dev by", "--do-not-record-test-run-history --no-progress"),
            ("Pest Testing Framework 3.0", "--do-not-cache-result --no-progress"),
        ];
        for (banner, options) in cases {
            let installation =
                Installation { words: Vec::new(), version: version_in(banner), bootstrap: None, has_settings: false };
            assert_eq!(installation.quiet_options().join(" "), options);
        }
    }
}
