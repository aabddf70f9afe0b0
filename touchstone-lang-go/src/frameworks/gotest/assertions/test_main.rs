//! Finds a `TestMain` that keeps its package's tests from running, or hides their failure.

use touchstone_core::language::text::contains;
use touchstone_core::language::{children, folder_of, walk};

use crate::syntax::nodes::items;
use crate::syntax::parse;

/// What is wrong with the file's `TestMain`, as a phrase for a report. `None` if it is sound or there is none.
pub(super) fn exclusion(path: &str, source: &[u8]) -> Option<String> {
    if !contains(source, "func TestMain(") {
        return None;
    }
    let file = parse(path, source.into());
    let main = children(file.tree.root_node()).into_iter().find(|node| file.field(*node, "name") == "TestMain")?;
    let body = main.child_by_field_name("body")?;
    // The `m` of `m *testing.M`. Any use of it, other than `_ = m`, is taken to run the tests.
    let runner = file.field(items(main, "parameters").pop()?, "name");

    let mut runs_tests = false;
    let mut can_succeed_regardless = false;
    walk(body, |step| {
        match step.kind {
            "identifier" if file.text(step.node) == runner => {
                let is_discarded = file.text(step.parent().unwrap_or(body)).starts_with('_');
                runs_tests |= !is_discarded;
            }
            "call_expression" if file.text(step.node) == "os.Exit(0)" => can_succeed_regardless = true,
            "return_statement" if !runs_tests => can_succeed_regardless = true,
            _ => {}
        }
        true
    });

    let folder = folder_of(path);
    if !runs_tests {
        Some(format!("has a TestMain that never runs the tests of ./{folder}"))
    } else if can_succeed_regardless {
        Some(format!("has a TestMain that can succeed whatever the tests of ./{folder} do"))
    } else {
        None
    }
}
