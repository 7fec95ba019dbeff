"""Durations as pandas, Python, Excel and ISO 8601 write them."""

import polars as pl

from fastml.io.tables import Chunk

_SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
_FRACTION = r"(?:\.(?<fraction>\d{1,9}))?"
# In "-1 days +23:00:00" the sign is the days' own, and in "-1:00:00" and "-PT1H" the whole's.
_SPELLINGS = (
    r"^(?:(?<days>-?\d{1,6}) days?(?:,? \+?|$)|(?<sign>-)?)"
    rf"(?:(?<hours>\d{{1,7}}):(?<minutes>[0-5]\d):(?<seconds>[0-5]\d){_FRACTION})?$",
    r"^(?<sign>-)?P(?:(?<days>-?\d{1,6})D)?(?:T(?:(?<hours>\d{1,7})H)?(?:(?<minutes>\d{1,9})M)?"
    rf"(?:(?<seconds>\d{{1,11}}){_FRACTION}S)?)?$",
)
# Nanoseconds overflow 64 bits at about 292 years.
_MAX_SECONDS_IN_NANOSECONDS = 9 * 10**9


def read_durations(chunk: Chunk, name: str, cells: pl.Series) -> pl.Series:
    """In microseconds, unless some cell has finer digits."""
    parts = cells.str.extract_groups(_SPELLINGS[0]).struct.unnest()
    in_iso = cells.str.extract_groups(_SPELLINGS[1]).struct.unnest()
    part = {key: parts[key].fill_null(in_iso[key]) for key in parts.columns}
    counts = pl.DataFrame([part[key].cast(pl.Int64) * size for key, size in _SECONDS.items()])
    is_read = counts.max_horizontal()
    problem = "is not a duration such as 1 days 02:30:00, 26:30:00 or P1DT2H30M"
    chunk.check_read(name, cells, is_read, problem)

    seconds = counts.sum_horizontal().set(cells.is_null(), None)
    nanoseconds = part["fraction"].str.pad_end(9, "0").cast(pl.Int64).fill_null(0)
    sign = 1 - 2 * part["sign"].is_not_null().cast(pl.Int64)
    if (nanoseconds % 1000).sum() and (seconds.abs() < _MAX_SECONDS_IN_NANOSECONDS).all():
        return (sign * (seconds * 10**9 + nanoseconds)).cast(pl.Duration("ns"))
    return (sign * (seconds * 10**6 + nanoseconds // 1000)).cast(pl.Duration("us"))
