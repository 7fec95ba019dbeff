# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""The best few of a sparse product's rows. fastml/_kernels/tag_scores.pyi describes the functions.

Targets are numbered from the most popular, and are scored a block at a time. Once what is left of
every list could not add up to a place among the best, the rest is never read.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport binary_search, pop_heap, push_heap, sort_heap
from libcpp.utility cimport pair
from libcpp.vector cimport vector

cdef enum:
    FIRST_BLOCK = 32
    LONGEST_BLOCK = 16384

cdef double ROUNDING_MARGIN = 1 + 1e-9

# Minus the score, then the precedence and the target. The better of two is the lesser.
ctypedef pair[double, pair[int64_t, int32_t]] Entry


def bounds_of(lists, const double[::1] factors):
    cdef const int64_t[::1] starts = lists.starts
    cdef const int32_t[::1] targets = lists.columns
    cdef const double[::1] values = lists.values
    result = np.empty(values.shape[0])
    cdef double[::1] bounds = result
    cdef Py_ssize_t key, i
    cdef double most
    for key in range(starts.shape[0] - 1):
        most = 0
        for i in range(starts[key + 1] - 1, starts[key] - 1, -1):
            most = bounds[i] = max(most, values[i] * factors[targets[i]])
    return result


def add_rows(lists, const int32_t[::1] rows, const double[::1] weights, double[::1] sums):
    cdef const int64_t[::1] starts = lists.starts
    cdef const int32_t[::1] targets = lists.columns
    cdef const double[::1] values = lists.values
    cdef Py_ssize_t i, at
    cdef double weight
    with nogil:
        for i in range(rows.shape[0]):
            weight = weights[i]
            for at in range(starts[rows[i]], starts[rows[i] + 1]):
                sums[targets[at]] += weight * values[at]


cdef inline void offer(vector[Entry]& best, Entry entry, size_t n) noexcept nogil:
    """`best` is a heap, with the worst in front."""
    if best.size() == n:
        pop_heap(best.begin(), best.end())
        best.pop_back()
    best.push_back(entry)
    push_heap(best.begin(), best.end())


def best_targets(profiles, excluded, ranking, Py_ssize_t n):
    cdef const int64_t[::1] starts = profiles.starts, list_starts = ranking.lists.starts
    cdef const int64_t[::1] excluded_starts = excluded.starts, precedence = ranking.precedence
    cdef const int32_t[::1] keys = profiles.columns, targets = ranking.lists.columns
    cdef const int32_t[::1] left_out = np.append(excluded.columns, np.int32(0))
    cdef const double[::1] weights = profiles.values, values = ranking.lists.values
    cdef const double[::1] bounds = ranking.bounds, factors = ranking.factors
    found = np.full((starts.shape[0] - 1, n), -1, np.int32), np.zeros((starts.shape[0] - 1, n))
    cdef int32_t[:, ::1] found_targets = found[0]
    cdef double[:, ::1] found_scores = found[1]

    cdef double[::1] sums = np.zeros(LONGEST_BLOCK)
    cdef int32_t[::1] touched = np.empty(LONGEST_BLOCK + 1, np.int32)
    cdef vector[int64_t] cursors
    cdef vector[Entry] best
    cdef Entry entry
    cdef Py_ssize_t row, i, at, end, n_touched, block, first, following
    cdef int32_t place
    cdef double most_left
    with nogil:
        for row in range(starts.shape[0] - 1):
            cursors.clear()
            best.clear()
            for i in range(starts[row], starts[row + 1]):
                cursors.push_back(list_starts[keys[i]])
            first, block = 0, FIRST_BLOCK
            while first < factors.shape[0]:
                n_touched, most_left, following = 0, 0, factors.shape[0]
                for i in range(starts[row], starts[row + 1]):
                    at, end = cursors[i - starts[row]], list_starts[keys[i] + 1]
                    while at < end and targets[at] < first + block:
                        place = touched[n_touched] = targets[at] - first
                        n_touched += sums[place] == 0
                        sums[place] += weights[i] * values[at]
                        at += 1
                    cursors[i - starts[row]] = at
                    if at < end:
                        most_left += weights[i] * bounds[at]
                        following = min(following, targets[at])
                for i in range(n_touched):
                    entry.second.second = first + touched[i]
                    entry.second.first = precedence[entry.second.second]
                    entry.first = -sums[touched[i]] * factors[entry.second.second]
                    sums[touched[i]] = 0
                    if (<Py_ssize_t>best.size() < n or entry < best.front()) and not binary_search(
                        &left_out[excluded_starts[row]],
                        &left_out[excluded_starts[row + 1]],
                        entry.second.second,
                    ):
                        offer(best, entry, n)
                if <Py_ssize_t>best.size() == n and most_left * ROUNDING_MARGIN < -best[0].first:
                    break
                first, block = following, min(2 * block, LONGEST_BLOCK)
            sort_heap(best.begin(), best.end())
            for i in range(<Py_ssize_t>best.size()):
                found_targets[row, i], found_scores[row, i] = best[i].second.second, -best[i].first
    return found
