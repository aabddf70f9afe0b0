"""One `go test` per mutant. It shares no code with Touchstone, so it also serves as an oracle."""

import os
import queue
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .projects import WORK, WORKERS, unseen

GO_TEST = ["go", "test", "-vet=off", "-failfast", "-count=1", "./..."]
LIMIT_SECONDS = 12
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


def go_test(copy: Path) -> str:
    with subprocess.Popen(
        GO_TEST, cwd=copy, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        try:
            output, _ = process.communicate(timeout=LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "timeout"
    if b"[build failed]" in output:
        return "unviable"
    return "killed" if process.returncode else "survived"


def try_each(repository: Path, mutants: list[Any]) -> list[Trial]:
    copies: queue.Queue[Path] = queue.Queue()
    for worker in range(WORKERS):
        copy = WORK / f"{repository.name}-worker-{worker}"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(repository, copy, ignore=shutil.ignore_patterns(".git"))
        subprocess.run(GO_TEST, cwd=copy, check=True, capture_output=True)
        copies.put(copy)

    def trial(mutant: Any) -> Trial:
        copy = copies.get()
        file = copy / mutant["path"]
        source = file.read_bytes()
        file.write_bytes(
            source[: mutant["start_byte"]] + mutant["replacement"].encode() + source[mutant["end_byte"] :] + unseen()
        )
        started = time.perf_counter()
        status = go_test(copy)
        seconds = time.perf_counter() - started
        file.write_bytes(source)
        copies.put(copy)
        return Trial(mutant, status, seconds)

    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(trial, mutants))


def seconds_per_mutant(trials: list[Trial]) -> float:
    """Timeouts are left out, since their cost is only the limit that was chosen here."""
    ended = [trial.seconds for trial in trials if trial.status != "timeout"]
    return sum(ended) / len(ended) / WORKERS


def require_agreement(trials: list[Trial]) -> None:
    wrong = [
        f"{t.mutant['path']}:{t.mutant['line']} {t.mutant['description']}: {t.mutant['status']}, but {t.status}"
        for t in trials
        if not t.agrees()
    ]
    if wrong:
        raise SystemExit("verdicts differ from one `go test` per mutant:\n" + "\n".join(wrong))
