"""Which arguments of its methods an estimator asks scikit-learn's meta-estimators to pass on."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

_METHODS = "fit", "partial_fit", "score"


def request_of(estimator: Any) -> Any:
    """A copy of its request. Until that is set, to pass it any metadata is an error."""
    from sklearn.utils.metadata_routing import MetadataRequest

    # scikit-learn's `clone` copies the attribute of this name.
    if (request := getattr(estimator, "_metadata_request", None)) is not None:
        return deepcopy(request)
    request = MetadataRequest(owner=type(estimator).__name__)
    for method in _METHODS:
        for name in _metadata_of(estimator, method):
            getattr(request, method).add_request(param=name, alias=None)
    return request


def set_request(estimator: Any, method: str, aliases: Mapping[str, Any]) -> None:
    import sklearn

    if not sklearn.get_config()["enable_metadata_routing"]:
        raise RuntimeError(
            f"set_{method}_request needs sklearn.set_config(enable_metadata_routing=True)"
        )
    if unknown := aliases.keys() - _metadata_of(estimator, method):
        raise TypeError(f"{type(estimator).__name__}.{method} takes no metadata {min(unknown)!r}")
    request = request_of(estimator)
    for name, alias in aliases.items():
        getattr(request, method).add_request(param=name, alias=alias)
    estimator._metadata_request = request


def _metadata_of(estimator: Any, method: str) -> set[str]:
    function = getattr(estimator, method, None)
    return inspect.signature(function).parameters.keys() - {"X", "y"} if function else set()
