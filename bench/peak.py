"""How near each screen comes to the CPU's peak: python -m bench.peak

The peaks are those of an AVX2 core with four vector pipes, of which two multiply. A whole search on
one thread is timed, so the shares include the exact distances.
"""

import subprocess
import tempfile
from functools import partial
from timeit import repeat

import numpy as np

import fastml
from bench import datasets
from bench.report import markdown

ROWS, QUERIES, MULTIPLIES = 100_000, 600, 10**8

# Each multiply waits three cycles for the one before.
CLOCK = f"""
int main(void) {{
  unsigned long x = 3;
  for (long i = 0; i < {MULTIPLIES}; ++i) {{ x *= x; __asm__ volatile("" : "+r"(x)); }}
}}
"""


def far_apart(data, random):
    """Too coarse for bytes."""
    return data + 1000 * random.integers(0, 2, (len(data), 1))


# The metric, the columns, any change to the data, and the most values in a cycle.
SCREENS = {
    "Bytes, Euclidean": ("euclidean", 128, [], 2 * 32),
    "Bytes, Euclidean, wide": ("euclidean", 384, [], 2 * 32),
    "Bytes, Euclidean, narrow": ("euclidean", 16, [], 2 * 32),
    "Bytes, inner product": ("inner_product", 128, [], 2 * 32),
    "Bytes, Manhattan": ("manhattan", 128, [], 4 * 32 / 3),
    "Bytes, Chebyshev": ("chebyshev", 128, [], 4 * 32 / 4),
    "Floats, Euclidean": ("euclidean", 64, [far_apart], 2 * 8),
    # Five operations add a column, and half of the columns are skipped.
    "Bits, Hamming": ("hamming", 1024, [datasets.bits], 4 * 256 / 5 * 2),
}


def cycles_a_second():
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-O2", "-xc", "-", "-o", program := f"{folder}/clock"]
        subprocess.run(command, input=CLOCK, text=True, check=True)
        return 3 * MULTIPLIES / min(repeat(lambda: subprocess.run(program, check=True), number=1))


if __name__ == "__main__":
    clock, table = cycles_a_second(), [["Screen", "Columns", "Values a cycle", "Peak", "Share"]]
    for name, (metric, columns, reshape, peak) in SCREENS.items():
        rows, queries = datasets.gaussian(ROWS, columns, QUERIES, *reshape)
        search = fastml.NearestNeighbors(10, metric=metric, algorithm="brute", n_jobs=1).fit(rows)
        seconds = np.min(repeat(partial(search.kneighbors, queries), number=1))
        rate = rows.size * QUERIES / seconds / clock
        table.append([name, str(columns), f"{rate:.1f}", f"{peak:.0f}", f"{rate / peak:.0%}"])
    print(f"{clock / 1e9:.2f} GHz", *markdown(table), sep="\n")
