"""Gives the functions that are already loaded the code of a mutant."""

from __future__ import annotations
import __future__

import gc
from collections.abc import Iterator
from functools import lru_cache
from os.path import realpath
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

# By id, because a project's metaclass can make a class unhashable.
SUSPENDED = {id(GeneratorType): "gi_code", id(CoroutineType): "cr_code", id(AsyncGeneratorType): "ag_code"}


def with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


class LiveCode:
    def __init__(self, root: str) -> None:
        self.by_place: dict[tuple[str, int, str], dict[int, CodeType]] = {}
        self.functions: dict[int, list[FunctionType]] = {}
        # A generator that has been made keeps the code that it was made with.
        self.suspended: set[int] = set()
        real_path = lru_cache(maxsize=None)(realpath)
        gc.unfreeze()
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType and (code := thing.__code__).co_filename.startswith(root):
                place = (real_path(code.co_filename), code.co_firstlineno, code.co_name)
                self.by_place.setdefault(place, {})[id(code)] = code
                self.functions.setdefault(id(code), []).append(thing)
            elif id(kind) in SUSPENDED:
                self.suspended.add(id(getattr(thing, SUSPENDED[id(kind)])))
        self.files = {file for file, _, _ in self.by_place}

    def swap(self, file: str, line: int, name: str, source: str) -> bool:
        """`source` has the one function, on its own lines. False if only loading the file again will do."""
        originals = self.by_place.get((file, line, name), {}).values()
        for original in originals:
            flags = original.co_flags & __future__.annotations.compiler_flag
            try:
                compiled = with_nested(compile(source, file, "exec", flags, dont_inherit=True))
            except SyntaxError:
                return False
            mutant = next(code for code in compiled if (code.co_firstlineno, code.co_name) == (line, name))
            if not self.replace(list(with_nested(original)), list(with_nested(mutant))):
                return False
        return bool(originals)

    def replace(self, old: list[CodeType], new: list[CodeType]) -> bool:
        # A closure that was made while loading, such as a decorator's wrapper, has code of its own.
        is_alike = [code.co_name for code in old] == [code.co_name for code in new]
        for place, code in enumerate(old):
            functions = self.functions.get(id(code), [])
            fits = (place == 0 or is_alike) and code.co_freevars == new[place].co_freevars
            if id(code) in self.suspended or (functions and not fits):
                return False
            for function in functions:
                function.__code__ = new[place]
        return True
