//! Works out which full names a name in the source may stand for.
//!
//! In the namespace `App`, after `use Shop\Cart`, the name `Cart` may be `shop\cart`, `app\cart` or `cart`. PHP picks
//! one by whether a class or a function is meant and which of them exist. Here all are kept.

use std::collections::HashMap;

use touchstone_core::language::{Step, Syntax, children};

use crate::syntax::nodes::{child_of_kind, enclosing};

/// The namespace and the imports that are in effect at one place in a file, in lower case.
#[derive(Default)]
pub(super) struct NameScope {
    pub namespace: String,
    /// The full names that each imported name may stand for. A class and a function can share a name.
    imports: HashMap<String, Vec<String>>,
}

impl NameScope {
    /// Adds one clause of a `use` statement.
    pub(super) fn import(&mut self, clause: Step<'_, '_>, file: &Syntax) {
        let Some(&name) = children(clause.node).first() else { return };
        let written = file.text(name);
        let full_name = match group_prefix(clause, file) {
            Some(prefix) => format!("{prefix}\\{written}"),
            None => written.to_owned(),
        };
        let local_name = match clause.node.child_by_field_name("alias") {
            Some(alias) => file.text(alias),
            None => written.rsplit('\\').next().unwrap_or(written),
        };
        let full_names = self.imports.entry(local_name.to_lowercase()).or_default();
        full_names.push(full_name.trim_start_matches('\\').to_lowercase());
    }

    /// Each full name that a name may stand for, in lower case. Some have a leading backslash.
    pub(super) fn full_names(&self, written: &str) -> Vec<String> {
        let written = written.to_lowercase();
        let (first_part, rest) = written.split_at(written.find('\\').unwrap_or(written.len()));
        let mut full_names = Vec::new();
        if first_part.is_empty() {
            // A name that starts with a backslash is already full.
            full_names.push(written.clone());
        } else if first_part == "namespace" {
            full_names.push(format!("{}{rest}", self.namespace));
        } else {
            for imported in self.imports.get(first_part).into_iter().flatten() {
                full_names.push(format!("{imported}{rest}"));
            }
            full_names.push(format!("{}\\{written}", self.namespace));
        }
        // A function that its namespace lacks is looked for in the global one.
        if rest.is_empty() {
            full_names.push(written);
        }
        full_names
    }
}

/// The `Shop` of `use Shop\{Cart, Item}`.
fn group_prefix<'t>(clause: Step<'_, '_>, file: &'t Syntax) -> Option<&'t str> {
    if clause.parent_kind() != "namespace_use_group" {
        return None;
    }
    let declaration = enclosing(clause, &["namespace_use_declaration"])?;
    Some(file.text(child_of_kind(declaration, "namespace_name")?))
}
