"""Writing a stream of frames as CSV, Parquet or .npy."""

import io
import shutil
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from queue import Full, Queue
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.lib import format as npy
from polars.io.plugins import register_io_source

from fastml._errors import Option
from fastml.io._atomic import FilePath, replacing
from fastml.io._forks import check_polars_usable
from fastml.io._pipes import is_stream
from fastml.io._streams import format_of, is_gzipped, packing

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_BYTES_PER_WRITE = 2**21
_BYTES_PER_ROW_GROUP, _MIN_ROWS_PER_GROUP, _MAX_ROWS_PER_GROUP = 2**26, 2**12, 2**17
_FORMULA = r"^[=+\-@\t\r]"
# A lone sign, or a number with either decimal mark.
_HARMLESS = r"^[-+]([.,]?\d[\d.,]*([eE][-+]?\d+)?%?)?$"


class EscapedFormulasWarning(UserWarning):
    """Its message is a sequence of parts, as an InputError's is."""

    def __str__(self) -> str:
        return "".join(map(str, self.args))


def output_format(path: FilePath) -> str:
    suffix = format_of(path)
    if suffix not in _SEPARATORS and (suffix not in (".parquet", ".npy") or is_gzipped(path)):
        if is_stream(path):
            return ".csv"
        raise ValueError(f"{path} must end in .csv, .tsv (either may add .gz), .parquet or .npy")
    return suffix


def write_frames(
    path: FilePath, frames: Iterator[pl.DataFrame], escape_formulas: bool, text_width: int
) -> None:
    """Write one or more frames of one schema.

    In .npy, all columns must be of one type, and text takes `text_width` characters.
    """
    check_polars_usable()
    suffix = output_format(path)
    with replacing(path) as file:
        if suffix == ".parquet":
            _write_parquet(file, frames)
        elif suffix == ".npy" and file.seekable():
            _write_npy(file, frames, text_width)
        elif suffix == ".npy":
            # The header holds the number of rows, so a pipe has to wait for the last.
            with TemporaryFile() as whole:
                _write_npy(whole, frames, text_width)
                whole.seek(0)
                shutil.copyfileobj(whole, file)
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
        cells = cells.alias("").cast(pl.String)  # Polars takes a name such as ^b$ for a pattern
        # Each mark of a formula sorts before "A", and a minimum is quicker than a pattern.
        if str(cells.min()) >= "A":
            return cells
        is_formula = cells.str.contains(_FORMULA).fill_null(False)
        if not is_formula.any():
            return cells
        is_formula &= ~cells.str.contains(_HARMLESS).fill_null(False)
        count += int(is_formula.sum())
        return ("'" + cells).zip_with(is_formula, cells)

    for i, frame in enumerate(frames):
        if i == 0:
            header = pl.DataFrame([escaped(pl.Series(frame.columns)).to_list()], orient="row")
            file.write(header.write_csv(include_header=False, separator=separator).encode())
        frame = pl.DataFrame({each.name: escaped(_for_csv(each)) for each in frame})
        # A lone empty cell would be a blank line, which many readers skip.
        null = '""' if frame.width == 1 else ""
        frame.write_csv(
            text := io.BytesIO(), include_header=False, separator=separator, null_value=null
        )
        file.write(text.getbuffer())
    if count:
        warning = EscapedFormulasWarning(
            f"{count:,} cells got a ' in front, so that a spreadsheet does not run them as "
            "formulas; ",
            Option("escape_formulas", False),
            " keeps them exact",
        )
        warnings.warn(warning, stacklevel=4)


def _for_csv(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Duration:
        return cells.dt.to_string("iso")
    if cells.dtype == pl.Binary or cells.dtype.is_nested():
        raise ValueError(f"CSV cannot hold the column {cells.name!r} of {cells.dtype}: use Parquet")
    return cells


def _write_parquet(file: IO[bytes], frames: Iterator[pl.DataFrame]) -> None:
    """Polars writes on another thread, since Python handles signals only while this one runs."""
    first = next(frames)
    queue = Queue[pl.DataFrame | None](1)
    # Polars holds a row group whole, so wide rows need short groups. But it also keeps 4 KB for
    # each column of each group until the end, so groups must not be too short.
    row_bytes = max(int(first.estimated_size()) // max(first.height, 1), 8 * first.width)
    group_rows = min(
        max(_BYTES_PER_ROW_GROUP // row_bytes, _MIN_ROWS_PER_GROUP), _MAX_ROWS_PER_GROUP
    )

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        while (frame := queue.get()) is not None:
            yield frame

    def hand_over(frame: pl.DataFrame | None) -> bool:
        """False if the writer has stopped."""
        while not writer.done():
            with suppress(Full):
                queue.put(frame, timeout=0.05)
                return True
        return False

    lazy = register_io_source(source, schema=first.schema)
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(lambda: lazy.sink_parquet(file, row_group_size=group_rows))
        try:
            all(map(hand_over, chain([first], frames)))
        finally:
            if not hand_over(None):
                # Polars may have left a thread waiting for a frame.
                with suppress(Full):
                    queue.put_nowait(None)
    try:
        writer.result()
    except pl.exceptions.PolarsError as error:
        raise OSError(f"the Parquet file could not be written: {error}") from None


def _write_npy(file: IO[bytes], frames: Iterator[pl.DataFrame], text_width: int) -> None:
    """A vector for one column, and otherwise a matrix."""
    first = next(frames)
    dtype = first.to_series().clear().to_numpy().dtype
    is_text = dtype.kind == "O"
    dtype = np.dtype(f"U{max(text_width, 1)}") if is_text else dtype
    row_shape, count = () if first.width == 1 else (first.width,), 0
    header = npy.header_data_from_array_1_0(np.empty((0, *row_shape), dtype))
    npy.write_array_header_1_0(file, header)
    for frame in chain([first], frames):
        cells = frame.cast(pl.String).fill_null("") if is_text else frame
        array = np.stack([column.to_numpy() for column in cells], axis=1)
        file.write(
            array.astype(dtype, casting="unsafe" if is_text else "equiv", copy=False).tobytes()
        )
        count += len(frame)
    # NumPy leaves room in the header for any number of rows.
    file.seek(0)
    npy.write_array_header_1_0(file, header | {"shape": (count, *row_shape)})
