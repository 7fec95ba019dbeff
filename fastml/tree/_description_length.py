"""Choosing among one class's rules by the minimum description length."""

import math

import numpy as np

from fastml._base.input.encoders import Categorical
from fastml._base.input.schema import Schema
from fastml._base.types import Array, Floats
from fastml.tree._coverage import Candidate, RowSets

_MAX_EXHAUSTIVE, _CLIMBS = 10, 11


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def condition_bits(schema: Schema, cells: Array) -> Floats:
    """The cost of naming each column and one of its values."""
    value_bits = np.zeros(schema.width)
    for j, encoder in enumerate(schema.encoders):
        _, counts = np.unique(cells[~np.isnan(cells[:, j]), j], return_counts=True)
        is_nominal = isinstance(encoder, Categorical)
        value_bits[j] = _entropy(counts) if is_nominal else 1 + math.log2(len(counts) or 1) / 2
    return value_bits + _entropy(value_bits)


def best_subset(rules: list[Candidate], rows: RowSets, bits: Floats) -> list[Candidate]:
    """Of one class's rules, those with the shortest description of themselves and their errors."""
    covers, in_class = np.array([rule.covers for rule in rules]), rows.of_class[rules[0].label]
    class_weight, total_weight = rows.weigh(in_class), rows.weigh(rows.all)
    log_factorials = np.append(0, np.cumsum(np.log2(np.arange(1, len(rules) + 2 * len(bits) + 2))))
    sizes = np.array([len(rule.conditions) for rule in rules])
    lengths = np.array([sum(bits[each.column] for each in rule.conditions) for rule in rules])
    lengths += np.log2(sizes) - log_factorials[sizes]

    def cost(covered: Array, length: Array, count: Array) -> Floats:
        weight, right = rows.weigh(covered), rows.weigh(covered & in_class)
        exceptions = _exception_bits(weight, weight - right, class_weight - right, total_weight)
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

    if len(rules) <= _MAX_EXHAUSTIVE:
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
