//! Parses PHP, including the valid code that the released grammar rejects.

pub(crate) mod nodes;
mod repair;

use std::ops::Range;
use std::sync::Arc;

use touchstone_core::language::Syntax;
use touchstone_core::language::parsing::{self, Grammar};

use crate::Php;

const DECLARATION_STARTS: [&str; 7] = ["function ", "class ", "final ", "abstract ", "trait ", "interface ", "enum "];

pub(crate) fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
    parsing::parse(&Php, path, source)
}

impl Grammar for Php {
    fn language(&self) -> tree_sitter::Language {
        tree_sitter_php::LANGUAGE_PHP.into()
    }

    fn repaired(&self, source: &[u8], parses: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
        repair::rejected_syntax(source, parses)
    }

    /// A method does not parse without its class, so the file is split only at declarations that are not indented.
    fn parts(&self, source: &[u8]) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut part_start = 0;
        for line_break in memchr::memchr_iter(b'\n', source) {
            let line_start = line_break + 1;
            if DECLARATION_STARTS.iter().any(|start| source[line_start..].starts_with(start.as_bytes())) {
                parts.push(part_start..line_start);
                part_start = line_start;
            }
        }
        parts.push(part_start..source.len());
        parts
    }

    fn preamble(&self) -> &'static str {
        "<?php "
    }
}

/// Parses a test's code, which has no opening tag.
#[cfg(test)]
pub(crate) fn sample(code: &str) -> Syntax {
    parse("a.php", format!("<?php\n{code}").as_bytes().into())
}

#[cfg(test)]
mod tests {
    use touchstone_core::language::Complexity;

    use super::*;

    fn functions(file: &Syntax) -> Vec<String> {
        Php.declarations(file).into_iter().filter(|part| part.role.is_function()).map(|part| part.symbol).collect()
    }

    #[test]
    fn current_syntax_is_parsed() {
        let cases = [
            "(void) g();",
            r"
$a = <<<A
  A1 {$b} \u $c[
  A;",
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
        let code = r"
function a() {}
function b() { if ( }
final class C { function d() {} }";
        let file = sample(code);
        assert_eq!(functions(&file), ["a", "C::d"]);
        assert_eq!(file.broken.len(), 1);
    }
}
