"""An analysed sentence, and its written forms."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, repeat
from typing import Any, NamedTuple, overload

from fastml._base.types import Array
from fastml.text import _drawing
from fastml.text._entities import entities_of
from fastml.text._labels import Labels


class Word(NamedTuple):
    """A word of an analysed sentence.

    Attributes
    ----------
    text : str
        The word. It is `given[start:end]`, except inside a contraction such as French "du".
    start, end : int
        Its offsets in the string that was analysed. The words of a contraction share them.
    upos : str
        Its universal part of speech, such as "NOUN".
    xpos : str or None
        Its part of speech in the treebank's own tags, if it has any.
    entity : str or None
        "O" outside a name, "B-PER" at a person's first word, "I-PER" after it, and so on. None if
        the model has learnt no entities.
    head : int or None
        The word that it depends on, counted from 1 in its sentence. The root has 0. None if the
        sentence was not parsed.
    relation : str or None
        How it depends on its head, such as "nsubj".
    """

    text: str
    start: int
    end: int
    upos: str
    xpos: str | None
    entity: str | None
    head: int | None
    relation: str | None


class Entity(NamedTuple):
    """A name in an analysed sentence.

    Attributes
    ----------
    text : str
        The name.
    type : str
        What it names, such as "PER", "LOC" or "ORG".
    start, end : int
        Its offsets in the string that was analysed.
    """

    text: str
    type: str
    start: int
    end: int


class Sentence(Sequence[Word]):
    """A sequence of `Word`, as `Analyzer.analyze` returns it.

    Attributes
    ----------
    text : str
        The sentence, from its first word to its last.
    """

    # The cells have a row for each of start, end, tag, entity, head and relation, and a column for
    # each word. They take far less memory than words, which are made when first asked for.
    def __init__(
        self, text: str, cells: Array, labels: Labels, forms: dict[int, str] | None
    ) -> None:
        self.text, self._cells, self._labels, self._forms = text, cells, labels, forms

    @property
    def start(self) -> int:
        """The offset of the sentence's first character in the string that was analysed."""
        return int(self._cells[0, 0])

    @property
    def end(self) -> int:
        """The offset just after the sentence's last character."""
        return int(self._cells[1, -1])

    @property
    def entities(self) -> list[Entity]:
        """The names in the sentence, each an `Entity`."""
        first, tags = self.start, (word.entity or "O" for word in self)
        return [
            Entity(self.text[start - first : end - first], kind, start, end)
            for kind, (start, end) in entities_of(tags, (word[1:3] for word in self))
        ]

    def to_conllu(self) -> str:
        """Write the sentence as CoNLL-U.

        Returns
        -------
        str
            Its lines, and a blank one. The last column has offsets as `TokenRange`, and any
            entity as `NER`.
        """
        lines, first = [], self.start
        text: list[str] = []
        tokens = [list(group) for _, group in groupby(enumerate(self, 1), lambda p: p[1].start)]
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            number, word = token[0]
            form = self.text[word.start - first : word.end - first]
            is_joined = following is not None and following[0][1].start == word.end
            text += form, "" if is_joined else " "
            notes = ["SpaceAfter=No"] * is_joined + [f"TokenRange={word.start}:{word.end}"]
            if len(token) > 1:
                lines.append(
                    "\t".join([f"{number}-{token[-1][0]}", form, *"_" * 7, "|".join(notes)])
                )
                notes = []
            lines += (_conllu_line(number, word, notes) for number, word in token)
        return "\n".join([f"# text = {''.join(text[:-1])}", *lines, "\n"])

    def to_json(self) -> str:
        """Write the sentence as one line of JSON.

        Returns
        -------
        str
            An object with `text`, `start`, `end`, `words` and `entities`.
        """
        words, entities = ([each._asdict() for each in part] for part in (self, self.entities))
        fields = {"text": self.text, "start": self.start, "end": self.end}
        return json.dumps(fields | {"words": words, "entities": entities}, ensure_ascii=False)

    def to_tree(self) -> str:
        """Draw the dependency tree in text, for a terminal.

        Returns
        -------
        str
            A line for each word, with arcs at the left.
        """
        return _drawing.text_tree(self._parsed())

    def plot(self, ax: Any = None) -> Any:
        """Draw the dependency tree as arcs above the words. It needs the `plot` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or None, default=None
            Where to draw. None makes a figure of the right size.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return _drawing.plot_tree(self._parsed(), ax)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | Sequence[Word]:
        return self._words[index]

    def __iter__(self) -> Iterator[Word]:
        return iter(self._words)

    def __len__(self) -> int:
        return int(self._cells.shape[1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and (self.text, *self) == (other.text, *other)

    def __hash__(self) -> int:
        return hash(self._words)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"

    def _parsed(self) -> list[_drawing.Node]:
        if self[0].head is None:
            raise ValueError("the sentence was not parsed, so it has no tree to draw")
        return [
            _drawing.Node(
                word.text, word.upos, word.entity or "O", word.head or 0, word.relation or ""
            )
            for word in self
        ]

    @cached_property
    def _words(self) -> tuple[Word, ...]:
        starts, ends, tags, entities, heads, relations = self._cells.tolist()
        text, first, names = self.text, starts[0], self._labels.names
        forms = [text[start - first : end - first] for start, end in zip(starts, ends, strict=True)]
        for number, form in (self._forms or {}).items():
            forms[number] = form
        columns = [
            *(forms, starts, ends),
            *(map(names.upos, tags), map(names.xpos, tags), map(names.entity, entities)),
            *((heads, map(names.relation, relations)) if heads[0] >= 0 else [repeat(None)] * 2),
        ]
        # Word's own constructor is written in Python, and is slower.
        return tuple(map(tuple.__new__, repeat(Word), zip(*columns, strict=False)))


def _conllu_line(number: int, word: Word, notes: list[str]) -> str:
    if word.entity not in (None, "O"):
        notes = [f"NER={word.entity}", *notes]
    head = "_" if word.head is None else word.head
    tags, arc = f"{word.upos}\t{word.xpos or '_'}", f"{head}\t{word.relation or '_'}"
    return f"{number}\t{word.text}\t_\t{tags}\t_\t{arc}\t_\t{'|'.join(notes) or '_'}"
