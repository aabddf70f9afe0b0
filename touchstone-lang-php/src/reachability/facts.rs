//! The definitions and references of one file. A class or a function is referred to by its name in a namespace.

use std::collections::{HashMap, HashSet};

use touchstone_core::language::text::words;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Node, Qualifier, Reference, Standing, Step, Syntax, children, line_of, walk,
};

use super::conventions::{calls_by_computed_name, is_called_by_convention, is_found_by_scanning};
use crate::syntax::nodes::{CLASSES, FUNCTIONS, enclosing, symbol};

/// The module of a file that has several namespaces.
pub const ANY_NAMESPACE: &str = "*";

pub fn of_source(file: &Syntax) -> Facts {
    let facts = Facts { path: file.path.clone(), broken: file.broken.clone(), ..Facts::default() };
    let mut reader = Reader {
        file,
        facts,
        namespace: String::new(),
        aliases: HashMap::new(),
        open: Vec::new(),
        seen: HashSet::new(),
        calls_by_name: false,
    };
    walk(file.tree.root_node(), |step| reader.visit(step));
    let mut facts = reader.facts;
    for broken in &file.broken {
        facts
            .references
            .extend(Reference::each_word(&file.source[broken.range.clone()].to_ascii_lowercase(), &Qualifier::Unknown));
    }
    facts
}

struct Reader<'t> {
    file: &'t Syntax,
    facts: Facts,
    namespace: String,
    /// The full names that each name in a `use` may stand for.
    aliases: HashMap<String, Vec<String>>,
    /// The definitions around the current node.
    open: Vec<usize>,
    seen: HashSet<Reference>,
    /// The current class calls its methods by computed names.
    calls_by_name: bool,
}

impl<'t> Reader<'t> {
    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let (node, file) = (step.node, self.file);
        while self.open.last().is_some_and(|&index| self.facts.definitions[index].range.end <= node.start_byte()) {
            self.open.pop();
        }
        match step.kind {
            "namespace_definition" => {
                self.namespace = file.field(node, "name").to_lowercase();
                self.facts.module = if self.facts.module.is_empty() && self.facts.definitions.is_empty() {
                    self.namespace.clone()
                } else {
                    ANY_NAMESPACE.to_owned()
                };
            }
            "namespace_use_clause" => self.import(step),
            "qualified_name" | "relative_name" => self.refer_in_namespace(file.text(node)),
            "name" => self.name(step),
            "comment" if file.text(node).contains('@') => {
                // Annotations and type comments name classes.
                let names = file.text(node).split(|c: char| !c.is_alphanumeric() && !"_\\".contains(c));
                names
                    .filter(|name| name.starts_with(|c: char| c.is_uppercase() || c == '\\'))
                    .for_each(|name| self.refer_in_namespace(name));
            }
            "string_content" | "nowdoc_string" | "heredoc"
                if step.kind == "heredoc" || !file.text(node).contains(' ') || file.text(node).contains('(') =>
            {
                words(file.text(node).as_bytes())
                    .for_each(|(_, word)| self.refer(&String::from_utf8_lossy(word), Qualifier::Unknown));
            }
            "function_definition" | "method_declaration" => self.define(step),
            kind if CLASSES.contains(&kind) => self.define(step),
            _ => {}
        }
        !matches!(
            step.kind,
            "namespace_use_clause" | "qualified_name" | "relative_name" | "namespace_name" | "variable_name"
        )
    }

    fn refer(&mut self, name: &str, qualifier: Qualifier) {
        let reference = Reference { name: name.to_ascii_lowercase(), qualifier, from: self.open.last().copied() };
        if self.seen.insert(reference.clone()) {
            self.facts.references.push(reference);
        }
    }

    fn import(&mut self, clause: Step<'t, '_>) {
        let group =
            enclosing(clause, &["namespace_use_declaration"]).filter(|_| clause.parent_kind() == "namespace_use_group");
        let prefix = group.and_then(|group| children(group).into_iter().find(|child| child.kind() == "namespace_name"));
        let Some(own) = children(clause.node).first().map(|name| self.file.text(*name)) else { return };
        let full = format!("{}\\{own}", prefix.map_or("", |prefix| self.file.text(prefix)))
            .trim_start_matches('\\')
            .to_lowercase();
        let alias =
            Some(self.file.field(clause.node, "alias")).filter(|alias| !alias.is_empty()).or(own.rsplit('\\').next());
        self.aliases.entry(alias.unwrap_or(own).to_lowercase()).or_default().push(full);
    }

    fn name(&mut self, step: Step<'t, '_>) {
        let (text, parent) = (self.file.text(step.node), step.parent_kind());
        match parent {
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression"
                if step.is_field("name") =>
            {
                self.refer(text, Qualifier::Member)
            }
            // A trait's method may be renamed where the trait is used.
            _ if enclosing(step, &["use_list"]).is_some() => self.refer(text, Qualifier::Unknown),
            _ if step.is_field("name") => {}
            _ => self.refer_in_namespace(text),
        }
    }

    fn refer_in_namespace(&mut self, written: &str) {
        let written = written.to_lowercase();
        let (first, rest) = written.split_at(written.find('\\').unwrap_or(written.len()));
        let mut full = match first {
            "" => vec![written.clone()],
            "namespace" => vec![format!("{}{rest}", self.namespace)],
            _ => self
                .aliases
                .get(first)
                .into_iter()
                .flatten()
                .map(|target| format!("{target}{rest}"))
                .chain([format!("{}\\{written}", self.namespace)])
                .collect(),
        };
        // A function that its namespace lacks is looked for in the global one.
        full.extend(rest.is_empty().then(|| written.clone()));
        for name in full {
            let (namespace, name) = name.rsplit_once('\\').unwrap_or(("", &name));
            self.refer(name, Qualifier::Word(namespace.trim_start_matches('\\').to_owned()));
        }
    }

    fn define(&mut self, step: Step<'t, '_>) {
        let (node, file) = (step.node, self.file);
        let (written, class) = (file.field(node, "name"), enclosing(step, &CLASSES));
        if enclosing(step, &FUNCTIONS).is_some() || enclosing(step, &["anonymous_class"]).is_some() {
            return;
        }
        if step.kind == "method_declaration" && node.child_by_field_name("body").is_none() {
            // Its implementations are needed although nothing calls them.
            return self.facts.references.push(Reference {
                name: written.to_ascii_lowercase(),
                qualifier: Qualifier::Member,
                from: None,
            });
        }
        let is_class = CLASSES.contains(&step.kind);
        self.calls_by_name = if is_class { calls_by_computed_name(file.text(node)) } else { self.calls_by_name };
        let is_private = children(node)
            .iter()
            .any(|child| child.kind() == "visibility_modifier" && file.text(*child).eq_ignore_ascii_case("private"));
        let is_open =
            |class| has_lineage(class) || is_found_by_scanning(&file.field(class, "name").to_lowercase(), &file.path);
        let standing = match class {
            None if is_annotated(node, file)
                || (is_class
                    && step.kind == "class_declaration"
                    && (is_open(node) || has_annotated_member(node, file))
                    && !is_exception(node, file)) =>
            {
                Standing::Root
            }
            None => Standing::Referenced,
            Some(_) if written.starts_with("__") || self.calls_by_name || is_annotated(node, file) => {
                Standing::WithOwner { expected: true }
            }
            Some(class)
                if !is_private
                    && (is_open(class) || class.kind() == "trait_declaration" || is_called_by_convention(written)) =>
            {
                Standing::WithOwner { expected: true }
            }
            Some(_) => Standing::Referenced,
        };
        self.open.push(self.facts.definitions.len());
        self.facts.definitions.push(Definition {
            name: written.to_ascii_lowercase(),
            symbol: symbol(step, file),
            kind: match class {
                _ if is_class => DefinitionKind::Class,
                None => DefinitionKind::Function,
                Some(_) => DefinitionKind::Method,
            },
            owner: class.map(|class| file.field(class, "name").to_ascii_lowercase()),
            range: node.byte_range(),
            line: node.child_by_field_name("name").map_or(line_of(node), line_of),
            serves_tests: file.path.split('/').any(|folder| matches!(folder, "Test" | "Testing" | "factories")),
            standing,
            // Whoever uses a trait can call its private methods.
            is_private: is_private && class.is_some_and(|class| class.kind() != "trait_declaration"),
        });
    }
}

/// A parent, an interface or a trait may call its methods, and a container may collect it by them.
fn has_lineage(class: Node<'_>) -> bool {
    let members = class.child_by_field_name("body").map_or(Vec::new(), children);
    children(class)
        .iter()
        .chain(&members)
        .any(|child| matches!(child.kind(), "base_clause" | "class_interface_clause" | "use_declaration"))
}

fn is_exception(class: Node<'_>, file: &Syntax) -> bool {
    file.field(class, "name").ends_with("Exception")
}

fn has_annotated_member(class: Node<'_>, file: &Syntax) -> bool {
    class
        .child_by_field_name("body")
        .is_some_and(|body| children(body).into_iter().any(|member| is_annotated(member, file)))
}

/// An attribute or an annotation, such as a route, may be how a framework finds it.
fn is_annotated(node: Node<'_>, file: &Syntax) -> bool {
    let comment =
        node.prev_sibling().filter(|before| before.kind() == "comment").map_or("", |comment| file.text(comment));
    let is_annotation =
        |tag: &str| tag.starts_with(char::is_uppercase) || tag.starts_with("required") || tag.starts_with("api");
    node.child_by_field_name("attributes").is_some() || comment.split('@').skip(1).any(is_annotation)
}
