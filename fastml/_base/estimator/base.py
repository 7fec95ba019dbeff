"""scikit-learn's estimator protocol. Inheriting it would cost ten times NumPy's import."""

from typing import Any

from fastml._base.estimator.model import Model
from fastml._base.input.columns import Columns
from fastml._base.persistence.fields import State, field
from fastml._base.types import Array, Data


class Estimator(Model):
    """A model of the rows of a table. `fit` sets `_schema`."""

    _schema: Columns
    _target_name: str | None = None

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in `fit`."""
        self._check_fitted()
        return self._schema.width

    @property
    def feature_names_in_(self) -> Array:
        """The column names seen in `fit`, if it was given a frame and they are all strings."""
        self._check_fitted()
        return self._schema.feature_names()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_schema")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _state(self) -> State:
        return {"target_name": self._target_name}

    def _restore(self, state: State) -> None:
        self._target_name = (
            None if state["target_name"] is None else field(state, "target_name", str)
        )

    def _remember_target(self, y: Data) -> None:
        """The command line finds a file's labels by this name."""
        name = getattr(y, "name", None)
        self._target_name = name if isinstance(name, str) and name else None
