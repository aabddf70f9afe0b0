//! For one mutant: the statements whose probes tell which tests reach it, and the function to swap if it is in one.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use touchstone_core::language::splice::{Splice, spliced};
use touchstone_core::language::{Edit, Mutant, Node, Step, Syntax, children, line_of};
use touchstone_core::testing::fork::{MutantPlace, MutantStatement, Swap};
use touchstone_core::testing::probes::ProbeSyntax;

use crate::Python;
use crate::probe::{before, loop_counters};
use crate::syntax::nodes::{each_definition, is_docstring, undecorated};

pub(crate) fn of<'t>(mutant: &Mutant, file: &'t Syntax) -> MutantPlace<'t> {
    let path = file.path_to(&mutant.edit.range);
    let innermost = Step::at_end_of(&path).and_then(|step| step.outward().find(|outer| Python.takes_a_probe(*outer)));
    let node = innermost.map_or(path[0], |step| step.node);
    let statement = Some(MutantStatement { node, crash: crash_before(node, file) });
    // The outermost function whose body the path goes through.
    let function =
        path.windows(2).position(|pair| pair[0].kind() == "function_definition" && pair[1].kind() == "block");
    match function {
        Some(at) => {
            let swap = Function::at_end_of(&path[..=at], file).map(|function| Box::new(function) as Box<dyn Swap>);
            MutantPlace { statement, swap, ..MutantPlace::default() }
        }
        None => MutantPlace { statement, neighbours: first_statements_near(node, file), ..MutantPlace::default() },
    }
}

fn crash_before(statement: Node<'_>, file: &Syntax) -> Splice {
    // In a condition, a probe is two splices that bracket it. A crash needs neither bracket.
    let opening = before(statement, "__import__('os')._exit(3)", file).swap_remove(0);
    Splice { text: opening.text.trim_end_matches('(').to_owned(), ..opening }
}

/// For a statement outside any function: the first statement of the function that it defines, or of each function
/// that mentions the name which it assigns.
fn first_statements_near<'t>(statement: Node<'t>, file: &'t Syntax) -> Vec<Node<'t>> {
    let assigned = statement.child(0).map(|inner| file.field(inner, "left")).filter(|name| !name.is_empty());
    let mut found = Vec::new();
    each_definition(file, |step, _| {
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

/// A function that a fork can compile alone, and put in the place of the one that it has loaded.
struct Function {
    name: String,
    line: u32,
    /// Stands in for everything before it, and keeps its line numbers.
    preamble: String,
    source: Arc<[u8]>,
    range: Range<usize>,
    loop_counters: Vec<Splice>,
}

impl Function {
    fn at_end_of(path: &[Node<'_>], file: &Syntax) -> Option<Self> {
        let (&definition, around) = path.split_last()?;
        let whole = around.last().copied().filter(|outer| outer.kind() == "decorated_definition").unwrap_or(definition);
        let mut preamble: String =
            around.windows(2).filter(|pair| pair[1].kind() == "block").map(|pair| header_like(pair[0], file)).collect();
        preamble += &"\n".repeat(whole.start_position().row.checked_sub(preamble.lines().count())?);
        Some(Self {
            name: file.field(definition, "name").to_owned(),
            line: line_of(whole),
            preamble,
            source: file.source.clone(),
            range: line_start(whole)..whole.end_byte(),
            loop_counters: loop_counters(whole, "_touchstone_pass() and", file),
        })
    }
}

/// One line that opens a block as deep as this statement's.
fn header_like(statement: Node<'_>, file: &Syntax) -> String {
    let indent = file.slice(line_start(statement)..statement.start_byte()).replace('\u{feff}', "");
    if statement.kind() != "class_definition" {
        return format!("{indent}if __name__:\n");
    }
    // The class's name mangles private names, and its type parameters are free variables.
    let type_parameters = file.field(statement, "type_parameters").replace('\n', " ");
    format!("{indent}class {}{type_parameters}:\n", file.field(statement, "name"))
}

fn line_start(node: Node<'_>) -> usize {
    node.start_byte() - node.start_position().column
}

impl Swap for Function {
    /// `None` for a file, or a path, in another encoding than UTF-8.
    fn instructions(&self, path: &Path, edit: &Edit) -> Option<Value> {
        let mut splices = self.loop_counters.clone();
        splices.push(Splice { range: edit.range.clone(), text: edit.replacement.clone() });
        let text = String::from_utf8(spliced(&self.source, self.range.clone(), &mut splices)).ok()?;
        let source = format!("{}{}\n", self.preamble, text.trim_start_matches('\u{feff}'));
        Some(json!({ "file": path.to_str()?, "line": self.line, "name": self.name, "source": source }))
    }
}
