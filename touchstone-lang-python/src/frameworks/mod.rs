//! The test frameworks of Python, one folder each.

pub(crate) mod pytest;
