"""Spreading queries over Dask's workers, each of which gets the model once."""

from typing import Any

import numpy as np

from fastml._base.cluster import Shipment, default_client, new_key, pickled
from fastml._base.estimator.predictors import Predictor
from fastml._base.extras import import_extra
from fastml._base.input.classes import in_one_dtype
from fastml.batch._models import frozen_predictor, possible_labels


def predict_dask(model: Predictor[Any], data: Any) -> Any:
    """Predict the rows of a Dask array or frame, lazily.

    Parameters
    ----------
    model : a fitted classifier or regressor
        It goes to each worker once.
    data : 2-D Dask array or frame
        The rows.

    Returns
    -------
    Dask array, series or frame
        An array for an array. For a frame, a series named "prediction" or, with several outputs, a
        frame with a column for each.
    """
    model = frozen_predictor(model)
    dask = import_extra("dask", "dask")
    if not dask.is_dask_collection(data) or getattr(data, "ndim", 0) != 2:
        raise TypeError(f"data must be a 2-D Dask array or frame, not a {type(data).__name__}")
    shipped = dask.delayed(Shipment)(pickled(model, default_client()), dask_key_name=new_key())
    nothing = _no_predictions(model)
    if hasattr(data, "map_partitions"):
        return data.map_partitions(_predict_frame, shipped, meta=_as_pandas(nothing, data._meta))

    array, blocks = import_extra("dask.array", "dask"), data.rechunk({1: -1})
    predict = dask.delayed(_predict)
    parts = [
        array.from_delayed(predict(block, shipped), (count, *nothing.shape[1:]), meta=nothing)
        for block, count in zip(blocks.to_delayed().ravel(), blocks.chunks[0], strict=True)
    ]
    return array.concatenate(parts, allow_unknown_chunksizes=True)


def _no_predictions(model: Predictor[Any]) -> Any:
    """An empty array of the dtype that holds every prediction, outlier labels included."""
    dtype = in_one_dtype([each for labels in possible_labels(model) for each in labels])[0].dtype
    return np.empty((0, model.n_outputs_) if model.n_outputs_ > 1 else 0, dtype)


def _predict(X: Any, shipment: Shipment) -> Any:
    model = shipment.shared
    nothing = _no_predictions(model)
    return (
        model.predict(X).astype(nothing.dtype).reshape(-1, *nothing.shape[1:])
        if len(X)
        else nothing
    )


def _predict_frame(frame: Any, shipment: Shipment) -> Any:
    return _as_pandas(_predict(frame, shipment), frame)


def _as_pandas(predicted: Any, frame: Any) -> Any:
    import pandas as pd

    if predicted.ndim == 1:
        return pd.Series(predicted, frame.index, name="prediction")
    return pd.DataFrame(
        predicted, frame.index, [f"prediction_{j + 1}" for j in range(predicted.shape[1])]
    )
