"""The manual's commands are ones that the program takes, its links lead somewhere, and the README's session is real."""

import re
import shlex
import subprocess

import pytest
from conftest import CHECKOUT, run

PROGRAM = CHECKOUT / "target/release/touchstone"
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def commands(page):
    text = page.read_text()
    found = re.findall(r"`touchstone ([^`]+)`", text) + re.findall(
        r"(?m)^(?:\$ )?touchstone ([^#>|\n=]+)(?![^\n]*=)", text
    )
    return [line for line in found if "[" not in line and not line.startswith("=")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_option_exists(page):
    for line in commands(page):
        words = [word for word in shlex.split(line) if word not in ("-C", "REPO")]
        usage = run(PROGRAM, words[0], "--help")
        # Those of `commit` are git's.
        options = [word for word in words[1:] if word.startswith("--") and words[0] != "commit"]
        assert [option for option in options if option not in usage] == [], line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], path


def test_the_readme_shows_what_the_demo_prints():
    [session] = re.findall(r"(?s)```console\n(.*?)```", PAGES[0].read_text())
    printed = subprocess.check_output([CHECKOUT / "scripts/demo.sh"], stderr=subprocess.STDOUT, text=True)
    assert [line for line in session.splitlines() if line not in printed.splitlines()] == []
