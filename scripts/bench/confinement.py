"""What confinement costs: each mutation job, confined and with `--unconfined`, in turn."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

from . import speed
from .projects import Project, checkout

MOST_COST = 0.05
# Short jobs are repeated more often, since their times vary more.
SECONDS_FOR_A_JOB = 20
FEWEST_PAIRS = 2


def cost(project: Project, arguments: list[str]) -> str:
    def measure(*more: str) -> tuple[float, list[str]]:
        project.run("rm", "-rf", ".git/touchstone")
        measured = project.touchstone(*arguments, *more)
        # Whether a hanging mutant is killed or times out depends on the order of its tests.
        statuses = [mutant["status"].replace("timeout", "killed") for mutant in measured.report["gates"][0]["mutants"]]
        return measured.seconds, statuses

    # This warms the caches.
    first, verdicts = measure("--unconfined")
    seconds: dict[bool, list[float]] = {True: [], False: []}
    differing = 0
    for pair in range(max(FEWEST_PAIRS, int(SECONDS_FOR_A_JOB / first))):
        for is_confined in (True, False) if pair % 2 else (False, True):
            took, statuses = measure() if is_confined else measure("--unconfined")
            seconds[is_confined].append(took)
            differing = max(differing, sum(ours != theirs for ours, theirs in zip(statuses, verdicts, strict=True)))
    confined, unconfined = statistics.median(seconds[True]), statistics.median(seconds[False])
    share = confined / unconfined - 1
    size = f"{len(verdicts)} mutants, {differing} verdicts differ, {len(seconds[True])} pairs"
    target = f"{MOST_COST:.0%}, {'met' if share <= MOST_COST else 'MISSED'}"
    return f"{size} | {confined:.2f} s | {unconfined:.2f} s | {share:+.1%} | {target} |"


def whole(name: str, file: str) -> str:
    return cost(checkout(name), speed.mutate_arguments(file, []))


def three_functions(name: str, file: str, functions: list[str]) -> str:
    return cost(speed.with_changed_functions(name, file, functions), speed.mutate_arguments(file, functions))


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    for name, file, functions, for_all, for_three in speed.MUTATIONS:
        if name in speed.SLOW_SUITES:
            continue
        if for_all:
            yield f"{name} confinement whole", partial(whole, name, file)
        if for_three:
            yield f"{name} confinement functions", partial(three_functions, name, file, functions)
