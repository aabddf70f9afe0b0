import json
import sys

import pytest
from conftest import CHECKOUT, commit, run


@pytest.fixture
def clone(tmp_path, git_url):
    run("git", "clone", "--quiet", git_url, tmp_path)
    return tmp_path


def problems(clone, **variables):
    script = 'exec "$0" "$1" origin/main 2>&1'
    return run(
        "sh", "-c", f"({script}); true", sys.executable, CHECKOUT / "scripts/release_checks.py", cwd=clone, **variables
    )


def test_a_shipped_change_needs_a_new_version_in_every_manifest(clone):
    (clone / "plugin/pipeline/test/more.js").write_text("")
    commit(clone)
    assert problems(clone) == ""
    (clone / "plugin/hooks/launch").write_text("")
    assert "plugin/hooks/launch changed" in problems(clone)
    (clone / "plugin/version").write_text("99.0.0\n")
    assert problems(clone).count("its version is not 99.0.0") == 5
    assert "changed" not in problems(clone)


def test_private_references_are_found_and_not_repeated(clone, tmp_path_factory):
    terms = tmp_path_factory.mktemp("terms") / "terms"
    terms.write_bytes(b"\xef\xbb\xbf# Ours\r\n blue[ -]heron \r\n\r\n")
    (clone / "README.md").write_text(json.dumps(["/ho" + "me/someone/x", "Blue" + " Heron"], indent=0))
    assert (
        problems(clone, TOUCHSTONE_PRIVATE_TERMS=str(terms))
        == "README.md:2: a private reference\nREADME.md:3: a private reference\n"
    )
