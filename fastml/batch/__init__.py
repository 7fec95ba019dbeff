"""Prediction for more rows than memory holds: from file to file, and on Dask."""

from fastml.batch._dask import predict_dask
from fastml.batch._files import predict_file
from fastml.batch._sharded import ShardedKNeighborsClassifier

__all__ = ["ShardedKNeighborsClassifier", "predict_dask", "predict_file"]
