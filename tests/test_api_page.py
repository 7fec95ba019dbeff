"""docs/api.md is made from the signatures and docstrings: python -m tests.test_api_page"""

import inspect
from collections.abc import Sequence
from functools import cached_property

import fastml
from fastml import batch, book, play, text
from fastml.tree import RuleSet
from tests.conftest import ROOT

PAGE = ROOT / "docs" / "api.md"
OPENING = """# API reference

Every public name, with its parameters. `help()` on any of them says more. A method that several
classes share is described at the first.
"""


def public_names():
    for module in (fastml, batch, book, text, play):
        for name in module.__all__:
            is_repeat = module is not fastml and name in fastml.__all__
            if callable(value := getattr(module, name)) and not is_repeat:
                yield f"{module.__name__}.{name}", value
    yield "fastml.tree.RuleSet", RuleSet


def call(name, value):
    is_error = BaseException in getattr(value, "__mro__", ())
    if isinstance(value, property | cached_property) or is_error or value is text.Sentence:
        return name
    parameters = inspect.signature(value).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def summary(value):
    return " ".join((inspect.getdoc(value) or "").partition("\n\n")[0].split())


def page():
    lines, described = [OPENING], set()
    for name, value in public_names():
        lines += [
            f"## `{name}`\n",
            f"`{call(name.rpartition('.')[2], value)}`\n",
            f"{summary(value)}\n",
        ]
        if not inspect.isclass(value) or issubclass(value, BaseException):
            continue
        fields = getattr(value, "__dataclass_fields__", ())
        if issubclass(value, Sequence):
            fields = [*getattr(value, "_fields", ()), "count", "index"]
        names = [each for each in dir(value) if each[0] != "_" and each not in fields]
        members = {each: getattr(value, each) for each in names}
        new = {call(*pair): pair[1] for pair in members.items() if pair[1] not in described}
        lines += [f"- `{text}`: {summary(member)}" for text, member in new.items()]
        lines += [""] * bool(new)
        if shared := [f"`{each}`" for each, member in members.items() if member in described]:
            lines.append(f"As above: {', '.join(shared)}.\n")
        described.update(members.values())
    return "\n".join(lines)


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page(), __doc__


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
