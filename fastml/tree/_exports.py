"""A tree as text, DOT or JSON."""

from functools import cache
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np

from fastml._base.types import Flags
from fastml.tree._columns import Feature
from fastml.tree._conditions import Condition, branch_answers, branch_conditions, rounded, show
from fastml.tree._structure import Tree

# Deeper lines give their depth as a number, so that text grows no faster than the tree.
_DEEPEST_INDENT = 40
# Graphviz reads no string of over 16,384 bytes, and lays out no edge of over 65,535 points.
_DOT_LINE, _DOT_LABEL = 80, 1600

# A node's prediction, support and confidence, as in a Rule.
type NodeSummary = tuple[Any, float, float | None]


class Outline(NamedTuple):
    """Each list but `order` has an entry for each node."""

    order: list[int]  # the nodes, depth first
    parents: list[int]
    depths: list[int]
    are_leaves: list[bool]
    labels: list[str]  # a leaf's outcome, or the column that the node tests
    answers: list[str]  # of the branch that leads here, such as "<= 2.5"

    @classmethod
    def of(
        cls,
        tree: Tree,
        features: list[Feature],
        summaries: list[NodeSummary],
        are_cut: Flags,
        precision: int | None,
    ) -> Outline:
        """`are_cut` marks the leaves that stand for a subtree."""
        names = [show(feature.name) for feature in features]
        # The lists that several outputs predict cannot be looked up.
        describe = cache(_describe) if len(tree.n_classes) == 1 else _describe
        are_leaves = tree.is_leaf.tolist()
        labels = [
            describe(*summary, precision) if is_leaf else names[j]
            for is_leaf, j, summary in zip(
                are_leaves, tree.feature.tolist(), summaries, strict=True
            )
        ]
        for node in np.flatnonzero(are_cut).tolist():
            labels[node] += " ..."
        answers = ["", *branch_answers(tree, features, precision)]
        links = tree.depth_first(), tree.parent.tolist(), tree.depth.tolist()
        return cls(*links, are_leaves, labels, answers)


def _describe(
    prediction: Any, support: float, confidence: float | None, precision: int | None
) -> str:
    errors = support * (1 - (1 if confidence is None else confidence))
    counts = [support, errors] if errors > 1e-6 * min(support, 1) else [support]
    texts = (show(round(count, 2)) if count >= 0.005 else f"{count:.2g}" for count in counts)
    return f"{show(rounded(prediction, precision))} ({'/'.join(texts)})"


def to_text(outline: Outline) -> str:
    order, parents, depths, are_leaves, labels, answers = outline
    indents = [
        "|   " * (depth - 1) if depth <= _DEEPEST_INDENT else f"[depth {depth}] "
        for depth in range(depths[-1] + 1)
    ]
    lines = [
        f"{indents[depths[i]]}{labels[parents[i]]} {answers[i]}"
        + (f": {labels[i]}" if are_leaves[i] else "")
        for i in order[1:]
    ]
    return "\n".join(lines) or labels[0]


def to_dot(outline: Outline) -> str:
    lines = ["digraph tree {", "  rankdir=LR;"]
    for i in outline.order:
        shape = "box" if outline.are_leaves[i] else "ellipse"
        lines.append(f"  {i} [shape={shape}, label={_dot_label(outline.labels[i])}];")
        if i:
            lines.append(f"  {outline.parents[i]} -> {i} [label={_dot_label(outline.answers[i])}];")
    return "\n".join([*lines, "}"])


def _dot_label(text: str) -> str:
    """A long label is wrapped, and a very long one loses its middle."""
    if (extra := len(text) - _DOT_LABEL) > 0:
        text = f"{text[: _DOT_LABEL - _DOT_LINE]} [{extra:,} more characters] {text[-_DOT_LINE:]}"
    lines = wrap(text, _DOT_LINE, drop_whitespace=False) if len(text) > _DOT_LINE else [text]
    escaped = (x.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for x in lines)
    return '"' + "\\n".join(escaped) + '"'


def to_dict(tree: Tree, features: list[Feature], summaries: list[NodeSummary]) -> dict[str, Any]:
    def condition(of: Condition) -> dict[str, Any]:
        tests = of.shown_tests(features[of.column])
        return {
            "column": features[of.column].name,
            "tests": None
            if tests is None
            else [{"operator": sign, "value": _plain(value)} for sign, value in tests],
            "takes_missing": of.takes_missing,
        }

    inner = np.flatnonzero(tree.n_children).tolist()
    conditions = [None, *(condition(each) for i in inner for each in branch_conditions(tree, i))]
    parents, are_leaves = [None, *tree.parent[1:].tolist()], tree.is_leaf.tolist()
    entries = [
        {
            "id": i,
            "parent": parents[i],
            "condition": conditions[i],
            "is_leaf": are_leaves[i],
            "prediction": _plain(prediction),
            "support": support,
            "confidence": confidence,
        }
        for i, (prediction, support, confidence) in enumerate(summaries)
    ]
    return {"columns": [feature.name for feature in features], "nodes": entries}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float) else str(value)
