"""Checks what is shipped: one version in every manifest, a raised version for a changed plugin, nothing private."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

MANIFESTS = [
    "Cargo.toml",
    ".claude-plugin/marketplace.json",
    "plugin/.claude-plugin/plugin.json",
    "plugin/.plugin/plugin.json",
    "bindings/node/package.json",
]
# The plugin builds its program from these, and keeps it by version.
SHIPPED = re.compile(r"(plugin/|Cargo\.lock|touchstone-[\w-]+/src/|bindings/(rust|node)/src/)(?!.*\btests?\b)")
PRIVATE = [
    r"/(home|Users)/(?!user/|runner/|ci/)\w[\w.-]*/",
    r"(?<![\w.}$/)])/root/",
    r"[A-Z]:\\Users\\\w+",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----",
    r"\b(gh[pousr]_[A-Za-z0-9]{30,}|sk-ant-[\w-]{20,})",
]


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def versions(version: str) -> Iterator[str]:
    for manifest in MANIFESTS:
        found = re.search(r'(?m)^\s*"?version"?\s*[:=]\s*"(.*?)"', Path(manifest).read_text())
        if not found or found[1] != version:
            yield f"{manifest}: its version is not {version}, which plugin/version has"


def raised(version: str, base: str) -> Iterator[str]:
    start = git("merge-base", base, "HEAD").strip()
    changed = [path for path in git("diff", "--name-only", "-z", start).split("\0") if SHIPPED.match(path)]
    had_plugin = git("ls-tree", start, "plugin/version")
    if changed and had_plugin and numbers(version) <= numbers(git("show", f"{start}:plugin/version")):
        yield f"{changed[0]} changed, but the version is still {version}. An installed plugin is cached by version: raise it."


def private_patterns() -> list[re.Pattern[str]]:
    extra = os.environ.get("TOUCHSTONE_PRIVATE_TERMS")
    terms = [line.strip() for line in Path(extra).read_text("utf-8-sig").splitlines()] if extra else []
    return [
        *map(re.compile, PRIVATE),
        *(re.compile(term, re.IGNORECASE) for term in terms if term and term[0] != "#"),
    ]


def private() -> Iterator[str]:
    patterns = private_patterns()
    for path in map(Path, git("ls-files", "-z").split("\0")):
        lines = path.read_text(errors="replace").splitlines() if path.is_file() else []
        for number, line in enumerate(lines, 1):
            # The term itself stays out of the log, which may be public.
            if any(pattern.search(line) for pattern in patterns):
                yield f"{path}:{number}: a private reference"


if __name__ == "__main__":
    current = Path("plugin/version").read_text().strip()
    problems = [*versions(current), *private(), *(raised(current, sys.argv[1]) if sys.argv[1:] else [])]
    sys.exit("\n".join(problems) or None)
