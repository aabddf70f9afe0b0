//! Parses Python, including the valid code that the released grammar rejects.

pub(crate) mod nodes;
mod repair;

use std::ops::Range;
use std::sync::Arc;

use touchstone_core::language::parsing::{self, Grammar};
use touchstone_core::language::{Broken, Syntax, line_at};

use crate::Python;

pub(crate) fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
    let mut file = parsing::parse(&Python, path, source);
    // Python ends a line at a lone carriage return too. The grammar does not, so a comment would swallow the code.
    let source = &file.source;
    let is_alone = |at: &usize| source.get(at + 1).is_some_and(|&next| next != b'\n' && next != b'\r');
    if let Some(at) = memchr::memchr_iter(b'\r', source).find(is_alone) {
        file.broken.push(Broken { range: 0..source.len(), line: line_at(source, at) });
    }
    file
}

impl Grammar for Python {
    fn language(&self) -> tree_sitter::Language {
        tree_sitter_python::LANGUAGE.into()
    }

    fn repaired(&self, source: &[u8], _: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
        repair::newer_syntax(source)
    }

    fn parts(&self, source: &[u8]) -> Vec<Range<usize>> {
        repair::definitions(source)
    }
}

#[cfg(test)]
pub(crate) fn sample(code: &str) -> Syntax {
    parse("a.py", code.as_bytes().into())
}

/// A fixture without the line break that opens it, and without the indentation of its first line.
#[cfg(test)]
pub(crate) fn unindented(fixture: &str) -> String {
    let fixture = fixture.trim_start_matches('\n');
    let margin = &fixture[..fixture.len() - fixture.trim_start().len()];
    let lines: Vec<&str> = fixture.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use touchstone_core::language::{Complexity, line_of};

    use super::*;

    fn functions(file: &Syntax) -> Vec<String> {
        let scored = Python.declarations(file).into_iter().filter(|part| part.role.is_function());
        scored.map(|part| format!("{}:{}", part.symbol, line_of(part.node))).collect()
    }

    #[test]
    fn valid_code_that_the_grammar_rejects_is_parsed() {
        let cases = [
            r"
            class A[T = int, *U = *tuple[int, str]]:
                pass


            def f[T = str](): pass",
            r"
            lazy import json
            if x:
                lazy from a import b

            def f[T = str](): pass",
            r"
            if x:
                y = (a.  # why
            b +
            c)
            def f[T = str](): pass",
            r"
            type A[T: (int, str) = int] = list[T]
            x = t'{y!r}'
            z = [*a for a in b]

            def f[T = str](): pass",
        ];
        for code in cases {
            let file = sample(&unindented(code));
            assert!(file.broken.is_empty(), "{code}");
            assert_eq!(functions(&file), ["f:5"], "{code}");
        }
    }

    #[test]
    fn an_error_spoils_only_its_own_definition() {
        let code = r"
            @x
            def a(): pass
            def b():
                if (:
            s = '''
            def text(): pass'''
            @y
            def c(): pass";
        let file = sample(&unindented(code));
        assert_eq!(functions(&file), ["a:1", "c:7"]);
        assert_eq!(file.broken.len(), 1);
    }
}
