//! The test frameworks of PHP, one folder each.

pub(crate) mod phpunit;
