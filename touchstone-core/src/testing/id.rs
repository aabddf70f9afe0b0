//! The identities of suites and tests.
//!
//! A framework makes each id, because only it knows how its runner spells one. The core compares the parts, and never
//! takes a spelling apart. Three runners might spell these:
//!
//! | Spelling | File | Containers | Name | Case |
//! |---|---|---|---|---|
//! | `tests/cart.x::Cart::total[empty]` | `tests/cart.x` | `Cart` | `total` | `empty` |
//! | `Shop\CartTest::total#empty` | | `Shop`, `CartTest` | `total` | `empty` |
//! | `TestTotal/empty` | | | `TestTotal` | `empty` |

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{shown_folder, within};

/// Tests that run in one process, in a fixed order. A suite is known by its folder, and is shown as `./api`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Suite(String);

impl Suite {
    pub fn in_folder(folder: impl Into<String>) -> Self {
        Self(folder.into())
    }

    pub fn folder(&self) -> &str {
        &self.0
    }

    pub(crate) fn holds(&self, path: &str) -> bool {
        within(&self.0, path).is_some()
    }

    /// The path of a finding that is about the whole suite.
    pub(crate) fn path_in_report(&self) -> &str {
        shown_folder(&self.0)
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "./{}", self.0)
    }
}

/// A test as it is written. All of its cases share this.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestFunction {
    /// The end of its file's path, if the runner tells it.
    pub file: Option<String>,
    /// The namespaces, classes or blocks around it, the outermost first.
    pub containers: Vec<String>,
    pub name: String,
}

impl TestFunction {
    /// One that stands in no container, and whose file the runner does not tell.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Such a test can neither be inherited nor share its name with another of its suite.
    pub(crate) fn is_only_a_name(&self) -> bool {
        self.file.is_none() && self.containers.is_empty()
    }

    /// What this test has in common with its neighbours: its file, or else its containers. One with neither is alone.
    pub(crate) fn group(&self) -> Self {
        match &self.file {
            Some(file) => Self { file: Some(file.clone()), ..Self::default() },
            None if self.containers.is_empty() => self.clone(),
            None => Self { containers: self.containers.clone(), ..Self::default() },
        }
    }
}

/// One test, or one case or subtest of it. Two ids are equal when their spellings are. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct TestId(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    spelling: String,
    function: TestFunction,
    case: Option<String>,
}

impl TestId {
    /// `spelling` is how the runner names it. Reports show that, and it is what the runner is told to run or to skip.
    pub fn new(spelling: impl Into<String>, function: TestFunction, case: Option<String>) -> Self {
        Self(Arc::new(Parts { spelling: spelling.into(), function, case }))
    }

    /// For a runner whose names have no parts.
    pub fn named(name: &str) -> Self {
        Self::new(name, TestFunction::named(name), None)
    }

    /// For a subtest that the runner reports under this test.
    pub(crate) fn of_subtest(&self, label: &str) -> Self {
        let case = [self.case().unwrap_or_default(), label].concat();
        Self::new(format!("{self} {label}"), self.function().clone(), Some(case))
    }

    pub fn spelling(&self) -> &str {
        &self.0.spelling
    }

    pub fn function(&self) -> &TestFunction {
        &self.0.function
    }

    pub fn case(&self) -> Option<&str> {
        self.0.case.as_deref()
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.spelling())
    }
}

impl Serialize for TestId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.spelling())
    }
}

/// Lets a set of ids be searched by a spelling that was stored.
impl Borrow<str> for TestId {
    fn borrow(&self) -> &str {
        self.spelling()
    }
}

impl PartialEq for TestId {
    fn eq(&self, other: &Self) -> bool {
        self.spelling() == other.spelling()
    }
}

impl Eq for TestId {}

impl PartialOrd for TestId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for TestId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.spelling().cmp(other.spelling())
    }
}

impl Hash for TestId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling().hash(state);
    }
}

pub type TestSets = BTreeMap<Suite, BTreeSet<TestId>>;
