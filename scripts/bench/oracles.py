"""`make oracles`: Touchstone's answers against those of independent tools."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator

from . import baseline
from .projects import checkout, run, tool, touchstone

DEADCODE = "golang.org/x/tools/cmd/deadcode@v0.54.0"
GOCYCLO = "github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0"
GOCOGNIT = "github.com/uudashr/gocognit/cmd/gocognit@v1.3.0"


def verdicts() -> Iterator[str]:
    for name in ["semver", "pflag"]:
        repository = checkout(name)
        trials = baseline.try_each(repository, touchstone(repository, "mutate", "--all").report["gates"][0]["mutants"])
        baseline.require_agreement(trials)
        pairs = Counter(f"{trial.mutant['status']}/{trial.status}" for trial in trials)
        yield f"{name}: all {len(trials)} verdicts agree (Touchstone/baseline: {dict(pairs)})"


def dead_code() -> Iterator[str]:
    for name in ["shfmt", "tools"]:
        repository = checkout(name)
        # With the strictest setting, so that exports are judged too.
        (repository / "touchstone.toml").write_text("[languages.go]\nlibrary = false\n")
        run(repository, "git", "add", "touchstone.toml")
        run(repository, "git", "update-ref", "-d", "HEAD")
        findings = touchstone(repository, "check", "--staged", "--gate=deadcode").report["gates"][0]["findings"]
        ours = {
            (finding["path"], finding["symbol"]) for finding in findings if finding["kind"] in ("dead", "test_only")
        }
        packages = json.loads(run(repository, tool(DEADCODE), "-json", "-generated", "./..."))
        theirs = {(dead["Position"]["File"], dead["Name"]) for package in packages for dead in package["Funcs"]}
        built = run(
            repository, "go", "list", "-f", "{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}\n{{end}}", "./..."
        ).splitlines()
        # The peer does not see files that this system does not build.
        disputed = sorted(found for found in ours - theirs if str(repository / found[0]) in built)
        if disputed:
            raise SystemExit(f"{name}: deadcode calls these live: {disputed}")
        yield f"{name}: Touchstone reports {len(ours)} functions and deadcode {len(theirs)}; none that deadcode calls live"


def complexity() -> Iterator[str]:
    for name in ["semver", "pflag", "shfmt", "tools"]:
        repository = checkout(name)
        functions = touchstone(repository, "metrics").report["functions"]
        files = sorted({function["path"] for function in functions})
        for peer, measure in [(GOCYCLO, "cyclomatic"), (GOCOGNIT, "cognitive")]:
            listing = subprocess.run(
                [tool(peer), *files], cwd=repository, capture_output=True, text=True, check=True
            ).stdout
            theirs = {tuple(line.split()[-1].split(":")[:2]): int(line.split()[0]) for line in listing.splitlines()}
            differing = [
                f"\n  {f['path']}:{f['line']} {f['name']}: {f[measure]}, not {theirs[f['path'], str(f['line'])]}"
                for f in functions
                if theirs.get((f["path"], str(f["line"])), f[measure]) != f[measure]
            ]
            yield f"{name}: {measure} differs on {len(differing)} of {len(theirs)} functions{''.join(differing)}"


if __name__ == "__main__":
    comparisons = {"complexity": complexity, "deadcode": dead_code, "verdicts": verdicts}
    for chosen in sys.argv[1:] or comparisons:
        for result in comparisons[chosen]():
            print(result, flush=True)
