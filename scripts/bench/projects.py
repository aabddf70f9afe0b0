"""Real Go projects at pinned versions, as git repositories in the build folder."""

import json
import os
import shutil
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target" / "bench"
TOUCHSTONE = ROOT / "target" / "release" / "touchstone"
WORKERS = 2
ENVIRONMENT = os.environ | {"TOUCHSTONE_CACHE_DIR": str(WORK / "cache")}

MODULES = {
    "semver": "github.com/Masterminds/semver/v3@v3.5.0",
    "pflag": "github.com/spf13/pflag@v1.1.0",
    "uuid": "github.com/google/uuid@v1.6.0",
    "humanize": "github.com/dustin/go-humanize@v1.0.1",
    "chi": "github.com/go-chi/chi/v5@v5.5.0",
    "gods": "github.com/emirpasic/gods@v1.18.1",
    "shfmt": "mvdan.cc/sh/v3@v3.10.0",
    "tools": "golang.org/x/tools@v0.54.0",
}


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True).stdout


def commit(repository: Path) -> None:
    run(repository, "git", "add", "--all", "--force")
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    run(repository, "git", *identity, "commit", "--quiet", "--no-verify", "--allow-empty", "--message=Benchmark")


def checkout(name: str) -> Path:
    """A fresh repository of the project, always at the same path, so the compiler's cache stays warm."""
    WORK.mkdir(parents=True, exist_ok=True)
    source = json.loads(run(WORK, "go", "mod", "download", "-json", MODULES[name]))["Dir"]
    repository = WORK / name
    shutil.rmtree(repository, ignore_errors=True)
    shutil.copytree(source, repository, copy_function=shutil.copyfile)
    run(WORK, "chmod", "-R", "u+w", repository)
    run(repository, "git", "init", "--quiet", "--initial-branch=main")
    commit(repository)
    return repository


def tool(package: str) -> Path:
    binary = WORK / "bin" / package.partition("@")[0].rpartition("/")[2]
    if not binary.exists():
        subprocess.run(["go", "install", package], env=ENVIRONMENT | {"GOBIN": str(binary.parent)}, check=True)
    return binary


def unseen() -> bytes:
    """Appended to a file, this keeps the compiler's cache from having a build that a user's would not."""
    return f"\ntype _ struct{{ F{uuid.uuid4().hex} int }}\n".encode()


@dataclass
class Measurement:
    report: Any
    seconds: float


def touchstone(repository: Path, *arguments: str) -> Measurement:
    started = time.perf_counter()
    command = [str(TOUCHSTONE), "--format=json", *arguments]
    process = subprocess.run(command, cwd=repository, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if process.returncode not in (0, 1):
        raise RuntimeError(f"touchstone {' '.join(arguments)} measured nothing:\n{process.stdout}{process.stderr}")
    return Measurement(json.loads(process.stdout), seconds)


def peak_megabytes(repository: Path, *arguments: str) -> float:
    """The high-water mark of Touchstone's own process, without the compilers and tests that it starts."""
    peak = 0
    with subprocess.Popen(
        [TOUCHSTONE, *arguments], cwd=repository, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak] + [int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")])
            time.sleep(0.002)
    return peak / 1024
