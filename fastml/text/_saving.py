"""What a model file holds of a pipeline. docs/model-files.md describes it."""

import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from fastml._base.persistence import fields
from fastml._base.persistence.fields import State, require
from fastml._base.types import Array
from fastml._kernels import text as kernels
from fastml.text._characters import Alphabet
from fastml.text._contractions import MAX_WORDS_IN_TOKEN
from fastml.text._dictionary import WordList
from fastml.text._labels import Labels
from fastml.text._pipeline import Pipeline
from fastml.text._training import MAX_CELLS

# No array unpacks to more, whatever a file says.
_MAX_BYTES = 4 * MAX_CELLS


def state_of(pipeline: Pipeline) -> State:
    dictionary, variants = pipeline.dictionary, pipeline.alphabet.variants
    words = np.frombuffer(dictionary.words.encode(), np.uint8)
    return {
        "variants": ["".join(variants), "".join(variants.values())],
        "dictionary": _packed(words[:, None], zlib.Z_DEFAULT_STRATEGY),
        "entries": _packed(dictionary.entries.T, zlib.Z_RLE),
        "habits": pipeline.habits,
        "contractions": [[token, *words] for token, words in pipeline.contractions.items()],
        "labels": asdict(pipeline.labels),
        "tables": {
            task: _packed(table.weights(), zlib.Z_RLE) for task, table in pipeline.tables.items()
        },
        "user_words": list(pipeline.user_words),
    }


def restore(state: State) -> Pipeline:
    originals, variants = _strings(state["variants"], "variants")
    words = _unpacked(state["dictionary"], np.uint8).tobytes().decode()
    dictionary = WordList(words, _unpacked(state["entries"], np.uint8).T)
    require(dictionary.entries.shape[1] == 2 and dictionary.index, "dictionary")
    contractions = [_strings(each, "contractions") for each in state["contractions"]]
    require(all(2 < len(each) <= 1 + MAX_WORDS_IN_TOKEN for each in contractions), "contractions")
    labels = Labels(**{name: _strings(each, name) for name, each in state["labels"].items()})
    sizes = {"words": 4, "tags": len(labels.upos), "retags": len(labels.xpos)}
    if labels.entity_types:
        sizes |= {"entities": 1 + 4 * len(labels.entity_types)}
    if labels.relations:
        sizes |= {"arcs": 3, "relations": len(labels.relations)}
    require(state["tables"].keys() == sizes.keys(), "tables")
    tables = {
        task: kernels.Table(_unpacked(each, np.int8)) for task, each in state["tables"].items()
    }
    require(all(tables[task].n_labels == size for task, size in sizes.items()), "tables")
    require(len(labels.upos) == len(labels.xpos), "tags")
    user_words = _strings(state["user_words"], "user_words")
    return Pipeline(
        Alphabet(dict(zip(originals, variants, strict=True))),
        dictionary,
        fields.array(state, "habits", np.uint8, kernels.N_HABITS),
        {token: words for token, *words in contractions},
        labels,
        tables,
        tuple(user_words),
    )


def _strings(value: Any, name: str) -> list[str]:
    require(isinstance(value, list) and all(isinstance(each, str) for each in value), name)
    require(all(value) or name == "variants", name)
    return value  # type: ignore[no-any-return]


def _packed(matrix: Array, strategy: int) -> State:
    """Weights are mostly zero, so runs alone compress them best."""
    if matrix.size > _MAX_BYTES:
        raise ValueError(f"the dictionary exceeds a model file's limit of {_MAX_BYTES >> 20} MiB")
    packer = zlib.compressobj(strategy=strategy)
    data = packer.compress(matrix.tobytes()) + packer.flush()
    return {"shape": list(matrix.shape), "zlib": np.frombuffer(data, np.uint8)}


def _unpacked(state: State, dtype: type[np.int8 | np.uint8]) -> Array:
    rows, columns = state["shape"]
    require(type(rows) is type(columns) is int and 0 <= rows * columns <= _MAX_BYTES, "shape")
    try:
        packed = fields.array(state, "zlib", np.uint8, None)
        data = zlib.decompressobj().decompress(packed.data, rows * columns + 1)
    except zlib.error as error:
        raise ValueError(f"bad compressed data ({error})") from None
    return np.frombuffer(data, dtype).reshape(rows, columns)
