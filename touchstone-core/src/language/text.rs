//! Helpers for text that is not worth a syntax tree.

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each run of letters, digits and underscores, with its offset.
pub fn words(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = 0;
    text.split(|&byte| !is_word(byte)).filter_map(move |word| {
        at += word.len() + 1;
        (!word.is_empty()).then_some((at - word.len() - 1, word))
    })
}

/// The offset after the bracket that closes the one at `open`, in code whose comments and literals are blank.
pub fn closing(code: &[u8], open: usize) -> Option<usize> {
    let mut depth = 0;
    let length = code[open..].iter().position(|byte| {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        depth == 0
    });
    length.map(|length| open + length + 1)
}

/// Turns text into spaces, and keeps its lines.
pub fn blank(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

pub fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// Whether the text has this as a whole word.
pub fn mentions(text: &[u8], word: &str) -> bool {
    let is_edge = |at: usize| !text.get(at).copied().is_some_and(is_word);
    memchr::memmem::find_iter(text, word).any(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}

/// Whether a word is in a list that is written with spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

pub fn has_generated_header(source: &[u8]) -> bool {
    let header = String::from_utf8_lossy(&source[..source.len().min(1024)]).to_lowercase();
    header.contains("@generated") || (header.contains("generated") && header.contains("do not edit"))
}

/// Whether a file is a template, a setting or a script, in which a name may be how code gets called.
pub fn may_name_code(path: &str) -> bool {
    const EXTENSIONS: &str =
        "html htm jinja jinja2 j2 twig mako tpl tmpl latte xml yaml yml toml ini cfg conf neon json tf sh service";
    let name = super::file_name_of(path);
    let is_known = |(_, extension)| is_among(extension, EXTENSIONS);
    let is_lock = name.contains("lock") || path.contains("node_modules/") || path.contains("vendor/");
    !is_lock
        && (name.rsplit_once('.').is_some_and(is_known)
            || path.contains("templates/")
            || ["Procfile", "Dockerfile", "Makefile"].contains(&name))
}
