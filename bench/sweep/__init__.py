"""Every feature, interface and shape of data at three sizes, ranked by its ratio to the best peer.

`python -m bench.sweep [PATTERN]` runs the cases whose names match the regular expression.
"""
