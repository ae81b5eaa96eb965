"""Gathering what the modules of a package declare, so that adding a module touches nothing else."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any


def declared_in(package: ModuleType, name: str) -> tuple[Any, ...]:
    """The items of the sequence `name` in each module of the package, in the order of the modules' names."""
    modules = (import_module(f"{package.__name__}.{module.name}") for module in iter_modules(package.__path__))
    return tuple(item for module in modules for item in getattr(module, name))
