"""fastml words"""

import sys
from pathlib import Path
from time import perf_counter
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import fastml
from fastml.cli._messages import printable, table
from fastml.cli._options import Encoding, Settings, parse_settings
from fastml.io._atomic import check_distinct
from fastml.io._streams import format_of

words = typer.Typer(help="Learn word vectors, and search them.", rich_markup_mode=None)


@words.command()
def train(
    corpus: Annotated[Path, Argument(help="Text with a sentence on each line; it may be gzipped.")],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help=".txt or .vec, and .bin, are word2vec's formats."
        ),
    ],
    method: Annotated[
        Literal["skipgram", "cbow", "pmi"], Option(case_sensitive=False, help="How to learn.")
    ] = "skipgram",
    settings: Settings = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn a vector for each word of a corpus."""
    start = perf_counter()
    check_distinct(output, corpus)
    model = (
        fastml.CooccurrenceEmbedding()
        if method == "pmi"
        else fastml.Word2Vec(sg=method == "skipgram")
    )
    model.set_params(**parse_settings(settings))
    vectors = model.fit(corpus, encoding=encoding, progress=sys.stderr.isatty()).vectors_
    is_word2vec = format_of(output) in (".txt", ".vec", ".bin")
    (vectors.write if is_word2vec else model.save)(output)
    kind, seconds = "word2vec" if is_word2vec else "fastml model", perf_counter() - start
    print(
        printable(f"Wrote {len(vectors):,} vectors to the {kind} file {output} in {seconds:.1f} s")
    )


@words.command()
def similar(
    vectors: Annotated[Path, Argument(help="What train wrote, or a word2vec or GloVe file.")],
    word: Annotated[list[str], Argument(help="One or more, which are added.")],
    minus: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="Subtract a word, as in: king woman --minus man"),
    ] = None,
    n: Annotated[int, Option("-n", min=1, help="How many words to show.")] = 10,
    encoding: Encoding = "utf-8",
) -> None:
    """Show the nearest words, with their cosines."""
    from fastml.io._model_file import is_model_file

    model = (
        fastml.load(vectors)
        if is_model_file(vectors)
        else fastml.WordVectors.read(vectors, encoding=encoding)
    )
    if not isinstance(found := getattr(model, "vectors_", model), fastml.WordVectors):
        raise ValueError(f"{vectors} holds a {type(model).__name__}, not word vectors")
    print(
        table(
            [(each, f"{cosine:.3f}") for each, cosine in found.most_similar(word, minus or (), n)]
        )
    )
