"""Word lists: the dictionary that features read, and a user's own words."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.types import Array
from fastml._kernels import text as kernels
from fastml.io import FilePath, TextBlocks
from fastml.text._characters import HAN, KANA, Alphabet, code_points
from fastml.text._treebank import GoldSentence

type Row = tuple[str, int, str | None]  # a word, its count and its tag

_split = re.compile(r"(.+?)(?:[\s,;]+(\d{1,18})(?:[\s,;]+([^\s,;]+))?)?").fullmatch
_MAX_TAGS, _MAX_RARITY, _MIN_COUNT = 255, 99, 5


@dataclass(frozen=True)
class WordList:
    """`words` has each word folded, and then a line feed. `entries` has its tag and rarity."""

    words: str
    entries: Array

    @classmethod
    def of(cls, words: Iterable[str], alphabet: Alphabet) -> Self:
        text = alphabet.fold("".join(f"{word}\n" for word in words))
        return cls(text, np.ones((text.count("\n"), 2), np.uint8))

    @cached_property
    def index(self) -> kernels.Dictionary:
        return kernels.Dictionary(code_points(self.words), self.entries)


def dictionary_for(
    choice: FilePath | None, treebank: list[GoldSentence], encoding: str
) -> tuple[WordList, Alphabet]:
    """The dictionary that `choice` names, or else the treebank's common words; and the alphabet."""
    alphabet, path = Alphabet({}), None if choice == "auto" else choice
    if choice is not None and _is_chinese("".join(sentence.text for sentence in treebank)):
        try:
            alphabet = Alphabet(_simplified_characters())
            if choice == "auto":
                path, encoding = _jieba_dictionary(), "utf-8"
        except ImportError as error:
            lack = "a dictionary" if choice == "auto" else "a table of traditional characters"
            warnings.warn(f"Training without {lack}, which costs accuracy. {error}", stacklevel=3)
    rows = _common_words(treebank, alphabet) if path is None else _read(path, encoding, alphabet)
    return _word_list(rows), alphabet


def _is_chinese(text: str) -> bool:
    han, kana = (len(re.findall(f"[{script}]", text)) for script in (HAN, KANA))
    return han > len(text) / 3 and han > 10 * kana


def _jieba_dictionary() -> Path:
    # Importing jieba would raise its deprecation warnings, and only its data is needed.
    spec = find_spec("jieba") or import_extra("jieba", "zh").__spec__
    return Path(str(spec.origin)).with_name("dict.txt")


def _simplified_characters() -> dict[str, str]:
    opencc = import_extra("opencc", "zh")
    originals = list(map(chr, range(0x3400, 0xA000)))
    text = "\n".join(originals)
    for region in "hk2s", "tw2s":
        text = opencc.OpenCC(region).convert(text)
    pairs = {old: new for old, new in zip(originals, text.split("\n"), strict=True) if old != new}
    # A character and its simplified form must fold alike, even if that form is mapped in its turn.
    return {old: pairs.get(new, new) for old, new in pairs.items()}


def _common_words(treebank: list[GoldSentence], alphabet: Alphabet) -> list[Row]:
    """A word's tag is the set of its usual parts of speech. Rare words are left out, so that
    training meets unknown words as analysis will."""
    words = alphabet.fold("\n".join(form for each in treebank for form in each.forms)).split("\n")
    counts, tags = Counter(words), defaultdict(list)
    pairs = Counter(zip(words, (tag for each in treebank for tag in each.upos), strict=True))
    for (word, tag), count in sorted(pairs.items()):
        if counts[word] >= _MIN_COUNT and count > counts[word] / 10:
            tags[word].append(tag)
    return [(word, counts[word], " ".join(usual)) for word, usual in tags.items()]


def _read(path: FilePath, encoding: str, alphabet: Alphabet) -> list[Row]:
    """Each line has a word, then perhaps a count, then perhaps a tag."""
    text = b"".join(TextBlocks(path, encoding)).decode()
    lines = filter(None, map(str.strip, alphabet.fold(text).split("\n")))
    rows = [(found[1], int(found[2] or 1) or 1, found[3]) for found in map(_split, lines) if found]
    if not rows:
        raise ValueError(f"{path} has no words")
    return rows


def _word_list(rows: list[Row]) -> WordList:
    # Of two words that fold alike, the commoner is kept.
    rows = sorted({row[0]: row for row in sorted(rows, key=lambda row: row[1])}.values())
    tags = Counter(tag for _, _, tag in rows).most_common(_MAX_TAGS - 1)
    numbers = {tag: number for number, (tag, _) in enumerate(tags, 1)}
    counts = np.array([count for _, count, _ in rows], float)
    rarities = np.clip(np.rint(-4 * np.log2(counts / counts.sum())), 1, _MAX_RARITY)
    entries = np.column_stack([[numbers.get(tag, _MAX_TAGS) for _, _, tag in rows], rarities])
    return WordList("".join(f"{word}\n" for word, _, _ in rows), entries.astype(np.uint8))
