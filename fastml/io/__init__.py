"""Readers, writers and the model file's container, which know no estimator.

Importing this loads no other library. `fastml.io.tables` loads Polars, as do the readers and
writers below that need it, at their first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastml.io._atomic import FilePath, check_distinct, check_may_replace_with_model, replacing
from fastml.io._forks import check_polars_usable
from fastml.io._pipes import is_standard_output, is_stream

if TYPE_CHECKING:
    from fastml.io._bitmaps import read_bitmap
    from fastml.io._model_file import is_model_file, write_model_file
    from fastml.io._streams import TextBlocks, format_of, in_order, packing
    from fastml.io._text import Location, as_path, read_text
    from fastml.io._vectors import VectorFile, is_vector_file, read_vectors
    from fastml.io._word_files import read_words, write_words
    from fastml.io._writers import output_format, write_frames

# These are imported at their first use, which keeps `import fastml` short.
_LAZY = {
    "_bitmaps": ["read_bitmap"],
    "_model_file": ["is_model_file", "write_model_file"],
    "_streams": ["TextBlocks", "format_of", "in_order", "packing"],
    "_text": ["Location", "as_path", "read_text"],
    "_vectors": ["VectorFile", "is_vector_file", "read_vectors"],
    "_word_files": ["read_words", "write_words"],
    "_writers": ["output_format", "write_frames"],
}

__all__ = [
    "FilePath",
    "Location",
    "TextBlocks",
    "VectorFile",
    "as_path",
    "check_distinct",
    "check_may_replace_with_model",
    "check_polars_usable",
    "format_of",
    "in_order",
    "is_model_file",
    "is_standard_output",
    "is_stream",
    "is_vector_file",
    "output_format",
    "packing",
    "read_bitmap",
    "read_text",
    "read_vectors",
    "read_words",
    "replacing",
    "write_frames",
    "write_model_file",
    "write_words",
]


def _import_lazily(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# A type checker that saw this would accept any misspelt name.
if not TYPE_CHECKING:
    __getattr__ = _import_lazily
