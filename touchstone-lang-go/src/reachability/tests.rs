//! Checks the facts of small Go files, and how their references resolve.

use touchstone_core::language::{
    Definition, DefinitionKind, Facts, LanguageSettings, MemoryFiles, Reachability, Resolver, RootKind,
};

use super::facts::of_source;
use crate::Go;
use crate::syntax::sample;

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
        Go.facts(path, self.files.source(path))
    }

    fn resolver(&self) -> Box<dyn Resolver + '_> {
        Go.resolver(&self.files, &self.settings).unwrap()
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
package cart

type Cart struct{}

func New() Cart { return Cart{} }
func (c *Cart) Total() int { return 0 }
func (c *Cart) round() int { return 0 }
func (Cart) isItem() {}
func fee() int { return 1 }
func init() {}
";

fn shop() -> Tree {
    Tree::default().with("go.mod", "module example.com/shop").with("cart/cart.go", CART)
}

fn mentions_f(code: &str) -> bool {
    of_source(&sample(code)).references.iter().any(|reference| reference.name == "f")
}

#[test]
fn a_local_hides_a_function_only_in_its_scope() {
    let hidden = [
        "func g(f int) { _ = f }",
        "func g() { f := 1; _ = f }",
        "var _ = T{f: 1}",
        "func g() { for f := range x { f() } }",
    ];
    for code in hidden {
        assert!(!mentions_f(code), "{code}");
    }
    let visible = [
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
    ];
    for code in visible {
        assert!(mentions_f(code), "{code}");
    }
}

#[test]
fn directives_and_lookups_are_references_but_other_text_is_not() {
    let exported_to_wasm = r"
//go:wasmexport add
func f() {}
";
    assert!(mentions_f(exported_to_wasm));
    assert!(mentions_f("//export f"));
    assert!(mentions_f("//go:linkname f runtime.g"));
    assert!(mentions_f(r#"func g() { v.MethodByName("f") }"#));
    assert!(!mentions_f("// see f"));
    assert!(!mentions_f(r#"func g() { print("f") }"#));
}

#[test]
fn a_method_belongs_to_its_type_unless_it_is_a_marker() {
    let facts = shop().facts("cart/cart.go");
    assert_eq!(facts.module, "cart");
    assert_eq!(definition(&facts, "Cart").kind, DefinitionKind::Link);
    assert_eq!(definition(&facts, "New").kind, DefinitionKind::Function);
    assert_eq!(definition(&facts, "Cart.Total").owner.as_deref(), Some("Cart"));
    assert_eq!(definition(&facts, "Cart.isItem").owner, None);
}

#[test]
fn a_receiver_is_not_a_reference_to_its_type() {
    let facts = shop().facts("cart/cart.go");
    let mentions = facts.references.iter().filter(|reference| reference.name == "Cart");
    let users: Vec<_> = mentions.map(|reference| &facts.definitions[reference.from.unwrap()].symbol).collect();
    assert_eq!(users, ["New"]);
}

#[test]
fn code_in_a_helper_folder_serves_tests() {
    let serves_tests = |path| Tree::default().with(path, CART).facts(path).definitions[0].serves_tests;
    assert!(serves_tests("carttest/cart.go"));
    assert!(serves_tests("mocks/cart/cart.go"));
    assert!(!serves_tests("latest/cart.go"));
}

#[test]
fn only_what_outside_code_can_call_is_a_root() {
    let mut tree = shop().with("internal/cart/cart.go", CART);
    assert_eq!(tree.root_kind("cart/cart.go", "New"), RootKind::Root);
    assert_eq!(tree.root_kind("cart/cart.go", "fee"), RootKind::Referenced);
    assert_eq!(tree.root_kind("cart/cart.go", "Cart.Total"), RootKind::WithOwner { expected: true });
    assert_eq!(tree.root_kind("cart/cart.go", "Cart.round"), RootKind::Referenced);
    assert_eq!(tree.root_kind("internal/cart/cart.go", "New"), RootKind::Referenced);
    assert_eq!(tree.root_kind("internal/cart/cart.go", "Cart.Total"), RootKind::WithOwner { expected: false });

    tree.settings.library = Some(false);
    assert_eq!(tree.root_kind("cart/cart.go", "New"), RootKind::Referenced);
    assert_eq!(tree.root_kind("cart/cart.go", "init"), RootKind::Root);
}

#[test]
fn another_package_reaches_exported_names_through_its_import() {
    let main = r#"
package main

import basket "example.com/shop/cart"

func main() {
    c := basket.New()
    c.Total()
    c.round()
    fee()
}
"#;
    let tree = shop().with("main.go", main).with("old/cart/cart.go", CART);
    assert_eq!(tree.reached("main.go", "cart/cart.go"), ["New", "Cart.Total"]);
    // The type of `c` is unknown, so any exported method of that name is reached.
    assert_eq!(tree.reached("main.go", "old/cart/cart.go"), ["Cart.Total"]);
}

#[test]
fn a_dot_import_makes_bare_names_reach_a_package() {
    let main = r#"
package main

import . "example.com/shop/cart"

func main() { New() }
"#;
    assert_eq!(shop().with("main.go", main).reached("main.go", "cart/cart.go"), ["New"]);
}

#[test]
fn assembly_reaches_the_package_in_its_folder() {
    let tree = shop().with("cart/fee.s", "CALL ·fee(SB)").with("other/fee.s", "CALL ·fee(SB)");
    assert_eq!(tree.reached("cart/fee.s", "cart/cart.go"), ["fee"]);
    assert!(tree.reached("other/fee.s", "cart/cart.go").is_empty());
}

#[test]
fn a_file_that_never_spells_an_import_path_cannot_refer_to_that_package() {
    let tree = shop();
    let cart = tree.facts("cart/cart.go");
    let resolver = tree.resolver();
    assert!(resolver.might_refer("main.go", br#"import "example.com/shop/cart""#, &cart));
    assert!(resolver.might_refer("cart/other.go", b"package cart", &cart));
    assert!(!resolver.might_refer("main.go", br#"import "fmt""#, &cart));
}
