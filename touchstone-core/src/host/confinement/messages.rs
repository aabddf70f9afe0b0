//! Reads refusals from what failed tests printed, on a system where Touchstone cannot see them happen.

use std::path::Path;

use super::{Network, Refusal, Rules};
use crate::host::checkout::resolved;

/// What Landlock and Seatbelt make a call fail with, as every language words it.
const DENIALS: [&str; 2] = ["permission denied", "operation not permitted"];
/// An error of a connection has one of these words. Python's has only its number.
const CONNECTING: [&str; 4] = ["connect", "dial ", "socket", "[errno "];

pub(super) fn refusals_in(text: &str, rules: &Rules) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for line in text.lines() {
        let lower = line.to_lowercase();
        if !DENIALS.iter().any(|denial| lower.contains(denial)) {
            continue;
        }
        let words = line.split(|c: char| c.is_whitespace() || "'\"`():,".contains(c));
        // A URL's `//host` is no path.
        let paths: Vec<&str> = words.filter(|word| word.starts_with('/') && !word.starts_with("//")).collect();
        let forbidden =
            paths.iter().map(|path| resolved(Path::new(path))).find(|path| !rules.places.allows_write(path));
        let may_be_a_connection = rules.network != Network::Open && CONNECTING.iter().any(|word| lower.contains(word));
        if may_be_a_connection && (paths.is_empty() || lower.contains("connect")) {
            refusals.push(Refusal::Connect("a server".to_owned()));
        } else if let Some(path) = forbidden {
            refusals.push(Refusal::write(&path));
        }
    }
    refusals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::confinement::places::{Access, Places};

    #[test]
    fn each_languages_error_gives_its_place() {
        let mut rules = Rules { places: Places::default(), network: Network::Closed, times_widened: 0 };
        rules.places.add(Path::new("/no/copy"), Access::Writable);
        let cases = [
            ("PermissionError: [Errno 13] Permission denied: '/no/home/a'", "write to /no/home/a"),
            ("    a_test.go:9: open /no/home/a: operation not permitted", "write to /no/home/a"),
            ("fopen(/no/home/a): Failed to open stream: Permission denied", "write to /no/home/a"),
            ("PermissionError: [Errno 13] Permission denied", "connect to a server"),
            ("Get \"http://127.0.0.1:9/a\": dial tcp 127.0.0.1:9: connect: permission denied", "connect to a server"),
            ("PermissionError: [Errno 13] Permission denied: '/no/copy/read-only'", ""),
            ("expected 'permission denied', got 'welcome'", ""),
            ("open /no/home/a: no such file or directory", ""),
        ];
        for (line, expected) in cases {
            let found: String = refusals_in(line, &rules).iter().map(Refusal::to_string).collect();
            assert_eq!(found, expected, "{line}");
        }
    }
}
