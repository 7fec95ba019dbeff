# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""From neighbours to predictions. fastml/_votes.pyi describes the functions.

Indices are not checked here: `neighbors` come from the search, and `labels` from the encoder.
"""

import numpy as np

from libc.math cimport frexp, ldexp
from libc.stdint cimport int32_t, int64_t


def inverse_distances(const double[:, ::1] distances):
    result = np.empty((distances.shape[0], distances.shape[1]))
    cdef double[:, ::1] weights = result
    cdef Py_ssize_t query, i
    cdef double unit
    cdef int exponent
    with nogil:
        for query in range(distances.shape[0]):
            if distances[query, 0] == 0:
                for i in range(distances.shape[1]):
                    weights[query, i] = distances[query, i] == 0
                continue
            # A power of two near the least distance rounds as 1 / d does, and cannot overflow.
            frexp(distances[query, 0], &exponent)
            unit = ldexp(0.5, exponent)
            for i in range(distances.shape[1]):
                weights[query, i] = unit / distances[query, i]
    return result


cdef inline double weight_of(const double* weights, Py_ssize_t i) noexcept nogil:
    return weights[i] if weights else 1.0


cdef inline double tally(
    const int64_t* neighbors,
    const double* weights,
    Py_ssize_t k,
    const int32_t* labels,
    double* votes,
) noexcept nogil:
    """Add one query's votes to their classes, and return their total."""
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(k):
        votes[labels[neighbors[i]]] += weight_of(weights, i)
        total += weight_of(weights, i)
    return total


def class_shares(
    const int64_t[:, ::1] neighbors,
    const double[:, ::1] weights,
    const int32_t[::1] labels,
    Py_ssize_t n_classes,
):
    result = np.zeros((neighbors.shape[0], n_classes))
    cdef double[:, ::1] shares = result
    cdef Py_ssize_t query, label, k = neighbors.shape[1]
    cdef const double* row_weights = NULL
    cdef bint is_weighted = weights is not None
    cdef double total
    with nogil:
        for query in range(neighbors.shape[0]):
            if is_weighted:
                row_weights = &weights[query, 0]
            total = tally(&neighbors[query, 0], row_weights, k, &labels[0], &shares[query, 0])
            for label in range(n_classes):
                shares[query, label] /= total
    return result


def elect(
    const int64_t[:, ::1] neighbors,
    const double[:, ::1] weights,
    const int32_t[::1] labels,
    Py_ssize_t n_classes,
    bint prefer_nearest,
):
    result = np.empty(neighbors.shape[0], np.intp)
    cdef Py_ssize_t[::1] winners = result
    cdef double[::1] votes = np.zeros(n_classes)
    cdef Py_ssize_t query, i, k = neighbors.shape[1]
    cdef const double* row_weights = NULL
    cdef bint is_weighted = weights is not None
    cdef double total, share, best_share
    cdef int32_t label, best
    with nogil:
        for query in range(neighbors.shape[0]):
            if is_weighted:
                row_weights = &weights[query, 0]
            total = tally(&neighbors[query, 0], row_weights, k, &labels[0], &votes[0])
            best, best_share = 0, 0
            # Only the neighbours' classes are visited, so many classes cost nothing. Shares are
            # compared, not sums, to see the same ties as class_shares does.
            for i in range(k):
                label = labels[neighbors[query, i]]
                share = votes[label] / total
                votes[label] = 0
                if share > best_share or (
                    share == best_share and not prefer_nearest and label < best
                ):
                    best, best_share = label, share
            winners[query] = best
    return result


def average(
    const int64_t[:, ::1] neighbors,
    const double[:, ::1] weights,
    const double[:, ::1] targets,
):
    result = np.zeros((neighbors.shape[0], targets.shape[1]))
    cdef double[:, ::1] means = result
    cdef Py_ssize_t query, i, output
    cdef bint is_weighted = weights is not None
    cdef double weight, total
    with nogil:
        for query in range(neighbors.shape[0]):
            total = 0
            for i in range(neighbors.shape[1]):
                weight = weights[query, i] if is_weighted else 1.0
                total += weight
                for output in range(targets.shape[1]):
                    means[query, output] += weight * targets[neighbors[query, i], output]
            for output in range(targets.shape[1]):
                means[query, output] /= total
    return result
