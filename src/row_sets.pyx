# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Sets of rows as bits. fastml/_kernels/row_sets.pyi describes the function."""

import numpy as np

from libc.stdint cimport uint64_t
from libcpp.vector cimport vector


cdef extern from *:
    int lowest_bit "__builtin_ctzll" (uint64_t) noexcept


def weigh_sets(const uint64_t[:, ::1] sets, const double[::1] weights):
    result = np.empty(sets.shape[0])
    cdef double[::1] totals = result
    # The sets of one call are much alike, so each word's last weight is remembered.
    cdef vector[uint64_t] last_words = vector[uint64_t](sets.shape[1])
    cdef vector[double] last_weights = vector[double](sets.shape[1])
    cdef Py_ssize_t i, j
    cdef uint64_t word
    cdef double total, weight
    for i in range(sets.shape[0]):
        total = 0
        for j in range(sets.shape[1]):
            word = sets[i, j]
            if word != last_words[j]:
                last_words[j], weight = word, 0
                while word:
                    weight += weights[64 * j + lowest_bit(word)]
                    word &= word - 1
                last_weights[j] = weight
            total += last_weights[j]
        totals[i] = total
    return result
