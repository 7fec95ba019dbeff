"""The compiled kernels of trees. fastml.reference.trees has their twins."""

from fastml._kernels.native import grow_tree
from fastml._kernels.pessimistic import prune
from fastml._kernels.prune import least_losses, weakest_links
from fastml._kernels.walk import Walker

__all__ = ["Walker", "grow_tree", "least_losses", "prune", "weakest_links"]
