"""One call into the library, and what every result can do."""

import json
import os
from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple, Self
lazy from threading import Event

from . import _native

type StrPath = str | os.PathLike[str]


class TouchstoneError(Exception):
    """A call that gave no answer. A gate that fails is an answer, and raises nothing."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message, remedy)
        self.message, self.remedy = message, remedy

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}".strip()


class SetupError(TouchstoneError):
    """The arguments, the repository, its settings or the machine need fixing."""


class Cancelled(TouchstoneError):
    """The call's `cancel` event was set."""


class Progress(NamedTuple):
    stage: str
    done: int
    total: int | None


type Listener = Callable[[Progress], object] | None


def call(name: str, request: dict[str, Any], progress: Listener = None, cancel: Event | None = None) -> Any:
    def tick(step: str | None) -> None:
        if cancel and cancel.is_set():
            raise Cancelled("the call was cancelled")
        if step and progress:
            progress(Progress(**json.loads(step)))

    tick(None)
    text = json.dumps(request, default=lambda value: value.to_json() if isinstance(value, Data) else os.fspath(value))
    reply = json.loads(_native.call(name, text, tick))
    if "error" in reply:
        raise SetupError(reply["error"]["message"], reply["error"]["remedy"])
    return reply["result"]


class Data:
    """The library's JSON, with its fields as attributes."""

    _nested: ClassVar[dict[str, type[Data]]] = {}

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        vars(self).update(fields)
        for name, kind in self._nested.items():
            value = fields.get(name)
            setattr(self, name, [*map(kind, value)] if isinstance(value, list) else value and kind(value))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(fields)

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        return self._fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields == other._fields

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name, value in self._fields.items() if value not in (None, []))
        return f"{type(self).__name__}({', '.join(shown)})"


class Result(Data):
    """Prints as the command's text does."""

    def render(
        self, format: Literal["text", "markdown", "github", "sarif", "stryker", "html"] = "text", repo: StrPath = "."
    ) -> str:
        """The last four are for a report, and the last two quote its source from `repo`."""
        return str(call("render", {"result": self, "format": format, "repo": repo}))

    def __repr__(self) -> str:
        return self.render().rstrip()
