# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""The best few of a sparse product's rows. fastml/_kernels/tag_scores.pyi describes the functions.

Targets are numbered from the most popular, and a scan scores them a block at a time. It stops once
what is left of every list could not add up to a place among the best.

Ties defeat that test, so a long scan hands over to branch and bound in a TargetTree. Its bounds
take the same steps as a score, on values that are no smaller. Rounding is monotonic, so they need
no margin, and a node that can at best tie is judged by precedence.

Where bounds prune little, the tree is slower than the scan. So work in the tree is paid from a
credit, which grows by a small share of each long scan and by what the tree saves.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport binary_search, lower_bound, pop_heap, push_heap, sort_heap
from libcpp.utility cimport pair
from libcpp.vector cimport vector

cdef enum:
    FIRST_BLOCK = 32
    MAX_BLOCK = 16384
    # A node is scored whole if it has no more entries than this for each of the row's lists.
    LEAF_ENTRIES_PER_LIST = 32
    MAX_DEPTH = 32
    # A long scan earns one unit of credit for this many entries.
    ENTRIES_PER_CREDIT = 32
    # A unit of work in the tree takes about as long as scanning this many entries.
    TREE_SLOWDOWN = 2

cdef double ROUNDING_MARGIN = 1 + 1e-9

# Minus the score, then the precedence and the target. The better of two is the lesser.
ctypedef pair[double, pair[int64_t, int32_t]] Entry


cdef struct Lists:
    const int64_t* starts
    const int32_t* targets
    const double* values


cdef Lists view_of(lists):
    """The caller keeps `lists` alive."""
    cdef const int64_t[::1] starts = lists.starts
    cdef const int32_t[::1] targets = lists.columns
    cdef const double[::1] values = lists.values
    cdef Lists view
    view.starts, view.targets, view.values = &starts[0], &targets[0], &values[0]
    return view


def bounds_of(lists, const double[::1] factors):
    cdef Lists view = view_of(lists)
    result = np.empty(len(lists.values))
    cdef double[::1] bounds = result
    cdef Py_ssize_t key, i
    cdef double largest
    for key in range(len(lists.starts) - 1):
        largest = 0
        for i in range(view.starts[key + 1] - 1, view.starts[key] - 1, -1):
            largest = bounds[i] = max(largest, view.values[i] * factors[view.targets[i]])
    return result


def next_greater(const double[::1] values):
    result = np.empty(values.shape[0], np.int64)
    cdef int64_t[::1] following = result
    cdef Py_ssize_t i, at
    for i in range(values.shape[0] - 1, -1, -1):
        at = i + 1
        while at < values.shape[0] and values[at] <= values[i]:
            at = following[at]
        following[i] = at
    return result


def add_rows(lists, const int32_t[::1] rows, const double[::1] weights, double[::1] sums):
    cdef Lists view = view_of(lists)
    cdef Py_ssize_t i, at
    cdef double weight
    with nogil:
        for i in range(rows.shape[0]):
            weight = weights[i]
            for at in range(view.starts[rows[i]], view.starts[rows[i] + 1]):
                sums[view.targets[at]] += weight * view.values[at]


@cython.final
cdef class Search:
    """Finds the best targets of one row at a time. The caller keeps the arrays alive."""

    cdef Lists lists, tree_lists
    cdef const double[::1] bounds, factors
    cdef const int64_t[::1] precedence, next_greater
    cdef const int32_t[::1] order, champions
    cdef bint has_tree
    cdef size_t n

    # The row: its lists, their weights, and the sorted targets to leave out.
    cdef Py_ssize_t n_keys
    cdef const int32_t* keys
    cdef const double* weights
    cdef const int32_t* excluded
    cdef const int32_t* excluded_end

    cdef vector[Entry] best  # a heap, with the worst in front
    cdef int64_t work  # entries read, and lists consulted for bounds
    cdef int64_t credit

    # A search of the tree skips the targets that were scanned, and gives up past the work limit.
    cdef Py_ssize_t n_scanned
    cdef int64_t work_limit
    cdef vector[int64_t] spans

    # The sums of one block of targets, and the places among them that are not zero.
    cdef double[::1] sums
    cdef int32_t[::1] touched
    cdef Py_ssize_t n_touched
    cdef vector[int64_t] cursors

    def __init__(self, ranking, tree, size_t n):
        self.lists, self.n, self.has_tree = view_of(ranking.lists), n, tree is not None
        self.bounds, self.factors = ranking.bounds, ranking.factors
        self.precedence = ranking.precedence
        self.sums, self.touched = np.zeros(MAX_BLOCK), np.empty(MAX_BLOCK + 1, np.int32)
        if self.has_tree:
            self.tree_lists, self.next_greater = view_of(tree.lists), tree.next_greater
            self.order, self.champions = tree.order, tree.champions

    cdef int scan(self, int64_t budget) except -1 nogil:
        """Leaves the row's best targets in `best`. It tries the tree once, after `budget` work."""
        cdef Lists lists = self.lists
        cdef Py_ssize_t i, at, end, following, first = 0, block = FIRST_BLOCK
        cdef Py_ssize_t n_targets = self.factors.shape[0]
        cdef int64_t start = self.work
        cdef bint may_try_tree = self.has_tree
        cdef double bound
        self.best.clear()
        self.cursors.resize(self.n_keys)
        for i in range(self.n_keys):
            self.cursors[i] = lists.starts[self.keys[i]]
        while first < n_targets:
            if may_try_tree and self.work - start >= budget and self.best.size() == self.n:
                may_try_tree = False
                if self.finish_in_tree(first):
                    return 0
            bound, following = 0, n_targets
            for i in range(self.n_keys):
                end = lists.starts[self.keys[i] + 1]
                at = self.add(lists, self.weights[i], self.cursors[i], end, first, first + block)
                self.cursors[i] = at
                if at < end:
                    bound += self.weights[i] * self.bounds[at]
                    following = min(following, lists.targets[at])
            self.offer_block(first, NULL)
            if self.best.size() == self.n and bound * ROUNDING_MARGIN < -self.best.front().first:
                break
            first, block = following, min(2 * block, MAX_BLOCK)
        self.credit += max(self.work - start - budget, 0) // ENTRIES_PER_CREDIT
        return 0

    cdef int finish_in_tree(self, Py_ssize_t first) except -1 nogil:
        """Searches the targets from `first` on. Without enough credit, `best` stays as it was."""
        cdef Py_ssize_t i, k = self.n_keys
        cdef int64_t n_left = 0, start = self.work
        for i in range(k):
            n_left += self.lists.starts[self.keys[i] + 1] - self.cursors[i]
        if self.credit < n_left // TREE_SLOWDOWN:
            return False
        # Where the root begins and ends in each list, and then a split for each level.
        self.spans.resize((MAX_DEPTH + 2) * k)
        cdef int64_t* spans = self.spans.data()
        for i in range(k):
            spans[i] = self.tree_lists.starts[self.keys[i]]
            spans[k + i] = self.tree_lists.starts[self.keys[i] + 1]
        cdef vector[Entry] scanned_best = self.best
        self.n_scanned, self.work_limit = first, start + self.credit
        self.descend(1, 0, self.champions.shape[0] // 2, spans, spans + k, spans + 2 * k)
        self.n_scanned = 0
        self.credit -= self.work - start
        if self.work > self.work_limit:
            self.best.swap(scanned_best)
            return False
        self.credit += n_left // TREE_SLOWDOWN
        return True

    cdef void descend(
        self,
        Py_ssize_t node,
        Py_ssize_t first,
        Py_ssize_t width,
        const int64_t* begins,
        const int64_t* ends,
        int64_t* splits,
    ) noexcept nogil:
        """Searches a node: `width` places from `first`, whose entries are `begins` to `ends`."""
        cdef Lists lists = self.tree_lists
        cdef Py_ssize_t i, n_entries = 0, k = self.n_keys, half = width // 2
        if self.work > self.work_limit:
            return
        for i in range(k):
            n_entries += ends[i] - begins[i]
        if n_entries <= LEAF_ENTRIES_PER_LIST * k and width <= MAX_BLOCK:
            for i in range(k):
                self.add(lists, self.weights[i], begins[i], ends[i], first, first + width)
            self.offer_block(first, &self.order[0])
            return
        self.work += 2 * k
        for i in range(k):
            splits[i] = lower_bound(
                lists.targets + begins[i], lists.targets + ends[i], <int32_t>(first + half)
            ) - lists.targets
        cdef Entry left = self.bound_of(2 * node, begins, splits)
        cdef Entry right = self.bound_of(2 * node + 1, splits, ends)
        # The more promising child goes first, since it may rule the other out.
        cdef bint is_right_first = right < left
        if is_right_first and self.admits(right):
            self.descend(2 * node + 1, first + half, half, splits, ends, splits + k)
        if self.admits(left):
            self.descend(2 * node, first, half, begins, splits, splits + k)
        if not is_right_first and self.admits(right):
            self.descend(2 * node + 1, first + half, half, splits, ends, splits + k)

    cdef inline Entry bound_of(
        self, Py_ssize_t node, const int64_t* begins, const int64_t* ends
    ) noexcept nogil:
        """An entry that no target under the node is better than."""
        cdef Py_ssize_t i, at
        cdef double total = 0
        for i in range(self.n_keys):
            at = begins[i]
            if at < ends[i]:
                while self.next_greater[at] < ends[i]:
                    at = self.next_greater[at]
                total += self.weights[i] * self.tree_lists.values[at]
        return self.entry_of(self.champions[node], total)

    cdef inline Py_ssize_t add(
        self,
        Lists lists,
        double weight,
        Py_ssize_t begin,
        Py_ssize_t end,
        Py_ssize_t first,
        Py_ssize_t stop,
    ) noexcept nogil:
        """Adds a list's entries to the block of targets from `first` to `stop`.

        Returns the first entry beyond the block.
        """
        cdef double* sums = &self.sums[0]
        cdef int32_t* touched = &self.touched[0]
        cdef Py_ssize_t at = begin, n_touched = self.n_touched
        cdef int32_t place
        while at < end and lists.targets[at] < stop:
            place = touched[n_touched] = lists.targets[at] - first
            n_touched += sums[place] == 0
            sums[place] += weight * lists.values[at]
            at += 1
        self.n_touched = n_touched
        self.work += at - begin
        return at

    cdef inline void offer_block(self, Py_ssize_t first, const int32_t* order) noexcept nogil:
        """Offers the block's targets, and clears it. `order`, if any, gives each place's target."""
        cdef double* sums = &self.sums[0]
        cdef const int32_t* touched = &self.touched[0]
        cdef Py_ssize_t i
        cdef int32_t target
        cdef const double* factors = &self.factors[0]
        cdef Entry entry
        cdef double total, cutoff = -self.best.front().first if self.best.size() == self.n else 0
        for i in range(self.n_touched):
            target = order[first + touched[i]] if order else first + touched[i]
            total = sums[touched[i]]
            sums[touched[i]] = 0
            if total * factors[target] < cutoff:
                continue
            entry = self.entry_of(target, total)
            if (
                self.admits(entry)
                and target >= self.n_scanned
                and not binary_search(self.excluded, self.excluded_end, target)
            ):
                if self.best.size() == self.n:
                    pop_heap(self.best.begin(), self.best.end())
                    self.best.pop_back()
                self.best.push_back(entry)
                push_heap(self.best.begin(), self.best.end())
        self.n_touched = 0

    cdef inline Entry entry_of(self, int32_t target, double total) noexcept nogil:
        cdef Entry entry
        entry.first = -total * self.factors[target]
        entry.second.first, entry.second.second = self.precedence[target], target
        return entry

    cdef inline bint admits(self, Entry entry) noexcept nogil:
        return entry < self.best.front() if self.best.size() == self.n else entry.first < 0


def best_targets(profiles, excluded, ranking, tree, Py_ssize_t n, int64_t budget, int64_t credit):
    cdef Lists rows = view_of(profiles)
    cdef const int64_t[::1] excluded_starts = excluded.starts
    cdef const int32_t[::1] excluded_targets = excluded.columns
    cdef Py_ssize_t row, i, n_rows = len(profiles.starts) - 1
    found = np.full((n_rows, n), -1, np.int32), np.zeros((n_rows, n))
    cdef int32_t[:, ::1] targets = found[0]
    cdef double[:, ::1] scores = found[1]
    cdef Search search = Search(ranking, tree, n)
    search.best.reserve(n)
    search.credit = credit
    with nogil:
        for row in range(n_rows):
            search.n_keys = rows.starts[row + 1] - rows.starts[row]
            search.keys = rows.targets + rows.starts[row]
            search.weights = rows.values + rows.starts[row]
            search.excluded = &excluded_targets[excluded_starts[row]]
            search.excluded_end = &excluded_targets[excluded_starts[row + 1]]
            search.scan(budget * search.n_keys)
            sort_heap(search.best.begin(), search.best.end())
            for i in range(<Py_ssize_t>search.best.size()):
                targets[row, i] = search.best[i].second.second
                scores[row, i] = -search.best[i].first
    return *found, search.work, search.credit - credit
