//! Collects the definitions and references of one file.
//!
//! `func Total() int { return tax.Rate() + fee() }` defines `Total`. From that definition it refers to `Rate`,
//! qualified by the word `tax`, and to the bare names `int`, `tax` and `fee`. The resolver decides what each means.

use std::collections::HashSet;

use touchstone_core::language::text::words;
use touchstone_core::language::{
    Definition, DefinitionKind, Facts, Import, Node, Qualifier, Reference, RootKind, Step, Syntax, folder_of, line_of,
    walk,
};

use super::scopes::Locals;
use crate::syntax::nodes::{is_exported, items, package_name, receiver_type, specs, statements, symbol};

/// Folders named like these hold helpers for the tests of other packages, which cannot import a `_test.go` file.
const HELPER_PREFIXES: [&str; 10] =
    ["testutil", "testhelp", "testkit", "testenv", "testsupport", "testserver", "mock", "fake", "stub", "fixture"];
const HELPER_SUFFIXES: [&str; 8] = ["test", "tests", "testing", "testutil", "mock", "mocks", "fake", "fakes"];
const WORDS_THAT_END_IN_TEST: [&str; 3] = ["latest", "attest", "contest"];

pub(super) fn of_source(file: &Syntax) -> Facts {
    let mut reader = Reader::new(file);
    let root = file.tree.root_node();
    for node in root.named_children(&mut root.walk()) {
        reader.read_top_level(node);
    }
    let mut facts = reader.facts;
    // Any word in code that does not parse might be a reference.
    for broken in &file.broken {
        facts.references.extend(Reference::each_word(&file.source[broken.range.clone()], &Qualifier::Unknown));
    }
    if serves_tests(&facts) {
        for definition in &mut facts.definitions {
            definition.serves_tests = true;
        }
    }
    facts
}

/// Takes every word of an assembly file for a reference. Assembly writes the function `add` as `·add`.
pub(super) fn of_assembly(path: &str, source: &[u8]) -> Facts {
    let text = String::from_utf8_lossy(source).replace('·', " ");
    let references = Reference::each_word(text.as_bytes(), &Qualifier::Bare);
    Facts { path: path.into(), references, ..Facts::default() }
}

fn serves_tests(facts: &Facts) -> bool {
    let imports_testing = facts.imports.iter().any(|import| matches!(&*import.target, "testing" | "net/http/httptest"));
    imports_testing || folder_of(&facts.path).split('/').any(is_helper_folder)
}

fn is_helper_folder(name: &str) -> bool {
    let has_prefix = HELPER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let has_suffix = HELPER_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
    has_prefix || (has_suffix && !WORDS_THAT_END_IN_TEST.contains(&name))
}

struct Reader<'t> {
    file: &'t Syntax,
    facts: Facts,
    /// The index of the definition that is being read. `None` in a declaration that is always alive.
    current_definition: Option<usize>,
    locals: Locals<'t>,
    /// The references that the current declaration has already made.
    seen: HashSet<(&'t str, Qualifier)>,
}

impl<'t> Reader<'t> {
    fn new(file: &'t Syntax) -> Self {
        let module = package_name(file).unwrap_or_default().to_owned();
        let facts = Facts { path: file.path.clone(), module, broken: file.broken.clone(), ..Facts::default() };
        Self { file, facts, current_definition: None, locals: Locals::default(), seen: HashSet::new() }
    }

    fn read_top_level(&mut self, node: Node<'t>) {
        match node.kind() {
            "package_clause" => {}
            "import_declaration" => {
                for spec in specs(node) {
                    self.facts.imports.push(import(spec, self.file));
                }
            }
            "function_declaration" => self.read_definition(node, DefinitionKind::Function),
            "method_declaration" => self.read_definition(node, DefinitionKind::Method),
            "type_declaration" => {
                for spec in specs(node) {
                    if spec.kind() == "type_spec" {
                        self.read_definition(spec, DefinitionKind::Link);
                    } else {
                        // An alias shares its methods with a type that syntax cannot follow, so it is always alive.
                        self.read_references(spec, None);
                    }
                }
            }
            _ => self.read_references(node, None),
        }
    }

    fn read_definition(&mut self, node: Node<'t>, kind: DefinitionKind) {
        let index = self.facts.definitions.len();
        self.facts.definitions.push(definition(node, kind, self.file));
        self.read_references(node, Some(index));
    }

    fn read_references(&mut self, declaration: Node<'t>, definition: Option<usize>) {
        self.current_definition = definition;
        self.locals.clear();
        self.seen.clear();
        walk(declaration, |step| self.visit(step));
    }

    /// Returns whether to visit the node's children too.
    fn visit(&mut self, step: Step<'t, '_>) -> bool {
        let node = step.node;
        let file = self.file;
        match step.kind {
            "identifier" | "type_identifier" => {
                if !self.locals.contains(node, file) && !is_declared_name_or_key(step) {
                    self.refer(file.text(node), Qualifier::Bare);
                }
            }
            "selector_expression" => {
                let qualifier = self.qualifier(node.child_by_field_name("operand"));
                self.refer(file.field(node, "field"), qualifier);
            }
            "qualified_type" => {
                let qualifier = self.qualifier(node.child_by_field_name("package"));
                self.refer(file.field(node, "name"), qualifier);
                return false;
            }
            // A method that an interface lists is needed even if nothing calls it.
            "method_elem" => self.keep_alive(file.field(node, "name").as_bytes(), &Qualifier::Member),
            // A method's receiver does not keep its own type alive.
            "parameter_list" if step.parent_kind() == "method_declaration" => return !step.is_field("receiver"),
            "comment" => self.read_directive(node),
            "call_expression" => self.read_lookup_by_name(node),
            "interpreted_string_literal" | "raw_string_literal" => return false,
            _ => self.locals.declare(step, file),
        }
        true
    }

    /// Adds a reference from the current definition.
    fn refer(&mut self, name: &'t str, qualifier: Qualifier) {
        if self.seen.insert((name, qualifier.clone())) {
            self.facts.references.push(Reference { name: name.to_owned(), qualifier, from: self.current_definition });
        }
    }

    /// Adds a reference for each word of a text. These count whether or not the current definition is alive.
    fn keep_alive(&mut self, text: &[u8], qualifier: &Qualifier) {
        self.facts.references.extend(Reference::each_word(text, qualifier));
    }

    /// How the `operand` of `operand.name` qualifies the name. Only a word that is not local can be a package.
    fn qualifier(&self, operand: Option<Node<'t>>) -> Qualifier {
        match operand {
            Some(word) if word.kind().ends_with("identifier") && !self.locals.contains(word, self.file) => {
                Qualifier::Word(self.file.text(word).to_owned())
            }
            _ => Qualifier::Member,
        }
    }

    /// The linker, cgo and code generators use the functions that these comments name.
    fn read_directive(&mut self, comment: Node<'t>) {
        let file = self.file;
        let Some((directive, arguments)) = file.text(comment).split_once([' ', '\t']) else { return };
        match directive {
            "//go:linkname" | "//go:generate" => self.keep_alive(arguments.as_bytes(), &Qualifier::Unknown),
            "//export" => self.keep_alive(arguments.as_bytes(), &Qualifier::Bare),
            // Its argument is the name that the host sees. What it exports is the next function.
            "//go:wasmexport" => {
                if let Some(name) = first_function_name(&file.source[comment.start_byte()..]) {
                    self.keep_alive(name, &Qualifier::Bare);
                }
            }
            _ => {}
        }
    }

    /// Plugins and reflection find things by a name in a string.
    fn read_lookup_by_name(&mut self, call: Node<'t>) {
        let callee = self.file.field(call, "function");
        if (callee.ends_with(".Lookup") || callee.ends_with(".MethodByName"))
            && let [name] = items(call, "arguments")[..]
            && name.kind().ends_with("string_literal")
        {
            self.refer(unquoted(self.file.text(name)), Qualifier::Unknown);
        }
    }
}

fn import(spec: Node<'_>, file: &Syntax) -> Import {
    let target = unquoted(file.field(spec, "path")).to_owned();
    let alias = spec.child_by_field_name("name").map(|name| file.text(name).to_owned());
    Import { target, alias }
}

fn definition(node: Node<'_>, kind: DefinitionKind, file: &Syntax) -> Definition {
    let name = file.field(node, "name");
    let owner = if is_marker_method(node, file) { None } else { receiver_type(node, file) };
    Definition {
        name: name.to_owned(),
        symbol: symbol(node, file),
        kind,
        owner: owner.map(str::to_owned),
        range: node.byte_range(),
        line: line_of(node),
        serves_tests: false,
        is_private: !is_exported(name),
        root_kind: RootKind::Referenced,
    }
}

/// A method such as `func (Circle) isShape() {}`, which only makes its type a member of an interface. It is needed as
/// long as the interface lists it, even if nothing uses its type.
fn is_marker_method(method: Node<'_>, file: &Syntax) -> bool {
    !is_exported(file.field(method, "name"))
        && method.child_by_field_name("body").is_some_and(|body| statements(body).is_empty())
}

/// Whether an identifier is being declared, or is the key in `T{key: value}`. A key is never a function or a type.
fn is_declared_name_or_key(identifier: Step<'_, '_>) -> bool {
    match identifier.parent_kind() {
        "function_declaration" | "type_spec" | "type_alias" => identifier.is_field("name"),
        "parameter_declaration" | "variadic_parameter_declaration" | "type_parameter_declaration" => {
            identifier.kind == "identifier"
        }
        "literal_element" => identifier.up().is_some_and(|element| element.is_field("key")),
        _ => false,
    }
}

/// The word after the first `func` in a text.
fn first_function_name(text: &[u8]) -> Option<&[u8]> {
    let (_, name) = words(text).skip_while(|(_, word)| *word != b"func").nth(1)?;
    Some(name)
}

fn unquoted(string: &str) -> &str {
    string.trim_matches(['"', '`'])
}
