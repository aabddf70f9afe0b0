//! The references of one file, each with the definition that it is made from.
//!
//! A top-level `from … import` is a definition too, so that a chain of imports resolves one link at a time:
//!
//! ```text
//! from shop.cart import total     defines the link `total`, which refers to `total` in `shop.cart`
//! import shop.tax as tax
//!
//! def bill(order):
//!     return (total(order)        refers to the bare name `total`, which is the link
//!         + tax.rate()            refers to `rate` in `shop.tax`
//!         + order.fee())          refers to a member `fee` of anything; `order` is a local and refers to nothing
//! ```

use std::collections::{HashMap, HashSet};

use touchstone_core::language::text::words;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Node, Qualifier, Reference, RootKind, Step, Syntax, fields, line_of, walk,
};

use super::conventions::is_private;
use super::definitions;
use crate::classify::{absolute, dotted};
use crate::syntax::nodes::{InnerScopes, bound_names, callee, function_depth, is_bound, is_docstring, string_content};

pub(super) fn of_source(file: &Syntax) -> Facts {
    let definitions = definitions::of_source(file);
    let mut reader = ReferenceReader {
        file,
        definitions: definitions.list,
        index_by_node: definitions.index_by_node,
        references: Vec::new(),
        imported: HashMap::new(),
        enclosing: Vec::new(),
        locals: HashSet::new(),
        seen: HashSet::new(),
    };
    walk(file.tree.root_node(), |step| reader.visit(step));

    // Any word of code that does not parse may be a reference.
    let mut references = reader.references;
    for broken in &file.broken {
        references.extend(Reference::each_word(&file.source[broken.range.clone()], &Qualifier::Unknown));
    }
    Facts {
        path: file.path.clone(),
        module: dotted(&file.path),
        definitions: reader.definitions,
        references,
        broken: file.broken.clone(),
        ..Facts::default()
    }
}

struct ReferenceReader<'t> {
    file: &'t Syntax,
    definitions: Vec<Definition>,
    /// From the id of a definition's node to its index in `definitions`.
    index_by_node: HashMap<usize, usize>,
    references: Vec<Reference>,
    /// The dotted name that each imported name stands for, or `None` if the file imports several things under it.
    imported: HashMap<&'t str, Option<String>>,
    /// The indices of the definitions around the current node.
    enclosing: Vec<usize>,
    /// The variables of the function whose body is being read.
    locals: HashSet<&'t str>,
    seen: HashSet<SeenReference<'t>>,
}

#[derive(PartialEq, Eq, Hash)]
struct SeenReference<'t> {
    from: Option<usize>,
    name: &'t str,
    qualifier: Qualifier,
}

/// One `name` or `name as alias` of an import statement.
struct ImportItem<'t> {
    node: Node<'t>,
    name: &'t str,
    alias: Option<&'t str>,
}

impl<'t> ReferenceReader<'t> {
    /// Returns whether the node's children are to be visited.
    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let file = self.file;
        let node = step.node;
        self.track_enclosing(node);
        match step.kind {
            "import_statement" | "import_from_statement" => self.read_import(node),
            "identifier" if !self.locals.contains(file.text(node)) && !is_only_a_name(step) => {
                self.refer(file.text(node), Qualifier::Bare);
            }
            "attribute" => self.refer_to_member(file.field(node, "object"), file.field(node, "attribute")),
            "dotted_name" => {
                if let Some((object, name)) = file.text(node).rsplit_once('.') {
                    self.refer_to_member(object, name);
                }
            }
            "block" => self.track_locals(step),
            "expression_statement" if is_docstring(node) => return false,
            "string" => self.read_string(step),
            _ => {}
        }
        !step.kind.starts_with("import_")
    }

    /// Leaves the definitions that end before this node, and enters the one that it starts.
    fn track_enclosing(&mut self, node: Node<'_>) {
        while let Some(&innermost) = self.enclosing.last()
            && self.definitions[innermost].range.end <= node.start_byte()
        {
            self.enclosing.pop();
            self.locals.clear();
        }
        if let Some(&index) = self.index_by_node.get(&node.id()) {
            self.enclosing.push(index);
        }
    }

    /// At the body of an outermost function, notes its variables. With a `global` in it, no name is taken as local.
    fn track_locals(&mut self, block: Step<'t, '_>) {
        let Some(function) = block.parent() else { return };
        if function.kind() != "function_definition" || function_depth(block) != 1 {
            return;
        }
        if self.file.text(block.node).contains("global ") {
            self.locals.clear();
        } else {
            self.locals = bound_names(function, self.file, InnerScopes::Skip);
        }
    }

    fn refer(&mut self, name: &'t str, qualifier: Qualifier) {
        if name.is_empty() {
            return;
        }
        let from = self.enclosing.last().copied();
        let is_new = self.seen.insert(SeenReference { from, name, qualifier: qualifier.clone() });
        if is_new {
            self.references.push(Reference { name: name.to_owned(), qualifier, from });
        }
    }

    /// For `object.name`.
    fn refer_to_member(&mut self, object: &str, name: &'t str) {
        let qualifier = match self.imported_path(object) {
            Some(path) => Qualifier::Word(path),
            // An empty word is no module's name, so only a member of a class can be meant.
            None if matches!(object, "self" | "cls" | "super()") => Qualifier::Word(String::new()),
            None => Qualifier::Member,
        };
        self.refer(name, qualifier);
    }

    /// The full dotted name of an expression such as `np.linalg`, which starts with an imported name.
    fn imported_path(&self, expression: &str) -> Option<String> {
        let (first, rest) = expression.split_at(expression.find('.').unwrap_or(expression.len()));
        let target = self.imported.get(first)?.as_ref()?;
        let is_dotted_name = rest.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '_');
        if !is_dotted_name || self.locals.contains(first) {
            return None;
        }
        Some(format!("{target}{rest}"))
    }

    fn read_import(&mut self, statement: Node<'t>) {
        let file = self.file;
        let module = statement.child_by_field_name("module_name").map(|name| absolute(file.text(name), &file.path));
        for node in fields(statement, "name") {
            let item = ImportItem {
                node,
                name: file.text(node.child_by_field_name("name").unwrap_or(node)),
                alias: node.child_by_field_name("alias").map(|alias| file.text(alias)),
            };
            self.note_imported(&item, module.as_deref());
            let Some(module) = module.clone() else { continue };
            if self.enclosing.is_empty() {
                self.define_link(&item, module, statement);
            } else {
                self.refer(item.name, Qualifier::Word(module));
            }
        }
    }

    fn note_imported(&mut self, item: &ImportItem<'t>, from_module: Option<&str>) {
        // `import a.b` binds `a`, and `import a.b as c` binds `c` to `a.b`.
        let first = item.name.split('.').next().unwrap_or(item.name);
        let target = match from_module {
            Some(module) => format!("{module}.{}", item.name),
            None if item.alias.is_some() => item.name.to_owned(),
            None => first.to_owned(),
        };
        let known = self.imported.entry(item.alias.unwrap_or(first)).or_insert(Some(target.clone()));
        if *known != Some(target) {
            *known = None;
        }
    }

    fn define_link(&mut self, item: &ImportItem<'t>, module: String, statement: Node<'t>) {
        let local_name = item.alias.unwrap_or(item.name);
        // `import a as a` is the typed way to say that a name is exported.
        let is_exported = item.alias == Some(item.name) || exports_its_names(statement, self.file);
        self.references.push(Reference {
            name: item.name.to_owned(),
            qualifier: Qualifier::Word(module),
            from: Some(self.definitions.len()),
        });
        self.definitions.push(Definition {
            symbol: format!("import {local_name}"),
            name: local_name.to_owned(),
            kind: DefinitionKind::Link,
            owner: None,
            range: item.node.byte_range(),
            line: line_of(item.node),
            serves_tests: false,
            is_private: is_private(local_name),
            root_kind: if is_exported { RootKind::Root } else { RootKind::Referenced },
        });
    }

    fn read_string(&mut self, string: Step<'t, '_>) {
        let content = string_content(string.node, self.file);
        if !may_name_code(string, content, self.file) {
            return;
        }
        let qualifier = if is_listed_in_all(string, self.file) { Qualifier::Bare } else { Qualifier::Unknown };
        for (start, word) in words(content.as_bytes()) {
            self.refer(&content[start..start + word.len()], qualifier.clone());
        }
    }
}

/// An import in a package's `__init__.py`, or one that is excused with `noqa`, is there for other modules to use.
fn exports_its_names(import: Node<'_>, file: &Syntax) -> bool {
    let rest = &file.source[import.end_byte()..];
    let line_end = import.end_byte() + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    file.path.ends_with("__init__.py") || file.slice(import.start_byte()..line_end).contains("noqa")
}

/// A string may be a name, a dotted path, an annotation or a template. A sentence is none of those.
fn may_name_code(string: Step<'_, '_>, content: &str, file: &Syntax) -> bool {
    if !content.contains(' ') || content.contains('[') {
        return true;
    }
    // The braces of an f-string hold code, which is read as such.
    let has_format_fields = content.contains('{') && !file.text(string.node).starts_with('f');
    if has_format_fields || content.contains("{{") || content.contains("{%") {
        return true;
    }
    let is_cast = |node: Node<'_>| callee(node, file).is_some_and(|name| name.ends_with("cast"));
    string.ancestors.iter().any(|&outer| outer.kind() == "type" || is_cast(outer))
}

/// Whether a string is an item of `__all__ = [...]`.
fn is_listed_in_all(string: Step<'_, '_>, file: &Syntax) -> bool {
    let [.., assignment, _list] = *string.ancestors else { return false };
    file.field(assignment, "left") == "__all__"
}

/// Whether an identifier is being declared, or is the name of an attribute or of a keyword argument.
fn is_only_a_name(step: Step<'_, '_>) -> bool {
    match step.parent_kind() {
        "function_definition" | "class_definition" | "keyword_argument" => step.is_field("name"),
        "attribute" => step.is_field("attribute"),
        _ => is_bound(step),
    }
}
