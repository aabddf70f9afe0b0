//! One table of what Touchstone has to report, run against every test framework that it supports.
//!
//! `rows.rs` has the rows, which name no framework. To add a framework, copy `go_test.rs`, spell each field of
//! [`framework::Framework`] in it, and add its line to the list at the end of this file.

mod framework;
mod rows;

/// Makes one `#[test]` of each row, for this framework.
macro_rules! test_every_row {
    ($framework:path) => {
        test_every_row!($framework, except source_that_does_not_compile_is_unmeasured);
        test_every_row!($framework: source_that_does_not_compile_is_unmeasured,);
    };
    // Only PHPUnit needs this form, and `phpunit.rs` says why.
    ($framework:path, except source_that_does_not_compile_is_unmeasured) => {
        test_every_row!($framework:
            a_green_suite_is_counted_and_passes,
            a_test_that_the_change_breaks_is_named_and_blocks,
            a_skipped_test_is_not_counted_as_passed,
            a_test_that_is_red_on_the_base_too_is_left_out,
            a_case_that_is_red_on_the_base_does_not_excuse_another,
            a_test_that_kills_its_process_is_the_failed_one,
            a_failure_outside_any_test_is_unmeasured,
            a_hang_is_unmeasured,
            coverage_tells_a_covered_function_from_an_uncovered_one,
            an_added_test_is_found_and_is_red_on_the_base,
            a_removed_test_is_tampering,
            mutants_get_the_same_verdicts_both_ways_and_name_their_killer,
        );
    };
    ($framework:path: $($row:ident,)+) => {
        $(
            #[test]
            fn $row() {
                crate::conformance::rows::$row(&$framework);
            }
        )+
    };
}

// The frameworks.
mod go_test;
mod phpunit;
mod pytest;
