"""A tree as text, DOT or JSON. Each takes its nodes depth first."""

from typing import Any, NamedTuple

from fastml.tree._conditions import Condition, show
from fastml.tree._rules import Rule

# Deeper lines give their depth as a number, so that text grows no faster than the tree.
_DEEPEST_INDENT = 40


class Node(NamedTuple):
    number: int
    parent: int
    depth: int
    condition: Condition | None  # of the branch that leads here
    tested: str | None  # a column's name; None for a leaf
    rule: Rule

    def question(self) -> str:
        return (
            self.condition.describe(self.rule.features[self.condition.column])
            if self.condition
            else ""
        )

    def answer(self) -> str:
        """The question without its column's name."""
        name = show(self.rule.features[self.condition.column].name) if self.condition else ""
        return self.question().removeprefix(name).strip()

    def outcome(self) -> str:
        rule = self.rule
        errors = rule.support * (1 - (1 if rule.confidence is None else rule.confidence))
        counts = [rule.support, errors] if errors > 1e-6 * min(rule.support, 1) else [rule.support]
        rounded = (show(round(count, 2)) if count >= 0.005 else f"{count:.2g}" for count in counts)
        return f"{show(rule.prediction)} ({'/'.join(rounded)})"

    def label(self) -> str:
        return self.outcome() if self.tested is None else show(self.tested)


def to_text(nodes: list[Node]) -> str:
    def line(node: Node) -> str:
        indent = (
            "|   " * (node.depth - 1) if node.depth <= _DEEPEST_INDENT else f"[depth {node.depth}] "
        )
        return indent + node.question() + (f": {node.outcome()}" if node.tested is None else "")

    return "\n".join(map(line, nodes[1:])) or nodes[0].outcome()


def to_dot(nodes: list[Node]) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    lines = ["digraph tree {", "  rankdir=LR;"]
    for node in nodes:
        shape = "box" if node.tested is None else "ellipse"
        lines.append(f"  {node.number} [shape={shape}, label={quoted(node.label())}];")
        if node.condition:
            lines.append(f"  {node.parent} -> {node.number} [label={quoted(node.answer())}];")
    return "\n".join([*lines, "}"])


def to_dict(nodes: list[Node]) -> dict[str, Any]:
    features = nodes[0].rule.features

    def condition(of: Condition) -> dict[str, Any]:
        tests = of.tests(features[of.column])
        return {
            "column": features[of.column].name,
            "tests": None
            if tests is None
            else [{"operator": sign, "value": _plain(value)} for sign, value in tests],
            "takes_missing": of.takes_missing,
        }

    entries = [
        {
            "id": node.number,
            "parent": node.parent if node.condition else None,
            "condition": node.condition and condition(node.condition),
            "is_leaf": node.tested is None,
            "prediction": _plain(node.rule.prediction),
            "support": node.rule.support,
            "confidence": node.rule.confidence,
        }
        for node in sorted(nodes, key=lambda node: node.number)
    ]
    return {"columns": [feature.name for feature in features], "nodes": entries}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float) else str(value)
