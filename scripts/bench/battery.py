"""The branch battery: its reading gates beside git alone, and the whole of it beside one run of the suite."""

import random
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

from .loops import tenfold
from .projects import Project, checkout, median, row
from .speed import with_a_statement

COMMITS = 6000
CHANGED = ["django/utils/text.py", "django/db/models/query.py", "django/forms/fields.py", "django/utils/html.py"]
TEST = "tests/utils_tests/test_text.py"
WITHOUT_OUTSIDERS = "size,fanout,complexity,deadcode,crap,regression,tamper,behaviors,cleanliness,checks,realworld"
READING = ["check", "--base=main", "--fresh", "--gate=size,fanout,tamper,complexity"]
SUITES = [
    ("humanize", "src/humanize/number.py", "ordinal"),
    ("pflag", "flag.go", "Lookup"),
    ("php-parser", "lib/PhpParser/JsonDecoder.php", "decode"),
]


def add_history(project: Project, commits: int) -> None:
    """Seeded commits of three files each, mostly from a few hundred busy ones; the last puts every file back."""
    chance, files = random.Random(1), project.run("git", "ls-files", "*.py").split()
    busy, tree = [*chance.sample(files, 300), *CHANGED, TEST], project.run("git", "rev-parse", "HEAD^{tree}").strip()
    stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for number in range(commits):
        stream.append(
            f"commit refs/heads/main\ncommitter Bench <bench@example.com> {2_000_000_000 + number} +0000\ndata 0\n"
        )
        for file in [*chance.sample(busy, 2), chance.choice(files)]:
            stream.append(f"M 644 inline {file}\ndata <<END\n# {number}\nEND\n")
    stream.append(
        f'commit refs/heads/main\ncommitter Bench <bench@example.com> 2100000000 +0000\ndata 0\nM 040000 {tree} ""\n'
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.path, input="".join(stream), text=True, check=True)
    project.run("git", "repack", "-adq")


def branch_after(commits: int) -> Project:
    project = checkout("django")
    add_history(project, commits)
    project.run("git", "switch", "--quiet", "--create", "change")
    for file in [*CHANGED, TEST]:
        with (project.path / file).open("a") as source:
            source.write("\n\ndef test_added(a):\n    assert a\n")
    project.commit()
    return project


def history_of(commits: int) -> tuple[float, float]:
    project = branch_after(commits)
    return median(lambda: project.touchstone(*READING)), project.peak_megabytes(*READING)


def reading_gates() -> str:
    project, arguments = branch_after(COMMITS), READING
    if {gate["verdict"] for gate in project.touchstone(*arguments).report["gates"]} - {"pass", "fail"}:
        raise SystemExit("a gate measured nothing")
    commands = [*(["log", "-30", "--", file] for file in [*CHANGED, TEST]), ["diff", "main"]]
    theirs = median(lambda: [project.run("git", *command) for command in commands])
    return row(
        f"{COMMITS} commits",
        median(lambda: project.touchstone(*arguments)),
        theirs,
        1 / 2,
        project.peak_megabytes(*arguments),
    )


def whole(name: str, file: str, function: str) -> str:
    project = checkout(name)
    source = (project.path / file).read_text()
    project.run("git", "switch", "--quiet", "--create", "change")
    arguments = ["check", "--base=main", f"--gate={WITHOUT_OUTSIDERS}"]

    def change() -> None:
        (project.path / file).write_text(with_a_statement(source, file, function))
        project.commit()

    def seconds(job: Callable[[], float]) -> float:
        times = []
        for _ in range(4):
            change()
            times.append(job())
        return sorted(times[1:])[1]

    ours, theirs = (
        seconds(lambda: project.touchstone(*arguments).seconds),
        seconds(lambda: project.timed(*project.cover)),
    )
    change()
    return row(f"`{function}`", ours, theirs, 1 / 1.3, project.peak_megabytes(*arguments))


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    yield "django battery reading", reading_gates
    yield "scale history", partial(tenfold, history_of, COMMITS // 10, f"{COMMITS} commits")
    for name, file, function in SUITES:
        yield f"{name} battery whole", partial(whole, name, file, function)
