//! For one mutant, the statements whose probes tell which tests reach it. A class loads on first use, so nothing is swapped.

use touchstone_core::language::splice::{Splice, spliced};
use touchstone_core::language::text::contains;
use touchstone_core::language::{Mutant, Node, Step, Syntax, children, walk};
use touchstone_core::testing::fork::{MutantPlace, MutantStatement};
use touchstone_core::testing::probes::ProbeSyntax;

use crate::Php;
use crate::probe::before;
use crate::syntax::nodes::{FUNCTIONS, enclosing};

pub(crate) fn of<'t>(mutant: &Mutant, file: &'t Syntax) -> MutantPlace<'t> {
    let path = file.path_to(&mutant.edit.range);
    let Some(step) = Step::at_end_of(&path) else { return MutantPlace::default() };
    let member = enclosing(step, &["const_element", "property_element", "enum_case"]);
    if member.is_none()
        && let Some(node) = statement_that_runs(step)
    {
        let crashing = spliced(&file.source, node.byte_range(), &mut before(node, "exit(3)"));
        let crash = Splice { range: node.byte_range(), text: String::from_utf8_lossy(&crashing).into_owned() };
        return MutantPlace { statement: Some(MutantStatement { node, crash }), ..MutantPlace::default() };
    }
    // A constant or a property takes no probe. The tests that run a method which mentions it are tried first.
    let name = member.and_then(|member| children(member).first().copied());
    let mentions = Mentions::of(name.map(|name| file.text(name).trim_start_matches('$')), file);
    // Its own declaration is one mention.
    let is_private =
        is_private_constant(step, file) && mentions.without_a_probe == 1 && !contains(&file.source, "constant(");
    MutantPlace { neighbours: mentions.first_statements, is_private, ..MutantPlace::default() }
}

fn statement_that_runs<'t>(step: Step<'t, '_>) -> Option<Node<'t>> {
    let statement = step.outward().find(|outer| Php.takes_a_probe(*outer)).map(|statement| statement.node);
    // A parameter's default is evaluated when its function is entered.
    statement.or_else(|| first_statement(enclosing(step, &FUNCTIONS)?))
}

fn is_private_constant(step: Step<'_, '_>, file: &Syntax) -> bool {
    let is_private = |declaration: Node<'_>| file.text(declaration).starts_with("private const");
    enclosing(step, &["const_declaration"]).is_some_and(is_private) && enclosing(step, &["trait_declaration"]).is_none()
}

/// Where a file mentions a name.
#[derive(Default)]
struct Mentions<'t> {
    /// Of each function that mentions it.
    first_statements: Vec<Node<'t>>,
    /// The other places. A trait that the class uses might mention it too.
    without_a_probe: usize,
}

impl<'t> Mentions<'t> {
    /// With no name, every function counts.
    fn of(name: Option<&str>, file: &'t Syntax) -> Self {
        let mut mentions = Self::default();
        walk(file.tree.root_node(), |step| {
            if !FUNCTIONS.contains(&step.kind) {
                if step.kind == "use_declaration" || (step.kind == "name" && Some(file.text(step.node)) == name) {
                    mentions.without_a_probe += 1;
                }
                return true;
            }
            if name.is_none_or(|name| file.text(step.node).contains(name)) {
                match first_statement(step.node) {
                    Some(first) => mentions.first_statements.push(first),
                    None => mentions.without_a_probe += 1,
                }
            }
            false
        });
        mentions
    }
}

fn first_statement(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.child_by_field_name("body").filter(|body| body.kind() == "compound_statement")?;
    children(body).first().copied().filter(|first| first.kind().ends_with("_statement"))
}
