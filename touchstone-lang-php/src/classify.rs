//! What a file is, by Composer's and PHPUnit's conventions.

use touchstone_core::SkipReason;
use touchstone_core::language::text::has_generated_header;
use touchstone_core::language::{FileClass, file_name_of, folder_of};

/// In the order in which PHPUnit looks for them.
pub const SETTINGS: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
const RESIDUE: [&str; 2] = [".phpunit.cache", ".phpunit.result.cache"];
/// PHP that a tool runs as its own settings.
const TOOL_FILES: [&str; 3] = ["rector.php", "ecs.php", "composer-dependency-analyser.php"];

pub fn by_path(path: &str) -> Option<FileClass> {
    let name = file_name_of(path);
    let is_in = |names: &[&str]| folder_of(path).split('/').any(|part| names.contains(&part));
    let is_manifest = SETTINGS.contains(&name) || matches!(name, "composer.json" | "composer.lock");
    Some(match name {
        _ if RESIDUE.contains(&name) => FileClass::Residue,
        _ if !name.ends_with(".php") && !is_manifest => return None,
        _ if is_in(&["vendor", "node_modules"]) => FileClass::Vendored,
        _ if is_manifest || TOOL_FILES.contains(&name) || name.starts_with('.') || name.ends_with(".blade.php") => {
            FileClass::Support
        }
        _ if is_in(&["tests", "Tests", "test"]) || name.ends_with("Test.php") => FileClass::Test,
        _ => FileClass::Source,
    })
}

pub fn by_header(source: &[u8]) -> Option<SkipReason> {
    let is_code = |line: &&[u8]| line.first().is_some_and(u8::is_ascii_alphabetic) && !line.starts_with(b"declare");
    let header: usize =
        source.split_inclusive(|&byte| byte == b'\n').take_while(|line| !is_code(line)).map(<[u8]>::len).sum();
    has_generated_header(&source[..header]).then_some(SkipReason::Generated)
}
