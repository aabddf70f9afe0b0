"""The packages of `make dist`, installed outside the checkout, and a repository for them to gate."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
DIST = CHECKOUT / "target/dist"


def run(*command, cwd=None, code=0, **variables):
    ended = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert ended.returncode == code, ended.stdout + ended.stderr
    return ended.stdout


def commit(folder):
    run("git", "add", "--all", cwd=folder)
    run("git", "commit", "--quiet", "--message=Work", cwd=folder)


def packaged(pattern):
    [found] = DIST.glob(pattern)
    return found


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("home")
    (scratch / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    os.environ |= {"GIT_CONFIG_GLOBAL": str(scratch / "gitconfig"), "TOUCHSTONE_CACHE_DIR": str(scratch / "cache")}


@pytest.fixture
def make_shop(tmp_path):
    """The example shop, on a branch whose test leaves a mutant alive."""

    def make(name):
        shop = shutil.copytree(CHECKOUT / "examples/shop/base", tmp_path / name)
        run("git", "init", cwd=shop)
        commit(shop)
        run("git", "switch", "--create", "work", cwd=shop)
        commit(shutil.copytree(CHECKOUT / "examples/shop/weak", shop, dirs_exist_ok=True))
        return shop

    return make


@pytest.fixture
def shop(make_shop):
    return make_shop("shop")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The folder of programs of a new environment that has the wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-index", packaged("*.whl"))
    return folder / "bin"


@pytest.fixture(scope="session")
def touchstone(wheel):
    sys.path.insert(0, str(next(wheel.parent.glob("lib/*/site-packages"))))
    return __import__("touchstone")


@pytest.fixture(scope="session")
def npm(tmp_path_factory):
    """A Node project that has the tarball."""
    folder = tmp_path_factory.mktemp("npm")
    (folder / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", packaged("*.tgz"), cwd=folder)
    return folder


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """The working files as a repository, so that what is not committed yet is tested too."""
    folder = tmp_path_factory.mktemp("touchstone-source")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", cwd=folder)
    commit(folder)
    return folder.as_uri()
