//! macOS: each command starts under `sandbox-exec`, with a profile in which the last rule that matches wins.

use std::ffi::OsString;
use std::process::Command;

use super::{Network, Rules};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const START: &str = "(version 1)
(allow default)
(deny file-write*)
(deny signal)
(allow signal (target same-sandbox))
";

pub(super) fn wrapped(command: &Command, rules: &Rules) -> Command {
    let mut wrapped = Command::new(SANDBOX_EXEC);
    wrapped.arg("-p").arg(profile(rules));
    // As parameters, paths stay text whatever they hold.
    for (number, (path, _)) in rules.places.all().iter().enumerate() {
        let mut parameter = OsString::from(format!("-DPLACE_{number}="));
        parameter.push(path);
        wrapped.arg(parameter);
    }
    wrapped.arg("--").arg(command.get_program()).args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        wrapped.current_dir(folder);
    }
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapped.env(name, value),
            None => wrapped.env_remove(name),
        };
    }
    wrapped
}

fn profile(rules: &Rules) -> String {
    let mut profile = START.to_owned();
    profile += match rules.network {
        Network::Closed => "(deny network-outbound)\n",
        Network::Loopback => "(deny network-outbound)\n(allow network-outbound (remote ip \"localhost:*\"))\n",
        Network::Open => "",
    };
    for (number, (_, access)) in rules.places.all().iter().enumerate() {
        let place = format!("(subpath (param \"PLACE_{number}\"))");
        if access.allows_writes() {
            profile += &format!("(allow file-write* {place})\n(allow network-outbound (remote unix-socket {place}))\n");
        } else {
            profile += &format!("(deny file-write* {place})\n");
        }
    }
    profile
}

#[cfg(not(target_os = "linux"))]
pub(super) fn is_available(scratch: &std::path::Path) -> bool {
    let mut rules = Rules { places: super::Places::default(), network: Network::Loopback, times_widened: 0 };
    rules.places.add(scratch, super::places::Access::Writable);
    wrapped(&Command::new("/usr/bin/true"), &rules).output().is_ok_and(|ended| ended.status.success())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::host::confinement::places::{Access, Places};

    #[test]
    fn an_inner_place_overrules_the_one_around_it_and_no_path_is_in_the_profile() {
        let mut rules = Rules { places: Places::default(), network: Network::Closed, times_widened: 0 };
        rules.places.add(Path::new("/no/\"app\"/copy"), Access::Writable);
        rules.places.add(Path::new("/no/\"app\""), Access::Protected);
        let mut command = Command::new("tests");
        command.arg("-v").current_dir("/no").env("KEPT", "1").env_remove("DROPPED");

        let wrapped = wrapped(&command, &rules);

        let words: Vec<_> = wrapped.get_args().map(|word| word.to_str().unwrap()).collect();
        assert_eq!(words[2..], ["-DPLACE_0=/no/\"app\"", "-DPLACE_1=/no/\"app\"/copy", "--", "tests", "-v"]);
        let denied = words[1].find("(deny file-write* (subpath (param \"PLACE_0\")))").unwrap();
        let allowed = words[1].find("(allow file-write* (subpath (param \"PLACE_1\")))").unwrap();
        assert!(denied < allowed && !words[1].contains("app"));
        assert!(wrapped.get_envs().eq(command.get_envs()));
        assert_eq!(wrapped.get_current_dir(), command.get_current_dir());
    }
}
