from itertools import islice
from pathlib import Path

from shop.a import Box, countdown, later, scaled


def test_functions():
    assert (scaled(1), list(islice(countdown(6), 9))) == (10, [6, 4])


def test_methods():
    assert Box().size == int(Path("data/answer.txt").read_text())


async def test_coroutines():
    assert await later(3) == 2
