//! Tells other people's code from a folder that only happens to be called `vendor`, as a shop's sellers might be.

use super::{file_name_of, within};

/// Whoever copies a library in keeps its licence, and a tool that does so lists what it has copied.
const SIGNS: [&str; 8] =
    ["license", "licence", "copying", "notice", "vendor.txt", "autoload.php", "composer.json", "metadata"];

/// The outermost folder above a file that is called `vendor`.
pub fn vendor_folder_above(path: &str) -> Option<&str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).find(|folder| file_name_of(folder) == "vendor")
}

/// The files below a folder, unless one of them shows that they are other people's.
pub fn own_files_in<'p>(folder: &str, paths: &[&'p str]) -> Vec<&'p str> {
    let inside: Vec<&str> = paths.iter().copied().filter(|path| within(folder, path).is_some()).collect();
    let is_a_sign = |path: &&str| {
        let name = file_name_of(path).to_lowercase();
        let stem = name.strip_suffix(".txt").or(name.strip_suffix(".md")).unwrap_or(&name);
        SIGNS.contains(&name.as_str()) || SIGNS.contains(&stem) || stem.ends_with(".license")
    };
    if inside.iter().any(is_a_sign) { Vec::new() } else { inside }
}
