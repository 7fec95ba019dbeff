# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Numbering small whole numbers without sorting. The stub describes the function."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector


def factorize_whole(const double[:] values):
    cdef Py_ssize_t i, count = values.shape[0]
    cdef double x, low = INFINITY, high = -INFINITY
    for i in range(count):
        x = values[i]
        if x == x:
            if not -2.0**52 < x < 2.0**52 or x != <int64_t>x:
                return None
            low, high = min(low, x), max(high, x)
    # A wider span would make the table cost more than sorting does.
    if not 0 <= high - low <= count + 256:
        return None

    cdef vector[int32_t] code_of = vector[int32_t](<size_t>(high - low) + 1)
    for i in range(count):
        if values[i] == values[i]:
            code_of[<size_t>(values[i] - low)] = 1
    distinct = []
    for i in range(<Py_ssize_t>code_of.size()):
        if code_of[i]:
            code_of[i] = len(distinct)
            distinct.append(<int64_t>low + i)

    result = np.empty(count, np.int32)
    cdef int32_t[::1] codes = result
    for i in range(count):
        codes[i] = code_of[<size_t>(values[i] - low)] if values[i] == values[i] else -1
    return distinct, result
