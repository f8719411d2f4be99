"""How long work reports its progress."""

from collections.abc import Callable

# Called with the fraction done, from 0 to 1. It may raise to cancel the work.
Progress = Callable[[float], object]


def stage(progress: Progress | None, start: float = 0.0, stop: float = 1.0) -> Progress:
    """The callback for one stage, which takes the whole from `start` to `stop`."""
    if progress is None:
        return lambda fraction: None
    return lambda fraction: progress(start + fraction * (stop - start))
