//! Describes a class, function or method, and says from its own text whether outside code may call it.

use touchstone_core::language::{Definition, DefinitionKind, Node, RootKind, Step, Syntax, children, line_of};

use super::conventions::{calls_by_computed_name, is_called_by_convention, is_found_by_scanning};
use crate::syntax::nodes::{CLASSES, comment_before, enclosing, symbol};

/// Folders in which a project ships helpers for tests.
const TEST_SUPPORT_FOLDERS: [&str; 3] = ["Test", "Testing", "factories"];

/// Describes the definitions of one file, which it must be given in source order.
pub(super) struct DefinitionReader<'t> {
    file: &'t Syntax,
    /// Whether the latest class calls its methods by computed names. It is found once, for all its methods.
    class_computes_names: bool,
}

impl<'t> DefinitionReader<'t> {
    pub(super) fn new(file: &'t Syntax) -> Self {
        Self { file, class_computes_names: false }
    }

    pub(super) fn read(&mut self, step: Step<'_, '_>) -> Definition {
        let file = self.file;
        let node = step.node;
        let owner = enclosing(step, &CLASSES);
        let kind = if CLASSES.contains(&step.kind) {
            self.class_computes_names = calls_by_computed_name(file.text(node));
            DefinitionKind::Class
        } else if owner.is_some() {
            DefinitionKind::Method
        } else {
            DefinitionKind::Function
        };
        let root_kind = match owner {
            Some(class) if self.may_be_called_unnamed(node, class) => RootKind::WithOwner { expected: true },
            None if is_found_by_framework(node, file) => RootKind::Root,
            _ => RootKind::Referenced,
        };
        // Whoever uses a trait can call its private methods.
        let is_private = is_declared_private(node, file) && owner.is_some_and(|class| !is_trait(class));
        Definition {
            name: file.field(node, "name").to_ascii_lowercase(),
            symbol: symbol(step, file),
            kind,
            owner: owner.map(|class| file.field(class, "name").to_ascii_lowercase()),
            range: node.byte_range(),
            // The node itself starts with its attributes.
            line: line_of(node.child_by_field_name("name").unwrap_or(node)),
            serves_tests: file.path.split('/').any(|folder| TEST_SUPPORT_FOLDERS.contains(&folder)),
            root_kind,
            is_private,
        }
    }

    /// Whether something may call a method without its name appearing anywhere in the project.
    fn may_be_called_unnamed(&self, method: Node<'_>, class: Node<'_>) -> bool {
        let file = self.file;
        let name = file.field(method, "name");
        let is_magic = name.starts_with("__");
        if is_magic || self.class_computes_names || is_annotated(method, file) {
            return true;
        }
        if is_declared_private(method, file) {
            return false;
        }
        is_open_to_outside(class, file) || is_trait(class) || is_called_by_convention(name)
    }
}

/// Whether a framework may find a class or a function without the project naming it.
fn is_found_by_framework(node: Node<'_>, file: &Syntax) -> bool {
    if is_annotated(node, file) {
        return true;
    }
    // Every exception has a parent, but it is of use only where the project throws it.
    if node.kind() != "class_declaration" || file.field(node, "name").ends_with("Exception") {
        return false;
    }
    is_open_to_outside(node, file) || members(node).into_iter().any(|member| is_annotated(member, file))
}

/// Whether code outside the project may create the class and call its methods.
fn is_open_to_outside(class: Node<'_>, file: &Syntax) -> bool {
    inherits(class) || is_found_by_scanning(file.field(class, "name"), &file.path)
}

/// Whether a class has a parent, an interface or a trait. Those may call its methods, and a container may collect
/// classes by them.
fn inherits(class: Node<'_>) -> bool {
    children(class).iter().any(|child| matches!(child.kind(), "base_clause" | "class_interface_clause"))
        || members(class).iter().any(|member| member.kind() == "use_declaration")
}

fn members(class: Node<'_>) -> Vec<Node<'_>> {
    class.child_by_field_name("body").map_or(Vec::new(), children)
}

fn is_trait(class: Node<'_>) -> bool {
    class.kind() == "trait_declaration"
}

fn is_declared_private(node: Node<'_>, file: &Syntax) -> bool {
    let mut modifiers = children(node).into_iter().filter(|child| child.kind() == "visibility_modifier");
    modifiers.any(|modifier| file.text(modifier).eq_ignore_ascii_case("private"))
}

/// Whether a declaration has an attribute or an annotation, such as a route, by which a framework may find it.
fn is_annotated(node: Node<'_>, file: &Syntax) -> bool {
    if node.child_by_field_name("attributes").is_some() {
        return true;
    }
    let Some(comment) = comment_before(node) else { return false };
    file.text(comment).split('@').skip(1).any(is_annotation)
}

/// `@Route`, `@required` and `@api` are annotations. `@param` is only documentation.
fn is_annotation(tag: &str) -> bool {
    tag.starts_with(char::is_uppercase) || tag.starts_with("required") || tag.starts_with("api")
}
