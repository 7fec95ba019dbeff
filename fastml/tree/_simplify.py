"""C4.5rules: drop the conditions, and then the rules, that do not pay for themselves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fastml._base.types import Array, Floats
from fastml._pessimistic import estimated_errors
from fastml.tree._conditions import Condition, walk
from fastml.tree._features import Categories
from fastml.tree._rules import Rule, RuleSet
from fastml.tree._schema import TreeSchema
from fastml.tree._structure import Tree
from fastml.tree._training import Examples

_MOST_EXHAUSTIVE, _CLIMBS = 10, 11


@dataclass(frozen=True)
class _Candidate:
    conditions: tuple[Condition, ...]
    label: int
    covers: Array  # a bit for each row
    rate: float  # the pessimistic error rate


class _Rows:
    """Sets of the training rows, as bits."""

    def __init__(self, examples: Examples, n_classes: int) -> None:
        self.cells, self.weights = examples.cells, examples.weights
        self.all = self.pack(np.ones(len(examples), bool))
        self.of_class = np.array([self.pack(examples.y == label) for label in range(n_classes)])
        self._meeting: dict[Condition, Array] = {}

    @staticmethod
    def pack(flags: Array) -> Array:
        return np.packbits(np.pad(flags, (0, -len(flags) % 64))).view(np.uint64)

    def meeting(self, condition: Condition) -> Array:
        if condition not in self._meeting:
            self._meeting[condition] = self.pack(condition.holds(self.cells[:, condition.column]))
        return self._meeting[condition]

    def weigh(self, sets: Array) -> Floats:
        if self.weights is None:
            return np.asarray(np.bitwise_count(sets).sum(axis=-1), float)
        flags = np.unpackbits(sets.view(np.uint8), axis=-1, count=len(self.weights))
        return np.asarray(flags @ self.weights)


def simplified(
    tree: Tree,
    winners: Array,
    schema: TreeSchema,
    classes: Array,
    examples: Examples,
    confidence: float,
) -> RuleSet:
    rows = _Rows(examples, len(classes))
    class_weights = rows.weigh(rows.of_class)
    candidates = {}
    for node, _, path in walk(tree, schema.features):
        if path and not tree.n_children[node] and tree.weighted_n_node_samples[node]:
            rule = _generalise(_one_sided(path), int(winners[node]), rows, confidence)
            if rule.conditions and rule.rate < 1 - (class_weights[rule.label] + 1) / (
                class_weights.sum() + 2
            ):
                candidates[frozenset(rule.conditions), rule.label] = rule

    bits = _condition_bits(schema, examples.cells)
    groups = [
        sorted(_best_subset(rules, rows, bits), key=lambda rule: rule.rate)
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
            classes.item(label),
            support,
            right / (support or 1),
            schema.features,
        )

    uncovered = rows.all & ~np.bitwise_or.reduce([~rows.all, *(rule.covers for rule in ordered)])
    rules_made = [finish(rule.conditions, rule.label, rule.covers) for rule in ordered]
    return RuleSet(rules_made, [finish((), default, uncovered)], schema, classes.dtype)


def _one_sided(path: tuple[Condition, ...]) -> list[Condition]:
    """Each end of a range can then be dropped alone."""
    conditions = []
    for each in path:
        is_range = math.isfinite(each.low) and math.isfinite(each.high)
        conditions += (
            [replace(each, high=math.inf), replace(each, low=-math.inf)] if is_range else [each]
        )
    return conditions


def _generalise(
    conditions: list[Condition], label: int, rows: _Rows, confidence: float
) -> _Candidate:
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
            return _Candidate(tuple(conditions), label, before[-1], rates[-1])
        del conditions[-1 - int(np.where(is_no_worse, rates[:-1], np.inf)[::-1].argmin())]


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def _condition_bits(schema: TreeSchema, cells: Array) -> Floats:
    """The cost of naming each column and one of its values."""
    value_bits = np.zeros(schema.width)
    for j, feature in enumerate(schema.features):
        _, counts = np.unique(cells[~np.isnan(cells[:, j]), j], return_counts=True)
        is_nominal = isinstance(feature, Categories)
        value_bits[j] = _entropy(counts) if is_nominal else 1 + math.log2(len(counts) or 1) / 2
    return value_bits + _entropy(value_bits)


def _best_subset(rules: list[_Candidate], rows: _Rows, bits: Floats) -> list[_Candidate]:
    """Of one class's rules, those with the shortest description of themselves and their errors."""
    covers, in_class = np.array([rule.covers for rule in rules]), rows.of_class[rules[0].label]
    log_factorials = np.append(0, np.cumsum(np.log2(np.arange(1, len(rules) + 2 * len(bits) + 2))))
    sizes = np.array([len(rule.conditions) for rule in rules])
    lengths = np.array([sum(bits[each.column] for each in rule.conditions) for rule in rules])
    lengths += np.log2(sizes) - log_factorials[sizes]

    def cost(covered: Array, length: Array, count: Array) -> Floats:
        exceptions = _exception_bits(
            rows.weigh(covered),
            rows.weigh(covered & ~in_class),
            rows.weigh(in_class & ~covered),
            rows.weigh(rows.all),
        )
        total: Floats = 0.5 * (length - log_factorials[count]) + exceptions
        return total

    def cost_of(subsets: Array) -> Floats:
        unions = np.array([np.bitwise_or.reduce(covers[subset]) for subset in subsets])
        return cost(unions, (subsets * lengths).sum(axis=1), subsets.sum(axis=1))

    def cost_of_toggles(chosen: Array) -> Floats:
        covered = np.bitwise_or.reduce(covers[chosen])
        twice = np.bitwise_or.reduce(
            covers[chosen][1:] & np.bitwise_or.accumulate(covers[chosen])[:-1]
        )
        toggled = covers | covered
        toggled[chosen] = covered & ~(covers[chosen] & ~twice)
        signs = np.where(chosen, -1, 1)
        return cost(toggled, lengths[chosen].sum() + signs * lengths, chosen.sum() + signs)

    def climb(chosen: Array) -> Array:
        """Each step toggles the best rule, or the best 2, 4, 8... if that gains more."""
        while True:
            toggles = cost_of_toggles(chosen)
            helpful = int((toggles < cost_of(chosen[None]) - 1e-6).sum())
            if not helpful:
                return chosen
            places = np.argsort(np.argsort(toggles, kind="stable"))
            steps = chosen ^ (places < 2 ** np.arange(helpful.bit_length())[:, None])
            chosen = steps[cost_of(steps).argmin()]

    if len(rules) <= _MOST_EXHAUSTIVE:
        subsets = (np.arange(2 ** len(rules))[:, None] >> np.arange(len(rules)) & 1).astype(bool)
    else:
        random = np.random.default_rng(0)
        shares = np.linspace(0, 1, _CLIMBS)
        subsets = np.array([climb(random.random(len(rules)) < share) for share in shares])
    best = subsets[cost_of(subsets).argmin()]
    return [rule for rule, is_chosen in zip(rules, best, strict=True) if is_chosen]


def _exception_bits(
    covered: Floats, false_positives: Floats, false_negatives: Floats, total: Floats
) -> Floats:
    def code_length(size: Floats, errors: Floats, expected: Floats) -> Floats:
        rate = (expected / size.clip(1e-9)).clip(1e-9, 1 - 1e-9)
        length: Floats = -errors * np.log2(rate) - (size - errors) * np.log2(1 - rate)
        return length

    half, covers_most = (false_positives + false_negatives) / 2, 2 * covered > total
    return code_length(
        covered, false_positives, np.where(covers_most, half, false_positives)
    ) + code_length(total - covered, false_negatives, np.where(covers_most, false_negatives, half))


def _order(groups: list[list[_Candidate]], rows: _Rows) -> tuple[list[_Candidate], Array]:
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


def _without_harmful(rules: list[_Candidate], default: int, rows: _Rows) -> list[_Candidate]:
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
