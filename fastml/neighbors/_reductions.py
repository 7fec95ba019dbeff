"""What turns other metrics into those of the kernels: factors on the columns, or other rows.

A row's result never depends on the rows beside it, so that equal rows stay at a distance of 0.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fastml._base.input.arrays import as_array, as_floats
from fastml._base.types import Array, Data, Floats

# An eigenvalue may be negative by this share of the largest, through rounding alone.
_ROUNDING = 1e-9


def factors_of_weights(w: Data, p: float, width: int) -> Floats:
    """`w` weighs the powers of the differences, as in SciPy."""
    weights = as_floats(as_array(w, "w"), "w")
    if weights.shape != (width,) or weights.min() < 0:
        raise ValueError(f"metric_params['w'] must hold {width} weights, none of them negative")
    with np.errstate(over="ignore"):
        return np.where(weights > 0, weights ** (1 / p), 0)


def factors_of_variances(V: Data, width: int) -> Floats:
    variances = as_floats(as_array([] if V is None else V, "V"), "V")
    if variances.shape != (width,) or variances.min() <= 0:
        raise ValueError(
            f"'seuclidean' needs metric_params={{'V': ...}} with {width} variances above 0. To "
            "have them measured, pass scale='standard' with the default metric"
        )
    factors: Floats = 1 / np.sqrt(variances)
    return factors


def centred(rows: Array) -> Floats:
    """Less each row's mean, after which cosine distance is correlation distance."""
    # Measured from its first value, a constant row becomes zeros exactly.
    moved: Floats = np.subtract(rows, rows[:, :1], dtype=np.float64, order="C")
    moved -= moved.mean(axis=1, keepdims=True)
    return moved


class Whitening(NamedTuple):
    """The map after which Euclidean distance is Mahalanobis distance."""

    centre: Floats  # near the rows, so that an offset costs no precision
    matrix: Floats

    @classmethod
    def learn(cls, parameters: Mapping[str, Any], rows: Array) -> Whitening:
        name, width = "VI" if "VI" in parameters else "V", rows.shape[1]
        given = as_floats(as_array(parameters.get(name, []), name), name)
        if given.shape != (width, width):
            raise ValueError(
                f"'mahalanobis' needs metric_params with a {width} by {width} matrix: 'V', the "
                "covariance, such as np.cov(X.T), or 'VI', its inverse"
            )
        # With a unit diagonal, columns of very different sizes keep their precision.
        units = np.sqrt(np.where(given.diagonal() > 0, given.diagonal(), 1))
        values, vectors = np.linalg.eigh((given + given.T) / 2 / units / units[:, None])
        if values[0] < -_ROUNDING * values[-1] or (name == "V" and values[0] <= 1e-14 * values[-1]):
            raise ValueError(f"metric_params[{name!r}] is not positive definite")
        roots = units[:, None] * np.sqrt(values.clip(0))
        with np.errstate(all="ignore"):  # a bad cell gets its own error later
            centre = rows.mean(axis=0, dtype=np.float64)
        return cls(centre, vectors * roots if name == "VI" else vectors / roots)

    def of(self, rows: Array) -> Floats:
        whitened: Floats = np.vecmat(np.subtract(rows, self.centre, order="C"), self.matrix)
        return whitened
