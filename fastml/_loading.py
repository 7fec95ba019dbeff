"""From a model file to an estimator."""

from typing import Any

from fastml import neighbors, tree
from fastml._base import saving
from fastml._base.estimator import Estimator
from fastml.io._atomic import FilePath

_MODELS = {
    name: kind
    for package in (neighbors, tree)
    for name in package.__all__
    if isinstance(kind := getattr(package, name), type) and issubclass(kind, Estimator)
}


def load(path: FilePath) -> Any:
    """The model that `save` wrote. The file holds data alone, and all of it is checked."""
    from fastml.io._model_file import ModelFileError, read_model_file

    try:
        contents = read_model_file(path)
        if (kind := _MODELS.get(contents["kind"])) is None:
            raise ModelFileError(
                f"{path} holds a {contents['kind']!r:.60}, which this release lacks"
            )
        return kind._restored(
            *(saving.field(contents, name, dict) for name in ("parameters", "state"))
        )
    except ModelFileError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        reason = str(error) if isinstance(error, ValueError) else repr(error)
        raise ModelFileError(f"{path} is damaged: {reason:.200}") from error
