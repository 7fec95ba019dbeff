"""Reading CoNLL-U: https://universaldependencies.org/format.html"""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

from fastml.text._blocks import Block, Paths, Span, laid_out, read_blocks

_COMMENT = re.compile("#")
_RANGE, _EMPTY_NODE = re.compile(r"(\d{1,9})-(\d{1,9})"), re.compile(r"\d+\.\d+")
_COLUMNS = 10
_ID, _FORM, _LEMMA, _UPOS, _XPOS, _FEATS, _HEAD, _DEPREL, _DEPS, _MISC = range(_COLUMNS)


@dataclass(frozen=True)
class GoldSentence:
    """Each list has an item for each word. `heads` is None if the sentence has no tree.

    Words that a token does not spell, as "de" and "le" in "du", each have the token's span.
    """

    text: str
    spans: list[Span]
    forms: list[str]
    upos: list[str]
    xpos: list[str]
    heads: list[int] | None
    relations: list[str]


def read_treebank(paths: Paths, encoding: str) -> list[GoldSentence]:
    blocks = list(read_blocks(paths, encoding, _COMMENT))
    spaced = {b.path for b in blocks if not all(map(_has_space_after, b.rows))}
    return [_sentence(block, block.path in spaced) for block in blocks]


def _has_space_after(row: list[str]) -> bool:
    return row[-1] == "_" or "spaceafter=no" not in row[-1].lower()


def _sentence(block: Block, marks_spaces: bool) -> GoldSentence:
    words, tokens = _words_and_tokens(block)
    rows = [block.rows[word] for word in words]
    forms = [row[_FORM] for row in rows]
    token_rows = [block.rows[token] for token, _ in tokens]
    spaces = list(map(_has_space_after, token_rows)) if marks_spaces else None
    text, spans = laid_out([row[_FORM] for row in token_rows], block.text, spaces)
    if len(tokens) < len(words):
        bounds = pairwise(accumulate((size for _, size in tokens), initial=0))
        spans = [
            each
            for span, (first, end) in zip(spans, bounds, strict=True)
            for each in _parts(text, span, forms[first:end])
        ]
    upos, xpos = [row[_UPOS].upper() for row in rows], [row[_XPOS] for row in rows]
    relations = [row[_DEPREL] for row in rows]
    return GoldSentence(text, spans, forms, upos, xpos, _heads(block, words), relations)


def _words_and_tokens(block: Block) -> tuple[list[int], list[tuple[int, int]]]:
    """The rows of the words, and each token's row and number of words."""
    words: list[int] = []
    tokens, covered = [], 0
    for i, row in enumerate(block.rows):
        if len(row) != _COLUMNS:
            raise block.error(i, f"CoNLL-U has 10 columns with tabs between them, not {len(row)}")
        if "" in row:
            raise block.error(i, f"column {row.index('') + 1} is empty: write _ for no value")
        expected = len(words) + 1
        if row[_ID] == str(expected):
            words.append(i)
            if expected > covered:
                tokens.append((i, 1))
        elif (ends := _RANGE.fullmatch(row[_ID])) and covered < int(ends[1]) == expected:
            if (covered := int(ends[2])) <= expected:
                raise block.error(i, f"the range {row[_ID]} has fewer than two words")
            tokens.append((i, covered - expected + 1))
        elif not _EMPTY_NODE.fullmatch(row[_ID]):
            hint = ": is a blank line missing above it?" if row[_ID] == "1" else ""
            raise block.error(i, f"the ID is {row[_ID]!r:.20}, where {expected} is next{hint}")
    if covered > len(words):
        raise block.error(tokens[-1][0], "the range runs past the sentence's last word")
    if not words:
        raise block.error(0, "the sentence has no words")
    return words, tokens


def _parts(text: str, token: Span, forms: list[str]) -> list[Span]:
    start, end = token
    if sum(map(len, forms)) != end - start or "".join(forms).lower() != text[start:end].lower():
        return [token] * len(forms)
    return list(pairwise(accumulate(map(len, forms), initial=start)))


def _heads(block: Block, words: list[int]) -> list[int] | None:
    cells = [block.rows[word][_HEAD] for word in words]
    if cells.count("_") == len(cells):
        return None
    for word, cell in zip(words, cells, strict=True):
        if not (cell.isdecimal() and len(cell) < 10 and int(cell) <= len(words)):
            raise block.error(word, f"the head is {cell!r:.20}, not from 0 to {len(words)}")
    heads = list(map(int, cells))
    if heads.count(0) > 1:
        raise block.error(words[heads.index(0, heads.index(0) + 1)], "this is a second root")
    # Each walk upwards marks its path, and stops at any mark. Meeting its own is a cycle.
    marks = [-1, *[0] * len(heads)]
    for first in range(1, len(marks)):
        at = first
        while not marks[at]:
            marks[at], at = first, heads[at - 1]
        if marks[at] == first:
            raise block.error(words[at - 1], "this word's heads lead back to it, not to a root")
    return heads
