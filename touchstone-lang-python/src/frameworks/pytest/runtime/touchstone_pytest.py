"""The pytest plugin that runs the tests that a job names, and writes their results as lines of JSON."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from json import dumps, loads
from pathlib import Path
from time import monotonic
from types import ModuleType
from typing import Any

import pytest

if int(pytest.__version__.partition(".")[0]) < 7:
    sys.exit(f"pytest {pytest.__version__} is too old for Touchstone")

# Taken out of the environment, so that a test which starts pytest itself is left alone.
FILE = os.environ.pop("TOUCHSTONE_SETTING", None)
SETTING: dict[str, Any] = loads(Path(FILE).read_bytes()) if FILE else {}
write = os.write


def json_line(value: object) -> bytes:
    # A name that is not UTF-8 has lone surrogates in Python, which JSON cannot carry.
    return dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def twin_of(folder: str) -> str:
    """The copy's folder for one of the user's checkout, or nothing."""
    for top in (os.fsdecode(bytes(path)) for path in SETTING["checkouts"]):
        if (folder + "/").startswith(top + "/") and "site-packages" not in folder:
            return str(SETTING["root"] + folder[len(top) :])
    return ""


def prefer_the_copy() -> None:
    """An editable install points at the user's checkout. The same folders of the copy go before it."""
    finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
    mapped = [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
    twins = list(filter(os.path.isdir, map(twin_of, map(os.path.realpath, sys.path + mapped))))
    sys.path[1:1] = twins
    os.environ["PYTHONPATH"] = os.pathsep.join([*twins, os.environ["PYTHONPATH"]])


def module_namespaces() -> list[dict[str, Any]]:
    """Reads the loaded modules without running any of their code.

    `sys.modules` also holds lazy modules, which load when asked for an attribute, and objects that only claim to be
    modules, such as cffi's `lib`.
    """
    namespace_of = vars(ModuleType)["__dict__"].__get__
    return [namespace_of(module) for module in list(sys.modules.values()) if issubclass(type(module), ModuleType)]


def loaded_files() -> set[str]:
    files = [namespace.get("__file__") for namespace in module_namespaces()]
    return {file for file in files if type(file) is str}


def is_misread_helper(item: Any) -> bool:
    """A function that a module imports for its unittest cases, and whose parameters pytest takes for missing fixtures."""
    if not isinstance(item, pytest.Function) or item.cls:
        return False
    fixtures, case = item._fixtureinfo, getattr(sys.modules.get("unittest"), "TestCase", ())
    return (
        getattr(item.function, "__module__", None) != item.module.__name__
        and not {"request", *fixtures.name2fixturedefs}.issuperset(fixtures.argnames)
        and any(isinstance(value, type) and issubclass(value, case) for value in vars(item.module).values())
    )


def subtest_of(report: pytest.TestReport) -> str | None:
    context = getattr(report, "context", None)
    if context is None or not hasattr(context, "kwargs"):
        return None
    parts = [] if context.msg is None else [str(context.msg)]
    parts += [f"{name}={value!r}" for name, value in context.kwargs.items()]
    return f"({', '.join(parts)})"


def has_own_ending(config: pytest.Config) -> bool:
    """Whether a conftest or a plugin of the project runs when the session ends."""
    hooks = config.hook.pytest_sessionfinish.get_hookimpls()
    files = [getattr(getattr(hook.function, "__code__", None), "co_filename", "") for hook in hooks]
    return any(file.startswith(SETTING["root"]) and "site-packages" not in file for file in files)


class Reporter:
    def __init__(self) -> None:
        self.job: dict[str, Any] = {}
        self.results = -1
        self.by_id: dict[str, pytest.Item] = {}
        self.ignored = set(SETTING["ignored"])

    def accept(self, job: dict[str, Any]) -> None:
        self.job, self.accepted_at = job, monotonic()
        # The files, classes and functions that hold the tests.
        self.wanted = {part.partition("[")[0] for name in job["tests"] or [] for part in name.split("::")}
        self.wanted |= {name.partition("::")[0] for name in job["tests"] or []}
        self.results = os.open(job["results"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def tell(self, event: str, name: str = "", **details: object) -> None:
        if self.job:
            write(self.results, json_line({"event": event, "name": name, **details}))

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        """Every run is one process, in one order, and goes as far as the job says."""
        settings = {
            "numprocesses": 0,
            "dist": "no",
            "maxfail": 0,
            "benchmark_disable": True,
            "randomly_seed": 1,
            "random_order_seed": "1",
        }
        for option, value in settings.items():
            if hasattr(config.option, option):
                setattr(config.option, option, value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        if self.job.get("collects_selection") and collection_path.is_file():
            return os.path.relpath(collection_path, config.rootpath) not in self.wanted or None
        return str(collection_path) in self.ignored or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[pytest.Item] | None:
        return [] if self.job.get("collects_selection") and name not in self.wanted else None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.tell("uncollected", report.nodeid, output=report.longreprtext)
        elif report.skipped:
            self.tell("skipped_file", report.nodeid)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo and (call.excinfo.value.__cause__ or call.excinfo.value)
        is_ours = isinstance(error, SyntaxError) and str(error.filename).endswith(tuple(SETTING["changed"]))
        if is_ours and self.job.get("fail_fast"):
            self.tell("uncompiled", output=str(error))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not SETTING["names_pytest"]:
            session.items = [item for item in session.items if not is_misread_helper(item)]
        self.by_id = {item.nodeid: item for item in session.items}
        # Kept, because freeing the list writes to every item, which makes a fork copy their pages.
        self.collected = session.items

    def named(self, names: list[str], items: list[pytest.Item]) -> list[pytest.Item]:
        if all(name in self.by_id for name in names):
            return [self.by_id[name] for name in names]
        # An id that holds a time or an address differs in each process, so the whole function stands in for it.
        functions = {name.partition("[")[0] for name in names}
        return [item for item in items if item.nodeid.partition("[")[0] in functions]

    def chosen(self, items: list[pytest.Item]) -> list[pytest.Item]:
        names, skipped = self.job["tests"], set(self.job["skip"])
        items = items if names is None else self.named(names, items)
        items = [item for item in items if item.nodeid not in skipped]
        return items[::-1] if self.job["backwards"] else items

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, None, None]:
        self.tell("collected", seconds=monotonic() - self.accepted_at)
        session.items = self.chosen(session.items)
        if not session.items:
            self.tell("empty")
        session.config.option.maxfail = int(self.job["fail_fast"])
        yield
        if not self.job["fail_fast"]:
            if has_own_ending(session.config):
                self.tell("judges_the_session")
            self.tell(
                "loaded",
                files=[os.path.realpath(file) for file in loaded_files() if file.endswith(tuple(SETTING["changed"]))],
            )

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.tell("started", nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # An expected failure has passed. So has, for now, a test that a plugin is about to run again.
        is_skipped = report.skipped and not hasattr(report, "wasxfail")
        status = "failed" if report.failed else "skipped" if is_skipped else "passed"
        output = report.longreprtext if report.failed else ""
        # pytest fails a test once more for its failed subtests, which have been told one by one.
        if not (output.startswith("contains ") and "failed subtest" in output):
            self.tell(status, report.nodeid, seconds=report.duration, output=output, subtest=subtest_of(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.tell("ended", nodeid)


REPORTER = Reporter() if SETTING else None
if SETTING:
    prefer_the_copy()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    if REPORTER:
        # The project's own coverage would slow every run, and its minimum would fail each selection.
        early_config.known_args_namespace.cov_source = []
        if "job" in SETTING:
            REPORTER.accept(SETTING["job"])
        early_config.pluginmanager.register(REPORTER)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    if REPORTER and hasattr(config.option, "cov_source"):
        config.option.cov_source = []
    yield
