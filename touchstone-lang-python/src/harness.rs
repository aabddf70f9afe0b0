//! For each mutant: the probes that tell which tests reach it, and the function to swap if it is in one.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use touchstone_core::language::probe::{Splice, spliced};
use touchstone_core::language::{Edit, Mutant, Node, Step, Syntax, children, line_of};

use crate::probe::{self, before, loop_counters, takes_a_probe};
use crate::syntax::nodes::{is_docstring, undecorated};
use crate::syntax::parse;
use touchstone_core::language::forking::{Placed, Probed, Swap};

/// The outermost function around a mutant.
struct Function {
    name: String,
    line: u32,
    /// Stands in for everything before it, and keeps its line numbers.
    preamble: String,
    range: std::ops::Range<usize>,
    counters: Vec<Splice>,
}

pub fn place(mutants: &[Mutant], probed: &mut Probed) -> Vec<Placed> {
    let mut placed = Vec::new();
    for mutants in mutants.chunk_by(|a, b| a.path == b.path) {
        let file = parse(&mutants[0].path, mutants[0].source.clone());
        let paths: Vec<_> = mutants.iter().map(|mutant| file.path_to(&mutant.edit.range)).collect();
        let statements: Vec<Node<'_>> = paths.iter().map(|path| statement_of(path)).collect();
        let neighbours: Vec<Vec<Node<'_>>> = paths
            .iter()
            .zip(&statements)
            .map(|(path, statement)| first_statements_near(path, *statement, &file))
            .collect();
        let sites: BTreeMap<usize, usize> =
            probe::add(probed, &file, &[statements.clone(), neighbours.concat()].concat());
        for (index, mutant) in mutants.iter().enumerate() {
            let (range, text) = before(statements[index], "__import__('os')._exit(3)", &file).swap_remove(0);
            placed.push(Placed {
                mutant: mutant.clone(),
                site: Some((
                    sites[&statements[index].id()],
                    Edit::new(range, mutant.edit.operator, text.trim_end_matches('(')),
                )),
                neighbours: neighbours[index].iter().map(|node| sites[&node.id()]).collect(),
                is_private: false,
                swap: function_around(&paths[index], &file).map(|function| {
                    let source = mutant.source.clone();
                    Box::new(move |path: &std::path::Path, edit: &Edit| function.swap(path, &source, edit)) as Swap
                }),
            });
        }
    }
    placed
}

fn statement_of<'t>(path: &[Node<'t>]) -> Node<'t> {
    Step::at_end_of(path)
        .and_then(|step| step.outward().find(|outer| takes_a_probe(*outer)))
        .map_or(path[0], |step| step.node)
}

/// The first statement of each function whose default this is, or which mentions the name that this assigns.
fn first_statements_near<'t>(path: &[Node<'t>], statement: Node<'t>, file: &'t Syntax) -> Vec<Node<'t>> {
    if outermost_body(path).is_some() {
        return Vec::new();
    }
    let assigned = statement.child(0).map(|inner| file.field(inner, "left")).filter(|name| !name.is_empty());
    let mut found = Vec::new();
    crate::syntax::nodes::each_definition(file, |step, _| {
        let definition = undecorated(step.node);
        if definition.kind() == "function_definition"
            && (step.node == statement || assigned.is_some_and(|name| file.text(definition).contains(name)))
        {
            let body = definition.child_by_field_name("body").map_or(Vec::new(), children);
            found.extend(body.into_iter().find(|first| !is_docstring(*first)));
        }
    });
    found
}

/// The place in the path of the outermost function whose body it goes through.
fn outermost_body(path: &[Node<'_>]) -> Option<usize> {
    path.windows(2).position(|pair| pair[0].kind() == "function_definition" && pair[1].kind() == "block")
}

fn function_around(path: &[Node<'_>], file: &Syntax) -> Option<Function> {
    let at = outermost_body(path)?;
    let whole = Some(path[at - 1]).filter(|outer| outer.kind() == "decorated_definition").unwrap_or(path[at]);
    let line_start = |node: Node<'_>| node.start_byte() - node.start_position().column;
    let mut preamble = String::new();
    for pair in path[..at].windows(2).filter(|pair| pair[1].kind() == "block") {
        let indent = file.slice(line_start(pair[0])..pair[0].start_byte()).replace('\u{feff}', "");
        // The class's name mangles private names, and its type parameters are free variables.
        let class = format!(
            "class {}{}",
            file.field(pair[0], "name"),
            file.field(pair[0], "type_parameters").replace('\n', " ")
        );
        preamble +=
            &format!("{indent}{}:\n", if pair[0].kind() == "class_definition" { &class } else { "if __name__" });
    }
    preamble += &"\n".repeat(whole.start_position().row.checked_sub(preamble.lines().count())?);
    Some(Function {
        name: file.field(path[at], "name").to_owned(),
        line: line_of(whole),
        preamble,
        range: line_start(whole)..whole.end_byte(),
        counters: loop_counters(whole, "_touchstone_pass()", "and", file),
    })
}

impl Function {
    /// `None` for a file in another encoding than UTF-8.
    fn swap(&self, file: &std::path::Path, source: &[u8], edit: &Edit) -> Option<Value> {
        let mut splices = [self.counters.clone(), vec![(edit.range.clone(), edit.replacement.clone())]].concat();
        let text = String::from_utf8(spliced(source, self.range.clone(), &mut splices)).ok()?;
        let source = format!("{}{}\n", self.preamble, text.trim_start_matches('\u{feff}'));
        Some(json!({ "file": file, "line": self.line, "name": self.name, "source": source }))
    }
}
