"""Reading entities from IOB2 files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from fastml.text._blocks import Block, Paths, Span, laid_out, read_blocks

# BIOES's and BILOU's letters for an end and for a single word are read too.
_TAG = re.compile(r"O|([BIESLUM])[-_](\S+)", re.IGNORECASE)
# A line such as "# O" or "#tag B-ORG" is a word.
_COMMENT = re.compile(rf"(?!\S+(\s+[^\s=]+){{0,2}}\s+({_TAG.pattern})$)", re.IGNORECASE)


@dataclass(frozen=True)
class EntitySentence:
    """Each entity is its type and a span of the text."""

    text: str
    spans: list[Span]
    entities: list[tuple[str, Span]]

    @property
    def forms(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


def read_entities(paths: Paths, encoding: str) -> list[EntitySentence]:
    blocks = read_blocks(paths, encoding, _COMMENT)
    return [_sentence(block) for block in blocks if block.rows[0][0] != "-DOCSTART-"]


def entities_of(tags: Iterable[str], spans: Iterable[Span]) -> list[tuple[str, Span]]:
    """An inside tag that continues no entity begins one, as in IOB1."""
    entities: list[tuple[str, Span]] = []
    open_type = None
    for tag, (start, end) in zip(tags, spans, strict=True):
        letter, kind = tag[0], tag[2:]
        if letter in "IMEL" and kind == open_type:
            entities[-1] = kind, (entities[-1][1][0], end)
        elif letter != "O":
            entities.append((kind, (start, end)))
        open_type = kind if letter in "BIM" else None
    return entities


def _sentence(block: Block) -> EntitySentence:
    """A row is a word, other columns and a tag; or a number, a word, a tag and other columns."""
    is_numbered = len(first := block.rows[0]) > 2 and first[0] == "1" and _TAG.fullmatch(first[2])
    word_column, tag_column = (1, 2) if is_numbered else (0, -1)
    for i, row in enumerate(block.rows):
        if len(row) < 2 + word_column or not row[word_column]:
            raise block.error(i, "a word and its tag are needed, with a tab or a space between")
        if not _TAG.fullmatch(row[tag_column]):
            raise block.error(i, f"{row[tag_column]!r:.20} is not a tag such as O, B-PER or I-PER")
    text, spans = laid_out([row[word_column] for row in block.rows], block.text, None)
    tags = (row[tag_column].upper() for row in block.rows)
    return EntitySentence(text, spans, entities_of(tags, spans))
