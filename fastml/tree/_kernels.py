"""The compiled kernels of trees. fastml.reference.trees has their twins."""

from fastml._native import grow_tree
from fastml._pessimistic import prune
from fastml._prune import least_losses, weakest_links
from fastml._walk import Walker

__all__ = ["Walker", "grow_tree", "least_losses", "prune", "weakest_links"]
