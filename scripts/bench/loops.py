"""The runs that an agent repeats, and inputs of an awkward shape. Generated projects give the shapes and the sizes."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from . import baseline, peers
from .projects import WORK, WORKERS, Project, checkout, median, row, unseen

MUTATE = ("mutate", "--all", f"--jobs={WORKERS}")
NUMBER = "src/humanize/number.py"


def generated(name: str, files: dict[str, str]) -> Project:
    project = Project(WORK / name, ["go", "test", "-vet=off", "-failfast", "-count=1", "./..."], [])
    shutil.rmtree(project.path, ignore_errors=True)
    for path, text in {"go.mod": "module example.com/m\n\ngo 1.21\n", **files}.items():
        (project.path / path).parent.mkdir(parents=True, exist_ok=True)
        (project.path / path).write_text(text)
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.commit()
    return project


def ladder(steps: int, tested: int, folder: str = ".") -> dict[str, str]:
    """One function of three lines a step, and a test that asserts on the first `tested` steps and only runs the rest."""
    body = "".join(f"\tif a == {step} {{\n\t\treturn a + {step + 1}\n\t}}\n" for step in range(steps))
    loop = f"for a := 0; a <= {steps}; a++ {{ if F(a) != (2*a+1)%{2 * steps + 1} && a <= {tested} {{ t.Fail() }} }}"
    return {
        f"{folder}/f.go": f"package m\n\nfunc F(a int) int {{\n{body}\treturn 0\n}}\n\n{unseen('f.go')}\n",
        f"{folder}/f_test.go": f'package m\n\nimport "testing"\n\nfunc TestF(t *testing.T) {{ {loop} }}\n',
    }


def mutants_of(report: Any) -> list[Any]:
    return list(report["gates"][0]["mutants"])


def against_go_test(project: Project, seconds: float, report: Any, target: float) -> str:
    mutants = mutants_of(report)
    trials = baseline.try_each(project, baseline.sample(mutants, 20))
    baseline.require_agreement(trials)
    survivors = sum(mutant["status"] == "survived" for mutant in mutants)
    theirs, megabytes = len(mutants) * baseline.seconds_per_mutant(trials), project.peak_megabytes(*MUTATE, "--fresh")
    return row(f"{len(mutants)} mutants, {survivors} survivors", seconds, theirs, target, megabytes)


def shape(steps: int, tested: int) -> str:
    project = generated("ladder", ladder(steps, tested))
    ours = project.touchstone(*MUTATE)
    return against_go_test(project, ours.seconds, ours.report, 25)


def next_test() -> str:
    """After a first run, a test is added that kills one step's survivors."""
    project = generated("ladder", ladder(60, 58))
    before = project.touchstone(*MUTATE).report["gates"][0]["findings"]
    test = "func TestAdded(t *testing.T) { if F(59) != 119 { t.Fail() } }"
    (project.path / "added_test.go").write_text(f'package m\nimport "testing"\n{test}\n')
    project.commit()
    ours = project.touchstone(*MUTATE)
    if len(ours.report["gates"][0]["findings"]) >= len(before):
        raise SystemExit("the added test killed nothing")
    return against_go_test(project, ours.seconds, ours.report, 25)


def new_worktree() -> str:
    project = checkout("semver")
    project.touchstone(*MUTATE)
    linked = replace(project, path=WORK / "semver-worktree")
    shutil.rmtree(linked.path, ignore_errors=True)
    project.run("git", "worktree", "add", "--quiet", linked.path)
    with (linked.path / "version.go").open("a") as source:
        source.write(f"\n{unseen('version.go')}\n")
    linked.commit()
    ours = linked.touchstone(*MUTATE)
    return against_go_test(linked, ours.seconds, ours.report, 25)


def same_tree() -> str:
    project = checkout("humanize")
    copy, program = peers.copy_for("irradiate", project)
    again = [str(program), "run", NUMBER, f"--workers={WORKERS}", f"--python={program.with_name('python')}"]
    (project.path / ".crap-gated").write_text(f"*\n!*/\n!{NUMBER}\n")
    project.commit()
    ours, theirs = median(lambda: project.touchstone(*MUTATE)), median(lambda: copy.attempt(*again), 3)
    return row("`number.py`, against irradiate", ours, theirs, 3, project.peak_megabytes(*MUTATE))


def one_line_among(packages: int) -> tuple[float, float]:
    """The commit gates and the branch's mutation, for a change in one of many packages."""
    files = {path: text for number in range(packages) for path, text in ladder(3, 3, f"p{number}").items()}
    project = generated("packages", files)
    project.run("git", "switch", "--quiet", "--create", "change")
    arguments = ["check", "--gate=deadcode,crap,mutation"]

    def change() -> None:
        source = files["p0/f.go"].replace("return a + 1\n", "return 1 + a\n")
        (project.path / "p0/f.go").write_text(f"{source}\n{unseen('f.go')}\n")

    def measure() -> None:
        change()
        if not project.touchstone(*arguments).report["gates"][2]["mutants"]:
            raise SystemExit("the changed line was not mutated")

    seconds = median(measure, 3)
    change()
    return seconds, project.peak_megabytes(*arguments)


def mutants_among(packages: int) -> tuple[float, float]:
    steps = range(10 * packages)
    files = {
        path.replace("f", f"f{number}", 1): text.replace("F(", f"F{number}(")
        for number in steps
        for path, text in ladder(5, 5).items()
    }
    project = generated("functions", files)
    return project.touchstone(*MUTATE).seconds, project.peak_megabytes(*MUTATE, "--fresh")


def module_among(files: int) -> tuple[float, float]:
    """Each worker's copy must be known to be intact before every run, however many files it has."""
    project = checkout("humanize")
    for number in range(files):
        (project.path / f"data/{number // 10}").mkdir(parents=True, exist_ok=True)
        (project.path / f"data/{number // 10}/{number}.txt").write_text(f"{number}\n")
    project.commit()
    megabytes = project.peak_megabytes(*MUTATE, NUMBER)
    return project.touchstone(*MUTATE, "--fresh", NUMBER).seconds, megabytes


def tenfold(job: Callable[[int], tuple[float, float]], small: int, what: str) -> str:
    """The baseline is twelve times the time of a tenth of the input."""
    (tenth, _), (seconds, megabytes) = job(small), job(10 * small)
    return row(f"{what}; a tenth takes {tenth:.2f} s", seconds, 12 * tenth, 1, megabytes)


def hundred_runs() -> str:
    """What is kept after 10 and after 100 runs of every gate, each on another tree."""
    project = generated("hundred", ladder(3, 3))
    project.environment["TOUCHSTONE_CACHE_DIR"] = str(WORK / "hundred-cache")
    shutil.rmtree(WORK / "hundred-cache", ignore_errors=True)
    project.run("git", "switch", "--quiet", "--create", "change")
    sizes = []
    for run in range(1, 101):
        (project.path / "f.go").write_text(ladder(3, 3)["./f.go"].replace("return 0", f"return {run} - {run}"))
        project.touchstone("check")
        if run in (10, 100):
            copies, records = project.run("du", "-sk", WORK / "hundred-cache", ".git/touchstone").split()[::2]
            files = len(list(project.path.glob(".git/touchstone/*/*")))
            sizes.append(f"after {run}: {copies} kB of copies, {files} records of {records} kB")
    verdict = "met" if files <= 1000 and int(records) < 64 << 10 and int(copies) < 4 << 20 else "MISSED"
    return f"{'; '.join(sizes)} | | | | 4 GB, 1,000 and 64 MB, {verdict} |"


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    yield "loop long function", partial(shape, 166, 166)
    yield "loop many survivors", partial(shape, 60, 5)
    yield "loop next test", next_test
    yield "loop new worktree", new_worktree
    yield "loop same tree", same_tree
    yield "loop hundred runs", hundred_runs
    yield "scale files", partial(tenfold, one_line_among, 250, "one line in 5,000 files")
    yield "scale tree", partial(tenfold, module_among, 500, "`number.py` among 5,000 files")
    yield "scale mutants", partial(tenfold, mutants_among, 2, "200 functions")
