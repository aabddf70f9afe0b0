"""Every command that does not start an agent, and each library's call for it, on a one-line change."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from .front_ends import NODE_CALL, PYTHON_CALL, python
from .projects import ROOT, TOUCHSTONE, WORK, Project, checkout, median
from .speed import with_a_statement

# The project, and the file and the function to change.
PROJECTS = {"uuid": ("uuid.go", "Validate"), "tools": ("benchmark/parse/parse.go", "ParseLine")}
REPORT = WORK / "report.json"
# Each command's words, and the same request to a library. `check` comes first, and the rest find its records.
COMMANDS: list[tuple[str, dict[str, Any] | None]] = [
    ("check", {}),
    ("mutate --list", {"list": True}),
    ("verify", {}),
    ("score", {}),
    ("signals", {}),
    ("metrics", {}),
    ("init", None),
    ("runs", None),
    (f"show {REPORT} --html={WORK / 'report.html'}", None),
    (f"merge {REPORT}", None),
    ("schema report", None),
    ("completions bash", None),
]


@cache
def changed(name: str) -> Project:
    project, (file, function) = checkout(name), PROJECTS[name]
    project.run(TOUCHSTONE, "init")
    project.commit()
    project.run("git", "switch", "--quiet", "--create", "change")
    source = (project.path / file).read_text()
    (project.path / file).write_text(with_a_statement(source, file, function))
    project.commit()
    REPORT.write_text(project.attempt(TOUCHSTONE, "mutate", "--shard=1/1", "--format=json").stdout)
    return project


def timed(name: str, line: str, request: dict[str, Any] | None) -> str:
    """A library's time includes its interpreter's start."""
    project, call = changed(name), line.split()[0]
    project.touchstone("check")
    ways: dict[str, list[Any]] = {"command": [TOUCHSTONE, *line.split()]}
    if request is not None:
        ways["Python"] = [python(), "-c", PYTHON_CALL.format(call), repr(request)]
        ways["Node"] = ["node", "-e", NODE_CALL.format(call), ROOT / "bindings/node", json.dumps(request)]
    times = [f"{way} {1000 * median(partial(project.run, *words), 3):.0f} ms" for way, words in ways.items()]
    return f"| {', '.join(times)} | | | |"


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    for name in PROJECTS:
        for line, request in COMMANDS:
            yield f"{name} command {line.split()[0]}", partial(timed, name, line, request)
