# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Passes over a tree's nodes, children after parents. fastml/_kernels/prune.pyi describes them."""

import numpy as np

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport copy_n, lower_bound
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair


def reachable(const int32_t[::1] first_child, const int32_t[::1] n_children):
    order, depths = np.zeros((2, first_child.shape[0]), np.int64)
    cdef int64_t[::1] nodes = order, depth = depths
    cdef Py_ssize_t done = 0, found = 1, branch
    while done < found:
        for branch in range(n_children[nodes[done]]):
            nodes[found], depth[found] = first_child[nodes[done]] + branch, depth[done] + 1
            found += 1
        done += 1
    return order[:found], depths[:found]


def paths(const int64_t[::1] parent, const int64_t[::1] ends, const int64_t[::1] starts):
    result = np.empty(starts[ends.shape[0]], np.int32)
    cdef int32_t[::1] nodes = result
    cdef int64_t[::1] written_at = np.full(parent.shape[0], -1)
    cdef Py_ssize_t row, place, node
    for row in range(ends.shape[0]):
        node, place = ends[row], starts[row]
        if written_at[node] >= 0:
            copy_n(&nodes[written_at[node]], starts[row + 1] - place, &nodes[place])
            continue
        written_at[node] = place
        for place in range(starts[row + 1] - 1, starts[row] - 1, -1):
            nodes[place], node = node, parent[node]
    return result


def path_losses(
    const int64_t[::1] parent,
    totals,
    const int64_t[::1] ends,
    const double[::1] y,
    const double[::1] weights,
    str loss,
):
    result = np.zeros(parent.shape[0])
    cdef double[::1] losses = result
    cdef const int64_t[::1] starts = totals.starts
    cdef const int32_t[::1] columns = totals.columns
    cdef const double[::1] values = totals.values
    cdef bint is_brier = loss == "brier", is_squared = loss == "squared_error"
    cdef const double[::1] squares = totals.summed(totals.values**2) if is_brier else None
    cdef const int32_t* first = &columns[0]
    cdef Py_ssize_t row, node, i
    cdef double error
    with nogil:
        for row in range(ends.shape[0]):
            node = ends[row]
            while node >= 0:
                if is_brier:
                    # The last class is taken if all before it are lower, and then compared.
                    i = lower_bound(
                        first + starts[node], first + starts[node + 1] - 1, <int32_t>y[row]
                    ) - first
                    error = 1 + squares[node] - 2 * values[i] * (columns[i] == y[row])
                else:
                    error = fabs(values[node] - y[row])
                    error *= error if is_squared else 1
                losses[node] += weights[row] * error
                node = parent[node]
    return result


def least_losses(
    const int64_t[::1] parent, const double[::1] as_leaf, const double[::1] own, double slack
):
    result = np.array(own)
    cdef double[::1] below = result
    cdef Py_ssize_t node
    for node in range(parent.shape[0] - 1, 0, -1):
        if as_leaf[node] <= below[node] + slack:
            below[parent[node]] += as_leaf[node]
        else:
            below[parent[node]] += below[node]
    return result


def weakest_links(const int64_t[::1] parent, const double[::1] risk):
    cdef Py_ssize_t count = parent.shape[0], node, above
    is_leaf = np.bincount(parent[1:], minlength=count) == 0
    result = np.where(is_leaf, 0, np.inf)
    cdef double[::1] alphas = result
    cdef double[::1] leaves = is_leaf.astype(float), below = np.where(is_leaf, risk, 0)
    for node in range(count - 1, 0, -1):
        leaves[parent[node]] += leaves[node]
        below[parent[node]] += below[node]

    # Cutting the weakest link only strengthens those above, so stale entries are simply requeued.
    cdef priority_queue[pair[double, int64_t]] links
    for node in range(count):
        if alphas[node] == INFINITY:
            links.push(pair[double, int64_t](INFINITY, -node))
    path = [(0.0, below[0])]
    cdef double queued, alpha, reached = 0
    while alphas[0] == INFINITY:
        queued, node = -links.top().first, -links.top().second
        links.pop()
        alpha = (risk[node] - below[node]) / (leaves[node] - 1)
        if alpha > queued:
            links.push(pair[double, int64_t](-alpha, -node))
            continue
        above = node
        while above >= 0 and alphas[above] == INFINITY:
            above = parent[above]
        if above >= 0:
            continue
        alphas[node] = reached = max(alpha, reached)
        above = parent[node]
        while above >= 0:
            leaves[above] -= leaves[node] - 1
            below[above] += risk[node] - below[node]
            above = parent[above]
        path.append((reached, below[0] if node else risk[0]))
    for node in range(1, count):
        alphas[node] = min(alphas[node], alphas[parent[node]])
    return result, *np.array(path).T
