"""Replays a repository's recent commits through some gates, and prints each refusal for reading.

Usage: python3 -m scripts.bench.replay REPOSITORY COUNT GATES PATHSPEC...
It takes the last COUNT commits that change a file which PATHSPEC names. Their tests are run, so give a project that you trust.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from .projects import TOUCHSTONE, WORK, Project, tools

VERDICTS = {0: "pass", 1: "blocked", 2: "set-up problem", 4: "unmeasured"}


def replay(source: Path, count: str, gates: str, pathspecs: list[str]) -> Counter[str]:
    project = Project(WORK / "replays" / "-".join(source.parts[-2:]), [], [])
    if not project.path.exists():
        tools().run("git", "clone", "--quiet", source, project.path)
    listing = ["git", "log", "--no-merges", "--diff-filter=MD", f"--max-count={count}", "--format=%h %s", "origin/HEAD"]
    tally: Counter[str] = Counter()
    for line in project.run(*listing, "--", *pathspecs).splitlines():
        commit = line.split()[0]
        project.run("git", "checkout", "--quiet", "--force", "--detach", commit)
        chosen = [] if gates == "all" else [f"--gate={gates}"]
        ended = project.attempt(TOUCHSTONE, "check", "--fresh", f"--base={commit}^", "--format=json", *chosen)
        verdict = VERDICTS.get(ended.returncode, "crash")
        tally[verdict] += 1
        if ended.returncode:
            print(f"{verdict}: {line}", ended.stderr.strip(), flush=True)
            for gate in json.loads(ended.stdout or "{}").get("gates", []):
                for finding in [finding for finding in gate["findings"] if finding["blocking"]][:4]:
                    detail = (finding["detail"] or "")[:400].replace("\n", "\n      ")
                    print(f"  {finding['path']}:{finding['line']} {finding['message']}\n      {detail}".rstrip())
    return tally


if __name__ == "__main__":
    print(dict(replay(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3], sys.argv[4:])))
