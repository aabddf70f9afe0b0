//! Recognises what PHP itself, Symfony and Laravel call without the project naming it.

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
/// Templates, forms and serialisers put the first six before a property's name. Eloquent calls the last two.
const METHOD_PREFIXES: [&str; 8] = ["get", "set", "is", "has", "add", "remove", "scope", "boot"];
/// In lower case.
const METHODS: [&str; 6] = ["handle", "register", "rules", "toarray", "up", "down"];

/// `$this->$name` is a call only if a parenthesis follows the variable.
const BEFORE_VARIABLE_MEMBER: [&str; 3] = ["$this->$", "self::$", "static::$"];
const SIGNS_OF_COMPUTED_CALL: [&str; 7] =
    ["$this->{", "self::{", "static::{", "[$this, $", "::class, $", "array($this, $", "get_class_methods("];

pub(super) fn is_found_by_scanning(class_name: &str, path: &str) -> bool {
    let class_name = class_name.to_lowercase();
    ROLE_SUFFIXES.iter().any(|suffix| class_name.ends_with(suffix))
        || path.split('/').any(|folder| ROLE_FOLDERS.contains(&folder))
}

/// `method_name` is spelled as in the source.
pub(super) fn is_called_by_convention(method_name: &str) -> bool {
    // PHP calls the methods of a stream wrapper.
    method_name.starts_with("stream_")
        || METHODS.contains(&method_name.to_lowercase().as_str())
        || METHOD_PREFIXES.iter().any(|prefix| starts_with_word(method_name, prefix))
}

/// `isOpen` starts with the word `is`, and `issue` does not.
fn starts_with_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// Whether a class calls its own methods by a computed name, as in `$this->$action()`.
pub(super) fn calls_by_computed_name(class_source: &str) -> bool {
    for start in BEFORE_VARIABLE_MEMBER {
        for rest in class_source.split(start).skip(1) {
            let after_variable = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            if after_variable.starts_with('(') {
                return true;
            }
        }
    }
    SIGNS_OF_COMPUTED_CALL.iter().any(|sign| class_source.contains(sign))
}
