"""The project's own test command, once per mutant. It shares no code with Touchstone, so it is an oracle too."""

import os
import queue
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from .projects import WORK, WORKERS, Project, unseen

# Which of a failing and a hanging test comes first depends on their order, and the baseline cannot see reach.
CLASSES = {"killed": "noticed", "timeout": "noticed", "survived": "unnoticed", "uncovered": "unnoticed"}


@dataclass
class Trial:
    mutant: Any
    status: str
    seconds: float

    def agrees(self) -> bool:
        ours = self.mutant["status"]
        return bool(CLASSES.get(self.status, self.status) == CLASSES.get(ours, ours))


def status_of(copy: Project, limit: float) -> str:
    # The limit on memory, in kilobytes, is for the mutants that fill it.
    command = ["sh", "-c", 'ulimit -v 8000000; exec "$@" 2>&1', "sh", *copy.test]
    with subprocess.Popen(
        command, cwd=copy.path, env=copy.variables(), stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            output, _ = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "timeout"
    if b"[build failed]" in output:
        return "unviable"
    return "killed" if process.returncode else "survived"


def try_each(project: Project, mutants: list[Any]) -> list[Trial]:
    copies: queue.Queue[Project] = queue.Queue()
    for worker in range(WORKERS):
        copy = replace(project, path=WORK / f"{project.path.name}-worker-{worker}")
        shutil.rmtree(copy.path, ignore_errors=True)
        shutil.copytree(project.path, copy.path, ignore=shutil.ignore_patterns(".git", "__pycache__"))
        limit = 10 + 4 * copy.timed(*copy.test)
        copies.put(copy)

    def trial(mutant: Any) -> Trial:
        copy = copies.get()
        file = copy.path / mutant["path"]
        source = file.read_bytes()
        mutated = source[: mutant["start_byte"]] + mutant["replacement"].encode() + source[mutant["end_byte"] :]
        file.write_bytes(mutated + f"\n{unseen(file.name)}\n".encode())
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
        started = time.perf_counter()
        status = status_of(copy, limit)
        seconds = time.perf_counter() - started
        file.write_bytes(source)
        copies.put(copy)
        return Trial(mutant, status, seconds)

    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(trial, mutants))


def sample(mutants: list[Any], size: int) -> list[Any]:
    return mutants if len(mutants) <= size else [mutants[index * len(mutants) // size] for index in range(size)]


def seconds_per_mutant(trials: list[Trial]) -> float:
    """Timeouts are left out, since their cost is only the limit that was chosen here."""
    ended = [trial.seconds for trial in trials if trial.status != "timeout"]
    return sum(ended) / len(ended) / WORKERS


def require_agreement(trials: list[Trial]) -> None:
    wrong = [(trial.mutant, trial.status) for trial in trials if not trial.agrees()]
    lines = [
        f"{m['path']}:{m['line']} {m['id']} {m['description']}: {m['status']}, not {status}" for m, status in wrong
    ]
    if lines:
        raise SystemExit("verdicts differ from one test run per mutant:\n" + "\n".join(lines))
