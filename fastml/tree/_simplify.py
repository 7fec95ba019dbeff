"""C4.5rules: drop the conditions, and then the rules, that do not pay for themselves."""

import math

import numpy as np

from fastml._base.input.schema import Schema
from fastml._base.input.values import as_list
from fastml._base.types import Array
from fastml._kernels.pessimistic import estimated_errors
from fastml.tree._columns import features_of
from fastml.tree._conditions import Condition, walk
from fastml.tree._coverage import Candidate, RowSets
from fastml.tree._description_length import best_subset, condition_bits
from fastml.tree._outcomes import Majority
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._structure import Tree
from fastml.tree._training import Samples


def simplified(
    tree: Tree, majority: Majority, schema: Schema, samples: Samples, confidence: float
) -> RuleSet:
    classes, winners = as_list(majority.classes.labels), majority.answers(tree)
    features = features_of(schema)
    rows = RowSets(samples, len(classes))
    class_weights = rows.weigh(rows.of_class)
    rates_by_chance = 1 - (class_weights + 1) / (class_weights.sum() + 2)
    candidates = {}
    for node, path in walk(tree):
        if path and not tree.n_children[node] and tree.weighted_n_node_samples[node]:
            rule = _generalise(_one_sided(path), int(winners[node]), rows, confidence)
            if rule.conditions and rule.rate < rates_by_chance[rule.label]:
                candidates[frozenset(rule.conditions), rule.label] = rule

    bits = condition_bits(schema, samples.cells)
    groups = [
        sorted(best_subset(rules, rows, bits), key=lambda rule: rule.rate)
        for label in range(len(classes))
        if (rules := [rule for rule in candidates.values() if rule.label == label])
    ]
    ordered, uncovered = _order([group for group in groups if group], rows)
    left_over = rows.weigh(rows.of_class & uncovered)
    default = max(range(len(classes)), key=lambda label: (left_over[label], class_weights[label]))
    ordered = _without_harmful(ordered, default, rows)

    def finish(conditions: tuple[Condition, ...], label: int, covers: Array) -> Rule:
        merged: dict[int, Condition] = {}
        for each in conditions:
            merged[each.column] = merged.get(each.column, each) & each
        support, right = rows.weigh(np.array([covers, covers & rows.of_class[label]])).tolist()
        return Rule(
            tuple(merged.values()),
            classes[label],
            support * (samples.scale or 1),
            right / (support or 1),
            features,
            is_estimate=samples.scale is not None,
        )

    uncovered = rows.all & ~np.bitwise_or.reduce([~rows.all, *(rule.covers for rule in ordered)])
    rules_made = [finish(rule.conditions, rule.label, rule.covers) for rule in ordered]
    return RuleSet(
        rules_made, [finish((), default, uncovered)], schema, majority.classes.labels.dtype
    )


def _one_sided(path: tuple[Condition, ...]) -> list[Condition]:
    """Each end of a range can then be dropped alone."""
    conditions = []
    for each in path:
        is_range = math.isfinite(each.low) and math.isfinite(each.high)
        conditions += (
            [each._replace(high=math.inf), each._replace(low=-math.inf)] if is_range else [each]
        )
    return conditions


def _generalise(
    conditions: list[Condition], label: int, rows: RowSets, confidence: float
) -> Candidate:
    while True:
        sets = np.array([rows.all, *map(rows.meeting, conditions), rows.all])
        before = np.bitwise_and.accumulate(sets[:-1])
        after = np.bitwise_and.accumulate(sets[:0:-1])[::-1]
        # Without each condition in turn, and last with them all.
        covers = np.vstack([before[:-1] & after[1:], before[-1]])
        weights, errors = rows.weigh(covers), rows.weigh(covers & ~rows.of_class[label])
        divisors = np.where(weights > 0, weights, 1)
        rates = np.where(weights > 0, estimated_errors(weights, errors, confidence) / divisors, 1)
        observed = errors / divisors
        is_no_worse = (rates[:-1] <= rates[-1]) | (observed[:-1] <= observed[-1])
        if not is_no_worse.any():
            return Candidate(tuple(conditions), label, before[-1], rates[-1])
        del conditions[-1 - int(np.where(is_no_worse, rates[:-1], np.inf)[::-1].argmin())]


def _order(groups: list[list[Candidate]], rows: RowSets) -> tuple[list[Candidate], Array]:
    """The classes with the fewest false positives come first. Also returns the uncovered rows."""
    ordered, uncovered = [], rows.all
    unions = [np.bitwise_or.reduce([rule.covers for rule in group]) for group in groups]
    while groups:
        wrong = [
            union & uncovered & ~rows.of_class[group[0].label]
            for group, union in zip(groups, unions, strict=True)
        ]
        best = int(rows.weigh(np.array(wrong)).argmin())
        ordered += groups.pop(best)
        uncovered = uncovered & ~unions.pop(best)
    return ordered, uncovered


def _without_harmful(rules: list[Candidate], default: int, rows: RowSets) -> list[Candidate]:
    """Repeatedly drop the first rule without which more rows would be right."""
    while True:
        right_after = [rows.of_class[default]]
        for rule in reversed(rules):
            right_after.append(
                rule.covers & rows.of_class[rule.label] | ~rule.covers & right_after[-1]
            )
        reaching = rows.all
        for i, rule in enumerate(rules):
            if rows.weigh(reaching & right_after[-2 - i]) > rows.weigh(
                reaching & right_after[-1 - i]
            ):
                rules = rules[:i] + rules[i + 1 :]
                break
            reaching = reaching & ~rule.covers
        else:
            return rules
