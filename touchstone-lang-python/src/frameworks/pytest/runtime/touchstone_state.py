"""A digest of what tests leave behind for later ones: all that the project's modules and shared fixtures hold."""

from __future__ import annotations

import gc
import os
import sys
from contextvars import ContextVar
from types import CodeType, FrameType, FunctionType, ModuleType

from touchstone_pytest import module_namespaces

# Past this the suite is cheaper to run than its state is to read.
MOST_OBJECTS = 300_000
ATOMS = {str, bytes, int, float, bool, complex, type(None)}
BOOKKEEPING = ("_pytest", "pluggy", "importlib", "_frozen_importlib", "typing")


def digest(root: str, fixtures: list[object]) -> int | None:
    try:
        return walk(root, fixtures)
    except Exception:  # noqa: BLE001
        # The project's objects can raise anything, and that must not pass for a test's failure.
        return None


def own_namespaces(root: str) -> dict[str, object]:
    return {
        space["__name__"]: space
        for space in module_namespaces()
        if str(space.get("__file__")).startswith(root) and "/.git/" not in space["__file__"]
    }


def walk(root: str, fixtures: list[object]) -> int | None:
    own = own_namespaces(root)
    waiting: list[object] = [dict(os.environ), os.getcwd(), sys.path, fixtures, *own.values()]
    # The objects are kept so that no id is used twice.
    seen: dict[int, object] = {id(vars(sys.modules["builtins"])): None}
    parts: list[object] = []
    while waiting and len(parts) < MOST_OBJECTS:
        thing = waiting.pop()
        kind = type(thing)
        if kind in ATOMS:
            parts.append(repr(thing))
        elif id(thing) not in seen:
            seen[id(thing)] = thing
            inside = contents(thing, kind, own)
            parts.append((kind.__name__, len(inside)))
            waiting += inside
    return None if waiting else hash(tuple(parts)) % 2**63


def contents(thing: object, kind: type, own: dict[str, object]) -> list[object]:
    if type(thing) is dict:
        return [*thing, *thing.values()]
    if kind is tuple or kind is list:
        return gc.get_referents(thing)
    if issubclass(kind, (ModuleType, CodeType, FrameType)) or str(kind.__module__).startswith(BOOKKEEPING):
        return []
    if issubclass(kind, type) or kind is FunctionType:
        return members(thing) if getattr(thing, "__module__", "") in own else []
    return referents(thing)


def members(code: object) -> list[object]:
    if type(code) is FunctionType:
        return [code.__closure__, code.__dict__, code.__defaults__, code.__kwdefaults__]
    return list(vars(code).values())


def referents(thing: object) -> list[object]:
    if type(thing) is ContextVar:
        return [thing.get(None)]
    # A value of a type that is written in C, such as a date, shows itself only in its text.
    return gc.get_referents(thing) or [repr(thing).partition(" at 0x")[0]]
