"""Rules as one flat SQL expression."""

from typing import Any

import numpy as np

from fastml.tree._columns import Feature
from fastml.tree._conditions import Condition
from fastml.tree._rules import RuleSet


def to_sql(rules: RuleSet, table: str | None) -> str:
    *cases, last = rules.rules + rules.fallbacks
    lines = []
    for rule in cases:
        tests = (_test(each, rule.features[each.column]) for each in rule.conditions)
        lines.append(f"  WHEN {' AND '.join(tests)} THEN {_literal(rule.prediction)}")
    otherwise = _literal(last.prediction)
    case = "\n".join(["CASE", *lines, f"  ELSE {otherwise}", "END"]) if cases else otherwise
    return case if table is None else f"SELECT {case} AS prediction FROM {_quoted(table, chr(34))}"


def _test(condition: Condition, feature: Feature) -> str:
    name, tests = _quoted(feature.name, '"'), condition.tests(feature)
    if tests is None:
        return f"{name} IS NULL" if condition.takes_missing else "1 = 0"
    known = " AND ".join(f"{name} {sign.upper()} {_literal(value)}" for sign, value in tests)
    known = known or f"{name} IS NOT NULL"
    return f"({known} OR {name} IS NULL)" if condition.takes_missing else known


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_literal, value))})"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, np.timedelta64):
        value = value / np.timedelta64(1, "s")
    if isinstance(value, int | float):
        return repr(float(value) if isinstance(value, float) else value)
    if isinstance(value, np.datetime64):
        text = str(value).replace("T", " ")
        whole, _, fraction = text.partition(".")
        value = text if fraction.strip("0") else whole
    return _quoted(str(value), "'")


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote
