"""scikit-learn's estimator protocol. Inheriting it would cost ten times NumPy's import."""

from typing import Any, Protocol, Self

import numpy as np

from fastml._base.estimator.docstrings import COMMON_ENTRIES, with_entries
from fastml._base.estimator.model import Model
from fastml._base.estimator.routing import request_of, set_request
from fastml._base.input.classes import Classes
from fastml._base.input.schema import Schema
from fastml._base.input.tables import Names
from fastml._base.types import Array

_ALIASES = """
    **aliases : bool, str or None
        For an argument such as `sample_weight`: True to get it, False not to, a name to get it
        under, or None to make passing it an error."""
_documented = with_entries(COMMON_ENTRIES | {"aliases": _ALIASES})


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

    def get_metadata_routing(self) -> Any:
        """Get the metadata that the methods ask scikit-learn's routing for.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRequest
            As `set_fit_request` and its like have left it.
        """
        return request_of(self)

    @_documented
    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata scikit-learn's routing is to pass to `fit`.

        Parameters
        ----------
        {aliases}

        Returns
        -------
        {self}
        """
        set_request(self, "fit", aliases)
        return self

    @_documented
    def set_partial_fit_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata scikit-learn's routing is to pass to `partial_fit`.

        Parameters
        ----------
        {aliases}

        Returns
        -------
        {self}
        """
        set_request(self, "partial_fit", aliases)
        return self

    @_documented
    def set_score_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata scikit-learn's routing is to pass to `score`.

        Parameters
        ----------
        {aliases}

        Returns
        -------
        {self}
        """
        set_request(self, "score", aliases)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            input_tags=InputTags(sparse=True),
        )
