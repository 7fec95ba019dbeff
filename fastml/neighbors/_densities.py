"""The local outlier factor of Breunig, Kriegel, Ng and Sander (2000), from nearest neighbours."""

from typing import NamedTuple

import numpy as np

from fastml._base.types import Floats, RowNumbers

# As in scikit-learn, this keeps the density finite among more than k equal rows.
_LEAST_REACH = 1e-10
# The offset of the paper: a row is an outlier if its neighbours are 1.5 times as dense.
_AUTO_OFFSET = -1.5


class Densities(NamedTuple):
    """Each array has an entry for each fitted row."""

    k: int
    radii: Floats  # the distance to its k-th neighbour
    densities: Floats  # its local reachability density
    scores: Floats  # minus its outlier factor
    offset: float  # a lower score marks an outlier

    @classmethod
    def of(cls, distances: Floats, rows: RowNumbers, contamination: float | None) -> Densities:
        """From each fitted row's neighbours among the others."""
        radii = distances[:, -1].copy()
        densities = _densities(distances, radii[rows])
        scores = _scores(densities, densities[rows])
        offset = _AUTO_OFFSET if contamination is None else np.quantile(scores, contamination)
        return cls(rows.shape[1], radii, densities, scores, float(offset))

    def scores_of(self, distances: Floats, rows: RowNumbers) -> Floats:
        """From other rows' neighbours among the fitted ones."""
        return _scores(_densities(distances, self.radii[rows]), self.densities[rows])


def _densities(distances: Floats, radii: Floats) -> Floats:
    densities: Floats = 1 / (np.maximum(distances, radii, out=radii).mean(axis=1) + _LEAST_REACH)
    return densities


def _scores(own: Floats, of_neighbors: Floats) -> Floats:
    # A row that shares no known column with enough others has no density, and is an outlier.
    lowest = np.full(len(own), -np.finfo(np.float64).max)
    scores: Floats = np.divide(-of_neighbors.mean(axis=1), own, out=lowest, where=own > 0)
    return scores
