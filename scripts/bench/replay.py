"""Replays a repository's recent commits through some gates, and prints each refusal for reading.

Usage: python3 -m scripts.bench.replay REPOSITORY COUNT GATES PATHSPEC...
It takes the last COUNT commits that change a file which PATHSPEC names. Their tests are run, so give a project that you trust.
With the gates `deadcode,crap`, each verdict is compared with the one from the project's own runner and coverage tool.
With `all`, each pass is compared with the slow way of mutation.
"""

import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

from .projects import TOUCHSTONE, WORK, Project, tools

VERDICTS = {0: "pass", 1: "blocked", 2: "set-up problem", 4: "unmeasured"}


def coverage_command(root: Path, report: Path) -> list[str]:
    if (root / "go.mod").exists():
        return ["go", "test", "-vet=off", "-coverpkg=./...", f"-coverprofile={report}", "./..."]
    if not (root / "composer.json").exists():
        python = f"{os.environ['VIRTUAL_ENV']}/bin/python"
        options = ["-opythonpath=src", "--cov=.", "--cov-config=/dev/null", f"--cov-report=xml:{report}"]
        return [python, "-m", "pytest", *options]
    phpunit = shutil.which(root / "vendor/bin/phpunit") or str(shutil.which("phpunit"))
    folders = [folder for folder in root.iterdir() if folder.is_dir() and folder.name not in ("vendor", "tests")]
    filters = [f"--coverage-filter={folder}" for folder in folders if any(folder.rglob("*.php"))]
    return ["php", "-dpcov.enabled=1", f"-dpcov.directory={root}", phpunit, f"--coverage-clover={report}", *filters]


def second_opinion(project: Project, check: list[str]) -> str:
    report = project.path.with_suffix(".coverage")
    report.unlink(missing_ok=True)
    tests = "red tests, " * bool(project.attempt(*coverage_command(project.path, report)).returncode)
    return tests + VERDICTS.get(project.attempt(TOUCHSTONE, *check, f"--coverage={report}").returncode, "crash")


def refusals(report: str) -> str:
    lines = []
    for gate in json.loads(report or "{}").get("gates", []):
        for finding in [finding for finding in gate["findings"] if finding["blocking"]][:4]:
            lines += [f"  {gate['gate']} {finding['path']}:{finding['line']} {finding['message']}"]
            lines += [f"      {line}" for line in (finding["detail"] or "")[:400].splitlines()]
    return "\n".join(lines)


def replay(source: Path, count: str, gates: str, pathspecs: list[str]) -> Counter[str]:
    project = Project(WORK / "replays" / "-".join(source.parts[-2:]), [], [], {"XDEBUG_MODE": "off"})
    if not project.path.exists():
        tools().run("git", "clone", "--quiet", source, project.path)
    listing = ["git", "log", "--no-merges", "--diff-filter=MD", f"--max-count={count}", "--format=%h %s", "origin/HEAD"]
    tally: Counter[str] = Counter()
    for line in project.run(*listing, "--", *pathspecs).splitlines():
        commit = line.split()[0]
        project.run("git", "checkout", "--quiet", "--force", "--detach", commit)
        if (project.path / "vendor/autoload.php").exists():
            project.run("composer", "dump-autoload", "--dev", "--no-scripts", "--no-plugins")
        check = ["check", "--fresh", f"--base={commit}^", "--format=json", *[f"--gate={gates}"] * (gates != "all")]
        ended = project.attempt(TOUCHSTONE, *check)
        verdict = VERDICTS.get(ended.returncode, "crash")
        if gates == "deadcode,crap" and (other := second_opinion(project, check)) != verdict:
            verdict += f" (with its own tools: {other})"
        slow_way = ["mutate", "--slow", "--fresh", f"--base={commit}^"]
        if gates == "all" and verdict == "pass" and project.attempt(TOUCHSTONE, *slow_way).returncode:
            verdict += " (but not the slow way)"
        tally[verdict] += 1
        if verdict != "pass":
            print(f"{verdict}: {line} {ended.stderr.strip()}\n{refusals(ended.stdout)}", flush=True)
    return tally


if __name__ == "__main__":
    print(dict(replay(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3], sys.argv[4:])))
