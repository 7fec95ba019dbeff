"""The rates of the search's cost model, on this CPU: python -m bench.rates

Each tier's traits in cpp/simd/ hold the first two, and search/cost_model.h the others.
"""

import os
from functools import partial
from timeit import repeat

import fastml
from bench import datasets
from bench.peak import cycles_a_second
from bench.report import markdown
from fastml._kernels.native import supported_tiers
from tests.neighbors import tracing

QUERIES = 600
# The strategy to force, the rows, their columns, and what the cost model adds to those.
RATES = {
    "Codes a cycle": ("codes", 100_000, 128, 12),
    "Floats a cycle": ("floats", 20_000, 64, 3),
    "Cycles a row of a leaf, 6 columns": ("tree", 200_000, 6, None),
    "Cycles a row of a leaf, 12 columns": ("tree", 200_000, 12, None),
}


def rate(clock, strategy, count, columns, extra_columns):
    rows, queries = datasets.gaussian(count, columns, QUERIES)
    algorithm = "kd_tree" if strategy == "tree" else "brute"
    model = fastml.NearestNeighbors(algorithm=algorithm).fit(rows)
    search = partial(tracing.nearest, model, queries, 8, strategy, threads=1)
    cycles_a_row = clock * min(repeat(search, number=1)) / search()[1].rows_screened
    return (columns + extra_columns) / cycles_a_row if extra_columns else cycles_a_row


if __name__ == "__main__":
    clock, table = cycles_a_second(), [["Tier", *RATES]]
    for tier in supported_tiers():
        os.environ["FASTML_ISA"] = tier
        table.append([tier, *(f"{rate(clock, *case):.1f}" for case in RATES.values())])
    print(*markdown(table), sep="\n")
