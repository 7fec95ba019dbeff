# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""Passes over a tree's nodes, children after parents. fastml/_kernels/prune.pyi describes them."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport copy_n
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
