//! The functions, classes and methods of one file, and what the file's own text says about whether each is alive.

use std::collections::HashMap;

use touchstone_core::language::text::contains;
use touchstone_core::language::{Definition, DefinitionKind, Node, RootKind, Syntax, children, line_of};

use super::conventions::{Lineage, is_hook, is_private, lineage_of_outside, of_method, registers};
use crate::syntax::nodes::{decorators, each_definition, undecorated};

/// Names of folders and modules that exist to serve tests.
const TEST_SUPPORT: [&str; 5] = ["testing", "test", "testutils", "factories", "fixtures"];

pub(super) struct Definitions {
    pub list: Vec<Definition>,
    /// From the id of a definition's node to its index in `list`.
    pub index_by_node: HashMap<usize, usize>,
}

pub(super) fn of_source(file: &Syntax) -> Definitions {
    let mut reader = DefinitionReader::new(file);
    let mut definitions = Definitions { list: Vec::new(), index_by_node: HashMap::new() };
    each_definition(file, |step, classes| {
        definitions.index_by_node.insert(step.node.id(), definitions.list.len());
        definitions.list.push(reader.read(step.node, classes));
    });
    definitions
}

struct DefinitionReader<'t> {
    file: &'t Syntax,
    /// The file can find the subclasses of its classes without naming them.
    lists_subclasses: bool,
    /// The file can find its top-level definitions without naming them.
    lists_globals: bool,
    serves_tests: bool,
    /// Of each class that has been read.
    lineages: HashMap<&'t str, Lineage>,
}

impl<'t> DefinitionReader<'t> {
    fn new(file: &'t Syntax) -> Self {
        let has = |text| contains(&file.source, text);
        Self {
            file,
            lists_subclasses: has("__init_subclass__") || has("__subclasses__"),
            lists_globals: has("globals()") || has("sys.modules[__name__]") || has("eval("),
            serves_tests: has("import pytest") || file.path.split(['/', '.']).any(|part| TEST_SUPPORT.contains(&part)),
            lineages: HashMap::new(),
        }
    }

    /// `node` includes any decorators, and `classes` are the names of the classes around it.
    fn read(&mut self, node: Node<'t>, classes: &[&'t str]) -> Definition {
        let file = self.file;
        let definition = undecorated(node);
        let name = file.field(definition, "name");
        let kind = if definition.kind() == "class_definition" {
            DefinitionKind::Class
        } else if classes.is_empty() {
            DefinitionKind::Function
        } else {
            DefinitionKind::Method
        };

        let mut is_registered = registers(&decorators(node, file));
        if kind == DefinitionKind::Class {
            let mut lineage = self.inherited_lineage(definition);
            if is_registered || looks_itself_up(file.text(node)) {
                lineage = lineage.max(Lineage::Called);
            }
            is_registered |= lineage == Lineage::Listed;
            self.lineages.insert(name, lineage);
        }
        let root_kind = match classes.last() {
            Some(_) if is_registered || kind == DefinitionKind::Class => RootKind::WithOwner { expected: true },
            Some(class) => of_method(name, class, self.lineages[class]),
            None if is_registered || self.lists_globals || is_hook(&file.path, name) => RootKind::Root,
            None => RootKind::Referenced,
        };

        Definition {
            name: name.to_owned(),
            symbol: [classes, &[name]].concat().join("."),
            kind,
            owner: classes.first().map(|&class| class.to_owned()),
            range: node.byte_range(),
            line: line_of(definition),
            serves_tests: self.serves_tests,
            is_private: is_private(name),
            root_kind,
        }
    }

    /// The most that any of a class's bases may do with it.
    fn inherited_lineage(&self, class: Node<'_>) -> Lineage {
        let mut lineage = Lineage::Plain;
        for base in class.child_by_field_name("superclasses").map(children).unwrap_or_default() {
            let base = self.file.text(base);
            lineage = lineage.max(match self.lineages.get(base) {
                Some(_) if self.lists_subclasses => Lineage::Listed,
                Some(&known) => known,
                None => lineage_of_outside(base),
            });
        }
        lineage
    }
}

/// Whether a class lists its own members, or finds them by a name that is wholly computed.
fn looks_itself_up(class: &str) -> bool {
    for call in ["getattr(self,", "getattr(cls,"] {
        for after_call in class.split(call).skip(1) {
            let name = after_call.trim_start_matches([',', ' ', '\n']);
            let starts_with_string = name.trim_start_matches('f').starts_with(['"', '\'']);
            if !starts_with_string {
                return true;
            }
        }
    }
    ["dir(self)", "dir(cls)", "getmembers(", "vars(cls)"].iter().any(|call| class.contains(call))
}
