"""Numpydoc entries that several docstrings share, written once."""

import re
from collections.abc import Callable, Mapping
from inspect import cleandoc
from typing import Any, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])

_PLACEHOLDER = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)


def with_entries(entries: Mapping[str, str]) -> Callable[[_Documented], _Documented]:
    """A decorator that replaces each line `{name}` of a docstring with that entry."""

    def expanded(line: re.Match[str]) -> str:
        indent, name = line.groups()
        return indent + cleandoc(entries[name]).replace("\n", f"\n{indent}")

    def fill(documented: _Documented) -> _Documented:
        # Python drops docstrings under -OO.
        documented.__doc__ = documented.__doc__ and _PLACEHOLDER.sub(expanded, documented.__doc__)
        return documented

    return fill
