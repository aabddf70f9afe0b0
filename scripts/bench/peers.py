"""mutmut and irradiate, each on a copy of a Python project."""

import json
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

from .projects import WORK, WORKERS, Project

PEERS = ["mutmut==3.10.0", "irradiate==0.4.3"]
# A peer is stopped after this many seconds, which makes its time a lower bound.
PATIENCE = 120
# Tests that a peer cannot run, so it is spared them: mutmut runs pytest twice in one process, and
# both move the package away from its data.
UNRUNNABLE = {
    "mutmut": ["test_filesize.py", "test_lists.py", "test_pysemver-cli.py"],
    "irradiate": ["test_i18n.py", "test_pysemver-cli.py"],
}


def copy_for(peer: str, project: Project) -> tuple[Project, Path]:
    """The peers get an environment of their own, so that their plugins are not in Touchstone's runs."""
    own = Path(project.environment["VIRTUAL_ENV"])
    environment = own.with_name(f"{own.name}-peers")
    if not (environment / "bin/irradiate").exists():
        project.run(own / "bin/python", "-m", "venv", environment)
        project.run(environment / "bin/pip", "install", *project.run(own / "bin/pip", "freeze").split(), *PEERS)
    copy = replace(project, path=WORK / f"{project.path.name}-{peer}", environment={"VIRTUAL_ENV": str(environment)})
    copy.environment["PYTEST_ADDOPTS"] = " ".join(
        [*project.test[project.test.index("--no-cov") :], "-otestpaths=tests"]
    )
    shutil.rmtree(copy.path, ignore_errors=True)
    shutil.copytree(project.path, copy.path)
    # As an editable install would.
    next(environment.glob("lib/*/site-packages")).joinpath("project.pth").write_text(f"{copy.path}/src\n{copy.path}\n")
    for name in UNRUNNABLE[peer]:
        (copy.path / "tests" / name).unlink(missing_ok=True)
    return copy, environment / "bin" / peer


def timed(copy: Project, *command: str | Path) -> float:
    started = time.perf_counter()
    ended = copy.attempt("timeout", "--signal=KILL", str(PATIENCE), *command)
    seconds = time.perf_counter() - started
    if ended.returncode and seconds < PATIENCE:
        raise RuntimeError(ended.stdout + ended.stderr)
    return seconds


def package_of(file: str) -> str:
    return "src" if file.startswith("src/") else file.partition("/")[0]


def mutmut(project: Project, file: str, functions: list[str]) -> tuple[int, float]:
    copy, program = copy_for("mutmut", project)
    others = [path.name for path in copy.path.iterdir() if path.name not in (".git", package_of(file))]
    settings = {
        "source_paths": [package_of(file)],
        "only_mutate": [file],
        "also_copy": others,
        "pytest_add_cli_args_test_selection": ["tests"],
    }
    with (copy.path / "pyproject.toml").open("a") as manifest:
        manifest.write(
            "\n[tool.mutmut]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        )
    seconds = timed(
        copy, program, "run", f"--max-children={WORKERS}", *(f"*[_ǁ]{name}__mutmut_*" for name in functions)
    )
    verdicts = json.loads((copy.path / "mutants" / f"{file}.meta").read_text())["exit_code_by_key"]
    return sum(code is not None for code in verdicts.values()), seconds


def irradiate(project: Project, file: str, functions: list[str]) -> tuple[int, float]:
    copy, program = copy_for("irradiate", project)
    scope = ["--diff=main"] if functions else []
    options = [
        f"--workers={WORKERS}",
        f"--python={program.with_name('python')}",
        "--no-cache",
        "--report=json",
        "--output=report.json",
    ]
    seconds = timed(copy, program, "run", file, *scope, *options)
    report = (copy.path / "report.json").read_text() if seconds < PATIENCE else ""
    return len(re.findall('"mutatorName"', report)), seconds
