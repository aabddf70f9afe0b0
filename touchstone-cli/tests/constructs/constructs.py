"""The Python that is hardest to swap a mutant into."""

from __future__ import annotations

import functools

LIMIT = 3


def doubled(function):
    @functools.wraps(function)
    def wrapper(*values):
        return function(*values) * 2

    return wrapper


@doubled
def scaled(n, step=4):
    return n + step


def countdown(n):
    while n > LIMIT:
        yield n
        n -= 2


class Base:
    def size(self):
        return 5


class Box(Base):
    __extra = 2

    if LIMIT:

        @property
        def size(self):
            return super().size() + self.__extra


async def later(n):
    return [lambda: n - 1][0]()


def unused(n):
    return -n
