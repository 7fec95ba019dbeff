"""A corpus as word numbers. They lie in a temporary file, so memory follows the vocabulary."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np

from fastml._base.input.texts import check_several
from fastml._base.types import Array, RowNumbers
from fastml._kernels import native
from fastml.io import TextBlocks
from fastml.words._tokens import is_unsegmented, segmented

type Tokenizer = Callable[[str], Iterable[str]] | None
# A file with a sentence on each line, or sentences that are each a string or a list of words.
type Text = str | os.PathLike[str] | Iterable[str | Iterable[str]]

END = -1
_BREAKS = [mark.encode() for mark in "\n\u3002 \t\uff0c"]
_MAX_PATH_LENGTH = 1024
_OTHER_SPACE = re.compile(r"[^\S\0- ]")
_BLOCK_WORDS, _SENTENCES_AT_ONCE = 2**17, 2000


class Corpus:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.counts: RowNumbers = np.zeros(0, np.int64)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._ends = [0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._file.close()

    def read(self, text: Text, tokenizer: Tokenizer, encoding: str) -> None:
        vocabulary = native.Vocabulary()
        if isinstance(text, str) and ("\n" in text or len(text) > _MAX_PATH_LENGTH):
            raise ValueError("a string is taken for a file's path: pass text.splitlines()")
        if isinstance(text, str | os.PathLike):
            pieces = _of_file(text, tokenizer, encoding)
        else:
            pieces = _of_sentences(text, tokenizer)
        for piece in pieces:
            self.append(vocabulary.encode(*piece))
        self.words = vocabulary.words()

    def append(self, numbers: Array) -> None:
        if (size := numbers.max(initial=END) + 1) > len(self.counts):
            self.counts = np.pad(self.counts, (0, size - len(self.counts)))
        np.add.at(self.counts, numbers[numbers != END], 1)
        self._file.write(numbers.astype(np.int32, copy=False).data)
        # Blocks end with a sentence, unless one is longer than a block.
        start, done = self._ends[-1], 0
        while done < len(numbers):
            ends = np.flatnonzero(numbers[done : done + _BLOCK_WORDS] == END)
            is_last = len(numbers) - done <= _BLOCK_WORDS
            step = int(ends[-1]) + 1 if len(ends) else _BLOCK_WORDS
            done = len(numbers) if is_last else done + step
            self._ends.append(start + done)

    def __len__(self) -> int:
        """The number of words and ends of sentences."""
        return self._ends[-1]

    def blocks(self, random: np.random.Generator | None = None) -> Iterator[Array]:
        count = len(self._ends) - 1
        for i in range(count) if random is None else random.permutation(count):
            self._file.seek(4 * self._ends[i])
            yield np.frombuffer(self._file.read(4 * (self._ends[i + 1] - self._ends[i])), np.int32)


def _of_file(path: Any, tokenizer: Tokenizer, encoding: str) -> Iterator[tuple[bytes, bool]]:
    rest = b""
    for piece in TextBlocks(path, encoding):
        # The cut may fall at a space or a comma, since a corpus may be one long line.
        text = rest + piece
        end = next((text.rfind(mark) + len(mark) for mark in _BREAKS if mark in text), 0)
        text, rest = text[:end], text[end:]
        yield from _of_lines(text, tokenizer)
    yield from _of_lines(rest, tokenizer)


def _of_lines(text: bytes, tokenizer: Tokenizer) -> Iterator[tuple[bytes, bool]]:
    if tokenizer is None and not text.isascii():
        letters = _OTHER_SPACE.sub(" ", text.decode())
        text, tokenizer = letters.encode(), segmented if is_unsegmented(letters) else None
    if tokenizer is None:
        yield text, False
    elif text:
        lines = text.decode().removesuffix("\n").split("\n")
        yield _split(_words_of(line, "a line", tokenizer) for line in lines)


def _of_sentences(sentences: Iterable[Any], tokenizer: Tokenizer) -> Iterator[tuple[bytes, bool]]:
    check_several(sentences, "the corpus")
    remaining = enumerate(sentences)
    while batch := list(islice(remaining, _SENTENCES_AT_ONCE)):
        texts = [each for _, each in batch if isinstance(each, str)]
        cut = tokenizer or (segmented if is_unsegmented(" ".join(texts)) else str.split)
        yield _split(_words_of(each, f"sentence {i}", cut) for i, each in batch)


def _words_of(sentence: Any, name: str, cut: Callable[[str], Iterable[str]]) -> Iterable[str]:
    if isinstance(sentence, str):
        sentence, name = cut(sentence), "what the tokenizer returns"
    if type(sentence) is not list:
        check_several(sentence, name)
    return sentence  # type: ignore[no-any-return]


def _split(sentences: Iterable[Iterable[str]]) -> tuple[bytes, bool]:
    lists = [[*filter(None, words), "\0"] for words in sentences]
    try:
        return "".join(map("\0".join, lists)).encode(), True
    except TypeError as error:
        raise TypeError(f"each sentence must be a string or a list of strings ({error})") from None
