"""Dead code and complexity in Django, beside vulture, radon and their peers in Rust."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial

from .projects import TOUCHSTONE, Project, checkout, median, python_tool, row

VULTURE = ("vulture==2.17", "vulture", ".")
VULTURE_RS = ("vulture-rs==1.0.0", "vulture", ".")
RADON = ("radon==6.0.1", "radon", "cc", "django")
COMPLEXIPY = ("complexipy==9.0.0", "complexipy", "--quiet", "django")
DEAD_CODE = ("check", "--all", "--gate=deadcode")


@cache
def django() -> Project:
    """With one staged function that nothing calls."""
    project = checkout("django")
    with (project.path / "django/utils/text.py").open("a") as source:
        source.write("\n\ndef _forgotten(text):\n    return text\n")
    project.run("git", "add", "--all")
    return project


def compare(arguments: tuple[str, ...], is_cached: bool, peer: tuple[str, ...], target: float) -> str:
    project, (package, name, *options) = django(), peer
    program = python_tool(package) / name

    def forget() -> None:
        if not is_cached:
            shutil.rmtree(project.path / ".git/touchstone", ignore_errors=True)

    def ours() -> None:
        forget()
        ended = project.attempt(TOUCHSTONE, *arguments)
        if ended.returncode > 1 or ("--staged" in arguments and "nothing reaches `_forgotten`" not in ended.stdout):
            raise SystemExit(f"wrong result:\n{ended.stdout[-2000:]}{ended.stderr}")

    seconds, theirs = median(ours, 3), median(lambda: project.attempt(program, *options), 3 if target < 5 else 1)
    forget()
    return row(f"against {package.partition('=')[0]}", seconds, theirs, target, project.peak_megabytes(*arguments))


def jobs() -> Iterator[tuple[str, Callable[[], str]]]:
    yield "django deadcode staged", partial(compare, ("check", "--staged", "--gate=deadcode"), False, VULTURE_RS, 2)
    yield "django deadcode whole", partial(compare, DEAD_CODE, False, VULTURE, 5)
    yield "django deadcode cached", partial(compare, DEAD_CODE, True, VULTURE_RS, 2)
    yield "django complexity whole", partial(compare, ("metrics", "django"), False, RADON, 5)
    yield "django complexity cached", partial(compare, ("metrics", "django"), True, COMPLEXIPY, 2)
