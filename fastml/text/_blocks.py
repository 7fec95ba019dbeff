"""Files that have a word on each line, and a blank line after each sentence."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fastml._errors import InputError
from fastml.io import FilePath, TextBlocks
from fastml.text._characters import HAN, KANA

type Paths = FilePath | Sequence[FilePath]
type Span = tuple[int, int]

_TEXT_COMMENT = re.compile(r"#\s*text\s*=\s*(.*)", re.IGNORECASE)
_UNSPACED = re.compile(f"[{HAN}{KANA}\u3000-\u303f\uff01-\uff65]")


@dataclass
class Block:
    """A sentence's lines as cells, with their numbers, and the text that a comment gives."""

    path: FilePath
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    text: str | None = None

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {problem}")


def listed(paths: Paths) -> list[FilePath]:
    found = list(paths) if isinstance(paths, list | tuple) else [paths]
    for path in found or [paths]:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"a file's path, or a list of them, is needed, not {path!r:.60}")
    return found  # type: ignore[return-value]


def read_blocks(paths: Paths, encoding: str, comment: re.Pattern[str]) -> Iterator[Block]:
    for path in listed(paths):
        block, is_empty = Block(path), True
        lines = b"".join(TextBlocks(path, encoding)).decode().split("\n")
        for number, line in enumerate([*lines, ""], 1):
            line = line.strip(" \t")
            is_comment = line.startswith("#") and comment.match(line)
            if block.rows and not line:
                yield block
                block, is_empty = Block(path), False
            elif is_comment and (text := _TEXT_COMMENT.match(line)):
                block.text = text[1]
            elif line and not is_comment:
                block.rows.append(_cells(line))
                block.lines.append(number)
        if is_empty:
            raise InputError(f"{path} has no sentences")


def _cells(line: str) -> list[str]:
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell]
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")


def laid_out(
    tokens: list[str], text: str | None, spaces: list[bool] | None
) -> tuple[str, list[Span]]:
    """A sentence's text and its tokens' places. `text` is used if it spells the tokens. Otherwise
    `spaces` says which have a space after them, and failing that their script does."""
    if text is not None and (spans := _places(tokens, text)):
        return text, spans
    if spaces is None:
        pairs = zip(tokens, [*tokens[1:], " "], strict=True)
        spaces = [not _UNSPACED.search(token[-1] + after[0]) for token, after in pairs]
    spans, parts, end = [], [], 0
    for token, space in zip(tokens, spaces, strict=True):
        spans.append((end, end + len(token)))
        parts.append(token + " " * space)
        end += len(parts[-1])
    return "".join(parts)[: spans[-1][1]], spans


def _places(tokens: list[str], text: str) -> list[Span] | None:
    spans, end = [], 0
    for token in tokens:
        while text[end : end + 1].isspace():
            end += 1
        if not text.startswith(token, end):
            return None
        spans.append((end, end := end + len(token)))
    return spans if end == len(text) else None
