"""The functions that run jobs, found by name in each app's `tasks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django.utils.module_loading import autodiscover_modules

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Runner:
    function: Callable[..., Any]
    long: bool
    on_failure: Callable[..., Any] | None


_runners: dict[str, Runner] = {}
_periodic: list[Callable[[], Any]] = []


def runner(
    name: str, long: bool = False, on_failure: Callable[..., Any] | None = None
) -> Callable[[Function], Function]:
    """Registers `function(run, **arguments)` as what jobs of this name do.

    A long job never takes the last free worker. `on_failure(message, **arguments)` is called
    in the transaction that marks the job failed or cancelled.
    """

    def register(function: Function) -> Function:
        _runners[name] = Runner(function, long, on_failure)
        return function

    return register


def every_tick(function: Function) -> Function:
    """Registers quick periodic work. Two ticks may overlap, so it must claim what it takes."""
    _periodic.append(function)
    return function


def find_runner(name: str) -> Runner | None:
    _discover()
    return _runners.get(name)


def periodic_functions() -> list[Callable[[], Any]]:
    _discover()
    return _periodic


@cache
def _discover() -> None:
    autodiscover_modules("tasks")
