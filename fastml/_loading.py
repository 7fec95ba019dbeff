"""From a model file to an estimator."""

from typing import Any

import fastml
from fastml._base.persistence import fields
from fastml.io import FilePath

# The models that are not names of fastml itself.
_PACKAGE_OF = {"Analyzer": "text", "Learnfun": "play"}


def model_class(name: Any) -> Any:
    """The public class of that name, if it can be loaded."""
    owner = getattr(fastml, _PACKAGE_OF[name]) if name in _PACKAGE_OF else fastml
    found = getattr(owner, name) if name in owner.__all__ else None
    return found if isinstance(found, type) and hasattr(found, "_restored") else None


def load(path: FilePath, mmap: bool = False) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one.

    The file holds data alone, so loading runs no code from it.

    Parameters
    ----------
    path : str or path-like
        The model file.
    mmap : bool, default=False
        Leave a neighbour model's dense rows in the file, and keep only their codes in memory. The
        file may then be replaced or deleted, but must not be changed in place.

    Returns
    -------
    model
        A fitted model of the class that was saved.

    Raises
    ------
    ModelFileError
        If the file is no model, is damaged, or is of a newer format.
    """
    from fastml._migrations import migrated
    from fastml.io._model_file import ModelFileError, read_model_file

    try:
        version, contents = read_model_file(path, mmap)
        if (kind := model_class(contents["kind"])) is None:
            raise ModelFileError(
                f"{path} holds a {contents['kind']!r:.60}, which this release lacks"
            )
        parameters, state = (fields.field(contents, name, dict) for name in ("parameters", "state"))
        return kind._restored(parameters, migrated(state, version))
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
