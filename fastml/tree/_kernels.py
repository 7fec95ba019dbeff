"""The compiled kernels of trees. fastml.reference.trees has their twins."""

from fastml._kernels.native import RankedColumns
from fastml._kernels.pessimistic import prune
from fastml._kernels.prune import least_losses, path_losses, weakest_links
from fastml._kernels.walk import Walker, sum_leaves

__all__ = [
    "RankedColumns",
    "Walker",
    "least_losses",
    "path_losses",
    "prune",
    "sum_leaves",
    "weakest_links",
]
