"""Finds the topics of an interface, so that a new one is a new module and nothing else."""

import pkgutil
from importlib import import_module

from django.urls import URLPattern, URLResolver


def gather_urlpatterns(package: str) -> list[URLPattern | URLResolver]:
    """The `urlpatterns` of each module in `package`, and of the `urls` of each package in it."""
    patterns: list[URLPattern | URLResolver] = []
    for topic in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        if topic.name == f"{package}.urls":
            continue
        module = import_module(topic.name)
        if topic.ispkg and "urls" in {part.name for part in pkgutil.iter_modules(module.__path__)}:
            module = import_module(f"{topic.name}.urls")
        patterns += getattr(module, "urlpatterns", [])
    return patterns
