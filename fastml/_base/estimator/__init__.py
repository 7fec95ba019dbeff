"""scikit-learn's estimator protocol: parameters, scores and tags."""
