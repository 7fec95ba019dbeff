"""scikit-learn's estimator protocol. Inheriting it would cost ten times NumPy's import."""

from typing import Any, Protocol

import numpy as np

from fastml._base.estimator.model import Model
from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.types import Array


class FittedTable(Protocol):
    """What the fitted state of any estimator knows of X and y."""

    @property
    def schema(self) -> Schema: ...

    @property
    def output_names(self) -> Names | None: ...

    @property
    def n_outputs(self) -> int: ...

    @property
    def classes_by_output(self) -> list[Classes]: ...


class Estimator[Fitted: FittedTable](Model[Fitted]):
    """A model of the rows of a table."""

    @property
    def schema_(self) -> Schema:
        """What each column was fitted as, which decides how later rows are read."""
        return self._snapshot().schema

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in `fit`."""
        return self.schema_.width

    @property
    def feature_names_in_(self) -> Array:
        """The column names seen in `fit`, if it was given a frame and they are all strings."""
        schema = self.schema_
        if not schema.has_text_names:
            raise AttributeError("the model was not fitted on a frame with string column names")
        return np.array(schema.labels, dtype=object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))
