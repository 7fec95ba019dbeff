import numpy as np
from numpy.typing import NDArray

def weigh_sets(sets: NDArray[np.uint64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weight of each set, in which bit i of word j stands for row 64 j + i."""
