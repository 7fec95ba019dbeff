"""The walk down a tree as a CASE expression.

A node's most deeply nested branch continues the node's own list of WHENs, and only the others open
a CASE. So the nesting is at most the logarithm of the leaves, and each test is written once.
"""

import math
from collections.abc import Callable, Iterator

from fastml.tree._conditions import Condition, branch_conditions
from fastml.tree._structure import Tree

# SQLite's parser has a stack of 100 entries, and a CASE takes six. Deeper tests are joined by AND.
_MAX_NESTING = 7

# A condition, and the inner node or the literal that it leads to.
type Branch = tuple[Condition, int | str]


def walk_expression(
    tree: Tree, literals: list[str], blends: bool, test: Callable[[Condition], str]
) -> str:
    """The literal of the node where a row ends. If the tree `blends` the row, NULL."""
    # Each node is a literal if all its rows get the same one.
    targets: list[int | str] = list(literals)
    branches: dict[int, list[Branch]] = {}
    nesting: dict[int | str, int] = {}
    for node in reversed(tree.n_children.nonzero()[0].tolist()):
        below = [targets[child] for child in tree.children(node)]
        own = list(zip(branch_conditions(tree, node), below, strict=True))
        if not (blends and len(set(below)) == 1) and _may_stop(tree, node):
            own = _with_stop(own, "NULL" if blends else literals[node])
        if len({target for _, target in own}) == 1 and isinstance(own[0][1], str):
            targets[node] = own[0][1]
            continue
        own.sort(key=lambda branch: nesting.get(branch[1], 0))
        second, first = (nesting.get(target, 0) for _, target in own[-2:])
        targets[node], branches[node], nesting[node] = node, own, max(first, second + 1)

    def arms(target: int | str, depth: int) -> Iterator[tuple[list[str], str]]:
        """The tests and the result of each WHEN. The last has no tests."""
        while isinstance(target, int):
            *others, (_, target) = branches[target]
            for condition, child in others:
                if depth < _MAX_NESTING:
                    yield [test(condition)], case(child, depth + 1)
                else:
                    yield from (
                        ([test(condition), *rest], then) for rest, then in arms(child, depth)
                    )
        yield [], target

    def case(target: int | str, depth: int) -> str:
        if isinstance(target, str):
            return target
        *whens, (_, otherwise) = arms(target, depth)
        indent = "\n" + "  " * depth
        lines = [f"{indent}WHEN {' AND '.join(tests)} THEN {then}" for tests, then in whens]
        return f"CASE{''.join(lines)}{indent}ELSE {otherwise}{indent[:-2]}END"

    return case(targets[0], 1)


def unmatched(conditions: list[Condition]) -> Condition:
    """What the rows that meet none of a node's conditions have in common."""
    first, is_missing = conditions[0], not any(each.takes_missing for each in conditions)
    if first.codes is None:
        return Condition(first.column, is_missing, low=0, high=0)
    codes = frozenset(code for each in conditions for code in each.codes or ())
    return Condition(first.column, is_missing, codes=codes, is_negated=True)


def _may_stop(tree: Tree, node: int) -> bool:
    is_multiway = math.isnan(tree.threshold[node]) and tree.unseen_branch[node] < 0
    return bool(is_multiway or tree.missing_branch[node] < 0)


def _with_stop(branches: list[Branch], literal: str) -> list[Branch]:
    """With a branch for the rows that end at the node, and without those that answer alike."""
    kept = [branch for branch in branches if branch[1] != literal]
    return [*kept, (unmatched([each for each, _ in kept]), literal)] if kept else branches
