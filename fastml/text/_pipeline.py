"""A trained analyser, and the way from texts to sentences."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fastml._base.types import Array
from fastml._kernels import text as kernels
from fastml.text._characters import Alphabet
from fastml.text._corpus import Corpus, spans_of
from fastml.text._dictionary import WordList
from fastml.text._labels import Labels
from fastml.text._sentence import Sentence


@dataclass(frozen=True)
class Segmented:
    """Texts joined by line feeds, with their words. `forms` has those that the text does not
    spell, by number."""

    text: str
    documents: Array
    corpus: Corpus
    forms: dict[int, str]

    def words(self) -> list[list[str]]:
        """Each text's words."""
        starts, ends = self.corpus.words.T
        words = [self.text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        for number, form in self.forms.items():
            words[number] = form
        return self.by_document(words, starts)

    def by_document[Item](self, items: list[Item], starts: Array) -> list[list[Item]]:
        if len(self.documents) == 1:
            return [items]
        firsts = np.searchsorted(starts, self.documents[:, 0]).tolist()
        return [items[first:end] for first, end in pairwise([*firsts, len(items)])]


@dataclass(frozen=True)
class Pipeline:
    """`tables` has the weights of each task that was learnt. `contractions` gives the words of a
    token that does not spell them, as "de" and "le" for "du"."""

    alphabet: Alphabet
    dictionary: WordList
    habits: Array
    contractions: dict[str, list[str]]
    labels: Labels
    tables: dict[str, kernels.Table]
    user_words: tuple[str, ...] = ()

    @cached_property
    def _user_list(self) -> WordList:
        return WordList.of(self.user_words, self.alphabet)

    def segment(self, texts: list[str], splits: bool, threads: int) -> Segmented:
        text = "\n".join(texts)
        characters = self.alphabet.encode(text)
        is_one = len(texts) == 1
        documents = np.array([[0, len(text)]]) if is_one else spans_of(list(map(len, texts)), 1)
        lists = self.dictionary.index, self._user_list.index
        words, sentences = kernels.segment(
            characters, documents, *lists, self.tables["words"], self.habits, splits, threads
        )
        segmented = Segmented(text, documents, Corpus(characters, words, sentences), {})
        return self._expanded(segmented) if self.contractions else segmented

    def annotate(self, corpus: Corpus, parses: bool, threads: int) -> Array:
        """A row of tags, one of entities, one of heads and one of relations. -1 is no value."""
        tables, upos = self.tables, self.labels.upos_numbers
        taggers = tables["tags"], tables["retags"], tables.get("entities")
        parsers = tables.get("arcs") if parses else None, tables.get("relations")
        return kernels.annotate(corpus, self.dictionary.index, upos, *taggers, *parsers, threads)

    def analyze(
        self, texts: list[str], splits: bool, parses: bool, threads: int, offset: int | None = None
    ) -> list[list[Sentence]]:
        """With `offset`, the texts are the lines of one text, which starts there."""
        found = self.segment(texts, splits, threads)
        corpus = found.corpus
        annotations = self.annotate(corpus.respelt(found.forms, self.alphabet), parses, threads)
        cells = np.concatenate([corpus.words.T, annotations])
        starts = corpus.words[corpus.sentences[:, 0], 0]
        bounds = zip(corpus.sentences.tolist(), starts.tolist(), strict=True)
        sentences = []
        for (first, last), start in bounds:
            forms = _forms_between(found.forms, first, last) if found.forms else None
            text = found.text[start : cells[1, last - 1]]
            sentences.append(Sentence(text, cells[:, first:last], self.labels, forms))
        # The sentences see these changes, since their cells are views.
        if offset is not None:
            cells[:2] += offset
        elif len(texts) > 1:
            firsts = found.documents[:, 0]
            cells[:2] -= firsts[np.searchsorted(firsts, cells[0], "right") - 1]
        return found.by_document(sentences, starts)

    def _expanded(self, found: Segmented) -> Segmented:
        characters, tokens, sentences = found.corpus
        counts, added = np.ones(len(tokens), np.int64), 0
        forms: dict[int, str] = {}
        own = set(map(str.lower, self.user_words))
        for i, (start, end) in enumerate(tokens.tolist()):
            token = found.text[start:end]
            if (parts := self.contractions.get(token.lower())) and token.lower() not in own:
                first = parts[0].capitalize() if token[0].isupper() else parts[0]
                forms.update(enumerate([first, *parts[1:]], i + added))
                counts[i], added = len(parts), added + len(parts) - 1
        firsts = np.concatenate([[0], np.cumsum(counts)])
        corpus = Corpus(characters, tokens.repeat(counts, axis=0), firsts[sentences])
        return Segmented(found.text, found.documents, corpus, forms)


def _forms_between(forms: dict[int, str], first: int, last: int) -> dict[int, str]:
    return {i - first: forms[i] for i in range(first, last) if i in forms}
