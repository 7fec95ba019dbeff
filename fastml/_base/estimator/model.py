"""What every model has: parameters by name, one immutable fitted state, and saving."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, Self

from fastml._base.errors import not_fitted_error
from fastml._base.persistence.fields import State
from fastml.io import FilePath


class Model[Fitted](ABC):
    """The constructor only stores parameters, and `fit` checks them.

    All that is learnt lives in one immutable object, `_fitted`. Fitting builds a new one aside and
    assigns it once, and a query takes one `_snapshot`. So Ctrl-C, an error, a shallow copy or
    another thread sees the old model or the new one, and never a mixture.
    """

    _fitted: Fitted | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the constructor's parameters.

        Parameters
        ----------
        deep : bool, default=True
            Accepted as in scikit-learn. No parameter is itself an estimator.

        Returns
        -------
        dict
            Each parameter's value, by name.
        """
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change parameters.

        Parameters
        ----------
        **params
            New values, by name. An unknown name changes nothing, and is an error.

        Returns
        -------
        self
            The model itself.
        """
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

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing one is replaced only once the new one is whole.
        """
        from fastml.io._model_file import write_model_file
        from fastml.io._values import to_json

        fitted = self._snapshot()
        parameters = self._plain_parameters(fitted)
        for name, value in parameters.items():
            try:
                to_json(value, [])
            except TypeError as error:
                raise ValueError(f"{name} cannot be saved, as {error}: use pickle") from None
        contents = {
            "kind": self._saved_kind(),
            "parameters": parameters,
            "state": self._state(fitted),
        }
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

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def _snapshot(self) -> Fitted:
        """The fitted state. A method takes it once, since another thread may replace it."""
        fitted = self._fitted
        if fitted is None:
            raise not_fitted_error(f"This {type(self).__name__} is not fitted yet: call fit first")
        return fitted

    def _update(self, step: Callable[[Fitted | None], Fitted]) -> Self:
        """Replace the state with `step(state)`, taking the step again if another thread won."""
        while True:
            before = self._fitted
            after = step(before)
            # Python switches threads only at a call or a loop's end, so this is a compare-and-swap.
            if self._fitted is before:
                self._fitted = after
                return self

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep the constructor's arguments, given as its `locals()`."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def _saved_kind(self) -> str:
        """The nearest class that `load` knows."""
        families = "neighbors", "tree", "ensemble", "words", "recommend", "text", "play"
        packages = tuple(f"fastml.{name}." for name in families)
        return next(
            kind.__name__ for kind in type(self).__mro__ if kind.__module__.startswith(packages)
        )

    def _plain_parameters(self, fitted: Fitted) -> State:
        return self.get_params()

    @abstractmethod
    def _state(self, fitted: Fitted) -> State:
        """What a model file holds of the fitted state, as plain data."""

    @abstractmethod
    def _restore(self, state: State) -> Fitted:
        """The reverse of `_state`. It raises, in any way, unless the state is sound."""

    @classmethod
    def _restored(cls, parameters: State, state: State) -> Self:
        model = cls(**parameters)
        model._fitted = model._restore(state)
        return model

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {name: parameter.default for name, parameter in parameters.items()}
