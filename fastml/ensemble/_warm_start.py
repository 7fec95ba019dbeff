"""Whether a forest's earlier trees can stand beside new ones."""

import numpy as np

from fastml._base.input.encoders import Categorical, Encoder, Numeric, Ordinal
from fastml._errors import Col, InputError, Option
from fastml.ensemble._model import ForestModel
from fastml.tree._outcomes import majorities
from fastml.tree._training import TrainingSet


def check_continues(earlier: ForestModel, training: TrainingSet) -> None:
    """The trees' tests and totals are codes, which must mean what they did."""
    option, schema, outcomes = (
        Option("warm_start", True),
        training.schema,
        training.targets.outcomes,
    )
    if (schema.labels, len(outcomes)) != (earlier.schema.labels, earlier.n_outputs):
        raise InputError(option, " needs the same columns in X and y as the earlier fit had")
    for before, now in zip(earlier.classes_by_output, majorities(outcomes), strict=True):
        if not np.array_equal(before.labels, now.classes.labels):
            raise InputError(option, " needs the same classes as the earlier fit had")
    for label, old, new in zip(
        schema.labels, earlier.schema.encoders, schema.encoders, strict=True
    ):
        if not _encodes_alike(old, new):
            raise InputError(
                option, " needs the same values in ", Col(label), " as the earlier fit had"
            )


def _encodes_alike(old: Encoder, new: Encoder) -> bool:
    """`old` has only the values that the earlier trees need."""
    if isinstance(old, Categorical) and isinstance(new, Categorical):
        return old.vocabulary.values in ([], new.vocabulary.values)
    if isinstance(old, Ordinal) and isinstance(new, Ordinal):
        return old.kind == new.kind and np.array_equal(old.levels, new.keeping(old.ranks).levels)
    return isinstance(old, Numeric) and isinstance(new, Numeric)
