"""Readers, writers and the model file's container, which know no estimator.

Only what needs no other library is imported here. `fastml.io.tables` loads Polars.
"""

from fastml.io._atomic import FilePath, check_distinct, replacing

__all__ = ["FilePath", "check_distinct", "replacing"]
