"""`make oracles`: Touchstone's answers against those of independent tools."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator

from . import baseline
from .breaking import FAILURE, STOPPING, try_edits
from .projects import Project, checkout, go_tool

DEADCODE = "golang.org/x/tools/cmd/deadcode@v0.54.0"
GOCYCLO = "github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0"
GOCOGNIT = "github.com/uudashr/gocognit/cmd/gocognit@v1.3.0"
# The paths to mutate, and how many of the mutants to try the slow way.
SAMPLES: dict[str, tuple[list[str], int]] = {
    "semver": ([], 10_000),
    "pflag": ([], 10_000),
    "humanize": (["src"], 240),
    "python-semver": (["src"], 240),
    "starlette": (["starlette/middleware/cors.py"], 24),
    "assert": (["src/Assert.php"], 150),
    "inflector": (["lib"], 120),
    "php-parser": (["lib/PhpParser/Builder", "lib/PhpParser/NodeTraverser.php"], 80),
}
# The last three are applications.
TO_BREAK = ["pflag", "python-semver", "assert", "gron", "yamlfmt", "pyflakes"]
BREAKING_EDITS = 50


def verdicts(names: list[str]) -> Iterator[str]:
    """Every mutant of a Go project, and an even sample of the others'."""
    for name, (scope, size) in SAMPLES.items():
        if name in names:
            project = checkout(name)
            gate = project.touchstone("mutate", "--all", *scope).report["gates"][0]
            mutants = gate["mutants"]
            # A test that is red on this machine without any mutant would kill them all.
            project.test += [f"--deselect={red['symbol']}" for red in gate["findings"] if red["kind"] == "test_failed"]
            trials = baseline.try_each(project, baseline.sample(mutants, size))
            baseline.require_agreement(trials)
            pairs = Counter(f"{trial.mutant['status']}/{trial.status}" for trial in trials)
            yield f"{name}: {len(trials)} of {len(mutants)} tried, and all agree (Touchstone/baseline: {dict(pairs)})"


def dead_code() -> Iterator[str]:
    for name in ["shfmt", "tools"]:
        project = checkout(name)
        # With the strictest setting, so that exports are judged too.
        (project.path / "touchstone.toml").write_text("[languages.go]\nlibrary = false\n")
        project.run("git", "add", "touchstone.toml")
        project.run("git", "update-ref", "-d", "HEAD")
        findings = project.touchstone("check", "--staged", "--gate=deadcode").report["gates"][0]["findings"]
        ours = {
            (finding["path"], finding["symbol"]) for finding in findings if finding["kind"] in ("dead", "test_only")
        }
        packages = json.loads(project.run(go_tool(DEADCODE), "-json", "-generated", "./..."))
        theirs = {(dead["Position"]["File"], dead["Name"]) for package in packages for dead in package["Funcs"]}
        built = project.run(
            "go", "list", "-f", "{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}\n{{end}}", "./..."
        ).splitlines()
        # The peer does not see files that this system does not build.
        disputed = sorted(found for found in ours - theirs if str(project.path / found[0]) in built)
        if disputed:
            raise SystemExit(f"{name}: deadcode calls these live: {disputed}")
        yield f"{name}: Touchstone reports {len(ours)} functions and deadcode {len(theirs)}; none that deadcode calls live"


def complexity() -> Iterator[str]:
    for name in ["semver", "pflag", "shfmt", "tools"]:
        project = checkout(name)
        functions = project.touchstone("metrics").report["functions"]
        files = sorted({function["path"] for function in functions})
        for peer, measure in [(GOCYCLO, "cyclomatic"), (GOCOGNIT, "cognitive")]:
            listing = project.run(go_tool(peer), *files)
            theirs = {tuple(line.split()[-1].split(":")[:2]): int(line.split()[0]) for line in listing.splitlines()}
            differing = [
                f"\n  {f['path']}:{f['line']} {f['name']}: {f[measure]}, not {theirs[f['path'], str(f['line'])]}"
                for f in functions
                if theirs.get((f["path"], str(f["line"])), f[measure]) != f[measure]
            ]
            yield f"{name}: {measure} differs on {len(differing)} of {len(theirs)} functions{''.join(differing)}"


def reported_red(project: Project) -> set[str]:
    findings = project.touchstone("check", "--gate=regression").report["gates"][0]["findings"]
    return {word for finding in findings for word in re.findall(r"\w+", finding["symbol"])}


def regression() -> Iterator[str]:
    """Breaks files with evenly spaced mutants, and wants each test that then fails in the whole suite to be reported."""
    for name in ["assert", "inflector", "python-semver", "humanize", "gods", "pflag", "semver"]:
        project = checkout(name)
        whole = [word for word in project.test if word not in STOPPING]
        already = set(FAILURE.findall(project.attempt(*whole).stdout))
        failures = 0
        for mutant in baseline.sample(project.touchstone("mutate", "--all", "--list").report["gates"][0]["mutants"], 5):
            file = project.path / mutant["path"]
            source = file.read_bytes()
            file.write_bytes(
                source[: mutant["start_byte"]] + mutant["replacement"].encode() + source[mutant["end_byte"] :]
            )
            red = set(FAILURE.findall(project.attempt("timeout", "40", *whole).stdout)) - already
            if missed := red and red - reported_red(project):
                raise SystemExit(f"{name}: with {mutant['id']}, regression misses {missed}")
            failures += len(red)
            file.write_bytes(source)
        yield f"{name}: regression reports all {failures} failures"


def breaking() -> Iterator[str]:
    for seed, name in enumerate(TO_BREAK):
        refused = try_edits(checkout(name), BREAKING_EDITS, seed)
        yield f"{name}: check refuses all {refused.total()} breaking edits ({dict(refused)})"


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["complexity", "deadcode", "regression", "breaking", *SAMPLES]
    comparisons = [complexity()] * ("complexity" in chosen) + [dead_code()] * ("deadcode" in chosen)
    comparisons += [regression()] * ("regression" in chosen) + [breaking()] * ("breaking" in chosen)
    for comparison in [*comparisons, verdicts(chosen)]:
        for result in comparison:
            print(result, flush=True)
