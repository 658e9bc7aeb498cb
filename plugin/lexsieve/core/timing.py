"""Clocks for single steps of work."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Timed(Generic[Item]):
    """Passes on the items of an iterable, and notes how many `seconds` each took to come."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = items
        self.seconds: list[float] = []

    def __iter__(self) -> Iterator[Item]:
        start = time.perf_counter()
        for item in self._items:
            self.seconds.append(time.perf_counter() - start)
            yield item
            start = time.perf_counter()


def seconds_after_first(items: Iterable[object]) -> list[float]:
    """Time each item but the first, whose time includes that of getting ready."""
    timed = Timed(items)
    list(timed)
    return timed.seconds[1:]
