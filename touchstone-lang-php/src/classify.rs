//! Says whether a file is source, a test or something else, by Composer's and PHPUnit's conventions.

use touchstone_core::SkipReason;
use touchstone_core::language::text::has_generated_header;
use touchstone_core::language::{FileClass, PACKAGE_FOLDERS, file_name_of, folder_of};

/// PHPUnit's configuration files, in the order in which it looks for them.
pub(crate) const SETTINGS: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
/// What a run of PHPUnit leaves behind.
const RESIDUE: [&str; 2] = [".phpunit.cache", ".phpunit.result.cache"];
/// PHP files that a tool runs as its own configuration.
const TOOL_FILES: [&str; 3] = ["rector.php", "ecs.php", "composer-dependency-analyser.php"];

/// `None` for a file that has nothing to do with PHP.
pub(crate) fn by_path(path: &str) -> Option<FileClass> {
    let name = file_name_of(path);
    if RESIDUE.contains(&name) {
        return Some(FileClass::Residue);
    }
    let is_manifest = SETTINGS.contains(&name) || matches!(name, "composer.json" | "composer.lock");
    if !name.ends_with(".php") && !is_manifest {
        return None;
    }
    let class = if is_in_any_folder(path, &PACKAGE_FOLDERS) {
        FileClass::Vendored
    } else if is_manifest || TOOL_FILES.contains(&name) || name.starts_with('.') || name.ends_with(".blade.php") {
        FileClass::Support
    } else if is_in_any_folder(path, &["tests", "Tests", "test"]) || name.ends_with("Test.php") {
        FileClass::Test
    } else {
        FileClass::Source
    };
    Some(class)
}

fn is_in_any_folder(path: &str, names: &[&str]) -> bool {
    folder_of(path).split('/').any(|folder| names.contains(&folder))
}

/// Reads the lines before the first one of code for a reason to skip the file.
pub(crate) fn by_header(source: &[u8]) -> Option<SkipReason> {
    let mut header_length = 0;
    for line in source.split_inclusive(|&byte| byte == b'\n') {
        let starts_with_letter = line.first().is_some_and(u8::is_ascii_alphabetic);
        if starts_with_letter && !line.starts_with(b"declare") {
            break;
        }
        header_length += line.len();
    }
    if has_generated_header(&source[..header_length]) { Some(SkipReason::Generated) } else { None }
}
