"""Gates that measure a change in a git repository.

    report = touchstone.check(".", base="main", gates=["crap"])
    print(report)

A long call lets other threads run, tells `progress` how far it is, and ends on Ctrl-C or when `cancel` is set.
"""

from collections.abc import Iterable
from typing import Unpack
lazy from threading import Event

from . import types
from ._calls import Cancelled, Listener, Progress, SetupError, StrPath, TouchstoneError, call
from ._native import VERSION as __version__
from .types import Finding, Metrics, Report, Scorecard, Signals, Verification, Waived

__all__ = [
    "Cancelled",
    "Finding",
    "Metrics",
    "Progress",
    "Report",
    "Scorecard",
    "SetupError",
    "Signals",
    "TouchstoneError",
    "Verification",
    "Waived",
    "__version__",
    "check",
    "merge",
    "metrics",
    "mutate",
    "score",
    "signals",
    "types",
    "verify",
    "waive",
]


def check(
    repo: StrPath = ".",
    *,
    progress: Listener = None,
    cancel: Event | None = None,
    **options: Unpack[types.CheckRequest],
) -> Report:
    """Runs gates; with no scope, on the working tree against the default branch."""
    return Report(call("check", {"repo": repo, **options}, progress, cancel))


def mutate(
    repo: StrPath = ".",
    *,
    progress: Listener = None,
    cancel: Event | None = None,
    **options: Unpack[types.CheckRequest],
) -> Report:
    """The mutation gate alone."""
    return Report(call("mutate", {"repo": repo, **options}, progress, cancel))


def merge(repo: StrPath, reports: Iterable[Report]) -> Report:
    """Joins the reports of every shard."""
    return Report(call("merge", {"repo": repo, "reports": list(reports)}))


def verify(repo: StrPath = ".", **options: Unpack[types.VerifyRequest]) -> Verification:
    """Whether a commit has a passing record for each opted-in gate."""
    return Verification(call("verify", {"repo": repo, **options}))


def score(repo: StrPath = ".", **options: Unpack[types.BranchRequest]) -> Scorecard:
    """The confidence block of HEAD, from its records."""
    return Scorecard(call("score", {"repo": repo, **options}))


def signals(
    repo: StrPath = ".",
    *,
    progress: Listener = None,
    cancel: Event | None = None,
    **options: Unpack[types.BranchRequest],
) -> Signals:
    """Facts about a branch that tell a reviewer where to look."""
    return Signals(call("signals", {"repo": repo, **options}, progress, cancel))


def metrics(repo: StrPath = ".", *, cancel: Event | None = None, **options: Unpack[types.MetricsRequest]) -> Metrics:
    """The complexity of each function in the working tree."""
    return Metrics(call("metrics", {"repo": repo, **options}, None, cancel))


def waive(repo: StrPath, id: str, reason: str = "", *, propose: bool = False, revoke: bool = False) -> Waived:
    """Accepts one finding, proposes to, or takes that back."""
    return Waived(call("waive", {"repo": repo, "id": id, "reason": reason, "propose": propose, "revoke": revoke}))
