//! Small helpers for the text of messages.

/// "1 mutant", "2 mutants".
pub fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

/// The words, one space apart.
pub fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `most` characters. The last is an ellipsis if any were cut.
pub fn clipped(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let start: String = text.chars().take(most - 1).collect();
    start + "…"
}

/// "a, b and 3 more", where `shown` is 2.
pub fn first_few(items: &[impl AsRef<str>], shown: usize) -> String {
    let first: Vec<&str> = items.iter().take(shown).map(AsRef::as_ref).collect();
    let first = first.join(", ");
    if items.len() > shown { format!("{first} and {} more", items.len() - shown) } else { first }
}

/// The name that a variant of an enum has in JSON.
pub fn serde_name(value: &impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// The number, from 1, of the line that holds this byte.
pub fn line_at(source: &[u8], offset: usize) -> u32 {
    let before = &source[..offset.min(source.len())];
    memchr::memchr_iter(b'\n', before).count() as u32 + 1
}

/// The offset at which each line starts.
pub fn line_starts(source: &[u8]) -> Vec<usize> {
    let mut starts = vec![0];
    starts.extend(memchr::memchr_iter(b'\n', source).map(|end| end + 1));
    starts
}
