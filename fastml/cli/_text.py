"""fastml text"""

import atexit
import gc
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import batched, islice
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from click import Group, IntRange, argument, option

import fastml
from fastml._base.lettering import printable
from fastml._base.progress import reporting
from fastml.cli import _options
from fastml.cli._messages import table
from fastml.cli._pictures import save_picture
from fastml.cli._piping import shows_bar
from fastml.io import check_distinct, check_may_replace_with_model

if TYPE_CHECKING:
    from fastml.text import Analyzer, Sentence

_MEASURES = {"words": "Words", "entities": "Entities"}
_LINES_AT_ONCE = 256

text = Group(
    "text",
    help="Find words, parts of speech, names and dependency trees, and score sentences.",
    no_args_is_help=False,
)
_model = argument("model", type=Path, help="A file that train wrote.")
_treebanks = argument(
    "treebank", type=Path, nargs=-1, required=True, help="CoNLL-U files; they may be gzipped."
)
_entities = option(
    "--entities", type=Path, metavar="FILE", multiple=True, help="Names, in IOB2. May be repeated."
)
_output = option(
    "--output", "-o", type=Path, metavar="OUT", default="-", help="- is standard output."
)


@text.command
@_treebanks
@_entities
@_options.output("MODEL", "The file to write.")
@_options.settings
@_options.encoding
def train(
    treebank: tuple[Path, ...],
    entities: tuple[Path, ...],
    output: Path,
    parameters: dict[str, Any],
    encoding: str,
) -> None:
    """Learn a language from a treebank."""
    start = perf_counter()
    check_distinct(output, *treebank, *entities)
    check_may_replace_with_model(output)
    analyzer = fastml.text.Analyzer().set_params(**parameters)
    analyzer.fit(treebank, entities or None, encoding=encoding, progress=sys.stderr.isatty())
    analyzer.save(output)
    print(printable(f"Wrote {output} in {perf_counter() - start:.1f} s"))


@text.command
@_model
@argument("file", type=Path, help="Text of any size; it may be gzipped. - is standard input.")
@_output
@option(
    "--format",
    "form",
    type=_options.one_of("conllu", "json", "tree"),
    default="conllu",
    help="json has a line for each sentence, and tree draws it.",
)
@option("--split/--no-split", default=True, help="Find sentences, or take each line as one.")
@option("--parse/--no-parse", default=True, help="Find the trees, which take most of the time.")
@option("--words", type=Path, metavar="FILE", help="Your own words to keep whole, one on a line.")
@option("--plot", type=Path, metavar="PICTURE", help="Draw the first sentence: .png, .svg or .pdf.")
@_options.encoding
def analyze(
    model: Path,
    file: Path,
    output: Path,
    form: str,
    words: Path | None,
    plot: Path | None,
    **options: Any,
) -> None:
    """Analyse a file, and write each sentence as it is done."""
    from fastml.io import read_text

    for written in filter(None, [output, plot]):
        check_distinct(written, model, file, *filter(None, [words]))
    analyzer = _analyzer(model)
    if words:
        analyzer.add_words(filter(str.strip, read_text(words, options["encoding"]).splitlines()))
    sentences = analyzer.analyze_file(file, progress=shows_bar(output), **options)
    _write(output, _formatted(sentences, form, plot))


@text.command
@_model
@_treebanks
@_entities
@_options.encoding
def evaluate(
    model: Path, treebank: tuple[Path, ...], entities: tuple[Path, ...], encoding: str
) -> None:
    """Score a model on raw sentences, with the measures of CoNLL 2018."""
    scores = _analyzer(model).evaluate(treebank, entities or None, encoding=encoding)
    rows = [(_MEASURES.get(name, name.upper()), f"{f1:.2f}") for name, f1 in scores.items()]
    print(table([("", "F1"), *rows]))


@text.command
@argument("file", type=Path, help="A sentence on each line. - is standard input.")
@_output
@option("--model", metavar="NAME", help="A masked or causal model on the Hub, or its folder.")
@option("--window", type=IntRange(4), help="The most tokens that the model reads at once.")
@_options.encoding
def score(file: Path, output: Path, model: str | None, window: int | None, encoding: str) -> None:
    """Write a line of JSON for each sentence: its perplexity, and each token's log probability.

    A lower perplexity reads more naturally. By default, Chinese is scored by
    google-bert/bert-base-chinese, and other text by distilbert/distilgpt2.
    """
    check_distinct(output, file)
    # `main` skips the last garbage collection, without which PyTorch's Triton reports leaks.
    atexit.unregister(gc.freeze)
    scorer = fastml.text.SentenceScorer(model, window=window)

    def lines() -> Iterator[str]:
        with reporting(shows_bar(output), "sentences") as report:
            for batch in batched(_numbered_lines(file, encoding), _LINES_AT_ONCE, strict=False):
                scores = scorer.score([line for _, line, _ in batch])
                for (number, line, _), found in zip(batch, scores, strict=True):
                    fields = {"line": number, "text": line, **found._asdict()}
                    fields["perplexity"] = found.perplexity if found.tokens else None
                    yield json.dumps(fields, ensure_ascii=False) + "\n"
                report(len(batch), batch[-1][2])

    _write(output, lines())


def _analyzer(path: Path) -> Analyzer:
    model = fastml.load(path)
    if not isinstance(model, fastml.text.Analyzer):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a text analyser")
    return model


def _formatted(sentences: Iterable[Sentence], form: str, plot: Path | None) -> Iterator[str]:
    for number, sentence in enumerate(sentences, 1):
        if plot and number == 1:
            save_picture(sentence.plot().figure, plot)
        if form == "conllu":
            yield f"# sent_id = {number}\n{sentence.to_conllu()}"
        else:
            yield f"{sentence.to_json()}\n" if form == "json" else f"{sentence.to_tree()}\n\n"


def _numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str, float]]:
    """Each line that is not blank, after its number, with the share of the file up to it."""
    from fastml.io import TextBlocks

    number, rest = 0, ""
    for stretch, share in TextBlocks(path, encoding).stretches(2**12):
        *lines, rest = (rest + stretch).split("\n")
        yield from ((i, line, share) for i, line in enumerate(lines, number + 1) if line.strip())
        number += len(lines)
    if rest.strip():
        yield number + 1, rest, 1


def _write(output: Path, parts: Iterator[str]) -> None:
    from fastml.io import packing, replacing

    with replacing(output) as file, packing(file, output) as stream:
        while block := "".join(islice(parts, _LINES_AT_ONCE)):
            stream.write(block.encode())
