"""Imports and patterns that wait until they are used, so that a process pays for what it runs."""

import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, cast


def importing(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__`. `homes` gives each name's module, which may be the name itself."""

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name]}")
        return module if homes[name] == name else getattr(module, name)

    return attribute


def pattern(expression: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, which takes milliseconds over a long pattern or a range of ideographs."""
    return cast(re.Pattern[str], _Pattern(expression, flags))


class _Pattern:
    def __init__(self, expression: str, flags: int) -> None:
        self._arguments = expression, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := getattr(re.compile(*self._arguments), name))
        return value
