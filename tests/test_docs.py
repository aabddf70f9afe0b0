"""The manual's commands and examples run, its links lead somewhere, and the README's session is real."""

import json
import re
import shlex
import subprocess

import pytest
from conftest import CHECKOUT, run

PROGRAM = CHECKOUT / "target/release/touchstone"
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*.md"))]


# Prose names these commands without their arguments.
NAMES_ONLY = ["check --gate", "commit", "waive"]
# These start Claude Code, so the pipeline's tests run them, against its scripted model.
PIPELINE = ("deliver", "doctor --pipeline")


def commands(page):
    text = page.read_text()
    found = re.findall(r"`touchstone ([^`]+)`", text) + re.findall(
        r"(?m)^(?:\$ )?touchstone ([^#>|\n=]+)(?![^\n]*=)", text
    )
    return [line.strip() for line in found if not line.startswith(("=", "[-C"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())]


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in commands(page)}))
def test_each_command_runs(line, shop):
    words = shlex.split(re.sub(r"[][]|\.\.\.(?!\")", "", line))
    if line in NAMES_ONLY or line.startswith(PIPELINE):
        usage = run(PROGRAM, words[0], "--help")
        assert [word for word in words if word.startswith("--") and word not in usage] == []
        return
    report = shop.parent / "report.json"
    report.write_text(run(PROGRAM, "mutate", "--base=main", "--shard=1/1", "--format=json", cwd=shop, code=1))
    [survivor] = json.loads(report.read_text())["gates"][0]["findings"]
    if "--revoke" in words:
        run(PROGRAM, "waive", survivor["id"], "--reason=Equivalent", cwd=shop)
    (shop / "notes.md").write_text("Something to commit")
    run("git", "add", "notes.md", cwd=shop)
    values = {"ID": survivor["id"], "REPO": shop, "REPORT": report, "BASE": "main", "REF": "main"}
    ended = subprocess.run(
        [PROGRAM, *(values.get(word, word) for word in words)],
        cwd=shop,
        input='{"hook_event_name": "Stop"}',
        capture_output=True,
        text=True,
        check=False,
    )
    # The shop has a survivor, so it may be refused, and has no passing record.
    assert ended.returncode in (0, 1, 5), ended.stdout + ended.stderr


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (file, block)
        for language, file in {"toml": "touchstone.toml", "gitignore": ".crap-gated", "json": "plan.json"}.items()
        for block in blocks(language)
    ],
)
def test_each_example_of_a_file_is_read(file, text, shop):
    (shop / "plan.json").write_text("{}")
    (shop / file).write_text(text)
    run(PROGRAM, "check", "--gate=size", "--plan=plan.json", cwd=shop)


def test_each_example_of_a_library_runs(shop, wheel, npm):
    [python], [node] = blocks("python"), blocks("js")
    assert "crap: pass" in run(wheel / "python", "-c", python, cwd=shop)
    assert "1 survived" in run(
        "node", "-e", f"(async () => {{{node}}})()", cwd=shop, NODE_PATH=str(npm / "node_modules")
    )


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
