"""A hook call beside one start of Python, each library beside the command, and the pipeline's own costs."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from .projects import ROOT, TOUCHSTONE, WORK, Project, checkout, median, row, tools

PYTHON_START = ["/usr/bin/python3", "-c", "import json, os, pathlib, re, shlex, subprocess"]
# The tool, its input, whether it is refused, and the ratio to reach.
CALLS: dict[str, tuple[str, Any, bool, float]] = {
    "harmless": ("Bash", {"command": "cd . && git status | head"}, False, 5),
    "edit": ("Edit", {"file_path": "setup.cfg"}, False, 5),
    "commit": ("Bash", {"command": "git add -A && git commit -m x"}, True, 5),
    "pull-request": ("Bash", {"command": "gh pr create --fill"}, True, 2),
}
PYTHON_CALL = "import sys, touchstone; print(touchstone.{}(**eval(sys.argv[1])))"
NODE_CALL = "const it = require(process.argv[1]); it.{}(JSON.parse(process.argv[2])).then((result) => it.render({{ result, format: 'text' }})).then(console.log)"
LIBRARY_JOBS: dict[str, tuple[str, list[str], dict[str, Any]]] = {
    "mutate": ("semver", ["--all", "--fresh"], {"all": True, "fresh": True}),
    "check": ("django", ["--all", "--fresh", "--gate=deadcode"], {"all": True, "fresh": True, "gates": ["deadcode"]}),
}


@cache
def gated(name: str) -> Project:
    project = checkout(name)
    project.run("git", "rm", "--quiet", "--ignore-unmatch", "CONTRIBUTING.*")
    project.run(TOUCHSTONE, "init")
    project.commit()
    project.run("git", "remote", "add", "origin", "nowhere")
    project.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    project.run("git", "switch", "--quiet", "--create", "change")
    project.commit()
    return project


def hook(name: str, tool: str, arguments: Any, is_refused: bool, target: float) -> str:
    project = gated(name)
    payload = json.dumps(
        {"cwd": str(project.path), "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    )

    def answer(*command: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, input=payload, capture_output=True, text=True, check=True)

    launcher = ROOT / "plugin/hooks/launch"
    if ('"deny"' in answer(launcher, "claude").stdout) != is_refused:
        raise SystemExit(f"wrong verdict on {arguments}")
    # Too brief to watch, so the system's own figure is used, which is that of the largest process.
    kilobytes = int(answer("/usr/bin/time", "--format=%M", launcher, "claude").stderr)
    return row(
        "one call",
        median(lambda: answer(launcher, "claude"), 100),
        median(lambda: answer(*PYTHON_START), 30),
        target,
        kilobytes / 1024,
    )


@cache
def python() -> str:
    environment = WORK / "environments/wheel"
    tools().run(sys.executable, "-m", "venv", "--clear", environment)
    tools().run(environment / "bin/pip", "install", "--no-index", *ROOT.glob("target/dist/*.whl"))
    return str(environment / "bin/python")


def library(host: str, call: str) -> str:
    """The interpreter's own start and memory are taken off."""
    name, options, request = LIBRARY_JOBS[call]
    project = checkout(name)
    idle = [python(), "-c", ""] if host == "python" else ["node", "-e", ""]
    command = (
        [*idle[:2], PYTHON_CALL.format(call), repr(request)]
        if host == "python"
        else [*idle[:2], NODE_CALL.format(call), str(ROOT / "bindings/node"), json.dumps(request)]
    )
    theirs = median(lambda: project.attempt(TOUCHSTONE, call, *options), 3)
    ours = median(lambda: project.run(*command), 3) - median(lambda: project.run(*idle))
    size = f"{name}; the command has {project.peak_megabytes(call, *options):.0f} MB"
    return row(size, ours, theirs, 1 / 1.1, project.watch(*command).megabytes - project.watch(*idle).megabytes)


def pipeline(story: str) -> str:
    measured = json.loads(tools().run("node", ROOT / "plugin/pipeline/test/bench.js", story))
    verdict = "met" if measured["agents"] <= measured["most"] and measured["seconds"] < 2 else "MISSED"
    return f"{measured['agents']} agents | {measured['seconds']:.2f} s | | | {measured['most']} agents and 2 s, {verdict} | {measured['megabytes']:.0f} MB"


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    for name in ["semver", "django"]:
        for title, call in CALLS.items():
            yield f"{name} hook {title}", partial(hook, name, *call)
    for host in ["python", "node"]:
        for job in LIBRARY_JOBS:
            yield f"{host} library {job}", partial(library, host, job)
    for story in ["clean", "repaired"]:
        yield f"pipeline {story}", partial(pipeline, story)
