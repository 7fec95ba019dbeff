"""Words and texts, from the types and containers that they come in."""

from collections.abc import Iterable
from typing import Any

from fastml._base.input.arrays import check_if_polars
from fastml._base.input.tables import is_frame
from fastml._base.input.values import is_missing
from fastml._errors import InputError, InputTypeError


def check_several(texts: Any, name: str) -> None:
    """Iterating over a string or a frame would give letters or columns."""
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} must be a list, not the one string {texts!r:.40}")
    if is_frame(texts):
        raise TypeError(f"{name} is a frame: pass its column of text")
    if not isinstance(texts, Iterable):
        raise TypeError(f"{name} must be text or a list of strings, not {texts!r:.40}")
    check_if_polars(texts)


def as_list(several: Any, name: str) -> list[Any]:
    """The members of any container, in Python's own types."""
    if type(several) in (list, tuple):
        return list(several)
    check_several(several, name)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(several, method):
            return list(getattr(several, method)())
    return list(several)


def is_one_word(value: Any) -> bool:
    """Whether to read it as a word, rather than as several or as a vector."""
    return isinstance(value, str | bytes) or not hasattr(value, "__iter__")


def as_word(word: Any, *subject: object) -> str:
    """Text as it is, and bytes as UTF-8. Anything else is an error about `subject`.

    A number has no one spelling, and other libraries take it for a word's position.
    """
    if isinstance(word, str):
        return word
    if isinstance(word, bytes):
        try:
            return word.decode()
        except UnicodeDecodeError:
            raise InputError(*subject, f" is {word!r:.40}, which is not UTF-8: decode it") from None
    if hasattr(word, "as_py"):  # a scalar of Arrow's
        return as_word(word.as_py(), *subject)
    if is_one_word(word) and is_missing(word):
        raise InputTypeError(*subject, f" is missing ({word}): drop it, or fill it with ''")
    raise InputTypeError(*subject, f" must be text, not the {type(word).__name__} {word!s:.40}")


def as_text(text: Any, *subject: object) -> str | list[Any]:
    """A string, or a list of what should be words."""
    if hasattr(text, "as_py"):
        text = text.as_py()
    if is_one_word(text):
        return as_word(text, *subject)
    return as_list(text, "".join(map(str, subject)))


def as_strings(texts: Any, name: str) -> list[str]:
    """One string or several, as a list."""
    if isinstance(texts, str):
        return [texts]
    return [as_word(text, name, " ", i) for i, text in enumerate(as_list(texts, f"the {name}s"))]
