"""scikit-learn's estimator protocol. Inheriting it would cost ten times NumPy's import."""

import inspect
from functools import cache
from typing import Any, Self

from fastml._base.columns import Columns
from fastml._base.errors import not_fitted_error
from fastml._base.saving import State, field
from fastml._base.types import Array, Data
from fastml.io._atomic import FilePath


class Estimator:
    """The constructor only stores parameters. `fit` checks them, and sets `_schema`."""

    _schema: Columns
    _target_name: str | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's parameters, by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change parameters, and return the estimator."""
        known = self._defaults()
        for name in params:
            if name not in known:
                raise ValueError(
                    f"Invalid parameter {name!r} for estimator {type(self).__name__}. "
                    f"Valid parameters are: {', '.join(known)}"
                )
        vars(self).update(params)
        return self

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

    def save(self, path: FilePath) -> None:
        """Write the fitted model to one file of data, which `fastml.load` reads on any machine.

        An existing file is replaced only once the new one is whole.
        """
        from fastml.io._model_file import write_model_file
        from fastml.io._values import to_json

        self._check_fitted()
        parameters = self._plain_parameters()
        for name, value in parameters.items():
            try:
                to_json(value, [])
            except TypeError as error:
                raise ValueError(f"{name} cannot be saved, as {error}: use pickle") from None
        contents = {"kind": self._saved_kind(), "parameters": parameters, "state": self._state()}
        write_model_file(path, contents)

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_schema" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep the constructor's arguments, given as its `locals()`."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def _saved_kind(self) -> str:
        """The nearest class that `load` knows."""
        packages = "fastml.neighbors.", "fastml.tree."
        return next(
            kind.__name__ for kind in type(self).__mro__ if kind.__module__.startswith(packages)
        )

    def _plain_parameters(self) -> State:
        return self.get_params()

    def _state(self) -> State:
        """What `fit` learnt, as plain data. Each class adds its own part."""
        return {"target_name": self._target_name}

    def _restore(self, state: State) -> None:
        """The reverse. It raises, in any way, unless the state is sound."""
        self._target_name = (
            None if state["target_name"] is None else field(state, "target_name", str)
        )

    @classmethod
    def _restored(cls, parameters: State, state: State) -> Self:
        model = cls(**parameters)
        model._restore(state)
        return model

    def _remember_target(self, y: Data) -> None:
        """The command line finds a file's labels by this name."""
        name = getattr(y, "name", None)
        self._target_name = name if isinstance(name, str) and name else None

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise not_fitted_error(f"This {type(self).__name__} is not fitted yet: call fit first")

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {name: parameter.default for name, parameter in parameters.items()}
