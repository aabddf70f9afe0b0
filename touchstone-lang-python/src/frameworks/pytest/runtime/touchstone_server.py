"""Runs pytest up to four points, and at each leaves a process that forks there for every job.

A mutant is on disk, so a fork from before its file was loaded simply imports it. A later fork swaps it in.
"""

from __future__ import annotations

import builtins
import contextlib
import copy
import gc
import json
import os
import socket
import sys
import threading
from collections.abc import Callable, Generator
from typing import Any

import pytest
import touchstone_state
import touchstone_swap
from touchstone_pytest import REPORTER, SETTING, Reporter, json_line, loaded_files

# A loop may be long and still end. One that ends within this many seconds is never called a runaway.
PATIENCE = 0.1
# The causes of an exception can form a circle.
DEEPEST_CAUSE = 10


class Stages:
    def __init__(self, reporter: Reporter) -> None:
        self.reporter = reporter
        self.address = os.environ.pop("TOUCHSTONE_SOCKET")
        self.sentinel: pytest.Item | None = None
        self.shared_fixtures: list[Any] = []
        self.has_offered = False

    def offer(self, is_last: bool = False, is_exact: bool = False) -> None:
        """Returns in the child of a job, and in the process that goes on loading."""
        if self.reporter.job:
            return
        # A fork has none of its parent's other threads, and macOS allows little after one.
        is_safe = threading.active_count() == 1 and (sys.platform == "linux" or not self.has_offered)
        self.has_offered = True
        live = touchstone_swap.LiveCode(SETTING["root"]) if is_last else None
        greeting = {"is_last": is_last, "is_safe": is_safe, "is_exact": is_exact, "files": own_files(live)}
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self.address)
        connection.sendall(json_line(greeting))
        if is_last or (is_safe and os.fork() == 0):
            self.start(serve(connection), live)
        connection.close()

    def start(self, job: dict[str, Any], live: touchstone_swap.LiveCode | None) -> None:
        self.reporter.accept(job)
        builtins._touchstone_pass = self.loop_counter(job["passes"])  # type: ignore[attr-defined]
        if live and job["swap"] and not live.swap(**job["swap"]):
            self.leave("unswappable")

    def leave(self, event: str, code: int = 0) -> None:
        self.reporter.tell(event)
        os._exit(code)

    def loop_counter(self, limit: int) -> Callable[[], bool]:
        clock, suspected = os.times, 0.0
        self.passes = 0

        def count() -> bool:
            nonlocal suspected
            self.passes += 1
            if self.passes == limit:
                suspected = clock().elapsed
            elif self.passes > limit and self.passes % 256 == 0 and clock().elapsed - suspected > PATIENCE:
                self.leave("runaway", 3)
            return True

        return count

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        self.offer(is_exact=True)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, None, None]:
        # Nobody reads the terminal or a traceback here, and they cost more than most tests.
        terminal = session.config.pluginmanager.get_plugin("terminalreporter")
        for hook in session.config.hook.pytest_runtest_logstart, session.config.hook.pytest_runtest_logreport:
            if any(implementation.plugin is terminal for implementation in hook.get_hookimpls()):
                hook._remove_plugin(terminal)
        pytest.Item._repr_failure_py = brief_failure  # type: ignore[method-assign, assignment]
        self.offer()
        session.config.option.maxfail = int(self.reporter.job.get("fail_fast", 0))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        if not session.testsfailed:
            self.offer(is_last=True)
        outcome = yield
        if self.reporter.job and (session.testsfailed or not outcome.excinfo):
            # The session's end belongs to the process that started it, so only this job's fixtures are torn down.
            session._setupstate.teardown_exact(None)
            os._exit(1 if session.testsfailed else 0)

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        if fixturedef.scope != "function":
            self.shared_fixtures.append(fixturedef)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, None, None]:
        self.passes = 0
        if item is self.sentinel:
            values = [fixture.cached_result[0] for fixture in self.shared_fixtures if fixture.cached_result]
            self.reporter.tell("state", digest=touchstone_state.digest(SETTING["root"], values))
            item.session._setupstate.teardown_exact(None)
            os._exit(0)
        yield


class Sentinel:
    """Ends a job with a test that never runs, so that the state is read while the shared fixtures still stand."""

    def __init__(self, stages: Stages) -> None:
        self.stages = stages

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if self.stages.reporter.job.get("with_state") and session.items:
            self.stages.sentinel = copy.copy(session.items[-1])
            session.items.append(self.stages.sentinel)


def brief_failure(_item: pytest.Item, failure: pytest.ExceptionInfo[BaseException], *_: object, **__: object) -> str:
    """Says only whether a call was denied, which may be confinement's doing."""
    error: BaseException | None = failure.value
    for _depth in range(DEEPEST_CAUSE):
        if error is None:
            break
        if isinstance(error, PermissionError):
            return str(error)
        error = error.__cause__ or error.__context__
    return "failed"


def own_files(live: touchstone_swap.LiveCode | None) -> list[str]:
    loaded = loaded_files() | (live.files if live else set())
    return [os.path.realpath(file) for file in loaded if file.startswith(SETTING["root"])]


def file_offsets() -> dict[int, int]:
    """A fork shares each open file's offset with its server, and so with the forks before it."""
    offsets = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        # Sockets and pipes have no offset.
        with contextlib.suppress(OSError):
            if descriptor > 2:
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets


def serve(connection: socket.socket) -> dict[str, Any]:
    """Returns only in a child, with its job."""
    # The collector would otherwise write to every object, and make each child copy the whole heap.
    gc.freeze()
    offsets = file_offsets()
    with connection.makefile("rb") as requests:
        for output in requests:
            request = requests.readline()
            child = os.fork()
            if child == 0:
                os.setpgid(0, 0)
                for shared, offset in offsets.items():
                    os.lseek(shared, offset, os.SEEK_SET)
                descriptor = os.open(output[:-1], os.O_WRONLY | os.O_APPEND)
                os.dup2(descriptor, 1)
                os.dup2(descriptor, 2)
                job: dict[str, Any] = json.loads(request)
                return job
            connection.sendall(b"%d\n" % child)
            connection.sendall(b"%d\n" % os.waitpid(child, 0)[1])
    os._exit(0)


if __name__ == "__main__" and REPORTER:
    stages = Stages(REPORTER)
    stages.offer(is_exact=True)
    sys.exit(pytest.main(sys.argv[1:], plugins=[Sentinel(stages), stages]))
