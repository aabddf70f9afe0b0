"""Notes which statements run, and in which test. Each probed module runs this file with `exec`, so a child process
needs neither a path nor a variable to find it."""

from __future__ import annotations

import os
from collections.abc import Callable


def probe(log: bytes) -> Callable[[int], None]:
    # Tests replace and clear these, so the real ones are kept.
    write, descriptor = os.write, os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    variable = os.environb._data.get  # type: ignore[attr-defined]
    last_test: dict[int, bytes] = {}
    passes, limit, counted_test = 0, 1, b""

    def hit(site: int) -> None:
        nonlocal passes, limit, counted_test
        test = variable(b"PYTEST_CURRENT_TEST", b"")
        if site == 0:
            passes = passes + 1 if test == counted_test else 1
            counted_test = test
            if passes > limit:
                limit *= 2
                write(descriptor, b"passes %d \n" % limit)
        elif last_test.get(site) != test:
            last_test[site] = test
            write(descriptor, b"site %d %s\n" % (site, test.rpartition(b" (")[0]))

    return hit
