"""A condition on one column: what a branch, or several on that column, asks of a row."""

import datetime as dt
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fastml._base.input.encoders import Categorical, Numeric, Ordinal
from fastml._base.input.values import ZONED_DATES, plain
from fastml._base.types import Array, Flags
from fastml.tree._columns import Feature
from fastml.tree._structure import Tree

_PLAIN_WORD = re.compile(r"[\w.-]+")
_OR_MISSING = " or missing"
_MAX_LISTED = 4


class Condition(NamedTuple):
    """Numbers must lie in (low, high]. Categories must be among `codes`, or not if `is_negated`."""

    column: int
    takes_missing: bool
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    is_negated: bool = False

    def __and__(self, other: Condition) -> Condition:
        column, takes_missing = self.column, self.takes_missing and other.takes_missing
        if self.codes is None or other.codes is None:
            low, high = max(self.low, other.low), min(self.high, other.high)
            return Condition(column, takes_missing, low, high)
        if self.is_negated and other.is_negated:
            return Condition(column, takes_missing, codes=self.codes | other.codes, is_negated=True)
        if self.is_negated or other.is_negated:
            codes = other.codes - self.codes if self.is_negated else self.codes - other.codes
            return Condition(column, takes_missing, codes=codes)
        return Condition(column, takes_missing, codes=self.codes & other.codes)

    def holds(self, values: Array) -> Flags:
        values = values.astype(np.float64)
        if self.codes is None:
            is_met = (values > self.low) & (values <= self.high)
        else:
            is_met = np.isin(values, list(self.codes), invert=self.is_negated)
        return np.where(np.isnan(values), self.takes_missing, is_met)

    def tests(self, feature: Feature) -> list[tuple[str, Any]] | None:
        """(operator, value) pairs that a known value must all pass; None if none can."""
        encoder = feature.encoder
        if isinstance(encoder, Categorical):
            values = [encoder.vocabulary[code] for code in sorted(self.codes or ())]
            if len(values) == 1:
                return [("!=" if self.is_negated else "=", values[0])]
            if self.is_negated:
                return [("not in", values)] if values else []
            return [("in", values)] if values else None
        if self.low >= self.high:
            return None
        bounds = (">", self.low), ("<=", self.high)
        return [(sign, encoder.value_at(bound)) for sign, bound in bounds if math.isfinite(bound)]

    def shown_tests(self, feature: Feature) -> list[tuple[str, Any]] | None:
        """`tests`, with booleans as booleans, and dates in their zone."""
        tests = self.tests(feature)
        if tests and _is_boolean(feature) and len(tests) == 1:
            return [("=", tests[0][0] == ">")]
        return tests and [(sign, _in_its_zone(value, feature)) for sign, value in tests]

    def describe(self, feature: Feature, is_brief: bool = False) -> str:
        """If `is_brief`, a long set of categories shows its first few and its size."""
        name, tests = show(feature.name), self.shown_tests(feature)
        if tests is None:
            return f"{name} is missing"
        if not tests:
            return f"{name} is {'anything' if self.takes_missing else 'not missing'}"
        sign, value = tests[-1]
        text = f"{name} {sign} {_first_few(value) if is_brief else show(value)}"
        if len(tests) == 2:
            text = f"{show(tests[0][1])} < {text}"
        return text + _OR_MISSING * self.takes_missing


class LocalTime(NamedTuple):
    """A date as a clock in its zone shows it."""

    clock: np.datetime64
    offset: str

    def __str__(self) -> str:
        # The unit "auto" drops only zeros, and "m" keeps the time of day beside the offset.
        texts = (np.datetime_as_string(self.clock, unit) for unit in ("auto", "m"))
        return f"{max(map(str, texts), key=len)}{self.offset}"


def _is_boolean(feature: Feature) -> bool:
    return isinstance(feature.encoder, Numeric) and feature.encoder.is_boolean


def _in_its_zone(value: Any, feature: Feature) -> Any:
    encoder = feature.encoder
    if not isinstance(encoder, Ordinal) or encoder.kind != ZONED_DATES:
        return value
    from zoneinfo import ZoneInfo

    # A zone without a name that this machine knows, such as a bare offset, shows as UTC.
    with suppress(LookupError, ValueError, TypeError, OSError, OverflowError):
        local = plain(value).replace(tzinfo=dt.UTC).astimezone(ZoneInfo(encoder.zone or "UTC"))
        seconds = np.timedelta64(int(local.utcoffset().total_seconds()), "s")
        return LocalTime(value + seconds, local.isoformat(timespec="seconds")[19:])
    return LocalTime(value, "+00:00")


def _first_few(value: Any) -> str:
    if not isinstance(value, list) or len(value) <= _MAX_LISTED:
        return show(value)
    return f"{show(value[: _MAX_LISTED - 2])[:-1]}, ... {len(value):,} in all}}"


def branch_conditions(tree: Tree, node: int) -> list[Condition]:
    column, threshold = tree.feature.item(node), tree.threshold.item(node)
    missing, unseen = tree.missing_branch.item(node), tree.unseen_branch.item(node)
    if not math.isnan(threshold):
        return [
            Condition(column, missing == 0, high=threshold),
            Condition(column, missing == 1, low=threshold),
        ]
    if unseen >= 0:
        listed = frozenset(tree.listed_by(node).tolist())
        return [
            Condition(column, b == missing, codes=listed, is_negated=b == unseen) for b in (0, 1)
        ]
    codes = tree.listed_by(node).tolist() or range(tree.n_children[node])
    return [
        Condition(column, b == missing, codes=frozenset([] if b == missing else [codes[b]]))
        for b in range(tree.n_children[node])
    ]


def branch_answers(tree: Tree, features: list[Feature], precision: int | None) -> list[str]:
    """For each node but the root, `describe` of its own condition without the column's name."""
    inner, answers = np.flatnonzero(tree.n_children), []
    tests = (each[inner].tolist() for each in (tree.feature, tree.threshold, tree.missing_branch))
    for node, column, threshold, missing in zip(inner.tolist(), *tests, strict=True):
        feature = features[column]
        encoder = feature.encoder
        # Most tests are of a threshold, and this way is several times as fast for those.
        if math.isfinite(threshold) and not (
            isinstance(encoder, Categorical) or _is_boolean(feature)
        ):
            value = show(rounded(_in_its_zone(encoder.value_at(threshold), feature), precision))
            answers.append(f"<= {value}{_OR_MISSING * (missing == 0)}")
            answers.append(f"> {value}{_OR_MISSING * (missing == 1)}")
        else:
            start = len(show(feature.name)) + 1
            conditions = branch_conditions(tree, node)
            answers += (
                each.describe(feature, precision is not None)[start:] for each in conditions
            )
    return answers


def walk(tree: Tree) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Depth first: each node, and the conditions of its path merged by column."""
    paths: dict[int, dict[int, Condition]] = {0: {}}
    for node in tree.depth_first():
        path = paths.pop(node)
        yield node, tuple(path.values())
        if tree.n_children.item(node):
            for child, own in enumerate(branch_conditions(tree, node), tree.first_child.item(node)):
                paths[child] = path | {
                    own.column: path[own.column] & own if own.column in path else own
                }


def rounded(value: Any, precision: int | None) -> Any:
    """A float keeps `precision` decimals or, if that is more, as many significant digits."""
    if isinstance(value, list):
        return [rounded(each, precision) for each in value]
    if precision is not None and isinstance(value, np.datetime64):
        return np.datetime64(np.datetime_as_string(value, "auto"))  # without its last zeros
    if precision is None or not isinstance(value, float):
        return value
    return round(value, precision) if abs(value) >= 1 else float(f"{value:.{precision}g}")


def show(value: Any) -> str:
    """Numbers read back exactly. Text is quoted, with escapes, unless it is a plain word."""
    if isinstance(value, list):
        return "{" + ", ".join(map(show, value)) + "}"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if not isinstance(value, str):
        return str(value)
    if value != "missing" and _PLAIN_WORD.fullmatch(value):
        return str(value)
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in quoted)
