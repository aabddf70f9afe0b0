//! Parses PHP, including the valid code that the released grammar rejects.

pub mod nodes;

use std::ops::Range;
use std::sync::Arc;

use touchstone_core::language::Syntax;
use touchstone_core::language::parsing::{self, Grammar};
use touchstone_core::language::text::{blank, is_word};

use crate::Php;

pub fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
    parsing::parse(&Php, path, source)
}

impl Grammar for Php {
    fn language(&self) -> tree_sitter::Language {
        tree_sitter_php::LANGUAGE_PHP.into()
    }

    fn repaired(&self, source: &[u8], parses: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
        let mut text = source.to_vec();
        for open in memchr::memchr_iter(b'(', source) {
            let inside = source[open + 1..].trim_ascii_start();
            let rest = inside.split_at_checked("void".len()).filter(|(word, _)| word.eq_ignore_ascii_case(b"void"));
            if let Some(after) = rest.and_then(|(_, rest)| rest.trim_ascii_start().strip_prefix(b")")) {
                blank(&mut text[open..source.len() - after.len()]);
            }
        }
        for at in memchr::memmem::find_iter(source, b"<<<") {
            let rejected = heredoc_at(source, at)
                .filter(|(_, end)| !parses(&[b"<?php $a = ", &source[at..*end], b";\n"].concat()));
            rejected.into_iter().for_each(|(body, _)| blank(&mut text[body]));
        }
        text
    }

    /// A method does not parse without its class, so the parts are what starts at the margin.
    fn parts(&self, source: &[u8]) -> Vec<Range<usize>> {
        const STARTS: [&str; 7] = ["function ", "class ", "final ", "abstract ", "trait ", "interface ", "enum "];
        let lines = memchr::memchr_iter(b'\n', source).map(|at| at + 1);
        let declarations = lines.filter(|&at| STARTS.iter().any(|word| source[at..].starts_with(word.as_bytes())));
        let starts: Vec<usize> = [0].into_iter().chain(declarations).chain([source.len()]).collect();
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn preamble(&self) -> &'static str {
        "<?php "
    }
}

/// The lines between a heredoc's two markers, and the end of the second.
fn heredoc_at(source: &[u8], opener: usize) -> Option<(Range<usize>, usize)> {
    let start = opener + memchr::memchr(b'\n', &source[opener..])?;
    let marker: Vec<u8> = source[opener..start].iter().copied().filter(|&byte| is_word(byte)).collect();
    let closes = |&at: &usize| {
        source[at..]
            .trim_ascii_start()
            .strip_prefix(&marker[..])
            .is_some_and(|rest| !rest.first().copied().is_some_and(is_word))
    };
    let end = memchr::memchr_iter(b'\n', &source[start..]).map(|at| start + at).find(closes)?;
    let closer = source.len() - source[end..].trim_ascii_start().len();
    (!marker.is_empty()).then_some((start..end, closer + marker.len()))
}

#[cfg(test)]
pub fn sample(code: &str) -> Syntax {
    parse("a.php", format!("<?php\n{code}").as_bytes().into())
}

#[cfg(test)]
mod tests {
    use touchstone_core::language::Complexity;

    use super::*;

    fn functions(file: &Syntax) -> Vec<String> {
        Php.declarations(file).into_iter().filter(|part| part.role.is_scored()).map(|part| part.symbol).collect()
    }

    #[test]
    fn current_syntax_is_parsed() {
        let cases = [
            "(void) g();",
            "$a = <<<A\n  A1 {$b} \\u $c[\n  A;",
            "$a = $b |> strlen(...) |> g(...); $c = new A()->b; $d = clone($a, ['b' => 1]);",
            "?><p><?= $a ?></p><?php if ($a): ?>b<?php endif;",
        ];
        for code in cases {
            let file = sample(&format!("{code}\nfunction f() {{}}"));
            assert!(file.broken.is_empty(), "{code}");
            assert_eq!(functions(&file), ["f"], "{code}");
        }
    }

    #[test]
    fn an_error_spoils_only_its_own_declaration() {
        let file = sample("function a() {}\nfunction b() { if ( }\nfinal class C { function d() {} }");
        assert_eq!((functions(&file), file.broken.len()), (vec!["a".to_owned(), "C::d".to_owned()], 1));
    }
}
