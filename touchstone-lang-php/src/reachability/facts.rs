//! Collects the definitions and references of one file.
//!
//! A reference to a class or a function is qualified by its namespace. In the namespace `App`, the code
//! `(new Shop\Cart)->total()` refers to `cart` in `app\shop`, and to the member `total` of any class.

use std::collections::HashSet;

use touchstone_core::language::text::words;
use touchstone_core::language::{Facts, Node, Qualifier, Reference, Step, Syntax, walk};

use super::definitions::DefinitionReader;
use super::names::NameScope;
use crate::syntax::nodes::{CLASSES, FUNCTIONS, enclosing};

/// The module of a file that has several namespaces.
pub(super) const ANY_NAMESPACE: &str = "*";

const METHOD_CALLS: [&str; 3] = ["member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"];

pub(super) fn of_source(file: &Syntax) -> Facts {
    let mut reader = Reader::new(file);
    walk(file.tree.root_node(), |step| reader.visit(step));
    let mut facts = reader.facts;
    // Any word in code that does not parse might be a reference.
    for broken in &file.broken {
        let text = file.source[broken.range.clone()].to_ascii_lowercase();
        facts.references.extend(Reference::each_word(&text, &Qualifier::Unknown));
    }
    facts
}

struct Reader<'t> {
    file: &'t Syntax,
    facts: Facts,
    scope: NameScope,
    definitions: DefinitionReader<'t>,
    /// The indices of the definitions around the current node, the innermost last.
    open_definitions: Vec<usize>,
    seen: HashSet<Reference>,
}

impl<'t> Reader<'t> {
    fn new(file: &'t Syntax) -> Self {
        Self {
            file,
            facts: Facts { path: file.path.clone(), broken: file.broken.clone(), ..Facts::default() },
            scope: NameScope::default(),
            definitions: DefinitionReader::new(file),
            open_definitions: Vec::new(),
            seen: HashSet::new(),
        }
    }

    /// Returns whether to visit the node's children too.
    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let node = step.node;
        let file = self.file;
        self.close_definitions_before(node);
        match step.kind {
            "namespace_definition" => self.enter_namespace(file.field(node, "name")),
            "namespace_use_clause" => {
                self.scope.import(step, file);
                return false;
            }
            "qualified_name" | "relative_name" => {
                self.refer_in_namespace(file.text(node));
                return false;
            }
            "namespace_name" | "variable_name" => return false,
            "name" => self.read_name(step),
            "comment" => self.read_comment(file.text(node)),
            "heredoc" => self.refer_to_each_word(file.text(node)),
            "string_content" | "nowdoc_string" if !is_prose(file.text(node)) => {
                self.refer_to_each_word(file.text(node));
            }
            "function_definition" | "method_declaration" => self.define(step),
            kind if CLASSES.contains(&kind) => self.define(step),
            _ => {}
        }
        true
    }

    fn close_definitions_before(&mut self, node: Node<'_>) {
        while let Some(&innermost) = self.open_definitions.last()
            && self.facts.definitions[innermost].range.end <= node.start_byte()
        {
            self.open_definitions.pop();
        }
    }

    fn enter_namespace(&mut self, name: &str) {
        self.scope.namespace = name.to_lowercase();
        let is_first = self.facts.module.is_empty() && self.facts.definitions.is_empty();
        self.facts.module = if is_first { self.scope.namespace.clone() } else { ANY_NAMESPACE.to_owned() };
    }

    fn read_name(&mut self, name: Step<'t, '_>) {
        let text = self.file.text(name.node);
        // What is being declared, or the member in `$object->member`.
        let is_name_field = name.is_field("name");
        if is_name_field && METHOD_CALLS.contains(&name.parent_kind()) {
            self.refer(text, Qualifier::Member);
        } else if enclosing(name, &["use_list"]).is_some() {
            // In `use Greets { hello as hi; }`, a name may be a trait's or a method's.
            self.refer(text, Qualifier::Unknown);
        } else if !is_name_field {
            self.refer_in_namespace(text);
        }
    }

    /// Annotations and the types in doc comments name classes.
    fn read_comment(&mut self, comment: &str) {
        if !comment.contains('@') {
            return;
        }
        for word in comment.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '\\') {
            if word.starts_with(|c: char| c.is_uppercase() || c == '\\') {
                self.refer_in_namespace(word);
            }
        }
    }

    fn define(&mut self, step: Step<'t, '_>) {
        // What is declared inside a function or an anonymous class counts as part of the code around it.
        if enclosing(step, &FUNCTIONS).is_some() || enclosing(step, &["anonymous_class"]).is_some() {
            return;
        }
        let is_abstract = step.kind == "method_declaration" && step.node.child_by_field_name("body").is_none();
        if is_abstract {
            // Its implementations are needed even if nothing calls them.
            let name = self.file.field(step.node, "name").to_ascii_lowercase();
            self.facts.references.push(Reference { name, qualifier: Qualifier::Member, from: None });
            return;
        }
        self.open_definitions.push(self.facts.definitions.len());
        self.facts.definitions.push(self.definitions.read(step));
    }

    /// Adds a reference from the innermost open definition.
    fn refer(&mut self, name: &str, qualifier: Qualifier) {
        let from = self.open_definitions.last().copied();
        let reference = Reference { name: name.to_ascii_lowercase(), qualifier, from };
        if self.seen.insert(reference.clone()) {
            self.facts.references.push(reference);
        }
    }

    /// Refers to a class or a function in each namespace where it may be.
    fn refer_in_namespace(&mut self, written: &str) {
        for full_name in self.scope.full_names(written) {
            let (namespace, name) = full_name.rsplit_once('\\').unwrap_or(("", &full_name));
            self.refer(name, Qualifier::Word(namespace.trim_start_matches('\\').to_owned()));
        }
    }

    /// A string may name a callable or a class.
    fn refer_to_each_word(&mut self, string: &str) {
        for (_, word) in words(string.as_bytes()) {
            self.refer(&String::from_utf8_lossy(word), Qualifier::Unknown);
        }
    }
}

/// A string with a space is taken for a message, unless a parenthesis suggests code.
fn is_prose(string: &str) -> bool {
    string.contains(' ') && !string.contains('(')
}
