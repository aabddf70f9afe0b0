"""Real projects at pinned versions, as git repositories in the build folder."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target" / "bench"
TOUCHSTONE = ROOT / "target" / "release" / "touchstone"
WORKERS = 2

GO_MODULES = {
    "semver": "github.com/Masterminds/semver/v3@v3.5.0",
    "pflag": "github.com/spf13/pflag@v1.1.0",
    "uuid": "github.com/google/uuid@v1.6.0",
    "go-humanize": "github.com/dustin/go-humanize@v1.0.1",
    "gods": "github.com/emirpasic/gods@v1.18.1",
    "chi": "github.com/go-chi/chi/v5@v5.5.0",
    "shfmt": "mvdan.cc/sh/v3@v3.10.0",
    "gron": "github.com/tomnomnom/gron@v0.7.1",
    "yamlfmt": "github.com/google/yamlfmt@v0.17.2",
    "tools": "golang.org/x/tools@v0.54.0",
}
# The source distribution, then what its tests need.
PYTHON_PACKAGES = {
    "humanize": ["humanize==4.17.0", "freezegun", "pytest-codspeed", "pytest-benchmark"],
    "python-semver": ["semver==3.2.2"],
    "more-itertools": ["more-itertools==11.2.1"],
    "starlette": [
        "starlette==1.11.2",
        "anyio",
        "httpx",
        "httpx2",
        "trio",
        "jinja2",
        "itsdangerous",
        "python-multipart",
        "pyyaml",
        "opentelemetry-sdk",
    ],
    "boltons": ["boltons==26.2.0"],
    "pyflakes": ["pyflakes==4.1.0"],
    "django": ["django==5.2.20"],
}
# Debian 12's source packages.
PHP_PACKAGES = {
    "assert": "php-webmozart-assert",
    "inflector": "php-doctrine-inflector",
    "php-parser": "php-parser",
}
PYTHON_TOOLS = ["pytest", "pytest-cov"]


@dataclass
class Measurement:
    report: Any
    seconds: float


@dataclass
class Watch:
    output: str
    seconds: float
    # Both are of the process itself, without the compilers and tests that it starts.
    megabytes: float
    busy_share: float


def busy_ticks() -> int:
    user, nice, system = Path("/proc/stat").read_text().split()[1:4]
    return int(user) + int(nice) + int(system)


@dataclass
class Project:
    path: Path
    # The whole suite until its first failure, and the whole suite under coverage.
    test: list[str]
    cover: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def variables(self) -> dict[str, str]:
        return os.environ | {"TOUCHSTONE_CACHE_DIR": str(WORK / "cache")} | self.environment

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.path, env=self.variables(), check=False, capture_output=True, errors="replace"
        )

    def run(self, *command: str | Path) -> str:
        process = self.attempt(*command)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{process.stdout[-3000:]}{process.stderr[-3000:]}")
        return process.stdout

    def timed(self, *command: str | Path) -> float:
        started = time.perf_counter()
        self.run(*command)
        return time.perf_counter() - started

    def commit(self) -> None:
        self.run("git", "add", "--all")
        identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
        # Packing a large project in the background would slow whatever is timed next.
        packing = ["-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"]
        self.run("git", *identity, *packing, "commit", "--quiet", "--no-verify", "--allow-empty", "--message=Benchmark")

    def touchstone(self, *arguments: str) -> Measurement:
        started = time.perf_counter()
        process = self.attempt(TOUCHSTONE, "--format=json", *arguments)
        seconds = time.perf_counter() - started
        if process.returncode not in (0, 1):
            raise RuntimeError(f"touchstone {' '.join(arguments)} measured nothing:\n{process.stdout[-3000:]}")
        return Measurement(json.loads(process.stdout), seconds)

    def peak_megabytes(self, *arguments: str) -> float:
        return self.watch(TOUCHSTONE, *arguments).megabytes

    def watch(self, *command: str | Path, every: float = 0.001) -> Watch:
        kilobytes, own, before, started = 0, 0, busy_ticks(), time.perf_counter()
        with (
            tempfile.TemporaryFile("w+") as output,
            subprocess.Popen(command, cwd=self.path, env=self.variables(), stdout=output) as process,
        ):
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
                own = sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))
                time.sleep(every)
            seconds = time.perf_counter() - started
            output.seek(0)
            if process.returncode not in (0, 1):
                raise RuntimeError(f"{command} measured nothing:\n{output.read()[-3000:]}")
            return Watch(output.read(), seconds, kilobytes / 1024, own / max(1, busy_ticks() - before))


def row(size: str, ours: float, theirs: float, target: float, megabytes: float) -> str:
    verdict = "met" if theirs / ours >= target else "MISSED"
    times = " | ".join(
        f"{seconds:.2f} s" if seconds > 0.1 else f"{1000 * seconds:.1f} ms" for seconds in (ours, theirs)
    )
    return f"{size} | {times} | {theirs / ours:.2f}× | {target:.2g}×, {verdict} | {megabytes:.0f} MB"


def median(job: Callable[[], object], runs: int = 5) -> float:
    """The seconds that a job takes, after one run to warm up."""
    return statistics.median(timeit.repeat(job, number=1, repeat=runs + 1)[1:])


def python_tool(package: str) -> Path:
    """The folder of programs of an environment that has this package alone."""
    environment = WORK / "environments" / package
    if not environment.exists():
        tools().run(sys.executable, "-m", "venv", environment)
        tools().run(environment / "bin/pip", "install", package)
    return environment / "bin"


def tools() -> Project:
    WORK.mkdir(parents=True, exist_ok=True)
    return Project(WORK, [], [], {"GOBIN": str(WORK / "bin")})


def checkout(name: str) -> Project:
    """A fresh repository of the project, always at the same path, so that caches stay warm."""
    project = Project(WORK / name, [], [])
    shutil.rmtree(project.path, ignore_errors=True)
    (fetch_go if name in GO_MODULES else fetch_php if name in PHP_PACKAGES else fetch_python)(name, project)
    project.run("chmod", "-R", "u+w", ".")
    project.run("git", "init", "--quiet", "--initial-branch=main")
    (project.path / ".git/info/exclude").write_text("__pycache__/\n.coverage\n.benchmarks/\nvendor/\n")
    project.run("git", "add", "--all", "--force", "--", ".", ":!vendor")
    project.commit()
    return project


def fetch_go(name: str, project: Project) -> None:
    source = json.loads(tools().run("go", "mod", "download", "-json", GO_MODULES[name]))["Dir"]
    shutil.copytree(source, project.path, copy_function=shutil.copyfile)
    project.test = ["go", "test", "-vet=off", "-failfast", "-count=1", "./..."]
    project.cover = ["go", "test", "-count=1", f"-coverprofile={WORK / 'cover.out'}", "./..."]


def fetch_python(name: str, project: Project) -> None:
    """BENCH_PYTHON names another interpreter to run the project's tests on."""
    (package, *needs), python = PYTHON_PACKAGES[name], os.environ.get("BENCH_PYTHON", sys.executable)
    version = tools().run(python, "-c", "import sys; print(*sys.version_info[:2], sep='.')").strip()
    environment, archives = WORK / "environments" / f"{name}-{version}", WORK / "archives" / name
    pip = environment / "bin/pip"
    if not (environment / "bin/pytest").exists():
        tools().run(python, "-m", "venv", environment)
        tools().run(pip, "install", *needs, *PYTHON_TOOLS)
    if not archives.exists():
        tools().run(pip, "download", "--no-deps", f"--no-binary={package.partition('=')[0]}", "-d", archives, package)
    project.path.mkdir()
    project.run("tar", "--extract", "--strip-components=1", "--no-same-owner", "--file", next(archives.iterdir()))
    project.test = [str(environment / "bin/python"), "-m", "pytest", "-x", "-q", "-p", "no:cacheprovider", "--no-cov"]
    project.cover = [*project.test[:-1], "--cov", "--cov-report="]
    project.test += ["--benchmark-disable"] * ("pytest-benchmark" in needs)
    project.cover += ["--benchmark-disable"] * ("pytest-benchmark" in needs)
    project.environment = {"VIRTUAL_ENV": str(environment), "PYTHONPATH": "src"}


def fetch_php(name: str, project: Project) -> None:
    original = WORK / "archives" / name
    if not original.exists():
        original.mkdir(parents=True)
        tools().run(ROOT / "scripts/debian.sh", "source", PHP_PACKAGES[name], original)
    shutil.copytree(original, project.path)
    project.environment = {"XDEBUG_MODE": "off", "COMPOSER_ALLOW_SUPERUSER": "1"}
    project.run("composer", "dump-autoload", "--dev")
    phpunit = [str(shutil.which("phpunit")), "--do-not-cache-result"]
    if not any("bootstrap=" in settings.read_text() for settings in project.path.glob("phpunit.xml*")):
        phpunit.append("--bootstrap=vendor/autoload.php")
    project.test = ["php", "-dpcov.enabled=0", *phpunit, "--no-coverage", "--stop-on-failure", "--stop-on-error"]
    project.cover = ["php", "-dpcov.enabled=1", *phpunit, f"--coverage-clover={WORK / 'clover.xml'}"]
    project.cover += [f"--coverage-filter={folder}" for folder in ["src", "lib"] if (project.path / folder).exists()]


def go_tool(package: str) -> Path:
    binary = WORK / "bin" / package.partition("@")[0].rpartition("/")[2]
    if not binary.exists():
        tools().run("go", "install", package)
    return binary


def unseen(file: str) -> str:
    """A statement that does nothing, and keeps a cache from having a build that a user's would not."""
    name = f"F{uuid.uuid4().hex}"
    return {".go": f"type _ struct{{ {name} int }}", ".py": f"{name}: int", ".php": f"assert('{name}');"}[
        Path(file).suffix
    ]
