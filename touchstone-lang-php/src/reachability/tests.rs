//! Checks the facts of small PHP files, and how their references resolve.

use touchstone_core::language::{
    Definition, DefinitionKind, Facts, LanguageSettings, MemoryFiles, Reachability, Resolver, RootKind,
};

use crate::Php;

/// A tree of files in memory.
#[derive(Default)]
struct Tree {
    files: MemoryFiles,
    settings: LanguageSettings,
}

impl Tree {
    fn with(self, path: &str, source: &str) -> Self {
        Self { files: self.files.with(path, source.trim_start()), ..self }
    }

    fn facts(&self, path: &str) -> Facts {
        Php.facts(path, self.files.source(path))
    }

    fn resolver(&self) -> Box<dyn Resolver + '_> {
        Php.resolver(&self.files, &self.settings).unwrap()
    }

    fn root_kind(&self, path: &str, symbol: &str) -> RootKind {
        let facts = self.facts(path);
        self.resolver().root_kind(&facts, definition(&facts, symbol))
    }

    /// The symbols in the file `to` that the references in the file `from` might mean.
    fn reached(&self, from: &str, to: &str) -> Vec<String> {
        let resolver = self.resolver();
        let from = self.facts(from);
        let to = self.facts(to);
        let mut symbols = Vec::new();
        for definition in &to.definitions {
            let mut namesakes = from.references.iter().filter(|reference| reference.name == definition.name);
            if namesakes.any(|reference| resolver.might_bind(&from, reference, &to, definition)) {
                symbols.push(definition.symbol.clone());
            }
        }
        symbols
    }
}

fn definition<'f>(facts: &'f Facts, symbol: &str) -> &'f Definition {
    facts.definitions.iter().find(|definition| definition.symbol == symbol).expect(symbol)
}

const CART: &str = r"
<?php
namespace Shop\Basket;

class Cart {
    public function __toString() { return ''; }
    public function getSize() { return 0; }
    public function total() { return 0; }
    public function onCheckout() {}
    private function round() { return 0; }
}

function fee() { return 1; }
";

const CALLED_FROM_OUTSIDE: RootKind = RootKind::WithOwner { expected: true };

fn shop() -> Tree {
    Tree::default().with("src/Cart.php", CART)
}

/// The symbols in `CART` that this code might refer to.
fn reached_by(code: &str) -> Vec<String> {
    shop().with("index.php", &format!("<?php {code}")).reached("index.php", "src/Cart.php")
}

#[test]
fn names_are_in_lower_case_and_symbols_are_as_written() {
    let facts = shop().facts("src/Cart.php");
    assert_eq!(facts.module, r"shop\basket");
    assert_eq!(definition(&facts, "Cart").kind, DefinitionKind::Class);
    assert_eq!(definition(&facts, "fee").kind, DefinitionKind::Function);
    let method = definition(&facts, "Cart::getSize");
    assert_eq!(method.name, "getsize");
    assert_eq!(method.owner.as_deref(), Some("cart"));
}

#[test]
fn a_class_is_reached_only_through_its_namespace() {
    let reaching = [
        r"new \Shop\Basket\CART;",
        r"use Shop\Basket\Cart; new Cart;",
        r"use Shop\Basket\{Item, Cart as Trolley}; new Trolley;",
        r"use Shop\Basket; new Basket\Cart;",
        r"namespace Shop; new namespace\Basket\Cart;",
        r"namespace Shop\Basket; /** @var Cart $cart */",
    ];
    for code in reaching {
        assert_eq!(reached_by(code), ["Cart"], "{code}");
    }
    for code in ["new Cart;", r"use Other\Cart; new Cart;", r"use Shop\Basket\Cart;"] {
        assert!(reached_by(code).is_empty(), "{code}");
    }
}

#[test]
fn a_method_is_reached_by_a_call_or_by_a_string_that_is_not_prose() {
    for code in ["$any->total();", "$any?->TOTAL();", "Any::total();", "array_map([$any, 'total'], []);"] {
        assert_eq!(reached_by(code), ["Cart::total"], "{code}");
    }
    for code in ["$any->total;", "total();", "$total = 1;", "echo 'the total is due';"] {
        assert!(reached_by(code).is_empty(), "{code}");
    }
}

#[test]
fn a_template_reaches_whatever_it_spells() {
    let tree = shop().with("views/cart.blade.php", "{{ $basket->total() }}");
    assert_eq!(tree.reached("views/cart.blade.php", "src/Cart.php"), ["Cart::total"]);
}

#[test]
fn an_application_needs_a_caller_for_all_but_conventional_methods() {
    let tree = shop().with("composer.json", r#"{"name": "shop/app", "type": "project"}"#);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart"), RootKind::Referenced);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::total"), RootKind::Referenced);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::getSize"), CALLED_FROM_OUTSIDE);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::__toString"), CALLED_FROM_OUTSIDE);
}

#[test]
fn a_library_keeps_its_public_members_alive() {
    let mut tree = shop().with("composer.json", r#"{"name": "shop/basket"}"#);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::total"), RootKind::Root);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::round"), RootKind::Referenced);

    tree.settings.library = Some(false);
    assert_eq!(tree.root_kind("src/Cart.php", "Cart::total"), RootKind::Referenced);
}

#[test]
fn what_a_framework_may_find_needs_no_caller() {
    let source = r"
<?php
class OrderController {
    public function show() {}
    private function helper() {}
}
class Page {
    #[Route('/')]
    public function home() {}
}
class Report extends Base {}
class SoldOutException extends Exception {}
";
    let tree = Tree::default().with("a.php", source);
    assert_eq!(tree.root_kind("a.php", "OrderController"), RootKind::Root);
    assert_eq!(tree.root_kind("a.php", "OrderController::show"), CALLED_FROM_OUTSIDE);
    assert_eq!(tree.root_kind("a.php", "OrderController::helper"), RootKind::Referenced);
    assert_eq!(tree.root_kind("a.php", "Page"), RootKind::Root);
    assert_eq!(tree.root_kind("a.php", "Page::home"), CALLED_FROM_OUTSIDE);
    assert_eq!(tree.root_kind("a.php", "Report"), RootKind::Root);
    assert_eq!(tree.root_kind("a.php", "SoldOutException"), RootKind::Referenced);
}

#[test]
fn a_class_that_calls_by_a_computed_name_keeps_only_its_own_methods_alive() {
    let source = r"
<?php
class Router {
    private function home() {}
    public function run($action) { $this->$action(); }
}
class Bag {
    private function unused() {}
    public function read($key) { return $this->$key; }
}
";
    let tree = Tree::default().with("a.php", source);
    assert_eq!(tree.root_kind("a.php", "Router::home"), CALLED_FROM_OUTSIDE);
    assert_eq!(tree.root_kind("a.php", "Bag::unused"), RootKind::Referenced);
}

#[test]
fn a_computed_name_spares_what_it_could_spell() {
    let source = r"
<?php
$method = 'on' . $event;
$class = 'Shop\\Basket\\' . $name;
";
    let tree = shop().with("index.php", source);
    let facts = tree.facts("src/Cart.php");
    let resolver = tree.resolver();
    let spares = |symbol| resolver.spares(&facts, definition(&facts, symbol)).unwrap();
    assert!(spares("Cart::onCheckout"));
    assert!(spares("Cart"));
    assert!(!spares("Cart::total"));
}
