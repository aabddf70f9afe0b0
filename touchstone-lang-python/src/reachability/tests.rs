//! The facts of small files, and how they resolve in a tree that is held in memory.

use touchstone_core::language::{Definition, Facts, LanguageSettings, MemoryFiles, Qualifier, Reachability, RootKind};

use crate::Python;

const EXPECTED_OF_OWNER: RootKind = RootKind::WithOwner { expected: true };

struct Tree(MemoryFiles);

impl Tree {
    fn of(files: &[(&'static str, &'static str)]) -> Self {
        Self(files.iter().fold(MemoryFiles::default(), |all, (path, source)| all.with(path, source)))
    }

    fn root_kind(&self, path: &str, symbol: &str) -> RootKind {
        let resolver = Python.resolver(&self.0, &LanguageSettings::default()).unwrap();
        let file = Python.facts(path, self.0.source(path));
        resolver.root_kind(&file, definition(&file, symbol))
    }

    fn spares(&self, path: &str, symbol: &str) -> bool {
        let resolver = Python.resolver(&self.0, &LanguageSettings::default()).unwrap();
        let file = Python.facts(path, self.0.source(path));
        resolver.spares(&file, definition(&file, symbol)).unwrap()
    }
}

fn facts(path: &str, source: &str) -> Facts {
    Python.facts(path, source.as_bytes().into())
}

fn definition<'f>(file: &'f Facts, symbol: &str) -> &'f Definition {
    file.definitions.iter().find(|definition| definition.symbol == symbol).unwrap()
}

/// Each reference as `from -> name`. A member of any value is `*.name`, and a word that may mean anything is `?name`.
fn references(file: &Facts) -> Vec<String> {
    let mut described = Vec::new();
    for reference in &file.references {
        let from = reference.from.map_or("module", |index| &file.definitions[index].symbol);
        let qualifier = match &reference.qualifier {
            Qualifier::Bare => String::new(),
            Qualifier::Word(module) => format!("{module}."),
            Qualifier::Member => "*.".to_owned(),
            Qualifier::Unknown => "?".to_owned(),
        };
        described.push(format!("{from} -> {qualifier}{}", reference.name));
    }
    described
}

#[test]
fn a_reference_is_qualified_by_the_import_that_it_goes_through() {
    let source = r"
from .cart import total
import shop.tax as tax

def bill(order):
    return total(order) + tax.rate() + order.fee()
";
    let expected =
        ["import total -> shop.cart.total", "bill -> total", "bill -> shop.tax.rate", "bill -> tax", "bill -> *.fee"];
    assert_eq!(references(&facts("shop/bill.py", source)), expected);
}

#[test]
fn a_string_refers_to_code_unless_it_is_a_sentence_or_a_docstring() {
    let source = r#"
"""documented"""
__all__ = ["exported"]
HANDLER = "jobs.run"
MESSAGE = "nothing to run here"
"#;
    assert_eq!(references(&facts("a.py", source)), ["module -> exported", "module -> ?jobs", "module -> ?run"]);
}

#[test]
fn what_a_framework_or_a_protocol_may_call_needs_no_reference() {
    let source = r#"
from a import exported as exported, used

@app.route("/")
def index(): ...

@functools.cache
def cached(): ...

class Cart:
    def __len__(self): ...
    def total(self): ...

class Order(models.Model):
    def save(self): ...

class Old(object): ...
class Colour(enum.Enum): ...
"#;
    let file = facts("a.py", source);
    let root_kind = |symbol| definition(&file, symbol).root_kind;
    for symbol in ["import exported", "index", "Order"] {
        assert_eq!(root_kind(symbol), RootKind::Root, "{symbol}");
    }
    for symbol in ["Cart.__len__", "Order.save"] {
        assert_eq!(root_kind(symbol), EXPECTED_OF_OWNER, "{symbol}");
    }
    for symbol in ["import used", "cached", "Cart", "Cart.total", "Old", "Colour"] {
        assert_eq!(root_kind(symbol), RootKind::Referenced, "{symbol}");
    }
}

#[test]
fn a_name_binds_only_to_what_its_qualifier_allows() {
    let source = r"
def total(): ...

class Cart:
    def total(self): ...
";
    let cart = facts("src/shop/cart.py", source);
    let tree = Tree::of(&[]);
    let resolver = Python.resolver(&tree.0, &LanguageSettings::default()).unwrap();
    let meanings = |code: &str| {
        let from = facts("main.py", code);
        let reference = from.references.iter().find(|reference| reference.name == "total").unwrap();
        let mut symbols = vec!["total", "Cart.total"];
        symbols.retain(|symbol| resolver.might_bind(&from, reference, &cart, definition(&cart, symbol)));
        symbols
    };
    assert_eq!(meanings("from shop.cart import total"), ["total", "Cart.total"]);
    assert_eq!(meanings("from hop.cart import total"), ["Cart.total"]);
    assert_eq!(meanings("self.total()"), ["Cart.total"]);
    assert_eq!(meanings("anything.total()"), ["total", "Cart.total"]);
    assert!(meanings("total()").is_empty());
}

#[test]
fn only_the_public_names_that_a_library_ships_need_no_caller() {
    let source = r"
def public(): ...
def _private(): ...

class _Handle:
    def method(self): ...
";
    let mut tree = Tree::of(&[
        ("pyproject.toml", "[build-system]"),
        ("shop/api.py", source),
        ("shop/_inner.py", source),
        ("scripts/release.py", source),
    ]);
    assert_eq!(tree.root_kind("shop/api.py", "public"), RootKind::Root);
    assert_eq!(tree.root_kind("shop/api.py", "_Handle.method"), EXPECTED_OF_OWNER);
    assert_eq!(tree.root_kind("shop/api.py", "_private"), RootKind::Referenced);
    assert_eq!(tree.root_kind("shop/_inner.py", "public"), RootKind::Referenced);
    assert_eq!(tree.root_kind("scripts/release.py", "public"), RootKind::Referenced);

    tree.0 = tree.0.with("manage.py", "");
    assert_eq!(tree.root_kind("shop/api.py", "public"), RootKind::Referenced);
}

#[test]
fn a_computed_name_or_a_star_import_spares_what_it_may_reach() {
    let nodes = r"
class Printer:
    def visit_name(self): ...
    def leave_name(self): ...
";
    let helpers = r"
def public(): ...
def _private(): ...
";
    let main = r#"
from .helpers import *

getattr(printer, "visit_" + kind)()
"#;
    let tree = Tree::of(&[("app/nodes.py", nodes), ("app/helpers.py", helpers), ("app/main.py", main)]);
    assert!(tree.spares("app/nodes.py", "Printer.visit_name"));
    assert!(!tree.spares("app/nodes.py", "Printer.leave_name"));
    assert!(tree.spares("app/helpers.py", "public"));
    assert!(!tree.spares("app/helpers.py", "_private"));
}
