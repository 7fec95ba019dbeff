"""What every model has: parameters by name, as in scikit-learn, and saving."""

import inspect
from abc import ABC, abstractmethod
from functools import cache
from typing import Any, Self

from fastml._base.errors import not_fitted_error
from fastml._base.persistence.fields import State
from fastml.io._atomic import FilePath


class Model(ABC):
    """The constructor only stores parameters, and `fit` checks them."""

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
        try:
            write_model_file(path, contents)
        except TypeError as error:
            raise ValueError(f"the model cannot be saved, as {error}: use pickle") from None

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    @abstractmethod
    def __sklearn_is_fitted__(self) -> bool: ...

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep the constructor's arguments, given as its `locals()`."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def _saved_kind(self) -> str:
        """The nearest class that `load` knows."""
        packages = "fastml.neighbors.", "fastml.tree.", "fastml.words.", "fastml.recommend."
        return next(
            kind.__name__ for kind in type(self).__mro__ if kind.__module__.startswith(packages)
        )

    def _plain_parameters(self) -> State:
        return self.get_params()

    @abstractmethod
    def _state(self) -> State:
        """What `fit` learnt, as plain data. Each class adds its own part."""

    @abstractmethod
    def _restore(self, state: State) -> None:
        """The reverse. It raises, in any way, unless the state is sound."""

    @classmethod
    def _restored(cls, parameters: State, state: State) -> Self:
        model = cls(**parameters)
        model._restore(state)
        return model

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise not_fitted_error(f"This {type(self).__name__} is not fitted yet: call fit first")

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {name: parameter.default for name, parameter in parameters.items()}
