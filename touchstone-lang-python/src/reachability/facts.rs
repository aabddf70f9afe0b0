//! The definitions and references of one file. An import is a definition too, so chains of them resolve.

use std::collections::{HashMap, HashSet};

use touchstone_core::language::text::words;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Node, Qualifier, Reference, Standing, Step, Syntax, children, fields, line_of,
    walk,
};

use super::conventions::{Lineage, is_hook, is_private, lineage_of_outside, of_method, registers};
use crate::classify::{absolute, dotted};
use crate::syntax::nodes::{
    bound_names, callee, decorators, each_definition, is_bound, is_docstring, string_content, undecorated,
};

pub fn of_source(file: &Syntax) -> Facts {
    let facts =
        Facts { path: file.path.clone(), module: dotted(&file.path), broken: file.broken.clone(), ..Facts::default() };
    let mut reader = Reader {
        file,
        facts,
        imported: HashMap::new(),
        open: Vec::new(),
        locals: HashSet::new(),
        seen: HashSet::new(),
    };
    let starts = reader.define();
    walk(file.tree.root_node(), |step| {
        while reader
            .open
            .last()
            .is_some_and(|&index| reader.facts.definitions[index].range.end <= step.node.start_byte())
        {
            reader.open.pop();
            reader.locals.clear();
        }
        if let Some(&index) = starts.get(&step.node.id()) {
            reader.open.push(index);
        }
        reader.visit(step)
    });
    let mut facts = reader.facts;
    for broken in &file.broken {
        facts.references.extend(Reference::each_word(&file.source[broken.range.clone()], &Qualifier::Unknown));
    }
    facts
}

struct Reader<'t> {
    file: &'t Syntax,
    facts: Facts,
    /// The dotted name that each imported name stands for, where there is only one.
    imported: HashMap<&'t str, Option<String>>,
    /// The definitions around the current node.
    open: Vec<usize>,
    /// The variables of the function whose body is being read.
    locals: HashSet<&'t str>,
    seen: HashSet<(Option<usize>, &'t str, Qualifier)>,
}

impl<'t> Reader<'t> {
    /// Returns the index of the definition that each node starts.
    fn define(&mut self) -> HashMap<usize, usize> {
        let file = self.file;
        let has = |word| touchstone_core::language::text::contains(&file.source, word);
        let lists_subclasses = has("__init_subclass__") || has("__subclasses__");
        let lists_globals = has("globals()") || has("sys.modules[__name__]") || has("eval(");
        let serves_tests = has("import pytest")
            || file
                .path
                .split(['/', '.'])
                .any(|part| matches!(part, "testing" | "test" | "testutils" | "factories" | "fixtures"));
        let (mut starts, mut lineages) = (HashMap::new(), HashMap::new());
        each_definition(file, |step, classes| {
            let (node, definition) = (step.node, undecorated(step.node));
            let (name, is_class) = (file.field(definition, "name"), definition.kind() == "class_definition");
            let mut is_registered = registers(&decorators(node, file));
            if is_class {
                let bases = definition.child_by_field_name("superclasses").map_or(Vec::new(), children);
                let of_base = |base: &Node<'_>| match lineages.get(file.text(*base)) {
                    Some(_) if lists_subclasses => Lineage::Listed,
                    known => known.copied().unwrap_or_else(|| lineage_of_outside(file.text(*base))),
                };
                let lineage = bases.iter().map(of_base).max().unwrap_or(Lineage::Plain);
                let is_open = is_registered || looks_itself_up(file.text(node));
                is_registered |= lineage == Lineage::Listed;
                lineages.insert(name, lineage.max(if is_open { Lineage::Called } else { Lineage::Plain }));
            }
            let standing = match classes.last() {
                Some(_) if is_registered || is_class => Standing::WithOwner { expected: true },
                Some(class) => of_method(name, class, lineages[class]),
                None if is_registered || lists_globals || is_hook(&file.path, name) => Standing::Root,
                None => Standing::Referenced,
            };
            starts.insert(node.id(), self.facts.definitions.len());
            self.facts.definitions.push(Definition {
                name: name.to_owned(),
                symbol: [classes, &[name]].concat().join("."),
                kind: match classes {
                    _ if is_class => DefinitionKind::Class,
                    [] => DefinitionKind::Function,
                    _ => DefinitionKind::Method,
                },
                owner: classes.first().map(|class| (*class).to_owned()),
                range: node.byte_range(),
                line: line_of(definition),
                serves_tests,
                is_private: is_private(name),
                standing,
            });
        });
        starts
    }

    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let (node, file) = (step.node, self.file);
        match step.kind {
            "import_statement" | "import_from_statement" => self.import(step),
            "identifier" if !self.locals.contains(file.text(node)) && !is_only_a_name(step) => {
                self.refer(file.text(node), Qualifier::Bare)
            }
            "attribute" => self.select(file.field(node, "object"), file.field(node, "attribute")),
            "dotted_name" => {
                let (object, name) = file.text(node).rsplit_once('.').unwrap_or_default();
                self.select(object, name);
                return true;
            }
            "block"
                if step.parent_kind() == "function_definition"
                    && step.ancestors.iter().filter(|outer| outer.kind() == "function_definition").count() == 1 =>
            {
                self.locals = bound_names(step.ancestors[step.ancestors.len() - 1], file, false);
                self.locals.retain(|_| !file.text(node).contains("global "));
            }
            "expression_statement" => return !is_docstring(node),
            "string" => self.mention(step),
            _ => {}
        }
        !step.kind.starts_with("import_")
    }

    fn refer(&mut self, name: &'t str, qualifier: Qualifier) {
        let from = self.open.last().copied();
        if !name.is_empty() && self.seen.insert((from, name, qualifier.clone())) {
            self.facts.references.push(Reference { name: name.to_owned(), qualifier, from });
        }
    }

    fn select(&mut self, object: &str, name: &'t str) {
        let (first, rest) = object.split_at(object.find('.').unwrap_or(object.len()));
        let is_path = rest.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) && !self.locals.contains(first);
        let qualifier = match self.imported.get(first) {
            Some(Some(module)) if is_path => Qualifier::Word(format!("{module}{rest}")),
            _ if matches!(object, "self" | "cls" | "super()") => Qualifier::Word(String::new()),
            _ => Qualifier::Member,
        };
        self.refer(name, qualifier);
    }

    fn import(&mut self, statement: Step<'t, '_>) {
        let (node, file) = (statement.node, self.file);
        let module = node.child_by_field_name("module_name").map(|module| absolute(file.text(module), &file.path));
        let line_end =
            memchr::memchr(b'\n', &file.source[node.end_byte()..]).map_or(file.source.len(), |at| node.end_byte() + at);
        let is_exported =
            file.path.ends_with("__init__.py") || file.slice(node.start_byte()..line_end).contains("noqa");
        for item in fields(node, "name") {
            let name = file.text(item.child_by_field_name("name").unwrap_or(item));
            let alias = item.child_by_field_name("alias").map(|alias| file.text(alias));
            let first = name.split('.').next().unwrap_or(name);
            let target = module
                .as_ref()
                .map_or((if alias.is_some() { name } else { first }).to_owned(), |module| format!("{module}.{name}"));
            let known = self.imported.entry(alias.unwrap_or(first)).or_insert(Some(target.clone()));
            known.take_if(|known| *known != target);
            let Some(module) = module.clone() else { continue };
            if !self.open.is_empty() {
                self.refer(name, Qualifier::Word(module));
                continue;
            }
            let local = alias.unwrap_or(name).to_owned();
            let from = Some(self.facts.definitions.len());
            self.facts.references.push(Reference { name: name.to_owned(), qualifier: Qualifier::Word(module), from });
            self.facts.definitions.push(Definition {
                symbol: format!("import {local}"),
                name: local,
                kind: DefinitionKind::Link,
                owner: None,
                range: item.byte_range(),
                line: line_of(item),
                serves_tests: false,
                is_private: is_private(alias.unwrap_or(name)),
                standing: if is_exported || alias == Some(name) { Standing::Root } else { Standing::Referenced },
            });
        }
    }

    /// A string may be a name, a dotted path, an annotation or a template. A sentence is none of those.
    fn mention(&mut self, string: Step<'t, '_>) {
        let (file, content) = (self.file, string_content(string.node, self.file));
        let is_export =
            string.ancestors.iter().rev().nth(1).is_some_and(|outer| file.field(*outer, "left") == "__all__");
        let is_template = content.contains("{{")
            || content.contains("{%")
            || (content.contains('{') && !file.text(string.node).starts_with('f'));
        let is_annotation = string
            .ancestors
            .iter()
            .any(|outer| outer.kind() == "type" || callee(*outer, file).is_some_and(|name| name.ends_with("cast")));
        if !content.contains(' ') || content.contains('[') || is_template || is_annotation {
            for (at, word) in words(content.as_bytes()) {
                self.refer(&content[at..at + word.len()], if is_export { Qualifier::Bare } else { Qualifier::Unknown });
            }
        }
    }
}

/// Whether a class finds its own members by a name that is wholly computed.
fn looks_itself_up(class: &str) -> bool {
    let is_computed =
        |rest: &str| !rest.trim_start_matches([',', ' ', '\n']).trim_start_matches('f').starts_with(['"', '\'']);
    let lookups = ["getattr(self", "getattr(cls"].into_iter().flat_map(|call| class.split(call).skip(1));
    lookups.filter(|rest| rest.starts_with(',')).any(is_computed)
        || ["dir(self)", "dir(cls)", "getmembers(", "vars(cls)"].iter().any(|call| class.contains(call))
}

/// A name that is being declared, or that belongs to something else.
fn is_only_a_name(step: Step<'_, '_>) -> bool {
    match step.parent_kind() {
        "function_definition" | "class_definition" | "keyword_argument" => step.is_field("name"),
        "attribute" => step.is_field("attribute"),
        _ => is_bound(step),
    }
}
