"""A schema as a model file holds it. docs/model-files.md describes the fields."""

import re
from dataclasses import asdict
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_choice
from fastml._base.input.encoders import Categorical, Encoder, Numeric, Ordinal, Time
from fastml._base.input.schema import Schema
from fastml._base.input.tables import FileMarks, Names
from fastml._base.input.values import (
    ANY_DATES,
    DATES,
    DURATIONS,
    FLOAT_TYPES,
    NUMBERS,
    TIMES_OF_DAY,
    ZONED_DATES,
)
from fastml._base.input.vocabulary import Vocabulary
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._kernels.native import LARGEST_VALUE

# The words of errors may change, and these may not.
_KINDS = {
    "number": NUMBERS,
    "date": DATES,
    "zoned_date": ZONED_DATES,
    "any_date": ANY_DATES,
    "duration": DURATIONS,
    "time_of_day": TIMES_OF_DAY,
}
_NAME_OF_KIND = {kind: name for name, kind in _KINDS.items()}


def schema_state(schema: Schema) -> State:
    # Equal encoders are written once, since a wide matrix has thousands of them.
    distinct = schema.distinct_encoders
    number_of = {encoder: number for number, encoder in enumerate(distinct)}
    numbers = list(map(number_of.get, schema.encoders)) if distinct[1:] else [0] * schema.width
    return {
        "encoders": list(map(_encoder_state, distinct)),
        "encoder_of_column": np.array(numbers, np.min_scalar_type(len(distinct))),
        "names": schema.names,
        "vector_lengths": schema.vector_lengths,
        **({"marks": asdict(schema.marks)} if schema.marks else {}),
        **({"source_types": _columns_by_type(schema.source_types)} if schema.source_types else {}),
    }


def _columns_by_type(types: tuple[str, ...]) -> State:
    return {kind: np.array(types) == kind for kind in dict.fromkeys(types) if kind}


def restored_schema(state: State, owner: str) -> Schema:
    encoders = list(map(_restored_encoder, fields.field(state, "encoders", list)))
    numbers = fields.field(state, "encoder_of_column", np.ndarray)
    require(numbers.dtype.kind == "u" and numbers.ndim == 1 and len(numbers), "columns")
    names, lengths = restored_names(state["names"]), fields.field(state, "vector_lengths", dict)
    require(all(type(length) is int and length > 0 for length in lengths.values()), "columns")
    require(lengths.keys() <= set(names or ()), "columns")
    require(not names or sum(lengths.get(name, 1) for name in names) == len(numbers), "columns")
    marks = _restored_marks(state["marks"]) if "marks" in state else None
    types = _restored_types(state, len(numbers)) if "source_types" in state else ()
    by_column = tuple(map(encoders.__getitem__, numbers.tolist()))
    return Schema(by_column, names, lengths, owner, marks, types)


def _restored_types(state: State, width: int) -> tuple[str, ...]:
    types = np.full(width, "", object)
    for kind, mask in fields.field(state, "source_types", dict).items():
        require(bool(re.fullmatch(r"float(16|32)|period\[[\w-]+\]", kind)), "source types")
        require(mask.dtype == bool and mask.shape == (width,), "source types")
        types[mask] = kind
    return tuple(types)


def _restored_marks(state: State) -> FileMarks:
    missing = fields.field(state, "missing", tuple)
    require(state["decimal"] in (None, ".", ","), "decimal mark")
    require(all(isinstance(mark, str) for mark in missing), "missing marks")
    require(isinstance(date_format := state.get("date_format"), str | None), "date format")
    return FileMarks(state["decimal"], missing, date_format)


def restored_names(names: Any) -> Names | None:
    if names is None:
        return None
    require(isinstance(names, list | tuple) and 0 < len(set(names)) == len(names), "names")
    return tuple(names)


def _encoder_state(encoder: Encoder) -> State:
    match encoder:
        case Numeric():
            return {"type": "numeric", **vars(encoder)}
        case Time(kind, origin):
            return {"type": "time", "kind": _NAME_OF_KIND[kind], "origin": origin}
        case Ordinal(kind, levels, ranks, zone):
            return {
                "type": "ordinal",
                "kind": _NAME_OF_KIND[kind],
                "levels": levels,
                "ranks": ranks,
                "zone": zone,
            }
        case Categorical(vocabulary):
            return {
                "type": "categorical",
                "values": vocabulary.values,
                "float_type": vocabulary.float_type,
                "ignores_zones": vocabulary.ignores_zones,
            }


def _restored_encoder(state: State) -> Encoder:
    match state["type"]:
        case "numeric":
            origin = None if state["origin"] is None else _origin(state)
            return Numeric(origin, _float_type(state), fields.field(state, "is_boolean", bool))
        case "time":
            require(state["kind"] != "number", "kind")
            return Time(_KINDS[state["kind"]], _origin(state))
        case "ordinal":
            kind, levels = _KINDS[state["kind"]], fields.field(state, "levels", np.ndarray)
            dtypes = {NUMBERS: "iuO", DURATIONS: "m", TIMES_OF_DAY: "m"}.get(kind, "M")
            require(levels.ndim == 1 and levels.dtype.kind in dtypes, "levels")
            require(
                levels.dtype != object or all(isinstance(each, int | float) for each in levels),
                "levels",
            )
            zone = None if state["zone"] is None else fields.field(state, "zone", str)
            return Ordinal(kind, levels, fields.floats(state, "ranks", len(levels)), zone)
        case "categorical":
            values = fields.field(state, "values", list)
            known = [value for value in values if value is not None]
            require(len(set(known)) == len(known), "categories")
            ignores_zones = fields.field(state, "ignores_zones", bool)
            return Categorical(Vocabulary(values, _float_type(state), ignores_zones))
    raise ValueError("bad type of encoder")


def _origin(state: State) -> int:
    origin = fields.field(state, "origin", int)
    require(abs(origin) <= LARGEST_VALUE, "origin")
    return origin


def _float_type(state: State) -> Any:
    check_choice("float_type", state["float_type"], (None, *FLOAT_TYPES.values()))
    return state["float_type"]
