# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Rows on their way down a tree. fastml/_kernels/walk.pyi describes the functions."""

import numpy as np

from libc.math cimport INFINITY, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport binary_search
from libcpp.utility cimport pair
from libcpp.vector cimport vector

cdef extern from "<math.h>" nogil:
    bint isgreater(double x, double y)
    bint isunordered(double x, double y)

cdef extern from *:
    void __builtin_prefetch(const void* address) nogil
    bint unlikely(bint condition) nogil

ctypedef fused cell_t:
    float
    double
    uint8_t

cdef enum:
    BLEND = -2
    LANES = 8  # few enough for the compiler to unroll
    LEVELS = 8  # steps down between looks for rows that have ended
    AHEAD = 32  # rows between asking for cells and starting on them

# What a numeric test needs, in a quarter of a cache line. A leaf leads to itself.
cdef struct Step:
    double threshold
    int32_t column
    int32_t first_child


cdef class Walker:
    cdef vector[Step] steps
    cdef const int32_t[::1] n_children, missing_branch, unseen_branch
    cdef const int32_t[::1] first_listed, n_listed, listed
    cdef const double[::1] weight

    def __init__(self, tree):
        self.n_children, self.weight = tree.n_children, tree.weighted_n_node_samples
        self.missing_branch, self.unseen_branch = tree.missing_branch, tree.unseen_branch
        self.first_listed, self.n_listed = tree.first_listed, tree.n_listed
        self.listed = np.append(tree.listed, np.int32(0))
        cdef const double[::1] threshold = tree.threshold
        cdef const int32_t[::1] feature = tree.feature, first_child = tree.first_child
        cdef int32_t node
        for node in range(feature.shape[0]):
            if self.n_children[node]:
                self.steps.push_back(Step(threshold[node], feature[node], first_child[node]))
            else:
                self.steps.push_back(Step(INFINITY, 0, node))

    cdef int32_t branch(self, int32_t node, double x) noexcept nogil:
        if isnan(x):
            return self.missing_branch[node]
        if not isnan(self.steps[node].threshold):
            return x > self.steps[node].threshold
        cdef int32_t unseen = self.unseen_branch[node]
        if unseen < 0:
            return <int32_t>x if 0 <= x < self.n_children[node] else unseen
        cdef const int32_t* listed = &self.listed[self.first_listed[node]]
        return unseen ^ binary_search(listed, listed + self.n_listed[node], <int32_t>x)

    def descend(self, const cell_t[:, :] cells):
        result = np.empty(cells.shape[0], np.int64)
        cdef int64_t[::1] ends = result
        cdef const Step* steps = self.steps.data()
        cdef Py_ssize_t lane, _, started = 0, count = cells.shape[0], stride = cells.strides[1]
        cdef Py_ssize_t rows[LANES]
        cdef const char* starts[LANES]
        cdef Py_ssize_t nodes[LANES]
        cdef bint is_stopped[LANES]
        cdef Py_ssize_t node, branch
        cdef double x, threshold
        cdef bint is_busy = count > 0
        # Many short rows are asked for whole. In column order, neighbours share the cache lines.
        cdef Py_ssize_t column, per_line = 64 // sizeof(cell_t), width = cells.shape[1]
        cdef Py_ssize_t last_asking = count - AHEAD if width <= 16 * per_line else 0
        # Several rows descend at once, so that each hides the others' waits for memory.
        for lane in range(LANES):
            rows[lane], nodes[lane] = -1, 0
            starts[lane] = <const char*>&cells[0, 0]
        with nogil:
            while is_busy:
                is_busy = False
                for lane in range(LANES):
                    node = nodes[lane]
                    if rows[lane] >= 0 and (steps[node].first_child == node or is_stopped[lane]):
                        ends[rows[lane]], rows[lane] = node, -1
                    if rows[lane] < 0 and started < count:
                        rows[lane], starts[lane] = started, <const char*>&cells[started, 0]
                        nodes[lane], is_stopped[lane] = 0, False
                        started += 1
                        column = started % per_line if started < last_asking else width
                        while column < width:
                            __builtin_prefetch(&cells[started + AHEAD, column])
                            column += per_line
                    is_busy |= rows[lane] >= 0
                for _ in range(LEVELS):
                    for lane in range(LANES):
                        node = nodes[lane]
                        x = (<const cell_t*>(starts[lane] + steps[node].column * stride))[0]
                        threshold = steps[node].threshold
                        branch = isgreater(x, threshold)
                        if unlikely(isunordered(x, threshold)) and self.n_children[node]:
                            branch = self.branch(node, x)
                            if branch < 0:
                                is_stopped[lane] = True
                                continue
                        nodes[lane] = steps[node].first_child + branch
        return result

    def visits(self, const cell_t[:, :] cells):
        cdef vector[int64_t] rows, nodes
        cdef vector[double] shares
        cdef vector[uint8_t] are_ends
        cdef vector[pair[int32_t, double]] waiting
        cdef Py_ssize_t row
        cdef int32_t node, branch, first, child
        cdef double share, part
        for row in range(cells.shape[0]):
            waiting.push_back(pair[int32_t, double](0, 1))
            while not waiting.empty():
                node, share = waiting.back().first, waiting.back().second
                waiting.pop_back()
                first, branch = self.steps[node].first_child, -1
                if self.n_children[node]:
                    branch = self.branch(node, cells[row, self.steps[node].column])
                rows.push_back(row)
                nodes.push_back(node)
                shares.push_back(share)
                are_ends.push_back(branch == -1)
                if branch >= 0:
                    waiting.push_back(pair[int32_t, double](first + branch, share))
                elif branch == BLEND:
                    for child in range(first + self.n_children[node] - 1, first - 1, -1):
                        part = share * self.weight[child] / self.weight[node]
                        if self.weight[child] > 0:
                            waiting.push_back(pair[int32_t, double](child, part))
        cdef Py_ssize_t count = rows.size()
        return (
            np.array(<int64_t[:count]>rows.data()),
            np.array(<int64_t[:count]>nodes.data()),
            np.array(<double[:count]>shares.data()),
            np.array(<uint8_t[:count]>are_ends.data(), bool),
        )
