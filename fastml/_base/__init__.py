"""What every estimator shares: the protocol, and the checking and encoding of input."""
