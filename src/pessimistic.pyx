# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""C4.5's pessimistic pruning. fastml/_kernels/pessimistic.pyi describes the functions.

A node's cases are a range of one array, and explicit stacks stand in for recursion.
"""

from statistics import NormalDist

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isnan, pow, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

cdef double TOLERANCE = 1e-6
cdef double PREFERENCE = 0.1  # for the simpler tree, in errors

cdef struct Case:
    int32_t row
    int32_t label
    double weight

cdef struct Total:
    int32_t label
    double weight

cdef struct Range:
    Py_ssize_t begin
    Py_ssize_t end


cdef inline uint64_t bit_for(Py_ssize_t column) noexcept:
    return <uint64_t>1 << column % 64


cdef double added_errors(double n, double errors, double confidence, double z) noexcept:
    cdef double base, p
    if errors < 1:
        base = n * (1 - pow(confidence, 1 / n))
        return base + errors * (added_errors(n, 1, confidence, z) - base)
    if errors + 0.5 >= n:
        return max(n - errors, 0)
    p = (errors + 0.5) / n
    p = (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
    return n * p - errors


def estimated_errors(const double[::1] weights, const double[::1] errors, double confidence):
    result = np.array(errors)
    cdef double[::1] estimates = result
    cdef double z = NormalDist().inv_cdf(1 - confidence)
    cdef Py_ssize_t i
    for i in range(weights.shape[0]):
        if weights[i] >= TOLERANCE:
            estimates[i] += added_errors(weights[i], errors[i], confidence, z)
    return result


cdef class Frame:
    """A node whose cases are grouped by branch, with those that lack the value last."""
    cdef int32_t node, branch
    cdef Py_ssize_t top
    cdef Range cases
    cdef vector[Py_ssize_t] starts
    cdef vector[double] shares


cdef class Pruner:
    cdef const double[:, :] cells
    # In place of those, the compressed rows of a sparse table.
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] columns
    cdef const double[::1] values
    cdef bint is_sparse
    # Sets of columns, a bit for each modulo 64: those a row lacks, and those a subtree tests.
    cdef vector[uint64_t] lacked, tested
    cdef int32_t[::1] feature, first_child, n_children
    cdef double[::1] threshold, weight
    cdef vector[vector[Total]] totals
    cdef int64_t[::1] count
    cdef double confidence, z
    cdef vector[Case] cases, spare
    cdef vector[int32_t] branches
    cdef vector[double] by_class, cost

    cdef double leaf_cost(self, Range cases, int32_t on_top_of) noexcept:
        """Of the cases, with those of a node unless it is -1. Leaves their totals in by_class."""
        cdef Py_ssize_t i
        cdef double n = 0, most = 0
        cdef Total total
        self.by_class.assign(self.by_class.size(), 0)
        if on_top_of >= 0:
            for total in self.totals[on_top_of]:
                self.by_class[total.label] = total.weight
        for i in range(cases.begin, cases.end):
            self.by_class[self.cases[i].label] += self.cases[i].weight
        for i in range(<Py_ssize_t>self.by_class.size()):
            n, most = n + self.by_class[i], max(most, self.by_class[i])
        if n < TOLERANCE:
            return 0
        return n - most + added_errors(n, n - most, self.confidence, self.z)

    cdef inline double cell(self, int32_t row, int32_t column) noexcept:
        if not self.is_sparse:
            return self.cells[row, column]
        cdef const int32_t* first = &self.columns[0]
        cdef const int32_t* end = first + self.starts[row + 1]
        cdef const int32_t* found = lower_bound(first + self.starts[row], end, column)
        return self.values[found - first] if found < end and found[0] == column else 0

    cdef Frame group(self, int32_t node, Range cases):
        cdef Frame frame = Frame.__new__(Frame)
        frame.node, frame.cases, frame.top = node, cases, self.cases.size()
        cdef int32_t n = self.n_children[node], column = self.feature[node], branch
        cdef double x, known = 0, threshold = self.threshold[node]
        cdef Py_ssize_t i, size = cases.end - cases.begin
        frame.starts.assign(n + 3, 0)
        frame.shares.assign(n + 1, 0)
        self.spare.assign(self.cases.begin() + cases.begin, self.cases.begin() + cases.end)
        self.branches.resize(size)
        # The lookups run ahead of the counts, whose addresses they would otherwise wait for.
        for i in range(size):
            x = self.cell(self.spare[i].row, column)
            self.branches[i] = n if isnan(x) else <int32_t>x if isnan(threshold) else x > threshold
        for i in range(size):
            frame.starts[self.branches[i] + 2] += 1
        if frame.starts[n + 2]:
            for i in range(size):
                frame.shares[self.branches[i]] += self.spare[i].weight
        frame.starts[0] = frame.starts[1] = cases.begin
        for branch in range(n):
            frame.starts[branch + 2] += frame.starts[branch + 1]
            known += frame.shares[branch]
        for branch in range(n):
            frame.shares[branch] = frame.shares[branch] / known if known >= TOLERANCE else 1.0 / n
        for i in range(size):
            self.cases[frame.starts[self.branches[i] + 1]] = self.spare[i]
            frame.starts[self.branches[i] + 1] += 1
        return frame

    cdef Range next_branch(self, Frame frame) except *:
        """Its own cases in place or, with shares of others, a copy at the top of the array."""
        cdef Range own = Range(frame.starts[frame.branch], frame.starts[frame.branch + 1])
        cdef Py_ssize_t first_missing = frame.starts[self.n_children[frame.node]]
        cdef double share = frame.shares[frame.branch]
        frame.branch += 1
        self.cases.resize(frame.top)
        if first_missing == frame.cases.end or share <= TOLERANCE:
            return own
        self.push(own, 1)
        self.push(Range(first_missing, frame.cases.end), share)
        return Range(frame.top, self.cases.size())

    cdef void push(self, Range cases, double share) except *:
        """Copy a share of the cases to the top of the array."""
        cdef Py_ssize_t i, top = self.cases.size()
        self.cases.resize(top + cases.end - cases.begin)
        cdef Case* copies = self.cases.data() + top
        for i in range(cases.end - cases.begin):
            copies[i] = self.cases[cases.begin + i]
            copies[i].weight = copies[i].weight * share

    cdef double cost_through(self, int32_t node, Range cases, bint are_extra) except -1:
        """Of a subtree with these cases: in place of its own, or as well if they are extra."""
        cdef double cost = 0
        cdef list stack = []
        cdef Frame frame
        while True:
            if cases.begin == cases.end:
                cost += self.cost[node] if are_extra else 0
            elif self.n_children[node] == 0:
                cost += self.leaf_cost(cases, node if are_extra else -1)
            else:
                stack.append(self.group(node, cases))
            while True:
                if not stack:
                    return cost
                frame = stack[len(stack) - 1]
                if frame.branch < self.n_children[frame.node]:
                    break
                stack.pop()
            node = self.first_child[frame.node] + frame.branch
            cases = self.next_branch(frame)

    cdef double cost_if_raised(self, Frame frame, int32_t branch) except -1:
        cdef int32_t child = self.first_child[frame.node] + branch
        cdef Py_ssize_t i, first_missing = frame.starts[self.n_children[frame.node]]
        cdef uint64_t lacked = 0
        for i in range(frame.cases.begin, frame.cases.end):
            lacked |= self.lacked[self.cases[i].row]
        self.cases.resize(frame.top)
        if lacked & self.tested[child]:
            self.push(frame.cases, 1)
            return self.cost_through(child, Range(frame.top, self.cases.size()), False)
        # Nothing is shared out below, so the branch's own cases would land where they already are.
        self.push(Range(frame.cases.begin, frame.starts[branch]), 1)
        self.push(Range(frame.starts[branch + 1], first_missing), 1)
        self.push(Range(first_missing, frame.cases.end), 1 - frame.shares[branch])
        return self.cost_through(child, Range(frame.top, self.cases.size()), True)

    cdef void enter(self, int32_t node, Range cases, list stack) except *:
        cdef Py_ssize_t label
        self.cost[node], self.tested[node] = self.leaf_cost(cases, -1), 0
        self.count[node], self.weight[node] = cases.end - cases.begin, 0
        self.totals[node].clear()
        for label in range(<Py_ssize_t>self.by_class.size()):
            if self.by_class[label] > 0:
                self.totals[node].push_back(Total(label, self.by_class[label]))
            self.weight[node] += self.by_class[label]
        if self.n_children[node]:
            stack.append(self.group(node, cases))

    cdef void decide(self, Frame frame, bint may_raise, list stack) except *:
        cdef int32_t node = frame.node, first = self.first_child[node], heaviest = first, child
        cdef double as_tree = 0, if_raised = float("inf")
        for child in range(first, first + self.n_children[node]):
            as_tree += self.cost[child]
            if self.weight[heaviest] - self.weight[child] < TOLERANCE:
                heaviest = child
        # Raising a leaf is the same as becoming one.
        if may_raise and self.n_children[heaviest]:
            if_raised = self.cost_if_raised(frame, heaviest - first)
        if self.cost[node] - min(as_tree, if_raised) < PREFERENCE + TOLERANCE:
            self.n_children[node] = 0
        elif if_raised - as_tree < PREFERENCE + TOLERANCE:
            self.feature[node] = self.feature[heaviest]
            self.threshold[node] = self.threshold[heaviest]
            self.first_child[node] = self.first_child[heaviest]
            self.n_children[node] = self.n_children[heaviest]
            self.enter(node, frame.cases, stack)
        else:
            self.cost[node], self.tested[node] = as_tree, bit_for(self.feature[node])
            for child in range(first, first + self.n_children[node]):
                self.tested[node] |= self.tested[child]

    cdef tuple listed_totals(self):
        cdef int64_t[::1] counts = np.empty(self.totals.size(), np.int64)
        cdef Py_ssize_t node, i = 0
        for node in range(counts.shape[0]):
            counts[node] = self.totals[node].size()
        cdef int32_t[::1] labels = np.empty(np.sum(counts), np.int32)
        cdef double[::1] weights = np.empty(labels.shape[0])
        cdef Total total
        for node in range(counts.shape[0]):
            for total in self.totals[node]:
                labels[i], weights[i] = total.label, total.weight
                i += 1
        return np.asarray(counts), np.asarray(labels), np.asarray(weights)


def prune(tree, cells, const int32_t[::1] labels, const double[::1] weights, confidence, may_raise):
    cdef Pruner pruner = Pruner()
    pruner.is_sparse = not isinstance(cells, np.ndarray)
    if pruner.is_sparse:
        pruner.starts, pruner.columns, pruner.values = cells.for_kernels
        with_gaps = np.unique(cells.indices[np.isnan(cells.data)])
    else:
        pruner.cells = cells.astype(np.float64, copy=False)
        with_gaps = np.flatnonzero(np.isnan(cells).any(axis=0))
    pruner.feature, pruner.threshold = tree.feature, tree.threshold
    pruner.first_child, pruner.n_children = tree.first_child, tree.n_children
    pruner.count, pruner.weight = tree.n_node_samples, tree.weighted_n_node_samples
    pruner.confidence, pruner.z = confidence, NormalDist().inv_cdf(1 - confidence)
    pruner.by_class.resize(tree.sparse_totals.width)
    pruner.totals.resize(tree.node_count)
    pruner.cost.resize(tree.node_count)
    pruner.tested.resize(tree.node_count)
    pruner.lacked.resize(labels.shape[0])
    cdef int32_t row, column, child
    for column in with_gaps:
        for row in range(labels.shape[0]):
            pruner.lacked[row] |= bit_for(column) * isnan(pruner.cell(row, column))
    for row in range(labels.shape[0]):
        pruner.cases.push_back(Case(row, labels[row], weights[row]))

    cdef list stack = []
    cdef Frame frame
    pruner.enter(0, Range(0, labels.shape[0]), stack)
    while stack:
        PyErr_CheckSignals()
        frame = stack[len(stack) - 1]
        if frame.branch < pruner.n_children[frame.node]:
            child = pruner.first_child[frame.node] + frame.branch
            pruner.enter(child, pruner.next_branch(frame), stack)
        else:
            pruner.decide(stack.pop(), may_raise, stack)
    return pruner.listed_totals()
