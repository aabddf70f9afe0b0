//! The test frameworks of Go, one folder each.

pub(crate) mod gotest;
