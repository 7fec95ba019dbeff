"""Short names for the array types in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
RowNumbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool]

# A list with an array for each output. As Any, it lets a caller with one output index the array
# beside it in a union without a cast.
ByOutput: TypeAlias = Any

# An array-like, or a pandas, Polars or Arrow frame or column.
Data: TypeAlias = Any
