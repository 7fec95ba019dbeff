"""Analysing a file that need not fit in memory."""

from collections.abc import Iterator
from itertools import chain

from fastml._base.progress import Progress, reporting
from fastml.io import FilePath, TextBlocks
from fastml.text._pipeline import Pipeline
from fastml.text._sentence import Sentence

# Small enough for the first sentences, and the progress bar, to come within a second.
_STEP_CHARACTERS = 2**18
# How far back to look for a line's end, and how many spaces end a sentence whatever follows.
_MAX_WAITING_SENTENCES, _MAX_GAP = 200, 2**12


def sentences_of_file(
    pipeline: Pipeline,
    path: FilePath,
    encoding: str,
    splits: bool,
    parses: bool,
    threads: int,
    progress: Progress,
) -> Iterator[Sentence]:
    """A step's last sentences may be unfinished, so their text is analysed again with the next."""
    waiting, offset = "", 0

    def analysed(text: str) -> list[Sentence]:
        texts = [text] if splits else text.split("\n")
        return list(chain.from_iterable(pipeline.analyze(texts, splits, parses, threads, offset)))

    with reporting(progress, "characters") as report:
        for more, share in TextBlocks(path, encoding).stretches(_STEP_CHARACTERS):
            text = waiting + more
            sentences = analysed(text)
            count = _count_finished(sentences, text, offset)
            yield from sentences[:count]
            done = sentences[count].start - offset if count < len(sentences) else len(text)
            waiting, offset = text[done:], offset + done
            report(len(more), share)
        yield from analysed(waiting)


def _count_finished(sentences: list[Sentence], text: str, offset: int) -> int:
    """The cut is best made at a line's end, across which no feature of a word looks."""
    if not sentences or offset + len(text) - sentences[-1].end > _MAX_GAP:
        return len(sentences)
    for count in reversed(range(1, len(sentences))[-_MAX_WAITING_SENTENCES:]):
        if "\n" in text[sentences[count - 1].end - offset : sentences[count].start - offset]:
            return count
    return max(len(sentences) - 2, 0)
