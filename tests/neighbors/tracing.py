"""Searching a model's native index with one strategy forced, and seeing what it did."""

from fastml._kernels.native import Trace


def native_index(model):
    (segment,) = model._fitted.rows.index.segments
    return segment.native


def nearest(model, queries, k, strategy=None, threads=2):
    """The distances and rows, and the trace. The queries must need no scaling of their own."""
    trace, encoded = Trace(strategy), model._fitted.rows.encode(queries)
    return native_index(model).nearest(encoded, k, threads, trace=trace), trace


def within(model, queries, radius, strategy=None):
    """The distances, rows and starts, and the trace."""
    trace, encoded = Trace(strategy), model._fitted.rows.encode(queries)
    return native_index(model).within(encoded, radius, 2, trace), trace
