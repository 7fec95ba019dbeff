"""Writing a stream of frames as CSV, Parquet or .npy."""

import warnings
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.lib import format as npy
from polars.io.plugins import register_io_source

from fastml._errors import Option
from fastml.io._atomic import FilePath, replacing
from fastml.io._forks import check_polars_usable
from fastml.io._streams import format_of, is_gzipped, packing

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_BYTES_PER_WRITE = 2**21
_FORMULA, _HARMLESS = r"^[=+\-@\t\r]", r"^[-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?$"


class EscapedFormulasWarning(UserWarning):
    """Its message is a sequence of parts, as an InputError's is."""

    def __str__(self) -> str:
        return "".join(map(str, self.args))


def output_format(path: FilePath) -> str:
    suffix = format_of(path)
    if suffix not in _SEPARATORS and (suffix not in (".parquet", ".npy") or is_gzipped(path)):
        raise ValueError(f"{path} must end in .csv, .tsv (either may add .gz), .parquet or .npy")
    return suffix


def write_frames(
    path: FilePath, frames: Iterator[pl.DataFrame], escape_formulas: bool, text_width: int
) -> None:
    """Write one or more frames to a file. In .npy, text takes `text_width` characters."""
    check_polars_usable()
    suffix = output_format(path)
    with replacing(path) as file:
        if suffix == ".parquet":
            _write_parquet(file, frames)
        elif suffix == ".npy":
            _write_npy(file, frames, text_width)
        else:
            with packing(file, path) as packed:
                _write_csv(packed, _coalesced(frames), _SEPARATORS[suffix], escape_formulas)


def _coalesced(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Join small frames, since each write waits its turn on Polars' threads."""
    joined = next(frames)
    for frame in frames:
        if joined.estimated_size() < _BYTES_PER_WRITE and frame.schema == joined.schema:
            joined = joined.vstack(frame)
        else:
            yield joined
            joined = frame
    yield joined


def _write_csv(file: Any, frames: Iterator[pl.DataFrame], separator: str, escapes: bool) -> None:
    count = 0

    def escaped(cells: pl.Series) -> pl.Series:
        nonlocal count
        if not escapes or cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return cells
        cells = cells.cast(pl.String)
        is_formula = cells.str.contains(_FORMULA).fill_null(False)
        if not is_formula.any():
            return cells
        is_formula &= ~cells.str.contains(_HARMLESS).fill_null(False)
        count += int(is_formula.sum())
        return ("'" + cells).zip_with(is_formula, cells).alias(cells.name)

    for i, frame in enumerate(frames):
        if i == 0:
            header = pl.DataFrame([escaped(pl.Series(frame.columns)).to_list()], orient="row")
            file.write(header.write_csv(include_header=False, separator=separator).encode())
        frame = pl.DataFrame([escaped(column) for column in frame])
        file.write(frame.write_csv(include_header=False, separator=separator).encode())
    if count:
        warning = EscapedFormulasWarning(
            f"{count:,} cells got a ' in front, so that a spreadsheet does not run them as "
            "formulas; ",
            Option("escape_formulas", False),
            " keeps them exact",
        )
        warnings.warn(warning, stacklevel=4)


def _write_parquet(file: IO[bytes], frames: Iterator[pl.DataFrame]) -> None:
    first, failures = next(frames), []

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        # Polars would wrap an error, or Ctrl-C, in one of its own.
        try:
            yield from chain([first], frames)
        except BaseException as error:
            failures.append(error)

    try:
        register_io_source(source, schema=first.schema).sink_parquet(file)
    except pl.exceptions.PolarsError as error:
        raise OSError(f"the Parquet file could not be written: {error}") from None
    if failures:
        raise failures[0]


def _write_npy(file: IO[bytes], frames: Iterator[pl.DataFrame], text_width: int) -> None:
    """A vector for one column, and otherwise a matrix."""
    header: dict[str, Any] = {}
    for frame in frames:
        array = frame.to_numpy(order="c")
        array = array.astype(f"U{text_width}") if array.dtype == object else array
        array = array[:, 0] if frame.width == 1 else array
        if not header:
            header = npy.header_data_from_array_1_0(np.empty((0, *array.shape[1:]), array.dtype))
            npy.write_array_header_1_0(file, header)
        file.write(array.tobytes())
        header["shape"] = (header["shape"][0] + len(array), *array.shape[1:])
    # NumPy leaves room in the header for any number of rows.
    file.seek(0)
    npy.write_array_header_1_0(file, header)
