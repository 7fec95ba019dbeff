"""Errors that carry their place, so that a caller can restate it in its own terms.

A message is a sequence of parts. The typed parts below print as they would in Python, and a caller
swaps them: a file's reader names a line for a row, and the command names a flag for a parameter.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Subject:
    """The argument that holds the data, such as X or y."""

    name: str = "X"

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Row:
    number: int

    def __str__(self) -> str:
        return f"row {self.number}"


@dataclass(frozen=True)
class Col:
    """A column, by its name or else its number."""

    name: Hashable

    def __str__(self) -> str:
        return f"column {self.name!r}"


@dataclass(frozen=True)
class Option:
    """A parameter that would settle the problem, and any value to suggest for it."""

    name: str
    value: Any = None

    def __str__(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"


class InputError(ValueError):
    """Data cannot be used as it is given.

    Parameters
    ----------
    *parts : objects
        The pieces of the message.

    Attributes
    ----------
    row : int or None
        The number of the row at fault, from 0.
    column : hashable or None
        The name of the column at fault, or its number if it has no name.
    option : str or None
        The parameter that would settle the problem.
    """

    def __init__(self, *parts: object) -> None:
        super().__init__(*parts)
        self.row = next((part.number for part in parts if isinstance(part, Row)), None)
        self.column = next((part.name for part in parts if isinstance(part, Col)), None)
        self.option = next((part.name for part in parts if isinstance(part, Option)), None)

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputTypeError(InputError, TypeError):
    """A cell is of a type that no column can hold."""


def restated[Error: Exception, Part](
    error: Error, kind: type[Part], restate: Callable[[Part], object]
) -> Error:
    """The error with each part of one kind replaced."""
    return type(error)(*(restate(part) if isinstance(part, kind) else part for part in error.args))
