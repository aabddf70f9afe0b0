"""`make bench`: each job against its baseline, with the verdicts checked."""

import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import baseline
from .projects import WORK, WORKERS, checkout, commit, peak_megabytes, run, touchstone, unseen

SAMPLE = 60
REPEATS = 5
THREE_FUNCTIONS = {
    "semver": ("version.go", ["Compare", "comparePrerelease", "comparePrePart"]),
    "pflag": ("flag.go", ["parseLongArg", "parseShortArg", "parseSingleShortArg"]),
    "uuid": ("uuid.go", ["Parse", "Validate", "encodeHex"]),
    "humanize": ("bytes.go", ["humanateBytes", "ParseBytes", "Bytes"]),
}
# The file and the function to change, and the ratio to reach.
COMMITS = {
    "semver": ("version.go", "Compare", 1.7),
    "pflag": ("flag.go", "Lookup", 1.7),
    "uuid": ("uuid.go", "Validate", 1.7),
    "gods": ("trees/binaryheap/binaryheap.go", "Push", 3.0),
}


def row(job: str, size: str, ours: float, theirs: float, target: float, megabytes: float) -> str:
    ratio = theirs / ours
    verdict = "met" if ratio >= target else "MISSED"
    return f"| {job} | {size} | {ours:.2f} s | {theirs:.2f} s | {ratio:.1f}× | {target:g}×, {verdict} | {megabytes:.0f} MB |"


def mutation(job: str, repository: Path, file: str, scope: list[str], target: float) -> str:
    arguments = ["mutate", *scope, "--fresh", f"--jobs={WORKERS}"]
    megabytes = peak_megabytes(repository, *arguments)
    source = (repository / file).read_bytes()
    runs = []
    for _ in range(3):
        (repository / file).write_bytes(source + unseen())
        commit(repository)
        runs.append(touchstone(repository, *arguments))
    mutants: list[Any] = runs[-1].report["gates"][0]["mutants"]
    trials = baseline.try_each(repository, mutants[:: max(1, len(mutants) // SAMPLE)])
    baseline.require_agreement(trials)
    ours = statistics.median(measured.seconds for measured in runs)
    size = f"{len(mutants)} mutants, {1000 * ours / len(mutants):.1f} ms each"
    return row(job, size, ours, len(mutants) * baseline.seconds_per_mutant(trials), target, megabytes)


def opening(function: str) -> str:
    return rf"^func (\([^)]*\) )?{function}\(.*\{{\n"


def three_functions(name: str) -> str:
    """The base lacks the three bodies, so each of their lines is changed."""
    repository = checkout(name)
    file, functions = THREE_FUNCTIONS[name]
    stubbed = source = (repository / file).read_text()
    for function in functions:
        stubbed = re.sub(f"(?m)({opening(function)})(.*\n)*?}}\n", r"\1\tpanic(0)\n}\n", stubbed, count=1)
    (repository / file).write_text(stubbed)
    commit(repository)
    run(repository, "git", "switch", "--quiet", "--create", "change")
    (repository / file).write_text(source)
    commit(repository)
    return mutation(f"Mutation, three functions of {name}", repository, file, ["--base=main"], 15)


def commit_gates(name: str) -> str:
    """The baseline runs the suite under coverage on the old tree, whose build is cached, and then on the new."""
    repository = checkout(name)
    file, function, target = COMMITS[name]
    source = (repository / file).read_text()

    def stage_a_change() -> None:
        statement = unseen().decode().strip()
        (repository / file).write_text(re.sub(f"(?m){opening(function)}", rf"\g<0>\t{statement}\n", source, count=1))
        run(repository, "git", "add", file)

    def suite_under_coverage() -> float:
        started = time.perf_counter()
        run(repository, "go", "test", "-count=1", f"-coverprofile={WORK / 'cover.out'}", "./...")
        return time.perf_counter() - started

    suite_under_coverage()
    stage_a_change()
    megabytes = peak_megabytes(repository, "check", "--staged")
    ours, theirs = [], []
    for _ in range(REPEATS if target < 2 else 1):
        (repository / file).write_text(source)
        old = suite_under_coverage()
        stage_a_change()
        theirs.append(old + suite_under_coverage())
        measured = touchstone(repository, "check", "--staged")
        if [scored["name"].rpartition(".")[2] for scored in measured.report["gates"][1]["functions"]] != [function]:
            raise SystemExit(f"the commit gates did not score {function}")
        ours.append(measured.seconds)
    packages = len(run(repository, "go", "list", "./...").split())
    return row(
        f"Commit gates, {name}",
        f"{packages} packages",
        statistics.median(ours),
        statistics.median(theirs),
        target,
        megabytes,
    )


def rows(jobs: list[str]) -> Iterator[str]:
    yield "| Job | Size | Touchstone | Baseline | Ratio | Target | Memory |\n|---|---|---|---|---|---|---|"
    if "package" in jobs:
        for name, (file, _) in THREE_FUNCTIONS.items():
            yield mutation(f"Mutation, all of {name}", checkout(name), file, ["--all"], 25)
    if "functions" in jobs:
        yield from map(three_functions, THREE_FUNCTIONS)
    if "commit" in jobs:
        yield from map(commit_gates, COMMITS)


if __name__ == "__main__":
    for line in rows(sys.argv[1:] or ["package", "functions", "commit"]):
        print(line, flush=True)
