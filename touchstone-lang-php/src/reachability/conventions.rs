//! What PHP itself, Symfony and Laravel call without the project naming it. Names are in lower case.

/// Frameworks find classes named like this by scanning, and call their public methods by route, event or ability.
const ROLE_SUFFIXES: [&str; 16] = [
    "controller",
    "command",
    "listener",
    "subscriber",
    "handler",
    "policy",
    "observer",
    "middleware",
    "job",
    "seeder",
    "factory",
    "provider",
    "extension",
    "voter",
    "component",
    "fixtures",
];
const ROLE_FOLDERS: [&str; 8] =
    ["Controller", "Controllers", "Listeners", "Jobs", "Policies", "Livewire", "migrations", "Entity"];
/// Templates, forms and serialisers turn a property's name into one of the first five.
const METHOD_PREFIXES: [&str; 9] = ["get", "set", "is", "has", "add", "remove", "scope", "boot", "stream_"];
const METHODS: [&str; 6] = ["handle", "register", "rules", "toarray", "up", "down"];

pub fn is_found_by_scanning(class: &str, path: &str) -> bool {
    ROLE_SUFFIXES.iter().any(|suffix| class.ends_with(suffix))
        || path.split('/').any(|folder| ROLE_FOLDERS.contains(&folder))
}

/// `written` is the method's name as it is spelled.
pub fn is_called_by_convention(written: &str) -> bool {
    let continues = |rest: &str| !rest.starts_with(char::is_lowercase);
    METHODS.contains(&written.to_lowercase().as_str())
        || METHOD_PREFIXES
            .iter()
            .any(|prefix| written.strip_prefix(prefix).is_some_and(|rest| continues(rest) || prefix.ends_with('_')))
}

/// Whether a class calls its own methods by a computed name.
pub fn calls_by_computed_name(class: &str) -> bool {
    ["$this->$", "$this->{", "self::$", "static::$", "self::{", "static::{"].iter().any(|start| {
        class.split(start).skip(1).any(|rest| {
            start.ends_with('{') || rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('(')
        })
    }) || ["[$this, $", "::class, $", "array($this, $", "get_class_methods("].iter().any(|sign| class.contains(sign))
}
