//! The settings with which PHPUnit leaves tests out.

use std::collections::BTreeSet;

use quick_xml::events::Event;
use touchstone_core::language::{file_name_of, folder_of, joined, within};

use crate::classify::SETTINGS;
use crate::coverage::attribute;

/// A folder or a file that a test suite lists.
struct Included {
    path: String,
    /// The ending that a test's file has to have.
    suffix: String,
}

#[derive(Default)]
struct Selection {
    included: Vec<Included>,
    excluded: Vec<String>,
    /// What is left out by name, in words.
    restrictions: BTreeSet<String>,
}

/// Each way in which these settings leave out some of `tests`. `None` if the file is no settings of PHPUnit's.
pub(super) fn exclusions(path: &str, text: &str, tests: &[&str]) -> Option<BTreeSet<String>> {
    if !SETTINGS.contains(&file_name_of(path)) {
        return None;
    }
    let folder = folder_of(path);
    let selection = Selection::read(folder, text);
    let mut found = selection.restrictions.clone();
    for test in tests {
        if test.ends_with("Test.php") && within(folder, test).is_some() && !selection.runs(test) {
            found.insert(format!("leaves out {test}"));
        }
    }
    Some(found)
}

impl Selection {
    fn read(folder: &str, text: &str) -> Self {
        let mut selection = Self::default();
        let mut reader = quick_xml::Reader::from_str(text);
        let mut open_elements = Vec::new();
        let mut suffix = String::new();
        loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => {
                    open_elements.push(element.name().as_ref().to_owned());
                    suffix = attribute(&element, "suffix").unwrap_or("Test.php".to_owned());
                    if let Some(suite) = attribute(&element, "defaultTestSuite") {
                        selection.restrictions.insert(format!("runs only the suite `{suite}`"));
                    }
                }
                Ok(Event::End(_)) => {
                    open_elements.pop();
                }
                Ok(Event::Text(value)) => selection.note(&open_elements, value.as_ref().trim(), folder, &suffix),
                Ok(Event::Eof) | Err(_) => return selection,
                Ok(_) => {}
            }
        }
    }

    fn note(&mut self, open_elements: &[String], value: &str, folder: &str, suffix: &str) {
        let [.., parent, element] = open_elements else { return };
        // A pattern stands for everything in the folder before its first star.
        let path = joined(folder, value.split('*').next().unwrap_or_default());
        match (parent.as_str(), element.as_str()) {
            ("testsuite", "directory") => self.included.push(Included { path, suffix: suffix.to_owned() }),
            ("testsuite", "file") => self.included.push(Included { path, suffix: String::new() }),
            ("testsuite", "exclude") => self.excluded.push(path),
            ("exclude", "group") => self.restrictions.extend([format!("leaves out the group `{value}`")]),
            ("include", "group") => self.restrictions.extend([format!("runs only the group `{value}`")]),
            _ => {}
        }
    }

    fn runs(&self, test: &str) -> bool {
        let lists_it = |entry: &Included| within(&entry.path, test).is_some() && test.ends_with(&entry.suffix);
        let is_excluded = self.excluded.iter().any(|path| within(path, test).is_some());
        self.included.is_empty() || (self.included.iter().any(lists_it) && !is_excluded)
    }
}
