//! What frameworks and protocols call without the project naming it.

use touchstone_core::language::text::is_among;
use touchstone_core::language::{RootKind, file_name_of};

use crate::syntax::nodes::last_name;

/// Decorators that change a function and register it nowhere. Any other may be how a framework finds it.
const PLAIN_DECORATORS: &str = "staticmethod classmethod property cached_property setter getter deleter lru_cache \
    cache wraps contextmanager asynccontextmanager dataclass total_ordering final overload unique runtime_checkable \
    abstractmethod define frozen";
/// Bases that call nothing of a subclass by name, and keep no list of their subclasses.
const PLAIN_BASES: &str = "object ABC Generic NamedTuple TypedDict Exception BaseException";
/// Bases that keep no list of their subclasses, though they may call their methods.
const UNLISTED_BASES: &str =
    "Enum IntEnum StrEnum Flag IntFlag Protocol BaseModel BaseSettings dict list set tuple str int float";
/// Methods of the informal protocols of the standard library and of common frameworks.
const PROTOCOL_METHODS: &str = "read readline readlines readinto write writelines flush close aclose seek tell fileno \
    isatty readable writable seekable closed keys values items get send throw filter emit format formatTime handle \
    fit transform predict get_params set_params find_spec create_module exec_module load_module step finalize value \
    inverse dispatch resolve serialize deserialize deconstruct to_python to_url open_spider close_spider from_crawler \
    authenticate get_user has_perm has_permission has_object_permission allow_relation allow_migrate isoformat \
    is_active is_authenticated is_anonymous get_id getvalue model_post_init";
const PROTOCOL_PREFIXES: [&str; 8] =
    ["process_", "on_", "db_for_", "pytest_", "_repr_", "_ipython_", "test_", "resolve_"];
/// Classes named like this are made to be mixed into, or handed to, code that calls them by name.
const ROLE_SUFFIXES: [&str; 7] = ["Mixin", "Middleware", "Backend", "Plugin", "Hooks", "Listener", "Strategy"];
/// Functions that servers, hosts and tools look for in a module.
const HOOK_FUNCTIONS: &str = "create_app make_app application app lambda_handler handler setup load_ipython_extension \
    load_tests makeExtension register includeme upgrade downgrade";

/// `Generic` for `typing.Generic[T]`.
fn bare_name(written: &str) -> &str {
    last_name(written.split('[').next().unwrap_or(written))
}

pub(super) fn is_private(name: &str) -> bool {
    name.starts_with('_') && !is_special(name)
}

/// As `__init__` is.
fn is_special(name: &str) -> bool {
    name.len() > 2 && name.starts_with("__") && name.ends_with("__")
}

/// Whether one of these decorators may hand what it decorates to a framework.
pub(super) fn registers(decorators: &[&str]) -> bool {
    decorators.iter().any(|decorator| !is_among(bare_name(decorator), PLAIN_DECORATORS))
}

/// What a class's bases may do with it, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lineage {
    /// They call nothing of it by name.
    Plain,
    /// Its methods may override ones that the base calls.
    Called,
    /// The base may also know its subclasses, as Django's models, commands and migrations do.
    Listed,
}

/// The lineage that comes from a base which is defined in another file.
pub(super) fn lineage_of_outside(base: &str) -> Lineage {
    match bare_name(base) {
        name if is_among(name, PLAIN_BASES) || base == "metaclass=ABCMeta" => Lineage::Plain,
        name if is_among(name, UNLISTED_BASES) || name.ends_with("Error") || name.ends_with("Exception") => {
            Lineage::Called
        }
        _ => Lineage::Listed,
    }
}

pub(super) fn of_method(name: &str, class: &str, lineage: Lineage) -> RootKind {
    if is_special(name) {
        return RootKind::WithOwner { expected: true };
    }
    // Python mangles such a name, so only its own class can use it.
    if name.starts_with("__") {
        return RootKind::Referenced;
    }
    let may_override = lineage > Lineage::Plain || ROLE_SUFFIXES.iter().any(|suffix| class.ends_with(suffix));
    if may_override || is_of_protocol(name) { RootKind::WithOwner { expected: true } } else { RootKind::Referenced }
}

fn is_of_protocol(method: &str) -> bool {
    is_among(method, PROTOCOL_METHODS) || PROTOCOL_PREFIXES.iter().any(|prefix| method.starts_with(prefix))
}

/// Whether a tool looks for this function or class in this file.
pub(super) fn is_hook(path: &str, name: &str) -> bool {
    is_special(name)
        || is_among(name, HOOK_FUNCTIONS)
        || name.starts_with("pytest_")
        || matches!(file_name_of(path), "fabfile.py" | "dodo.py" | "locustfile.py" | "gunicorn_config.py")
}
