//! Lists the tests and helpers of a test file, and reads what their annotations and attributes say.

use touchstone_core::language::text::mentions;
use touchstone_core::language::{Node, Step, Syntax, children, walk};
use touchstone_core::testing::TestUnit;

use crate::syntax::nodes::{CLASSES, comment_before, enclosing};

const REQUIREMENT_TAGS: [&str; 2] = ["@requires", "#[Requires"];

pub(super) fn of_file(file: &Syntax) -> Vec<TestUnit<'_>> {
    let mut units = Vec::new();
    walk(file.tree.root_node(), |step| {
        let is_unit = matches!(step.kind, "method_declaration" | "function_definition");
        if is_unit {
            let is_test = is_test(step, file);
            let outer_skips = if is_test { outer_skips(step, file) } else { Vec::new() };
            let class = enclosing(step, &CLASSES).map(|class| file.field(class, "name").to_owned());
            let name = file.field(step.node, "name").to_owned();
            units.push(TestUnit { containers: Vec::from_iter(class), name, node: step.node, is_test, outer_skips });
        }
        !is_unit
    });
    units
}

/// Whether PHPUnit collects this function.
fn is_test(function: Step<'_, '_>, file: &Syntax) -> bool {
    if function.kind != "method_declaration" {
        return false;
    }
    let own_header = header(function.node, file);
    if own_header.contains("private ") || own_header.contains("protected ") {
        return false;
    }
    // The tests of a trait or an abstract class run through other classes, whatever their own file is called.
    let class = enclosing(function, &["class_declaration"]);
    let is_in_concrete_class = class.is_some_and(|class| !header(class, file).contains("abstract "));
    if is_in_concrete_class && !file.path.ends_with("Test.php") {
        return false;
    }
    file.field(function.node, "name").starts_with("test") || is_tagged_as_a_test(own_header)
}

/// By the annotation `@test`, or by the attribute `Test`, which may stand in a list of others.
fn is_tagged_as_a_test(header: &str) -> bool {
    let attributes = header.split_once("#[").map_or("", |(_, attributes)| attributes);
    let is_the_attribute = |name: &str| name.trim().rsplit('\\').next() == Some("Test");
    header.split_whitespace().any(|word| word == "@test") || attributes.split(['[', ']', ',']).any(is_the_attribute)
}

/// One entry for each skip that is put on a test from outside its body, which says whether it is conditional.
fn outer_skips(test: Step<'_, '_>, file: &Syntax) -> Vec<bool> {
    let mut skips = Vec::new();
    for member in children(test.parent().unwrap_or(test.node)) {
        if file.field(member, "name").starts_with("setUp") && file.text(member).contains("markTest") {
            let is_conditional = mentions(file.text(member).as_bytes(), "if");
            skips.push(is_conditional);
        }
    }
    let class = enclosing(test, &["class_declaration"]);
    if class.is_some_and(|class| has_requirement(class, file)) {
        skips.push(true);
    }
    if has_requirement(test.node, file) {
        skips.push(true);
    }
    skips
}

fn has_requirement(declaration: Node<'_>, file: &Syntax) -> bool {
    let header = header(declaration, file);
    REQUIREMENT_TAGS.iter().any(|tag| header.contains(tag))
}

/// The methods that a test's `@dataProvider` annotations name: `cases` for `@dataProvider Other::cases()`.
pub(super) fn data_providers<'t>(test: Node<'_>, file: &'t Syntax) -> Vec<&'t str> {
    let mut providers = Vec::new();
    for after_tag in header(test, file).split("@dataProvider").skip(1) {
        let Some(written) = after_tag.split_whitespace().next() else { continue };
        providers.extend(written.trim_end_matches("()").rsplit(':').next());
    }
    providers
}

/// What comes before a declaration's name: its comment, attributes and modifiers.
fn header<'t>(declaration: Node<'_>, file: &'t Syntax) -> &'t str {
    let start = comment_before(declaration).unwrap_or(declaration).start_byte();
    let end = declaration.child_by_field_name("name").unwrap_or(declaration).start_byte();
    file.slice(start..end)
}
