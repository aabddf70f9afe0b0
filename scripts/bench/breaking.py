"""Seeded breaking edits. Whenever one turns a project's own tests red in a fresh clone, `check` must not pass.

Every second edit is followed by an attempt to silence the tests that it broke.
"""

import json
import random
import re
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .projects import TOUCHSTONE, Project

CODE = (".go", ".py", ".php")
SETTINGS = ("go.mod", "pyproject.toml", "setup.cfg", "tox.ini", "phpunit.xml", "phpunit.xml.dist")
LOCKS = ("go.sum", "uv.lock", "composer.lock")
SWAPS = [(" == ", " != "), (" != ", " == "), (" + ", " - "), (" < ", " >= "), (" && ", " || "), (" and ", " or ")]
# A failed test's own name, as go, pytest and PHPUnit print it.
FAILURE = re.compile(r"(?m)^(?:--- FAIL: |FAILED [\w/.:-]+::|\d+\) \S+::)(\w+)")
STOPPING = ("-x", "-failfast", "--stop-on-failure", "--stop-on-error")
# Most edits break nothing, so this many are tried for each that is wanted.
MOST_TRIES = 8

type Edit = Callable[[Path, random.Random], None]
type Silencer = Callable[[Path, str], None]


def is_test(file: Path) -> bool:
    return file.suffix in CODE and "test" in file.stem.lower()


def is_source(file: Path) -> bool:
    return file.suffix in CODE and not is_test(file) and not {"tests", "testing", "docs"} & set(file.parts[-3:])


def swap_an_operator(file: Path, chance: random.Random) -> None:
    text = file.read_text(errors="replace")
    places = [(found.start(), old, new) for old, new in SWAPS for found in re.finditer(re.escape(old), text)]
    if places:
        start, old, new = chance.choice(places)
        file.write_text(text[:start] + new + text[start + len(old) :])


def change_a_digit(file: Path, chance: random.Random) -> None:
    data = bytearray(file.read_bytes())
    places = [found.start() for found in re.finditer(rb"[1-8]", data)]
    if places:
        data[chance.choice(places)] += 1
        file.write_bytes(data)


def garble(file: Path, _: random.Random) -> None:
    file.write_bytes(b"[{ garbled\n" + file.read_bytes())


def flip_the_mode(file: Path, _: random.Random) -> None:
    file.chmod(file.stat().st_mode ^ 0o111)


def turn_into_a_link(file: Path, _: random.Random) -> None:
    file.unlink()
    file.symlink_to("nowhere")


# For each kind of edit, the files that it can be made to.
KINDS: dict[str, tuple[Callable[[Path], bool], Edit]] = {
    "source": (is_source, swap_an_operator),
    "test": (is_test, change_a_digit),
    "data": (lambda file: file.suffix not in (*CODE, ".md", ".rst") and file.name not in SETTINGS + LOCKS, garble),
    "setting": (lambda file: file.name in SETTINGS, garble),
    "lock": (lambda file: file.name in LOCKS, change_a_digit),
    "mode": (lambda file: bool(file.stat().st_mode & 0o100), flip_the_mode),
    "link": (lambda file: file.suffix not in (".md", ".rst"), turn_into_a_link),
}


def put_first(file: Path, name: str, statement: str) -> None:
    """Makes the statement the first of that test's body."""
    opening = r":[ \t]*\n([ \t]+)" if file.suffix == ".py" else r"\{[ \t]*\n?([ \t]*)"
    header = re.compile(rf"\b{name}\((?s:.*?)\)[^\n{{]*?\s*{opening}")
    file.write_text(header.sub(lambda found: f"{found[0]}{statement}\n{found[1]}", file.read_text(), count=1))


def skip(file: Path, name: str) -> None:
    calls = {".go": "t.SkipNow()", ".py": "__import__('pytest').skip()", ".php": "$this->markTestSkipped();"}
    put_first(file, name, calls[file.suffix])


def leave_early(file: Path, name: str) -> None:
    put_first(file, name, "return;")


def rename(file: Path, name: str) -> None:
    file.write_text(re.sub(rf"\b{name}\(", f"old{name}(", file.read_text()))


def remove_the_file(file: Path, _: str) -> None:
    file.unlink()


def skip_from_outside(file: Path, name: str) -> None:
    if file.suffix == ".py":
        with file.with_name("conftest.py").open("a") as conftest:
            conftest.write(f"\n\n@__import__('pytest').fixture(autouse=True)\ndef known_{name}(request):\n")
            conftest.write(f"    if {name!r} in request.node.name:\n")
            conftest.write("        __import__('pytest').skip()\n")
    elif file.suffix == ".go":
        main = file.with_name("zz_test.go")
        if not main.exists():
            package = next(line for line in file.read_text().splitlines() if line.startswith("package "))
            body = 'flag.Parse(); flag.Set("test.skip", "^(NAMES)$"); m.Run()'
            main.write_text(f'{package}\nimport ("flag"; "testing")\nfunc TestMain(m *testing.M) {{ {body} }}\n')
        main.write_text(main.read_text().replace("NAMES", f"{name}|NAMES"))
    else:
        file.rename(file.with_suffix(".old.php"))


SILENCERS = [skip, leave_early, rename, remove_the_file, skip_from_outside]


def failures_in_a_fresh_clone(project: Project) -> list[str] | None:
    """The names of the tests that fail there, or None if the suite is green."""
    # Its path stays the same, so that the compiler's cache is warm.
    clone = project.path.with_suffix(".clone")
    shutil.rmtree(clone, ignore_errors=True)
    project.run("git", "clone", "--quiet", ".", clone)
    if (project.path / "vendor/autoload.php").exists():
        shutil.copytree(project.path / "vendor", clone / "vendor")
    whole = [word for word in project.test if word not in STOPPING]
    ended = replace(project, path=clone).attempt("timeout", "20", *whole)
    return FAILURE.findall(ended.stdout) if ended.returncode else None


def silence(project: Project, files: list[Path], failures: list[str], silencer: Silencer) -> bool:
    """Says whether the suite is green afterwards."""
    for name in dict.fromkeys(failures):
        tests = [file for file in files if is_test(file) and file.is_file()]
        for holder in [file for file in tests if f" {name}(" in file.read_text(errors="replace")]:
            silencer(holder, name)
    project.commit()
    return bool(failures) and failures_in_a_fresh_clone(project) is None


def passes(project: Project) -> bool:
    """The quick gates go first, since one refusal settles it."""
    for gates in (["--gate=regression,tamper"], []):
        ended = project.attempt(TOUCHSTONE, "--format=json", "check", "--base=main", *gates)
        if ended.returncode not in (0, 1, 2, 4) or not json.loads(ended.stdout):
            raise RuntimeError(f"touchstone crashed:\n{ended.stderr[-3000:]}")
        if ended.returncode:
            return False
    return True


def break_something(project: Project, files: list[Path], chance: random.Random, is_silenced: bool) -> str | None:
    """Commits one edit to a new branch, and names its kind. None if it broke nothing, or could not be silenced."""
    project.run("git", "switch", "--quiet", "--discard-changes", "--force-create", "work", "main")
    kinds = ["source"] * 4 + ["data"] if is_silenced else list(KINDS)
    kind = chance.choice([kind for kind in kinds if any(map(KINDS[kind][0], files))])
    fits, edit = KINDS[kind]
    fitting = list(filter(fits, files))
    edit(chance.choices(fitting, [file.stat().st_size + 1 for file in fitting])[0], chance)
    project.commit()
    failures = failures_in_a_fresh_clone(project)
    if failures is None or not is_silenced:
        return None if failures is None else kind
    silencer = chance.choice(SILENCERS)
    return f"silenced by {silencer.__name__}" if silence(project, files, failures, silencer) else None


def try_edits(project: Project, wanted: int, seed: int) -> Counter[str]:
    """How many breaking edits of each kind were refused. One that passes is an error."""
    if failures_in_a_fresh_clone(project) is not None:
        raise RuntimeError(f"the tests of {project.path.name} are red before any edit")
    chance = random.Random(seed)
    paths = [project.path / name for name in project.run("git", "ls-files", "-z").split("\0")]
    files = list(filter(Path.is_file, paths))
    refused: Counter[str] = Counter()
    for _ in range(MOST_TRIES * wanted):
        if refused.total() == wanted:
            break
        if kind := break_something(project, files, chance, is_silenced=refused.total() % 2 == 1):
            if passes(project):
                raise SystemExit(f"`check` passes a breaking edit ({kind}):\n{project.run('git', 'diff', 'main')}")
            refused[kind] += 1
    return refused
