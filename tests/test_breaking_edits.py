"""A quick sample of the breaking edits of `make oracles`, on small repositories."""

import sys

import pytest

from scripts.bench.breaking import try_edits
from scripts.bench.projects import Project

PYTHON = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n",
    "rates.json": '{"fee": 5}\n',
    "shop.py": "import json\n\n\ndef total(price):\n    return price + json.load(open('rates.json'))['fee']\n",
    "tests/test_shop.py": "import shop\n\n\ndef test_total():\n    assert shop.total(2) == 7\n",
    "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
}
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "shop.go": "package shop\n\nfunc Total(price int) int { return price + 5 }\n",
    "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(2) != 7 {\n\t\tt.Fail()\n\t}\n}\n',
}


@pytest.mark.parametrize(
    ("files", "command"),
    [(PYTHON, [sys.executable, "-m", "pytest", "-xq", "-p", "no:asyncio"]), (GO, ["go", "test", "./..."])],
    ids=["python", "go"],
)
def test_no_breaking_edit_passes(tmp_path, files, command):
    environment = {"VIRTUAL_ENV": sys.prefix, "TOUCHSTONE_CACHE_DIR": str(tmp_path / "cache")}
    project = Project(tmp_path / "shop", command, [], environment)
    for name, text in files.items():
        (project.path / name).parent.mkdir(parents=True, exist_ok=True)
        (project.path / name).write_text(text)
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.commit()
    assert try_edits(project, wanted=4, seed=1).total() == 4
