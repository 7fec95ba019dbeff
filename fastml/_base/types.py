"""Short names for the array types in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
RowNumbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool]

# An array-like, or a pandas, Polars or Arrow frame or column.
Data: TypeAlias = Any
