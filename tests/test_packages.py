"""Each way of installing Touchstone gates a repository."""

import json
import os
import shutil
import sys

import pytest
from conftest import CHECKOUT, commit, packaged, run

SURVIVOR = "the tests still pass when `>=` becomes `>`"
SAME_JSON = """
fn main() {
    let request = touchstone::CheckRequest { base: Some("main".into()), fresh: true, ..Default::default() };
    println!("{}", serde_json::json!(touchstone::new().check(&request).unwrap()));
}
"""


@pytest.fixture(scope="module")
def cargo():
    """Builds are unoptimised and share their dependencies, which keeps them to seconds. Cargo's own clones are removed."""
    home = os.environ.get("CARGO_HOME", os.path.expanduser("~/.cargo"))
    yield {
        "CARGO_TARGET_DIR": str(CHECKOUT / "target/packages"),
        "CARGO_PROFILE_DEV_DEBUG": "false",
        "CARGO_INCREMENTAL": "0",
    }
    for kind in ["db", "checkouts"]:
        for clone in CHECKOUT.joinpath(home, "git", kind).glob("touchstone-source*"):
            shutil.rmtree(clone)


@pytest.fixture(scope="module")
def rust_project(tmp_path_factory, git_url, cargo):
    """The example of a fourth language with a git dependency, and a second program that uses the usual three."""
    folder = shutil.copytree(CHECKOUT / "examples/shell-language", tmp_path_factory.mktemp("rust") / "project")
    manifest = (folder / "Cargo.toml").read_text().replace('path = "../../bindings/rust"', f'git = "{git_url}"')
    (folder / "Cargo.toml").write_text(manifest + 'serde_json = "1"\n')
    shutil.copy(CHECKOUT / "Cargo.lock", folder)
    (folder / "src/bin").mkdir()
    (folder / "src/bin/same-json.rs").write_text(SAME_JSON)
    run("cargo", "build", cwd=folder, **cargo)
    return CHECKOUT / "target/packages/debug"


def gates(program, shop):
    assert SURVIVOR in run(program, "check", "--base=main", "--fresh", cwd=shop, code=1)


def test_cargo_install_from_a_git_url(tmp_path, git_url, cargo, shop):
    run("cargo", "install", "--debug", "--locked", "--git", git_url, "--root", tmp_path, "touchstone-cli", **cargo)
    gates(tmp_path / "bin/touchstone", shop)


def test_pip_install_from_a_git_url(tmp_path, git_url, cargo, shop):
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", f"git+{git_url}", MATURIN_PEP517_ARGS="--profile dev", **cargo)
    gates(tmp_path / "bin/touchstone", shop)


def test_the_wheel_and_the_npm_package_each_bring_the_command(wheel, npm, shop):
    gates(wheel / "touchstone", shop)
    gates(npm / "node_modules/.bin/touchstone", shop)
    assert "--ticket" in run(npm / "node_modules/.bin/touchstone", "deliver", "--help")


def test_the_archives(tmp_path, shop):
    for folder, pattern in [("program", "touchstone-[0-9]*.tar.gz"), ("market", "touchstone-plugin-*.tar.gz")]:
        (tmp_path / folder).mkdir()
        run("tar", "-xf", packaged(pattern), "-C", tmp_path / folder)
    gates(tmp_path / "program/touchstone", shop)
    plugin = tmp_path / "market/touchstone/plugin"
    gates(plugin / "bin/touchstone", shop)
    payload = {
        "cwd": str(shop),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git commit"},
    }
    assert '"deny"' in run("sh", "-c", 'echo "$1" | "$0" claude', plugin / "hooks/launch", json.dumps(payload))
    assert "no remote" in run("sh", "-c", '"$0" deliver --ticket 7 2>&1', plugin / "bin/touchstone", cwd=shop, code=2)


def test_the_command_and_the_three_libraries_give_the_same_json(wheel, touchstone, npm, rust_project, shop):
    script = "require('touchstone-gates').check({repo: process.argv[1], base: 'main', fresh: true}).then(JSON.stringify).then(console.log)"
    command = json.loads(
        run(wheel / "touchstone", "check", "--base=main", "--fresh", "--format=json", cwd=shop, code=1)
    )
    assert len(command["gates"]) == 13
    assert json.loads(run(rust_project / "same-json", cwd=shop)) == command
    assert json.loads(run("node", "-e", script, shop, cwd=npm)) == command
    assert touchstone.check(shop, base="main", fresh=True).to_json() == command


def test_a_fourth_language_needs_only_the_public_traits(rust_project, shop):
    (shop / "a.sh").write_text('big() { [ "$1" -gt 9 ]; }\nodd() { [ "$1" -eq 1 ]; }\nidle() { :; }\nbig 1; odd 1\n')
    (shop / "a_test.sh").write_text(". ./a.sh\nbig 10\n")
    commit(shop)
    said = run(rust_project / "shell-language", shop, "main", code=1)
    assert "nothing reaches `idle`" in said
    assert "when `-eq` becomes `-ne`" in said
    assert "2 mutants: 1 killed, 1 survived" in said


def test_the_npm_package_has_types(npm):
    use = 'import { check } from "touchstone-gates";\ncheck({ gates: ["GATE"] }).then((report) => report.gates[0].findings[0].id);'
    for gate, code in [("crap", 0), ("carp", 2)]:
        (npm / "use.ts").write_text(use.replace("GATE", gate))
        run(
            CHECKOUT / "node_modules/.bin/tsc",
            "--strict",
            "--noEmit",
            "--module",
            "nodenext",
            "use.ts",
            cwd=npm,
            code=code,
        )


def test_the_action_annotates_and_writes_the_summary(wheel, shop, tmp_path):
    run("git", "update-ref", "refs/remotes/origin/main", "main", cwd=shop)
    files = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": f"{tmp_path}/output",
        "GITHUB_STEP_SUMMARY": f"{tmp_path}/summary",
    }
    said = run(
        CHECKOUT / "scripts/action.sh",
        cwd=shop,
        code=1,
        PATH=f"{wheel}:{os.environ['PATH']}",
        GITHUB_BASE_REF="main",
        **files,
    )
    assert said.startswith("::error file=shipping.go,line=")
    assert SURVIVOR in (tmp_path / "summary").read_text()
    assert "## Confidence: LOW" in (tmp_path / "summary").read_text()
