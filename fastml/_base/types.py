"""Short names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type RowNumbers = NDArray[np.int64]
type Flags = NDArray[np.bool]

# A list with an array for each output. As Any, it lets a caller with one output index the array
# beside it in a union without a cast.
type ByOutput = Any

# An array-like, or a pandas, Polars or Arrow frame or column.
type Data = Any
# Encoded rows: a matrix, or `SparseRows`.
type Cells = Any
