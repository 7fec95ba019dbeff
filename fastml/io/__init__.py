"""Reading files. Nothing here knows of an estimator."""
