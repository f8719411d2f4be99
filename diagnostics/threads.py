"""Spreads a kernel that releases the GIL over plain threads, which are safe in any worker."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spread(work: Callable[[int, int], T], count: int, smallest: int = 1) -> list[T]:
    """Calls `work(start, stop)` on slices of `range(count)` at once; the results come in order.

    No slice has fewer than `smallest` items. A thread takes about 0.1 ms to start, so choose
    as many items as take a millisecond.
    """
    slices = min(core_count(), count // max(smallest, 1))
    if slices < 2:
        return [work(0, count)]
    first, *rest = pairwise(count * index // slices for index in range(slices + 1))
    with ThreadPoolExecutor(len(rest)) as pool:
        others = [pool.submit(work, *edges) for edges in rest]
        return [work(*first), *(other.result() for other in others)]
