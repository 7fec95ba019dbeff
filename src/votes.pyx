# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""From neighbours to predictions. fastml/_kernels/votes.pyi describes the functions.

Indices are not checked here: `rows` and `starts` come from the search, and `labels` and
`ranks` from the same fitted state.
"""

import numpy as np

from libc.math cimport INFINITY, frexp, ldexp
from libc.stdint cimport int32_t, int64_t


def inverse_distances(const double[::1] distances, const int64_t[::1] starts):
    result = np.zeros(distances.shape[0])
    cdef double[::1] weights = result
    cdef Py_ssize_t query, i
    cdef double unit, least
    cdef int exponent
    with nogil:
        for query in range(starts.shape[0] - 1):
            least = distances[starts[query]] if starts[query] < starts[query + 1] else INFINITY
            if least == INFINITY:
                continue
            # A power of two near the least distance rounds as 1 / d does, and cannot overflow.
            frexp(least, &exponent)
            unit = ldexp(0.5, exponent)
            for i in range(starts[query], starts[query + 1]):
                weights[i] = unit / distances[i] if least > 0 else distances[i] == 0
    return result


def normalised(const double[::1] weights, const int64_t[::1] starts):
    result = np.empty(weights.shape[0])
    cdef double[::1] scaled = result
    cdef Py_ssize_t query, i
    cdef double most
    cdef int exponent
    with nogil:
        for query in range(starts.shape[0] - 1):
            most = 0
            for i in range(starts[query], starts[query + 1]):
                most = max(most, weights[i])
            frexp(most, &exponent)
            for i in range(starts[query], starts[query + 1]):
                scaled[i] = ldexp(weights[i], -exponent) if most < INFINITY else weights[i] == most
    return result


cdef inline const double* pointer_to(const double[::1] weights):
    if weights is None or weights.shape[0] == 0:
        return NULL
    return &weights[0]


cdef inline double tally(
    const int64_t[::1] rows,
    const int64_t* bounds,
    const double* weights,
    const int32_t[::1] labels,
    const int32_t[::1] ranks,
    double* votes,
) noexcept nogil:
    """Add one query's votes to their classes, and return their total."""
    cdef double total = 0, weight
    cdef Py_ssize_t i
    for i in range(bounds[0], bounds[1]):
        weight = weights[i] if weights else 1.0
        votes[ranks[labels[rows[i]]]] += weight
        total += weight
    return total


def class_shares(
    const int64_t[::1] rows,
    const int64_t[::1] starts,
    const double[::1] weights,
    const int32_t[::1] labels,
    const int32_t[::1] ranks,
):
    result = np.zeros((starts.shape[0] - 1, ranks.shape[0]))
    cdef double[:, ::1] shares = result
    cdef Py_ssize_t query, label
    cdef const double* each_weight = pointer_to(weights)
    cdef double total
    with nogil:
        for query in range(shares.shape[0]):
            total = tally(rows, &starts[query], each_weight, labels, ranks, &shares[query, 0])
            for label in range(ranks.shape[0]):
                shares[query, label] /= total
    return result


def majority(
    const int64_t[::1] rows,
    const int64_t[::1] starts,
    const double[::1] weights,
    const int32_t[::1] labels,
    const int32_t[::1] ranks,
    bint prefer_nearest,
):
    result = np.empty(starts.shape[0] - 1, np.intp)
    cdef Py_ssize_t[::1] winners = result
    cdef double[::1] votes = np.zeros(ranks.shape[0])
    cdef Py_ssize_t query, i
    cdef const double* each_weight = pointer_to(weights)
    cdef double total, share, best_share
    cdef int32_t label, best
    with nogil:
        for query in range(winners.shape[0]):
            total = tally(rows, &starts[query], each_weight, labels, ranks, &votes[0])
            best, best_share = -1, 0
            # Only the neighbours' classes are visited, so many classes cost nothing. Shares are
            # compared, not sums, to see the same ties as class_shares does.
            for i in range(starts[query], starts[query + 1]):
                label = ranks[labels[rows[i]]]
                share = votes[label] / total
                votes[label] = 0
                if share > best_share or (
                    share == best_share and not prefer_nearest and label < best
                ):
                    best, best_share = label, share
            winners[query] = best
    return result


def average(
    const int64_t[::1] rows,
    const int64_t[::1] starts,
    const double[::1] weights,
    const double[:, ::1] targets,
):
    result = np.zeros((starts.shape[0] - 1, targets.shape[1]))
    cdef double[:, ::1] means = result
    cdef Py_ssize_t query, i, output
    cdef const double* each_weight = pointer_to(weights)
    cdef double weight, total
    with nogil:
        for query in range(means.shape[0]):
            total = 0
            for i in range(starts[query], starts[query + 1]):
                weight = each_weight[i] if each_weight else 1.0
                total += weight
                for output in range(targets.shape[1]):
                    means[query, output] += weight * targets[rows[i], output]
            for output in range(targets.shape[1]):
                means[query, output] /= total
    return result
