//! Rewrites newer syntax into older of the same length, so that the tree's offsets are those of the real file.

use touchstone_core::language::text::{blank, closing, words};

use super::lexer::code_only;

pub fn newer_syntax(source: &[u8], mut parses: impl FnMut(&[u8]) -> bool) -> Vec<u8> {
    let code = code_only(source);
    let mut text = source.to_vec();
    let bracket_after = |at: usize, bracket: u8| {
        let open = code.len() - code[at..].trim_ascii_start().len();
        (code.get(open) == Some(&bracket)).then(|| Some(open..closing(&code, open)?)).flatten()
    };
    // Backwards, so that an inner call is repaired before the outer one is tried.
    for (at, word) in words(&code).collect::<Vec<_>>().into_iter().rev() {
        let Some(parentheses) = bracket_after(at + word.len(), b'(') else { continue };
        match word {
            // The grammar takes a type here, and any other function may take a value.
            b"new" | b"make" if !parses(&[b"var _ = ", &text[at..parentheses.end], b"\n"].concat()) => text[at] = b'_',
            b"func" if at > 0 && code[at - 1] == b'\n' => {
                let name_end =
                    words(&code[parentheses.end..]).next().map(|(at, name)| parentheses.end + at + name.len());
                if let Some(type_parameters) = name_end.and_then(|end| bracket_after(end, b'[')) {
                    blank(&mut text[type_parameters]);
                }
            }
            _ => {}
        }
    }
    text
}
