//! For each mutant, the probes that tell which tests reach it. A class loads on first use, so nothing is swapped.

use touchstone_core::language::forking::{Placed, Probed};
use touchstone_core::language::probe::spliced;
use touchstone_core::language::text::contains;
use touchstone_core::language::{Edit, Mutant, Node, Step, Syntax, children, walk};

use crate::probe::{self, before, takes_a_probe};
use crate::syntax::nodes::{FUNCTIONS, enclosing};
use crate::syntax::parse;

pub fn place(mutants: &[Mutant], probed: &mut Probed) -> Vec<Placed> {
    let mut placed = Vec::new();
    for mutants in mutants.chunk_by(|a, b| a.path == b.path) {
        let file = parse(&mutants[0].path, mutants[0].source.clone());
        let places: Vec<_> = mutants.iter().map(|mutant| place_of(&file.path_to(&mutant.edit.range), &file)).collect();
        let nodes: Vec<Node<'_>> = places.iter().flat_map(|(own, near, _)| own.iter().chain(near)).copied().collect();
        let sites = probe::add(probed, &file, &nodes);
        for (mutant, (own, near, is_private)) in mutants.iter().zip(places) {
            let crash = |node: Node<'_>| {
                let text = spliced(&file.source, node.byte_range(), &mut before(node, "exit(3)"));
                Edit::new(node.byte_range(), mutant.edit.operator, String::from_utf8_lossy(&text))
            };
            let (site, neighbours) =
                (own.map(|node| (sites[&node.id()], crash(node))), near.iter().map(|node| sites[&node.id()]).collect());
            placed.push(Placed { mutant: mutant.clone(), site, neighbours, is_private, swap: None });
        }
    }
    placed
}

/// The statement that runs the mutant. A constant or a property has none, but the methods that mention it are near;
/// if it is private and nothing else mentions it, only they can read it.
fn place_of<'t>(path: &[Node<'t>], file: &'t Syntax) -> (Option<Node<'t>>, Vec<Node<'t>>, bool) {
    let Some(step) = Step::at_end_of(path) else { return (None, Vec::new(), false) };
    let declared = enclosing(step, &["const_element", "property_element", "enum_case"]);
    let own = step.outward().find(|outer| takes_a_probe(*outer)).map(|statement| statement.node);
    // A default is evaluated when its function is entered.
    if let Some(own) = own.or_else(|| first_statement(enclosing(step, &FUNCTIONS)?)).filter(|_| declared.is_none()) {
        return (Some(own), Vec::new(), false);
    }
    let name = declared
        .and_then(|element| children(element).first().copied())
        .map_or("", |name| file.text(name).trim_start_matches('$'));
    let (mut near, mut other_mentions) = (Vec::new(), 0);
    walk(file.tree.root_node(), |step| {
        let is_function = FUNCTIONS.contains(&step.kind);
        let mentions_it = is_function && file.text(step.node).contains(name);
        let first = first_statement(step.node).filter(|_| mentions_it);
        other_mentions += usize::from(
            (mentions_it && first.is_none())
                || (step.kind == "name" && file.text(step.node) == name)
                || step.kind == "use_declaration",
        );
        near.extend(first);
        !is_function
    });
    let is_constant = |member: Node<'_>| {
        file.text(member).starts_with("private const") && enclosing(step, &["trait_declaration"]).is_none()
    };
    let is_private = enclosing(step, &["const_declaration"]).is_some_and(is_constant)
        && other_mentions == 1
        && !contains(&file.source, "constant(");
    (None, near, is_private)
}

fn first_statement(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.child_by_field_name("body").filter(|body| body.kind() == "compound_statement")?;
    children(body).first().copied().filter(|first| first.kind().ends_with("_statement"))
}
