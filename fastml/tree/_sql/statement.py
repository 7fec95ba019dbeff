"""The expressions for a tree's prediction or probabilities, and the SELECT around them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.input.values import as_list, plain
from fastml._base.types import Floats
from fastml._errors import Col, InputError, Option
from fastml.tree._conditions import Condition
from fastml.tree._model import TreeModel
from fastml.tree._sql.blends import Blend
from fastml.tree._sql.cases import walk_expression
from fastml.tree._sql.columns import SqlColumn
from fastml.tree._sql.dialects import DIALECTS, Dialect, DialectName, joined, number

_MAX_COLUMNS = 1600  # PostgreSQL's limit, which is the lowest
# Without GREATEST, a blend's classes are compared in pairs, up to this many leaves times pairs.
_MAX_PAIRED_LEAVES = 20_000


def to_sql(
    model: TreeModel,
    table: str | Sequence[str] | None,
    name: DialectName | None,
    proba: bool,
    float32: Sequence[str] | None,
) -> str:
    check_choice("dialect", name, tuple(DIALECTS))
    dialect = DIALECTS[name]
    parts = table.split(".") if isinstance(table, str) else list(table or ())
    if table is not None and not (parts and all(parts)):
        raise ValueError(f"table must be a name such as 'rows' or 'sales.rows', not {table!r}")
    names = {feature.name for feature in model.features}
    if float32 is not None and not (np.ndim(float32) == 1 and names.issuperset(float32)):
        raise ValueError(f"float32 must be a list of the model's columns, not {float32!r}")
    parts = list(map(dialect.identifier, parts))
    # A qualified column that is absent is an error, where SQLite might take a bare one for text.
    qualifier, columns = f"{parts[-1]}." if parts else "", []
    for j, output in enumerate(model.by_output if model.n_outputs > 1 else [model], 1):
        writer = _Writer(output, dialect, qualifier, float32)
        suffix = f"_{j}" if model.n_outputs > 1 else ""
        alias = f" AS prediction{suffix}" if parts or suffix else ""
        columns.append(writer.probabilities(suffix) if proba else writer.prediction() + alias)
        _check_size(sum(map(len, columns)), dialect)
    sql = ",\n".join(columns)
    if parts:
        sql = f"SELECT {sql} FROM {'.'.join(parts)}"
    _check_size(len(sql.encode()), dialect)
    return sql


class _Writer:
    def __init__(
        self, model: TreeModel, dialect: Dialect, qualifier: str, float32: Sequence[str] | None
    ) -> None:
        self._model, self._dialect, self._qualifier = model, dialect, qualifier
        self._float32 = None if float32 is None else set(float32)
        self._columns: dict[int, SqlColumn] = {}
        self._known_test = cache(self._new_test)
        self._spellings = Counter(feature.name.lower() for feature in model.features)
        self._blend = Blend(model.tree, self._test) if model.blends else None
        self._size = 0

    def prediction(self) -> str:
        model = self._model
        answers = model.answers
        if model.tree.is_regression:
            return self._amount(answers)
        labels = list(map(self._label, as_list(model.majority.classes.labels)))
        walk = self._walk([labels[code] for code in answers.tolist()])
        if self._blend is None or walk in labels:
            return self._guarded(walk)
        winner = self._winner(self._blend, labels)
        return f"COALESCE({self._guarded(walk)}, {winner})"

    def probabilities(self, suffix: str) -> str:
        if self._model.tree.is_regression:
            raise ValueError("proba=True needs a classifier")
        labels = as_list(self._model.majority.classes.labels)
        if len(labels) > _MAX_COLUMNS:
            raise ValueError(
                f"{len(labels)} classes are too many for a column each, the limit being "
                f"{_MAX_COLUMNS}"
            )
        return ",\n".join(
            f"{self._amount(self._shares(code))} AS "
            + self._dialect.alias(f"probability{suffix}_{plain(label)}")
            for code, label in enumerate(labels)
        )

    def _amount(self, values: Floats) -> str:
        walk = self._walk(list(map(cache(number), values.tolist())))
        if self._blend and walk.startswith("CASE"):
            walk = f"COALESCE({walk}, {self._blend.sum(values)})"
        return self._dialect.double.format(self._guarded(walk))

    def _guarded(self, expression: str) -> str:
        """With the guards of the columns that have been tested so far."""
        guards = [guard for column in self._columns.values() if (guard := column.guard())]
        if self._columns and not (self._dialect.name or self._qualifier):
            guards.append(_presence([self._model.features[j].name for j in self._columns]))
        if not guards:
            return expression
        return f"CASE WHEN {joined(' AND ', guards)}\nTHEN {expression} END"

    def _winner(self, blend: Blend, labels: list[str]) -> str:
        """The label with the largest sum less its handicap, as in `Majority.winners`."""
        majority, dialect = self._model.majority, self._dialect
        codes, count = majority.precedence.tolist(), len(labels)
        if count <= 3 or dialect.greatest is None:
            return self._winner_of_pairs(blend, labels)
        # A key is a 64-bit integer that holds a score and then the class, so GREATEST finds both.
        steps = 2 ** (62 - count.bit_length())
        starts = (majority.tolerance - majority.handicaps[::-1]) * steps
        keys = [
            dialect.integer.format(f"({blend.sum(self._shares(code))}) * {steps}e0")
            + f" * {count} + {round(starts[place]) * count + place}"
            for place, code in enumerate(reversed(codes))
        ]
        place = f"{dialect.greatest}({joined(', ', keys, dialect.greatest)}) % {count}"
        ordered = [labels[code] for code in reversed(codes)]
        if dialect.has_arrays:  # DuckDB would compute the operand of a CASE again for each WHEN
            return f"(ARRAY[{', '.join(ordered)}])[{place} + 1]"
        return f"CASE {place} {' '.join(f'WHEN {i} THEN {x}' for i, x in enumerate(ordered))} END"

    def _winner_of_pairs(self, blend: Blend, labels: list[str]) -> str:
        majority, count = self._model.majority, len(labels)
        if count > 3 and self._model.tree.is_leaf.sum() * count**2 / 2 > _MAX_PAIRED_LEAVES:
            raise InputError(
                f"The blend of {count} classes needs a function that each database names in its ",
                *("own way: pass ", Option("dialect")),
            )
        codes, whens = majority.precedence.tolist(), []
        shares, handicaps = list(map(self._shares, codes)), majority.handicaps
        for i, code in enumerate(codes[:-1]):
            tests = [
                f"{blend.sum(shares[i] - shares[j])} >= {number(handicaps[i] - handicaps[j])}"
                for j in range(i + 1, count)
            ]
            whens.append(f"\n  WHEN {joined(' AND ', tests)} THEN {labels[code]}")
        return f"CASE{''.join(whens)}\n  ELSE {labels[codes[-1]]}\nEND"

    def _shares(self, code: int) -> Floats:
        shares = self._model.tree.estimates
        return shares.summed(shares.values * (shares.columns == code))

    def _walk(self, literals: list[str]) -> str:
        return walk_expression(self._model.tree, literals, self._model.blends, self._test)

    def _label(self, label: Any) -> str:
        label = plain(label)
        if isinstance(label, bool):
            return f"(1 = {label:d})"  # SQLite would take TRUE for a column of that name
        return number(label) if isinstance(label, int | float) else self._dialect.text(str(label))

    def _test(self, condition: Condition) -> str:
        """Counts the text as it is made, to refuse before it fills the memory."""
        test = self._known_test(condition)
        self._size += len(test)
        _check_size(self._size, self._dialect)
        return test

    def _new_test(self, condition: Condition) -> str:
        if condition.column not in self._columns:
            self._columns[condition.column] = self._new_column(condition.column)
        return self._columns[condition.column].test(condition)

    def _new_column(self, j: int) -> SqlColumn:
        tree, feature, dialect = self._model.tree, self._model.features[j], self._dialect
        if self._spellings[feature.name.lower()] > 1 and dialect.name != "postgresql":
            raise InputError(
                *(Col(feature.name), " differs from another only in letter case: rename it, or "),
                *("pass ", Option("dialect", "postgresql")),
            )
        thresholds = tree.threshold[np.flatnonzero((tree.feature == j) & ~tree.is_leaf)]
        name = self._qualifier + dialect.identifier(feature.name)
        is_float32 = None if self._float32 is None else feature.name in self._float32
        return SqlColumn(feature, name, thresholds, dialect, is_float32)


def _presence(names: list[str]) -> str:
    """A true test that SQLite compiles only if the columns exist.

    SQLite takes an absent column in double quotes for text, and PostgreSQL and DuckDB refuse its
    backticks. Their comments nest and SQLite's do not, so SQLite alone reads the names.
    """
    columns = ", ".join(map(DIALECTS["sqlite"].identifier, names))
    # Marks within the names must neither end the comment nor leave it open.
    marks = Counter(re.findall(r"/\*|\*/", columns))
    opening, closing = "/* " * (1 + marks["*/"]), " */" * (1 + marks["/*"])
    return f"(1 = 1 /* SQLite checks the columns: {opening}*/ OR 0 IN ({columns}) --{closing}\n)"


def _check_size(size: int, dialect: Dialect) -> None:
    if size > dialect.max_bytes:
        raise ValueError(
            f"The SQL would pass the limit of {dialect.max_bytes // 10**6} MB: prune the tree, or "
            "limit its depth"
        )
