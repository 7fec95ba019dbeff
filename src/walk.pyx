# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Rows on their way down a tree. fastml/_kernels/walk.pyi describes the functions."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.algorithm cimport lower_bound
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
    MAX_MARKED = 0xFFFF
    STEPS_A_PROBE = 8

# A test of categories has NaN for its threshold, and says in the spare bits where to look.
cdef struct Lookup:
    uint32_t first  # in `marks`, or in `lists`
    uint16_t n_marked  # the codes from this on, and unseen ones, share one last mark
    uint16_t kind

cdef enum:
    MARKED = 0x7FF9
    LISTED = 0x7FFA

cdef union Test:
    double threshold
    Lookup lookup

# A quarter of a cache line. A leaf leads to itself.
cdef struct Step:
    Test test
    int32_t column
    int32_t first_child

cdef struct CategoryList:
    int32_t unseen_branch
    int32_t n_children
    int32_t first  # in `listed`
    int32_t count

cdef struct Link:
    int32_t column
    int32_t next  # on the chain, or -1

cdef struct ChainTest:
    int32_t node
    int32_t chain
    int32_t column


@cython.final
cdef class Walker:
    cdef vector[Step] steps
    cdef vector[int32_t] missing_branch, listed
    cdef vector[CategoryList] lists
    cdef vector[uint8_t] marks  # for two subsets, a bit for each code: its branch
    # Only a tree that blends keeps these.
    cdef const int32_t[::1] n_children
    cdef const double[::1] weight
    cdef SparseWalker sparse  # made for the first sparse rows

    def __init__(self, tree):
        cdef const double[::1] threshold = tree.threshold
        cdef const int32_t[::1] feature = tree.feature, first_child = tree.first_child
        cdef const int32_t[::1] n_children = tree.n_children, listed = tree.listed
        cdef const int32_t[::1] missing = tree.missing_branch, unseen = tree.unseen_branch
        cdef const int32_t[::1] first_listed = tree.first_listed, n_listed = tree.n_listed
        cdef int32_t node
        cdef Step step
        if (tree.missing_branch == BLEND).any() or (tree.unseen_branch == BLEND).any():
            self.n_children, self.weight = n_children, tree.weighted_n_node_samples
        with nogil:
            self.steps.reserve(feature.shape[0])
            self.missing_branch.assign(&missing[0], &missing[0] + missing.shape[0])
            for node in range(feature.shape[0]):
                step.test.threshold, step.column, step.first_child = INFINITY, 0, node
                if n_children[node]:
                    step.test.threshold = threshold[node]
                    step.column, step.first_child = feature[node], first_child[node]
                if isnan(step.test.threshold):
                    self.add_categories(
                        &step.test.lookup,
                        CategoryList(unseen[node], n_children[node], 0, n_listed[node]),
                        &listed[first_listed[node]],
                    )
                self.steps.push_back(step)

    cdef int add_categories(
        self, Lookup* lookup, CategoryList test, const int32_t* codes
    ) except -1 nogil:
        """Two subsets are marked, unless their list is much shorter."""
        cdef int64_t i, end = codes[test.count - 1] + <int64_t>1 if test.count else 0
        if test.unseen_branch < 0 or end > min(MAX_MARKED, 256 + <int64_t>128 * test.count):
            lookup.first, lookup.kind, test.first = self.lists.size(), LISTED, self.listed.size()
            self.listed.insert(self.listed.end(), codes, codes + test.count)
            self.lists.push_back(test)
            return 0
        lookup.first, lookup.n_marked, lookup.kind = self.marks.size(), end, MARKED
        self.marks.resize(lookup.first + end // 8 + 1, 0xFF * test.unseen_branch)
        for i in range(test.count):
            self.marks[lookup.first + codes[i] // 8] ^= 1 << codes[i] % 8
        return 0

    cdef inline int32_t branch(self, int32_t node, double x) noexcept nogil:
        cdef Test test = self.steps[node].test
        if isnan(x):
            return self.missing_branch[node]
        if not isnan(test.threshold):
            return x > test.threshold
        if test.lookup.kind == LISTED:
            return self.branch_by_list(&self.lists[test.lookup.first], <int32_t>x)
        cdef uint32_t code = min(<uint32_t><int32_t>x, <uint32_t>test.lookup.n_marked)
        return self.marks[test.lookup.first + code // 8] >> code % 8 & 1

    cdef int32_t branch_by_list(self, const CategoryList* test, int32_t code) noexcept nogil:
        if test.unseen_branch < 0 and not test.count:
            return code if 0 <= code < test.n_children else test.unseen_branch
        cdef const int32_t* listed = self.listed.data() + test.first
        cdef int32_t place = lower_bound(listed, listed + test.count, code) - listed
        if place == test.count or listed[place] != code:
            return test.unseen_branch
        return place if test.unseen_branch < 0 else 1 - test.unseen_branch

    cdef void walk(self, const cell_t[:, :] cells, int64_t* ends) noexcept nogil:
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
                    threshold = steps[node].test.threshold
                    branch = isgreater(x, threshold)
                    if unlikely(isunordered(x, threshold)) and steps[node].first_child != node:
                        branch = self.branch(node, x)
                        if branch < 0:
                            is_stopped[lane] = True
                            continue
                    nodes[lane] = steps[node].first_child + branch

    def descend(self, const cell_t[:, :] cells):
        result = np.empty(cells.shape[0], np.int64)
        cdef int64_t[::1] ends = result
        with nogil:
            self.walk(cells, &ends[0])
        return result

    def descend_sparse(self, rows):
        if self.sparse is None:
            self.sparse = SparseWalker(self)
        return self.sparse.descend(*rows.for_kernels, rows.width)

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
                if first != node:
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


@cython.final
cdef class SparseWalker:
    """A chain is the way that zeros take from a node. A row runs along it to the first test of a
    column that the row has or, if the chain is long, finds that test in a hash table."""

    cdef Walker walker
    cdef vector[Link] links
    cdef vector[int32_t] ends, lengths  # of the chain from each node; the end names the chain
    cdef vector[ChainTest] tests  # a hash table, by chain and column
    cdef int shift

    def __init__(self, Walker walker not None):
        cdef const Step* steps = walker.steps.data()
        cdef int32_t node, branch, child, count = walker.steps.size()
        cdef size_t slot
        self.walker, self.shift = walker, 63 - int(count).bit_length()
        self.links.resize(count)
        self.ends.resize(count)
        self.lengths.resize(count)
        self.tests.assign(<size_t>1 << (64 - self.shift), ChainTest(-1, 0, 0))
        for node in range(count - 1, -1, -1):
            self.ends[node], self.links[node] = node, Link(steps[node].column, -1)
            if steps[node].first_child == node:
                continue
            branch = walker.branch(node, 0)
            if branch >= 0:
                child = self.links[node].next = steps[node].first_child + branch
                self.ends[node], self.lengths[node] = self.ends[child], self.lengths[child] + 1
            slot = self.slot_of(self.ends[node], steps[node].column)
            while self.tests[slot].node >= 0:
                slot = (slot + 1) & (self.tests.size() - 1)
            self.tests[slot] = ChainTest(node, self.ends[node], steps[node].column)

    cdef inline size_t slot_of(self, int32_t chain, int32_t column) noexcept nogil:
        return (<uint64_t>chain << 32 | <uint64_t>column) * 0x9E3779B97F4A7C15ULL >> self.shift

    cdef int32_t first_test(
        self, int32_t node, const int32_t* columns, const int32_t* end, const int32_t** found
    ) noexcept nogil:
        """The first node of the chain, from this one on, that tests one of the columns; or -1."""
        cdef int32_t first = -1, chain = self.ends[node]
        cdef const ChainTest* test
        cdef size_t slot
        while columns < end:
            slot = self.slot_of(chain, columns[0])
            while self.tests[slot].node >= 0:
                test = &self.tests[slot]
                if test.column == columns[0] and test.chain == chain and test.node >= node:
                    if first < 0 or test.node < first:
                        first, found[0] = test.node, columns
                slot = (slot + 1) & (self.tests.size() - 1)
            columns += 1
        return first

    cdef int32_t end_of(
        self, const int32_t* columns, const int32_t* end, const double* values,
        const uint64_t* marks
    ) noexcept nogil:
        """`marks` has a bit for each of the row's columns."""
        cdef const Step* steps = self.walker.steps.data()
        cdef const Link* links = self.links.data()
        cdef const int32_t* found = columns
        cdef int32_t first, branch, node = 0
        while True:
            if self.lengths[node] < STEPS_A_PROBE * (end - columns):
                while not is_marked(marks, links[node].column):
                    if links[node].next < 0:
                        return node
                    node = links[node].next
                found = lower_bound(columns, end, links[node].column)
            else:
                first = self.first_test(node, columns, end, &found)
                if first < 0:
                    return self.ends[node]
                node = first
            if steps[node].first_child == node:
                return node
            branch = self.walker.branch(node, values[found - columns])
            if branch < 0:
                return node
            node = steps[node].first_child + branch

    def descend(
        self,
        const int64_t[::1] starts,
        const int32_t[::1] columns,
        const double[::1] values,
        Py_ssize_t width,
    ):
        result = np.empty(starts.shape[0] - 1, np.int64)
        cdef int64_t[::1] ends = result
        cdef vector[uint64_t] marks = vector[uint64_t](width // 64 + 1)
        cdef const int32_t* first = &columns[0]
        cdef Py_ssize_t row, i, start, end
        with nogil:
            for row in range(ends.shape[0]):
                start, end = starts[row], starts[row + 1]
                for i in range(start, end):
                    marks[first[i] >> 6] |= <uint64_t>1 << (first[i] & 63)
                ends[row] = self.end_of(
                    first + start, first + end, &values[0] + start, marks.data()
                )
                for i in range(start, end):
                    marks[first[i] >> 6] = 0
        return result


cdef inline bint is_marked(const uint64_t* marks, int32_t column) noexcept nogil:
    return marks[column >> 6] >> (column & 63) & 1


@cython.final
cdef class NodeValues:
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] columns
    cdef const double[::1] values
    cdef Py_ssize_t width

    def __init__(self, totals):
        self.starts, self.columns, self.values = totals.starts, totals.columns, totals.values
        self.width = totals.width

    cdef void add(self, const int64_t* nodes, Py_ssize_t count, double* sums) noexcept nogil:
        cdef const int64_t* starts = &self.starts[0]
        cdef const int32_t* columns = &self.columns[0]
        cdef const double* values = &self.values[0]
        cdef Py_ssize_t row, i, width = self.width
        for row in range(count):
            for i in range(starts[nodes[row]], starts[nodes[row] + 1]):
                sums[row * width + columns[i]] += values[i]

    def of(self, const int64_t[::1] nodes):
        result = np.zeros((nodes.shape[0], self.width))
        cdef double[:, ::1] sums = result
        with nogil:
            self.add(&nodes[0], nodes.shape[0], &sums[0, 0])
        return result


def sum_leaves(list walkers, list leaves, const cell_t[:, :] cells):
    result = np.zeros((cells.shape[0], leaves[0].width))
    cdef double[:, ::1] sums = result
    cdef vector[int64_t] ends = vector[int64_t](cells.shape[0])
    cdef vector[void*] trees
    cdef Py_ssize_t i
    cdef list readers = [each.reader for each in leaves]
    for i in range(len(walkers)):
        trees.push_back(<void*><Walker?>walkers[i])
        trees.push_back(<void*><NodeValues?>readers[i])
    with nogil:
        for i in range(0, <Py_ssize_t>trees.size(), 2):
            (<Walker>trees[i]).walk(cells, ends.data())
            (<NodeValues>trees[i + 1]).add(ends.data(), ends.size(), &sums[0, 0])
    return result
