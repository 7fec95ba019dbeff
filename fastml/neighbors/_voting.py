"""How much each neighbour's vote weighs, and what the votes decide."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from fastml._base.errors import warn
from fastml._base.estimator.parameters import check_choice
from fastml._base.estimator.scores import accuracy, r_squared
from fastml._base.growing import GrowingArray
from fastml._base.input.classes import Classes, as_objects, in_one_dtype, side_by_side
from fastml._base.input.targets import Labels, check_outputs
from fastml._base.types import Array, Floats, RowNumbers
from fastml._errors import InputError, Option, Row, Subject
from fastml.neighbors._neighborhoods import Neighborhoods
from fastml.neighbors._rows import FittedRows

type Weights = Literal["uniform", "distance"] | Callable[[Array], Array] | None
type TieBreak = Literal["first_class", "nearest"]

_TIE_BREAKS = get_args(TieBreak.__value__)
# As an outlier label: the votes of all the fitted rows.
ALL_ROWS: Any = object()


class Votes(NamedTuple):
    """Query i has the entries from `starts[i]` to `starts[i + 1]`, nearest first."""

    rows: RowNumbers
    starts: RowNumbers
    weights: Floats | None  # None if they are all equal
    # The compiled `votes` or its twin in NumPy, and the rows that were searched.
    kernels: ModuleType
    fitted: FittedRows
    # Whether some query may have no voter. Looking for one takes a sixth of a single prediction.
    may_be_empty: bool

    @classmethod
    def of(
        cls, found: Neighborhoods, weights: Weights, fitted: FittedRows, kernels: ModuleType
    ) -> Votes:
        check_weights(weights, fitted.metric.name)
        amounts = None
        if callable(weights):
            amounts = kernels.normalised(_call(weights, found), found.starts)
        elif weights == "distance":
            amounts = kernels.inverse_distances(found.distances, found.starts)
        elif fitted.metric.allow_nan:
            # A row that shares no known column with the query is infinitely far.
            amounts = np.isfinite(found.distances).astype(float)
        if fitted.weights:
            # The floor keeps the product of two small weights from vanishing.
            of_rows = kernels.normalised(fitted.weights.array[found.rows], found.starts)
            of_rows = of_rows.clip(1e-300) * (1 if amounts is None else amounts)
            amounts = kernels.normalised(of_rows, found.starts)
        return cls(
            found.rows,
            found.starts,
            amounts,
            kernels,
            fitted,
            not found.k or fitted.metric.allow_nan,
        )

    @property
    def row_weights(self) -> Floats | None:
        """Of all the rows in the index."""
        return self.fitted.weights.array if self.fitted.weights else None

    def of_all_rows(self) -> Votes:
        """One query, for which every fitted row votes."""
        rows, weights = self.fitted.searched_positions(), self.row_weights
        starts = np.array([0, len(rows)])
        amounts = None if weights is None else self.kernels.normalised(weights[rows], starts)
        return self._replace(rows=rows, starts=starts, weights=amounts)


class ClassVoter(NamedTuple):
    """For each output, its classes and the code of each row in the index.

    A query without a voter gets `outlier_label`: a label, one for each output, "most_frequent",
    ALL_ROWS for the votes of all rows, or None for an error.
    """

    classes: list[Classes]
    codes: list[GrowingArray]
    # Once rows are removed: for each output, how many of each class are left.
    counts: list[Array] | None = None
    has_emptied_class: bool = False

    @classmethod
    def of(cls, labels: list[Labels]) -> ClassVoter:
        """With these labels' classes, and no rows yet."""
        return cls([Classes(each.classes) for each in labels], [])

    @property
    def n_outputs(self) -> int:
        return len(self.classes)

    def including(self, labels: list[Labels]) -> tuple[ClassVoter, list[Array]]:
        """With these labels' classes too; and their codes among all the classes."""
        check_outputs(len(labels), self.n_outputs)
        classes, codes = [], []
        for known, more in zip(self.classes, labels, strict=True):
            joined, recoded = known.including(more.classes)
            classes.append(joined)
            codes.append(recoded[more.codes])
        return ClassVoter(classes, *self[1:]), codes

    def added(self, codes: list[Array]) -> ClassVoter:
        if not self.codes:
            return ClassVoter(self.classes, list(map(GrowingArray, codes)))
        longer = list(map(GrowingArray.appended, self.codes, codes, strict=True))
        counts = self.counts and list(map(_with_counted, self.counts, codes, strict=True))
        return ClassVoter(self.classes, longer, counts, self.has_emptied_class)

    def without(self, positions: RowNumbers) -> ClassVoter:
        """Notes that these rows are removed. `take` then drops them."""
        counts = [each.copy() for each in self.counts or ()] or [
            np.bincount(each.array) for each in self.codes
        ]
        is_emptied = self.has_emptied_class
        for left, codes in zip(counts, self.codes, strict=True):
            np.subtract.at(left, codes.array[positions], 1)
            is_emptied |= not left[codes.array[positions]].all()
        return self._replace(counts=counts, has_emptied_class=is_emptied)

    def take(self, positions: RowNumbers) -> ClassVoter:
        """Only these rows, and no class that only the others have."""
        voter = ClassVoter([], [])
        for classes, codes in zip(self.classes, self.codes, strict=True):
            ranks, stays = classes.ranks[codes.array], np.ones(len(classes), bool)
            stays[ranks] = False
            stays[ranks[positions]] = True
            voter.classes.append(Classes(classes.sorted[stays]))
            voter.codes.append(GrowingArray((stays.cumsum(dtype=np.int32) - 1)[ranks[positions]]))
        return voter

    def predict(self, votes: Votes, tie_break: TieBreak, outlier_label: Any) -> Array:
        outputs = []
        for output, classes in enumerate(self.classes):
            winners, labels = self._winners(votes, output, tie_break), classes.sorted
            if votes.may_be_empty and (voteless := (winners < 0).nonzero()[0]).size:
                label = self._without_votes(votes, voteless, output, outlier_label)[0]
                # The label goes last, where the winner -1 finds it.
                labels = np.concatenate(in_one_dtype([labels, label]))
            outputs.append(labels.take(winners))
        return side_by_side(outputs) if outputs[1:] else outputs[0]

    def predict_proba(self, votes: Votes, outlier_label: Any) -> Floats | list[Floats]:
        outputs = []
        for output in range(self.n_outputs):
            shares = self._shares(votes, output)
            if votes.may_be_empty and (voteless := np.isnan(shares[:, 0]).nonzero()[0]).size:
                shares[voteless] = self._without_votes(votes, voteless, output, outlier_label)[1]
            outputs.append(shares)
        return outputs if outputs[1:] else outputs[0]

    def score(self, votes: Votes, tie_break: TieBreak) -> float:
        """The accuracy, if the queries are the rows in the index."""
        is_right = np.ones(len(votes.starts) - 1, bool)
        for output, (classes, codes) in enumerate(zip(self.classes, self.codes, strict=True)):
            winners = self._winners(votes, output, tie_break)
            if votes.may_be_empty and (winners < 0).any():
                winners[winners < 0] = self._shares(votes.of_all_rows(), output).argmax()
            is_right &= winners == classes.ranks[codes.array]
        return accuracy(is_right, votes.row_weights)

    def _winners(self, votes: Votes, output: int, tie_break: TieBreak) -> Array:
        """Places among the sorted classes, or -1 for a query without a voter."""
        check_tie_break(tie_break)
        labels = self.codes[output].array, self.classes[output].ranks
        winners: Array = votes.kernels.majority(*votes[:3], *labels, tie_break == "nearest")
        return winners

    def _shares(self, votes: Votes, output: int) -> Floats:
        labels = self.codes[output].array, self.classes[output].ranks
        shares: Floats = votes.kernels.class_shares(*votes[:3], *labels)
        return shares

    def _without_votes(
        self, votes: Votes, queries: RowNumbers, output: int, outlier_label: Any
    ) -> tuple[Array, Floats]:
        """The label, in an array, and the shares for queries that have no voter."""
        classes = self.classes[output]
        if outlier_label is None:
            raise InputError(
                f"No neighbors found within the radius for {len(queries)} rows of ",
                *(Subject(), ", first ", Row(int(queries[0])), ": use a larger radius, or set "),
                Option("outlier_label"),
            )
        is_commonest = isinstance(outlier_label, str) and outlier_label == "most_frequent"
        if is_commonest or outlier_label is ALL_ROWS:
            shares = self._shares(votes.of_all_rows(), output)[0]
            label = classes.sorted[[shares.argmax()]]
            if outlier_label is ALL_ROWS:
                return label, shares
        else:
            if np.ndim(outlier_label) and len(outlier_label) != self.n_outputs:
                raise ValueError(
                    f"outlier_label must hold one label for each output, not {outlier_label!r}"
                )
            given = outlier_label[output] if np.ndim(outlier_label) else outlier_label
            label = classes.as_fitted(given, "outlier_label")
        return label, np.equal(*map(as_objects, (classes.sorted, label))).astype(float)


class MeanVoter(NamedTuple):
    """The targets of the rows in the index, with a column for each output."""

    targets: GrowingArray
    is_flat: bool  # whether y was a vector

    @property
    def n_outputs(self) -> int:
        return int(self.targets.array.shape[1])

    def added(self, targets: Floats) -> MeanVoter:
        check_outputs(targets.shape[1], self.n_outputs)
        return MeanVoter(self.targets.appended(targets), self.is_flat)

    def take(self, positions: RowNumbers) -> MeanVoter:
        return MeanVoter(GrowingArray(self.targets.array[positions]), self.is_flat)

    def predict(self, votes: Votes, all_rows_stand_in: bool) -> Floats:
        """A query without a voter gets the mean of all rows, or else NaN and a warning."""
        means: Floats = votes.kernels.average(*votes[:3], self.targets.array)
        if votes.may_be_empty and (voteless := np.isnan(means[:, 0]).nonzero()[0]).size:
            if all_rows_stand_in:
                means[voteless] = votes.kernels.average(
                    *votes.of_all_rows()[:3], self.targets.array
                )
            else:
                warn(
                    f"{len(voteless)} rows of X, first row {voteless[0]}, have no neighbors within "
                    "the radius; predicting NaN"
                )
        return means[:, 0] if self.is_flat else means

    def score(self, votes: Votes) -> float:
        """R², if the queries are the rows in the index."""
        targets, means = self.targets.array, self.predict(votes, all_rows_stand_in=True)
        return r_squared(targets, means.reshape(targets.shape), votes.row_weights)


def _with_counted(counts: Array, codes: Array) -> Array:
    sums = np.bincount(codes, minlength=len(counts))
    sums[: len(counts)] += counts
    return sums


def check_tie_break(tie_break: Any) -> None:
    check_choice("tie_break", tie_break, _TIE_BREAKS)


def check_weights(weights: Any, metric: Any) -> None:
    if not callable(weights):
        check_choice("weights", weights, ("uniform", "distance", None), " or a callable")
    if metric == "inner_product" and weights == "distance":
        raise ValueError(
            "weights='distance' needs distances of 0 or more, which metric='inner_product' "
            "does not give: pass a callable"
        )


def _call(function: Callable[[Array], Array], found: Neighborhoods) -> Floats:
    distances = found.by_query(found.distances)
    with np.errstate(divide="ignore", invalid="ignore"):
        returned = function(distances)
    if found.k:
        shape, is_right = np.shape(returned), np.shape(returned) == distances.shape
    else:
        lengths = [np.size(each) for each in np.atleast_1d(returned)]
        shape, is_right = (len(lengths),), lengths == np.diff(found.starts).tolist()
    if not is_right:
        raise ValueError(
            f"weights returned the shape {shape} for distances of shape {distances.shape}, "
            "but must give a weight for each distance"
        )
    weights = np.array(returned if found.k else np.hstack([*returned]), np.float64).ravel()

    may_vote = np.isfinite(found.distances)
    weights[~may_vote] = 0
    queries, count = found.queries(), len(distances)
    has_voter, has_vote = (
        np.bincount(queries, each, count) > 0 for each in (may_vote, weights > 0)
    )
    for bad, problem in (
        (queries[~(weights >= 0)], "a negative weight or NaN"),
        (np.flatnonzero(has_voter & ~has_vote), "zero for every neighbour"),
    ):
        if len(bad):
            raise InputError(
                f"weights returned {problem} for ", Row(int(bad[0])), " of ", Subject()
            )
    return weights
