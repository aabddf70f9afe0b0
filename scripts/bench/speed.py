"""Mutation and the commit gates, each against its baseline and with the verdicts checked."""

import json
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from . import baseline, peers
from .projects import TOUCHSTONE, WORKERS, Project, checkout, row, unseen

SLOW_SUITES = ("more-itertools", "chi")
# The project, a file, three of its functions, and the ratios to reach for all of it and for those three (0: not run).
MUTATIONS = [
    ("semver", "version.go", ["Compare", "comparePrerelease", "comparePrePart"], 25, 15),
    ("pflag", "flag.go", ["parseLongArg", "parseShortArg", "parseSingleShortArg"], 25, 15),
    ("uuid", "uuid.go", ["Parse", "Validate", "encodeHex"], 25, 15),
    ("go-humanize", "bytes.go", ["humanateBytes", "ParseBytes", "Bytes"], 25, 15),
    ("humanize", "src/humanize/number.py", ["ordinal", "intcomma", "intword"], 4, 3),
    ("python-semver", "src/semver/version.py", ["compare", "next_version", "match"], 4, 3),
    ("more-itertools", "more_itertools/recipes.py", ["grouper", "partition", "iter_index"], 0, 2),
    ("chi", "middleware/content_charset.go", ["ContentCharset", "contentEncoding", "split"], 0, 2),
    ("assert", "src/Assert.php", [], 5, 0),
    ("inflector", "lib/Doctrine/Inflector/Inflector.php", [], 5, 0),
    ("php-parser", "lib/PhpParser/BuilderHelpers.php", [], 5, 0),
]
# The project, the file and the function to change, and the ratio to reach.
COMMITS = [
    ("semver", "version.go", "Compare", 1.7),
    ("pflag", "flag.go", "Lookup", 1.7),
    ("gods", "trees/binaryheap/binaryheap.go", "Push", 3),
    ("humanize", "src/humanize/number.py", "ordinal", 1.7),
    ("python-semver", "src/semver/version.py", "bump_major", 1.7),
    ("boltons", "boltons/mathutils.py", "clamp", 3),
    ("assert", "src/Assert.php", "uuid", 1.7),
    ("inflector", "lib/Doctrine/Inflector/Inflector.php", "camelize", 1.7),
    ("php-parser", "lib/PhpParser/JsonDecoder.php", "decode", 3),
]


def function_pattern(file: str, name: str) -> str:
    """Its groups are the header, the header's indentation and the body."""
    if file.endswith(".go"):
        return rf"(?m)^(()func (?:\([^)]*\) )?{name}\(.*\{{\n)((?:.*\n)*?)(?=}}\n)"
    if file.endswith(".php"):
        return rf"(?m)^(( *)public .*function {name}\(.*\s*\{{\n)()"
    return rf"(?m)^(( *)def {name}\((?:.*\n)*?.*:\n)((?:\2 .*\n|\n)*)"


def with_body(source: str, file: str, name: str, body: Callable[[str], str]) -> str:
    return re.sub(
        function_pattern(file, name), lambda match: f"{match[1]}{match[2]}    {body(match[3])}", source, count=1
    )


def with_a_statement(source: str, file: str, function: str) -> str:
    return with_body(source, file, function, lambda body: f"{unseen(file)}\n{body}")


def mutate_arguments(file: str, functions: list[str]) -> list[str]:
    scope = ["--base=main"] if functions else ["--all"] if file.endswith(".go") else ["--all", file]
    return ["mutate", *scope, "--fresh", f"--jobs={WORKERS}"]


def mutation(project: Project, file: str, functions: list[str], target: float) -> str:
    is_slow = project.path.name in SLOW_SUITES
    arguments = mutate_arguments(file, functions)
    # This warms the caches. A slow suite is spared a second run, so its figure includes filling them.
    project.touchstone(*arguments, *["--list"] * is_slow)
    with (project.path / file).open("a") as source:
        source.write(f"\n{unseen(file)}\n")
    project.commit()
    # A user's first run has no history to order the tests by.
    project.run("rm", "-rf", ".git/touchstone")
    ours = project.watch(TOUCHSTONE, "--format=json", *arguments, every=0.01)
    mutants: list[Any] = json.loads(ours.output)["gates"][0]["mutants"]
    tried = baseline.sample(mutants, 6 if file.endswith(".py") or is_slow else 60)
    trials = baseline.try_each(project, tried)
    baseline.require_agreement(trials)
    if file.endswith(".php"):
        # Infection's method: a fresh PHPUnit on the test file that belongs to the source file.
        owning = next(project.path.glob(f"test*/**/{Path(file).stem}Test.php")).relative_to(project.path)
        trials = baseline.try_each(replace(project, test=[*project.test, str(owning)]), tried)
    size, per_mutant = (
        f"{len(mutants)} mutants, {1000 * ours.seconds / len(mutants):.1f} ms each, {1 - ours.busy_share:.0%} in tests",
        baseline.seconds_per_mutant(trials),
    )
    if not file.endswith(".py"):
        return row(size, ours.seconds, len(mutants) * per_mutant, target, ours.megabytes)
    others, theirs = against_peers(project, file, functions, len(mutants))
    return row(size + others, ours.seconds, theirs, target, ours.megabytes)


def against_peers(project: Project, file: str, functions: list[str], mutants: int) -> tuple[str, float]:
    """A module is compared per mutant, and a change by the time that its author waits."""
    said, times = "", []
    for peer in (peers.mutmut, peers.irradiate):
        try:
            count, seconds = peer(project, file, functions)
        except RuntimeError:
            said += f"; {peer.__name__} cannot run it"
            continue
        said += f"; {peer.__name__} {count} in {seconds:.1f} s" + ", unfinished" * (seconds >= peers.PATIENCE)
        times.append(seconds if functions else seconds / max(1, count) * mutants)
    return said, min(times)


def whole(name: str, file: str, target: float) -> str:
    return mutation(checkout(name), file, [], target)


def with_changed_functions(name: str, file: str, functions: list[str]) -> Project:
    """The base lacks the three bodies, so each of their lines is changed."""
    project = checkout(name)
    stubbed = source = (project.path / file).read_text()
    for function in functions:
        stubbed = with_body(stubbed, file, function, lambda _: "panic(0)\n")
    (project.path / file).write_text(stubbed)
    project.commit()
    project.run("git", "switch", "--quiet", "--create", "change")
    (project.path / file).write_text(source)
    project.commit()
    return project


def three_functions(name: str, file: str, functions: list[str], target: float) -> str:
    return mutation(with_changed_functions(name, file, functions), file, functions, target)


def commit_gates(name: str, file: str, function: str, target: float) -> str:
    """The baseline runs the suite under coverage on the old tree, whose build is cached, and then on the new."""
    project = checkout(name)
    source = (project.path / file).read_text()

    def stage_a_change() -> None:
        (project.path / file).write_text(with_a_statement(source, file, function))
        project.run("git", "add", file)

    project.run(*project.cover)
    stage_a_change()
    megabytes = project.peak_megabytes("check", "--staged")
    ours, theirs = [], []
    for _ in range(3):
        (project.path / file).write_text(source)
        old = project.timed(*project.cover)
        stage_a_change()
        theirs.append(old + project.timed(*project.cover))
        measured = project.touchstone("check", "--staged")
        if [re.split("[.:]", scored["name"])[-1] for scored in measured.report["gates"][1]["functions"]] != [function]:
            raise SystemExit(f"the commit gates did not score {function}")
        ours.append(measured.seconds)
    return row(f"`{function}`", statistics.median(ours), statistics.median(theirs), target, megabytes)


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    for name, file, functions, for_all, for_three in MUTATIONS:
        if for_all:
            yield f"{name} mutation whole", partial(whole, name, file, for_all)
        if for_three:
            yield f"{name} mutation functions", partial(three_functions, name, file, functions, for_three)
    for name, file, function, target in COMMITS:
        yield f"{name} commit", partial(commit_gates, name, file, function, target)
