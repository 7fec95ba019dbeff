"""fastml words"""

import sys
from pathlib import Path
from time import perf_counter
from typing import Any

from click import Group, IntRange, argument, option

import fastml
from fastml._base.lettering import printable
from fastml.cli import _options
from fastml.cli._messages import table
from fastml.io import check_distinct, format_of

words = Group("words", help="Learn word vectors, and search them.", no_args_is_help=False)


@words.command
@argument("corpus", type=Path, help="Text with a sentence on each line; it may be gzipped.")
@_options.output("FILE", ".txt or .vec, and .bin, are word2vec's formats.")
@option(
    "--method",
    type=_options.one_of("skipgram", "cbow", "pmi"),
    default="skipgram",
    help="How to learn.",
)
@_options.settings
@_options.encoding
def train(
    corpus: Path, output: Path, method: str, parameters: dict[str, Any], encoding: str
) -> None:
    """Learn a vector for each word of a corpus."""
    start = perf_counter()
    check_distinct(output, corpus)
    model = (
        fastml.CooccurrenceEmbedding()
        if method == "pmi"
        else fastml.Word2Vec(sg=method == "skipgram")
    )
    model.set_params(**parameters)
    vectors = model.fit(corpus, encoding=encoding, progress=sys.stderr.isatty()).vectors_
    is_word2vec = format_of(output) in (".txt", ".vec", ".bin")
    (vectors.write if is_word2vec else model.save)(output)
    kind, seconds = "word2vec" if is_word2vec else "fastml model", perf_counter() - start
    print(
        printable(f"Wrote {len(vectors):,} vectors to the {kind} file {output} in {seconds:.1f} s")
    )


@words.command
@argument("vectors", type=Path, help="What train wrote, or a word2vec or GloVe file.")
@argument("word", nargs=-1, required=True, help="One or more, which are added.")
@option(
    "--minus", metavar="WORD", multiple=True, help="Subtract a word, as in: king woman --minus man"
)
@option("-n", type=IntRange(1), default=10, help="How many words to show.")
@_options.encoding
def similar(
    vectors: Path, word: tuple[str, ...], minus: tuple[str, ...], n: int, encoding: str
) -> None:
    """Show the nearest words, with their cosines."""
    from fastml.io import is_model_file

    model = (
        fastml.load(vectors)
        if is_model_file(vectors)
        else fastml.WordVectors.read(vectors, encoding=encoding)
    )
    if not isinstance(found := getattr(model, "vectors_", model), fastml.WordVectors):
        raise ValueError(f"{vectors} holds a {type(model).__name__}, not word vectors")
    print(table([(each, f"{cosine:.3f}") for each, cosine in found.most_similar(word, minus, n)]))
