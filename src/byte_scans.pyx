# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Looks through a file's bytes, a vector at a time. byte_scans.pyi describes the functions."""

from libc.stdint cimport uint8_t

cdef enum:
    RUN = 240  # bytes whose count fits in a byte


def count_lines(bytes text):
    cdef const uint8_t* codes = text
    cdef Py_ssize_t i, first = 0, length = len(text), total = 0
    cdef uint8_t in_run
    with nogil:
        while first + RUN <= length:
            in_run = 0
            for i in range(RUN):
                in_run += codes[first + i] == c"\n"
            total += in_run
            first += RUN
    return total + text.count(b"\n", first)


def has_leading_zeros(bytes text, uint8_t separator):
    cdef const uint8_t* codes = text
    cdef Py_ssize_t i, length = len(text)
    cdef uint8_t is_found = text[:1] == b"0" and text[1:2].isdigit()
    with nogil:
        for i in range(length - 2):
            is_found |= (
                ((codes[i] == separator) | (codes[i] <= c'"'))
                & (codes[i + 1] == c"0")
                & (<uint8_t>(codes[i + 2] - c"0") < 10)
            )
    return is_found != 0
