//! Parses Python, including the valid code that the released grammar rejects.

pub mod nodes;
mod repair;

use std::ops::Range;
use std::sync::Arc;

use touchstone_core::language::Syntax;
use touchstone_core::language::parsing::{self, Grammar};

use crate::Python;

pub fn parse(path: &str, source: Arc<[u8]>) -> Syntax {
    parsing::parse(&Python, path, source)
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
pub fn sample(code: &str) -> Syntax {
    parse("a.py", code.as_bytes().into())
}

#[cfg(test)]
mod tests {
    use touchstone_core::language::{Complexity, line_of};

    use super::*;

    fn functions(file: &Syntax) -> Vec<String> {
        let scored = Python.declarations(file).into_iter().filter(|part| part.role.is_scored());
        scored.map(|part| format!("{}:{}", part.symbol, line_of(part.node))).collect()
    }

    #[test]
    fn valid_code_that_the_grammar_rejects_is_parsed() {
        let cases = [
            "class A[T = int, *U = *tuple[int, str]]:\n    pass\n\n\n",
            "lazy import json\nif x:\n    lazy from a import b\n\n",
            "if x:\n    y = (a.  # why\nb +\nc)\n",
            "type A[T: (int, str) = int] = list[T]\nx = t'{y!r}'\nz = [*a for a in b]\n\n",
        ];
        for code in cases {
            let file = sample(&format!("{code}def f[T = str](): pass\n"));
            assert!(file.broken.is_empty(), "{code}");
            assert_eq!(functions(&file), ["f:5"], "{code}");
        }
    }

    #[test]
    fn an_error_spoils_only_its_own_definition() {
        let file = sample("@x\ndef a(): pass\ndef b():\n    if (:\ns = '''\ndef text(): pass'''\n@y\ndef c(): pass\n");
        assert_eq!(functions(&file), ["a:1", "c:7"]);
        assert_eq!(file.broken.len(), 1);
    }
}
