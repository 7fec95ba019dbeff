"""From a treebank to a pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from fastml._base.types import Array
from fastml._kernels import text as kernels
from fastml.text._characters import Alphabet
from fastml.text._contractions import commonest_readings, unspelt_forms
from fastml.text._corpus import Corpus, spans_of
from fastml.text._dictionary import WordList
from fastml.text._entities import EntitySentence
from fastml.text._labels import Labels, numbered
from fastml.text._pipeline import Pipeline
from fastml.text._treebank import GoldSentence


class Settings(NamedTuple):
    epochs: int
    members: int  # perceptrons whose mean is the model
    margin: int
    dropout: int  # in 256ths
    cells_per_word: int  # the table's size, for each word of the treebank
    share: float  # of the time, for the progress bar


SETTINGS = {
    "words": Settings(12, 2, 80, 32, 32, 0.1),
    "tags": Settings(10, 4, 30, 32, 128, 0.1),
    "retags": Settings(9, 4, 30, 32, 128, 0.1),
    "entities": Settings(12, 4, 40, 96, 32, 0.05),
    "arcs": Settings(7, 4, 0, 72, 64, 0.6),
    "relations": Settings(8, 2, 40, 32, 40, 0.05),
}
# The epochs above suit so many words. A larger treebank needs fewer, and a smaller one more.
_USUAL_WORDS, _MIN_EPOCHS, _MAX_EPOCHS = 100_000, 4, 20
MAX_CELLS = 2**25
_MAX_ENTITY_TYPES = (kernels.MAX_LABELS - 1) // 4


@dataclass
class Trainers:
    """Makes each task's trainer, and reports the steps taken and the share done."""

    dictionary: WordList
    seed: int
    threads: int
    report: Callable[[int, float], None]
    _share_done: float = 0

    def make(self, task: str, n_labels: int, corpus: Corpus) -> kernels.Trainer:
        epochs, members, margin, dropout, cells_per_word, share = SETTINGS[task]
        if (n_sentences := len(corpus.sentences)) > kernels.MAX_STEPS:
            raise ValueError(f"{n_sentences:,} sentences exceed the limit of {kernels.MAX_STEPS:,}")
        epochs = max(round(epochs * (_USUAL_WORDS / len(corpus.words)) ** 0.5), _MIN_EPOCHS)
        epochs = min(epochs, _MAX_EPOCHS, kernels.MAX_STEPS // n_sentences)
        # A row's width is a power of two. A small treebank gets more rows than its cells allow.
        cells = min(cells_per_word * len(corpus.words), MAX_CELLS)
        width = max(1 << (n_labels - 1).bit_length(), 4)
        rows = max(cells // width, 8 * min(len(corpus.words), 4096))
        start, reported = self._share_done, 0
        self._share_done += share

        def report(steps: int) -> None:
            nonlocal reported
            self.report(steps - reported, start + share * steps / (epochs * members * n_sentences))
            reported = steps

        settings = epochs, margin, dropout, members, self.seed, self.threads
        return kernels.Trainer(self.dictionary.index, n_labels, rows, *settings, report)


def train(
    treebank: list[GoldSentence],
    entities: list[EntitySentence],
    alphabet: Alphabet,
    trainers: Trainers,
) -> Pipeline:
    entity_types = sorted({kind for sentence in entities for kind, _ in sentence.entities})
    if entities and not 0 < len(entity_types) <= _MAX_ENTITY_TYPES:
        raise ValueError(
            f"the entity file has {len(entity_types):,} types of entity, not from 1 to "
            f"{_MAX_ENTITY_TYPES}"
        )
    pairs = [pair for each in treebank for pair in zip(each.upos, each.xpos, strict=True)]
    tag_names, gold_tags = numbered(pairs, lambda pair: (pair[0], "_"), "universal tags")
    upos, xpos = map(list, zip(*tag_names, strict=True))
    labels, tables = Labels(upos, xpos, entity_types, []), {}

    spelt, pieces = _corpus_of(treebank, alphabet)
    tokens = Corpus(spelt.characters, spelt.words, pieces)
    tables["words"], habits = trainers.make("words", 4, tokens).segmenter(tokens)

    corpus = spelt.respelt(unspelt_forms(treebank), alphabet)
    tables["tags"], tags = trainers.make("tags", len(upos), corpus).tagger(corpus, gold_tags, None)
    first_look = tags, labels.upos_numbers
    trainer = trainers.make("retags", len(upos), corpus)
    tables["retags"], tags = trainer.tagger(corpus, gold_tags, first_look)

    pipeline = Pipeline(alphabet, trainers.dictionary, habits, {}, labels, tables)
    if entities:
        own_tags = np.split(tags, np.cumsum([len(each.forms) for each in treebank])[:-1])
        known = dict(zip((tuple(each.forms) for each in treebank), own_tags, strict=True))
        tables = tables | {"entities": _train_entities(entities, known, pipeline, trainers)}
    relations, tree_tables = _train_trees(treebank, corpus, (tags, labels.upos_numbers), trainers)
    return replace(
        pipeline,
        contractions=commonest_readings(treebank),
        labels=replace(labels, relations=relations),
        tables=tables | tree_tables,
    )


def _corpus_of(
    sentences: Sequence[GoldSentence | EntitySentence], alphabet: Alphabet
) -> tuple[Corpus, Array]:
    """The sentences as one text, and spans of it that hold two each, from which the segmenter
    learns what lies between sentences."""
    texts, counts = [each.text for each in sentences], [len(each.spans) for each in sentences]
    gap = " " if sum(text.count(" ") for text in texts) > sum(counts) / 10 else ""
    places = spans_of(list(map(len, texts)), len(gap))
    words = np.array(list(chain.from_iterable(each.spans for each in sentences)))
    words += places[:, :1].repeat(counts, axis=0)
    limit = kernels.MAX_SENTENCE_WORDS
    lengths = [min(count - first, limit) for count in counts for first in range(0, count, limit)]
    lasts = np.minimum(np.arange(1, len(texts) + 1, 2), len(texts) - 1)
    pieces = np.column_stack([places[::2, 0], places[lasts, 1]])
    return Corpus(alphabet.encode(gap.join(texts)), words, spans_of(lengths)), pieces


def _train_trees(
    treebank: list[GoldSentence], corpus: Corpus, tags: tuple[Array, Array], trainers: Trainers
) -> tuple[list[str], dict[str, kernels.Table]]:
    """The relations' names, and the two tables. A treebank without trees gives none."""
    limit = kernels.MAX_SENTENCE_WORDS
    trees = [each.heads if len(each.forms) <= limit else None for each in treebank]
    has_tree = [tree is not None for tree in trees]
    pairs = zip(trees, treebank, strict=True)
    heads = np.array([head for tree, each in pairs for head in tree or [0] * len(each.forms)])
    if not heads.any():
        return [], {}
    given = np.array([name for each in treebank for name in each.relations], object)[heads > 0]
    relations = np.zeros(len(heads), np.int32)
    names, relations[heads > 0] = numbered(
        list(given), lambda name: name.partition(":")[0], "relations"
    )
    corpus = corpus._replace(sentences=spans_of([len(each.forms) for each in treebank])[has_tree])
    return names, {
        "arcs": trainers.make("arcs", 3, corpus).arcs(corpus, tags, heads - 1),
        "relations": trainers.make("relations", len(names), corpus).relations(
            corpus, tags, heads - 1, relations
        ),
    }


def _train_entities(
    sentences: list[EntitySentence],
    jackknifed: dict[tuple[str, ...], Array],
    pipeline: Pipeline,
    trainers: Trainers,
) -> kernels.Table:
    """A sentence of the treebank takes its `jackknifed` tags, and any other is tagged now."""
    if all(end - start == 1 for each in sentences for start, end in each.spans):
        sentences = [_resegmented(each, pipeline) for each in sentences]
    corpus, _ = _corpus_of(sentences, pipeline.alphabet)
    tags = pipeline.annotate(corpus, False, trainers.threads)[0]
    gold, first = np.zeros(len(tags), np.int32), 0
    types = pipeline.labels.entity_types
    for sentence in sentences:
        if (known := jackknifed.get(tuple(sentence.forms))) is not None:
            tags[first : first + len(known)] = known
        starts = [start for start, _ in sentence.spans]
        for kind, span in sentence.entities:
            begin, end = first + np.searchsorted(starts, span)
            gold[begin:end] = 2 + 2 * types.index(kind)
            gold[begin : min(begin + 1, end)] -= 1
        first += len(starts)
    trainer = trainers.make("entities", 1 + 4 * len(types), corpus)
    return trainer.entities(corpus, (tags, pipeline.labels.upos_numbers), gold)


def _resegmented(sentence: EntitySentence, pipeline: Pipeline) -> EntitySentence:
    """A file may tag each character. The model's words take their place, cut at entities' edges."""
    words = pipeline.segment([sentence.text], False, 1).corpus.words.tolist()
    edges = {edge for _, span in sentence.entities for edge in span}
    spans = [
        part
        for start, end in words
        for part in pairwise([start, *(at for at in range(start + 1, end) if at in edges), end])
    ]
    return replace(sentence, spans=spans or sentence.spans)
