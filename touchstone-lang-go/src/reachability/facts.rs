//! The definitions and references of one file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Import, Node, Qualifier, Reference, Standing, Step, Syntax, folder_of, line_of,
    walk,
};

use crate::syntax::nodes::{
    CHOICES, CLAUSES, FUNCTIONS, declared, is_exported, items, package_name, receiver_type, specs, statements, symbol,
};
use touchstone_core::language::text::words;

/// Folders named like these hold code for tests in other packages, which Go does not let them share otherwise.
const HELPER_PREFIXES: [&str; 10] =
    ["testutil", "testhelp", "testkit", "testenv", "testsupport", "testserver", "mock", "fake", "stub", "fixture"];
const HELPER_SUFFIXES: [&str; 8] = ["test", "tests", "testing", "testutil", "mock", "mocks", "fake", "fakes"];

pub fn of_source(file: &Syntax) -> Facts {
    let module = package_name(file).map_or("", |name| file.text(name)).to_owned();
    let facts = Facts { path: file.path.clone(), module, broken: file.broken.clone(), ..Facts::default() };
    let mut reader = Reader { file, facts, from: None, locals: HashMap::new(), seen: HashSet::new() };
    let root = file.tree.root_node();
    for node in root.named_children(&mut root.walk()) {
        match node.kind() {
            "package_clause" => {}
            "import_declaration" => reader.facts.imports.extend(specs(node).into_iter().map(|spec| import(spec, file))),
            "function_declaration" => reader.read(node, Some(DefinitionKind::Function)),
            "method_declaration" => reader.read(node, Some(DefinitionKind::Method)),
            // An alias shares its methods with a type that syntax cannot follow, so it is left as always alive.
            "type_declaration" => specs(node)
                .into_iter()
                .for_each(|spec| reader.read(spec, (spec.kind() == "type_spec").then_some(DefinitionKind::Link))),
            _ => reader.read(node, None),
        }
    }
    let mut facts = reader.facts;
    for broken in &file.broken {
        facts.references.extend(Reference::each_word(&file.source[broken.range.clone()], &Qualifier::Unknown));
    }
    if serves_tests(&facts) {
        facts.definitions.iter_mut().for_each(|definition| definition.serves_tests = true);
    }
    facts
}

pub fn of_assembly(path: &str, source: &[u8]) -> Facts {
    let text = String::from_utf8_lossy(source).replace('·', " ");
    let references = Reference::each_word(text.as_bytes(), &Qualifier::Bare);
    Facts { path: path.to_owned(), references, ..Facts::default() }
}

fn import(spec: Node<'_>, file: &Syntax) -> Import {
    let alias = spec.child_by_field_name("name").map(|name| file.text(name).to_owned());
    Import { target: file.field(spec, "path").trim_matches(['"', '`']).to_owned(), alias }
}

/// A method that only makes its type a member of an interface. It is needed as long as the interface names it.
fn is_marker(method: Node<'_>, file: &Syntax) -> bool {
    !is_exported(file.field(method, "name"))
        && method.child_by_field_name("body").is_some_and(|body| statements(body).is_empty())
}

fn serves_tests(facts: &Facts) -> bool {
    let is_helper = |folder: &str| {
        HELPER_PREFIXES.iter().any(|prefix| folder.starts_with(prefix))
            || (HELPER_SUFFIXES.iter().any(|suffix| folder.ends_with(suffix))
                && !matches!(folder, "latest" | "attest" | "contest"))
    };
    let imports_testing = facts.imports.iter().any(|import| matches!(&*import.target, "testing" | "net/http/httptest"));
    imports_testing || folder_of(&facts.path).split('/').any(is_helper)
}

struct Reader<'t> {
    file: &'t Syntax,
    facts: Facts,
    from: Option<usize>,
    /// Where each local name of the current declaration hides a namesake.
    locals: HashMap<&'t str, Vec<Range<usize>>>,
    /// The references that the current declaration has already made.
    seen: HashSet<(&'t str, Qualifier)>,
}

impl<'t> Reader<'t> {
    fn read(&mut self, node: Node<'t>, kind: Option<DefinitionKind>) {
        let file = self.file;
        self.from = kind.map(|_| self.facts.definitions.len());
        self.facts.definitions.extend(kind.map(|kind| Definition {
            name: file.field(node, "name").to_owned(),
            symbol: symbol(node, file),
            kind,
            owner: receiver_type(node, file).filter(|_| !is_marker(node, file)).map(str::to_owned),
            range: node.byte_range(),
            line: line_of(node),
            serves_tests: false,
            is_private: !is_exported(file.field(node, "name")),
            standing: Standing::Referenced,
        }));
        self.locals.clear();
        self.seen.clear();
        walk(node, |step| self.visit(step));
    }

    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let (node, file) = (step.node, self.file);
        match step.kind {
            "identifier" | "type_identifier" if !self.is_local(node) && !is_only_a_name(step) => {
                self.refer(file.text(node), Qualifier::Bare);
            }
            "selector_expression" => self.select(node.child_by_field_name("operand"), file.field(node, "field")),
            "qualified_type" => {
                self.select(node.child_by_field_name("package"), file.field(node, "name"));
                return false;
            }
            // A method that only satisfies an interface is needed although nothing calls it.
            "method_elem" => self
                .facts
                .references
                .extend(Reference::each_word(file.field(node, "name").as_bytes(), &Qualifier::Member)),
            // A method does not keep its own type alive.
            "parameter_list" if step.parent_kind() == "method_declaration" => return !step.is_field("receiver"),
            "comment" => self.directive(file.text(node)),
            "call_expression" => self.lookup(node),
            "interpreted_string_literal" | "raw_string_literal" => return false,
            _ => self.declare(step),
        }
        true
    }

    fn refer(&mut self, name: &'t str, qualifier: Qualifier) {
        if self.seen.insert((name, qualifier.clone())) {
            self.facts.references.push(Reference { name: name.to_owned(), qualifier, from: self.from });
        }
    }

    fn select(&mut self, operand: Option<Node<'t>>, name: &'t str) {
        let word = operand.filter(|word| word.kind().ends_with("identifier") && !self.is_local(*word));
        self.refer(name, word.map_or(Qualifier::Member, |word| Qualifier::Word(self.file.text(word).to_owned())));
    }

    fn is_local(&self, word: Node<'t>) -> bool {
        self.locals
            .get(self.file.text(word))
            .is_some_and(|scopes| scopes.iter().any(|s| s.contains(&word.start_byte())))
    }

    fn declare(&mut self, step: Step<'t, '_>) {
        let names = declared(step.node);
        if names.is_empty() {
            return;
        }
        let opens_scope = |kind: &str| {
            matches!(kind, "block" | "if_statement" | "for_statement")
                || CHOICES.contains(&kind)
                || CLAUSES.contains(&kind)
        };
        let node = step.node;
        let scope = match step.kind {
            kind if FUNCTIONS.contains(&kind) => node.child_by_field_name("body").map(|body| body.byte_range()),
            "type_switch_statement" => node.child_by_field_name("value").map(|value| value.end_byte()..node.end_byte()),
            _ => step
                .ancestors
                .iter()
                .rfind(|outer| opens_scope(outer.kind()))
                .map(|outer| node.end_byte()..outer.end_byte()),
        };
        for name in names {
            self.locals
                .entry(self.file.text(name))
                .or_default()
                .extend([name.byte_range()].into_iter().chain(scope.clone()));
        }
    }

    /// The linker, cgo and generators use the names in these comments.
    fn directive(&mut self, comment: &'t str) {
        let (verb, rest) = comment.split_once([' ', '\t']).unwrap_or_default();
        let qualifier = match verb {
            "//go:linkname" | "//go:generate" => Qualifier::Unknown,
            "//export" => Qualifier::Bare,
            "//go:wasmexport" => {
                let after = &self.file.source[comment.as_ptr().addr() - self.file.source.as_ptr().addr()..];
                let name = words(after).skip_while(|(_, word)| *word != b"func").nth(1).unwrap_or_default().1;
                return self.facts.references.extend(Reference::each_word(name, &Qualifier::Bare));
            }
            _ => return,
        };
        self.facts.references.extend(Reference::each_word(rest.as_bytes(), &qualifier));
    }

    /// Plugins and reflection find things by a name in a string.
    fn lookup(&mut self, call: Node<'t>) {
        let callee = self.file.field(call, "function");
        if (callee.ends_with(".Lookup") || callee.ends_with(".MethodByName"))
            && let [name] = items(call, "arguments")[..]
            && name.kind().ends_with("string_literal")
        {
            self.refer(self.file.text(name).trim_matches(['"', '`']), Qualifier::Unknown);
        }
    }
}

/// A name that is being declared, or a key, which is never a function or a type.
fn is_only_a_name(step: Step<'_, '_>) -> bool {
    match step.parent_kind() {
        "function_declaration" | "type_spec" | "type_alias" => step.is_field("name"),
        "parameter_declaration" | "variadic_parameter_declaration" | "type_parameter_declaration" => {
            step.kind == "identifier"
        }
        "literal_element" => step.up().is_some_and(|element| element.is_field("key")),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample;

    fn mentions_f(code: &str) -> bool {
        of_source(&sample(code)).references.iter().any(|reference| reference.name == "f")
    }

    #[test]
    fn a_local_hides_a_function_only_in_its_scope() {
        for code in [
            "func g(f int) { _ = f }",
            "func g() { f := 1; _ = f }",
            "var _ = T{f: 1}",
            "func g() { for f := range x { f() } }",
        ] {
            assert!(!mentions_f(code), "{code}");
        }
        let uses = [
            "func g() { f := f(); _ = f }",
            "func g() { { f := 1; _ = f }; f() }",
            "func g() { if f := 1; f > 0 {}; f() }",
            "func g() { switch f := f().(type) {} }",
            "func g() { switch { case a: f := 1; _ = f; default: f() } }",
            "func g(h func(f int)) { f() }",
            "func g(f f) {}",
            "func g() { for _, f := range f() { _ = f } }",
            "func g() { f[int](1) }",
            "var _ = T{g: f}",
            "//go:wasmexport add\nfunc f() {}",
        ];
        for code in uses {
            assert!(mentions_f(code), "{code}");
        }
    }
}
