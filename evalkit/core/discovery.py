"""Fills the tables of endpoints, backends and checks, so that a new one needs only its own module."""

import importlib
import pkgutil
from typing import Any


def discovered(package: str, kind: type[Any]) -> list[Any]:
    """Each top-level value of that kind in the package's modules."""
    listing = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(each.name) for each in listing]
    return [value for module in modules for value in vars(module).values() if kind in type(value).__mro__]
