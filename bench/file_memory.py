"""The peak memory of `fastml predict` for 1 and 10 million rows: python -m bench.file_memory"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import fastml

BLOCK_ROWS = 250_000

# On Linux a child starts from its parent's peak, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "fastml", *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def write(path, block, repeats):
    if path.suffix == ".parquet":
        pl.concat([block.lazy()] * repeats).sink_parquet(path)
        return
    pack = (lambda text: gzip.compress(text, 1)) if path.suffix == ".gz" else bytes
    header, _, body = block.write_csv().encode().partition(b"\n")
    path.write_bytes(pack(header + b"\n") + pack(body) * repeats)


if __name__ == "__main__":
    block = pl.DataFrame(np.random.default_rng(0).normal(size=(BLOCK_ROWS, 9)).round(4))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        labels = np.where(block[:, 0] * block[:, 1] > 0, "same", "opposite")
        fastml.DecisionTreeClassifier().fit(block, labels).save(folder / "model")
        for suffix, output in [("csv", "csv"), ("csv.gz", "csv"), ("parquet", "parquet")]:
            peaks = []
            for rows in (1_000_000, 10_000_000):
                write(source := folder / f"in.{suffix}", block, rows // BLOCK_ROWS)
                arguments = "predict", folder / "model", source, "-o", folder / f"out.{output}"
                peaks.append(
                    int(subprocess.check_output([sys.executable, "-c", MEASURE, *arguments]))
                )
            print(f"{suffix}: {peaks[0]} MB, {peaks[1]} MB, {peaks[1] / peaks[0]:.2f}x")
