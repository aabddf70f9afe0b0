//! The settings with which PHPUnit leaves tests out.

use std::collections::BTreeSet;

use quick_xml::events::Event;
use touchstone_core::language::{file_name_of, folder_of, joined, within};

use crate::classify::SETTINGS;
use crate::coverage::attribute;

pub fn exclusions(path: &str, text: &str, tests: &[&str]) -> Option<BTreeSet<String>> {
    let mut reader = SETTINGS.contains(&file_name_of(path)).then(|| quick_xml::Reader::from_str(text))?;
    let (mut open, mut suffix, mut found) = (Vec::<String>::new(), String::new(), BTreeSet::new());
    let (mut included, mut excluded) = (Vec::new(), Vec::new());
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        match event {
            Event::Start(element) => {
                open.push(element.name().as_ref().to_owned());
                suffix = attribute(&element, "suffix").unwrap_or("Test.php".to_owned());
                found.extend(
                    attribute(&element, "defaultTestSuite").map(|suite| format!("runs only the suite `{suite}`")),
                );
            }
            Event::End(_) => drop(open.pop()),
            Event::Text(value) => {
                let (value, last) = (
                    value.as_ref().trim().to_owned(),
                    open.iter().rev().take(2).map(String::as_str).collect::<Vec<_>>(),
                );
                // A pattern stands for everything in the folder before its first star.
                let place = joined(folder_of(path), value.split('*').next().unwrap_or_default());
                match last[..] {
                    ["directory", "testsuite"] => included.push((place, suffix.clone())),
                    ["file", "testsuite"] => included.push((place, String::new())),
                    ["exclude", "testsuite"] => excluded.push(place),
                    ["group", "exclude"] => drop(found.insert(format!("leaves out the group `{value}`"))),
                    ["group", "include"] => drop(found.insert(format!("runs only the group `{value}`"))),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    let runs = |test: &str| {
        included.iter().any(|(place, suffix)| within(place, test).is_some() && test.ends_with(suffix))
            && !excluded.iter().any(|place| within(place, test).is_some())
    };
    let own = tests.iter().filter(|test| test.ends_with("Test.php") && within(folder_of(path), test).is_some());
    found.extend(own.filter(|test| !included.is_empty() && !runs(test)).map(|test| format!("leaves out {test}")));
    Some(found)
}
