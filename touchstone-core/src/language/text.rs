//! Helpers for text that is not worth a syntax tree.

/// Whether a byte can be part of a name. Every byte of a character beyond ASCII can.
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each run of letters, digits and underscores, with its offset.
pub fn words(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next_start = 0;
    text.split(|&byte| !is_word(byte)).filter_map(move |word| {
        let start = next_start;
        next_start += word.len() + 1;
        if word.is_empty() { None } else { Some((start, word)) }
    })
}

/// The offset after the bracket that closes the one at `open`, in code whose comments and literals are blank.
pub fn closing(code: &[u8], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (distance, byte) in code[open..].iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(open + distance + 1);
        }
    }
    None
}

/// Turns text into spaces, and keeps its lines.
pub fn blank(text: &mut [u8]) {
    for byte in text {
        if *byte != b'\n' {
            *byte = b' ';
        }
    }
}

pub fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// Whether the text has this as a whole word.
pub fn mentions(text: &[u8], word: &str) -> bool {
    memchr::memmem::find_iter(text, word).any(|start| {
        let before = text[..start].last().copied();
        let after = text.get(start + word.len()).copied();
        !before.is_some_and(is_word) && !after.is_some_and(is_word)
    })
}

/// Whether a word is in a list that is written with spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Whether the first kilobyte has one of the usual notices of generated code.
pub fn has_generated_header(source: &[u8]) -> bool {
    let header = String::from_utf8_lossy(&source[..source.len().min(1024)]).to_lowercase();
    header.contains("@generated") || (header.contains("generated") && header.contains("do not edit"))
}

/// Whether a file is a template, a setting or a script, in which a name may be how code gets called.
pub fn may_name_code(path: &str) -> bool {
    const EXTENSIONS: &str =
        "html htm jinja jinja2 j2 twig mako tpl tmpl latte xml yaml yml toml ini cfg conf neon json tf sh service";
    let name = super::file_name_of(path);
    let is_third_party =
        name.contains("lock") || super::PACKAGE_FOLDERS.iter().any(|folder| path.contains(&format!("{folder}/")));
    if is_third_party {
        return false;
    }
    let has_known_extension = name.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS));
    has_known_extension || path.contains("templates/") || ["Procfile", "Dockerfile", "Makefile"].contains(&name)
}

/// Whether a script's first line names this interpreter, as `#!/usr/bin/env python3` names `python`.
pub fn is_run_by(source: &[u8], interpreter: &str) -> bool {
    let first_line = source.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(b"#!") && contains(first_line, interpreter)
}
