import numpy as np
from numpy.typing import NDArray

def factorize_whole(values: NDArray[np.float64]) -> tuple[list[int], NDArray[np.int32]] | None:
    """The sorted distinct values, and each one's place among them, or -1 for NaN.

    None unless the values are whole, and span little more than their count.
    """
