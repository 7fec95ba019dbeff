from collections.abc import Callable, Sequence

from fastml._base.types import Array

# Characters, words as spans of them, and sentences as spans of words.
type Corpus = tuple[Array, Array, Array]
# Each word's tag, and each tag's universal tag.
type Tags = tuple[Array, Array]

MAX_LABELS: int
MAX_SENTENCE_WORDS: int
MAX_STEPS: int
N_HABITS: int

class Dictionary:
    def __init__(self, words: Array, entries: Array, /) -> None:
        """Each word's code points end in a line feed. Each entry is a tag and a rarity."""

class Table:
    """One task's weights: a column for each label, and rows as in cpp/text/perceptron.h."""

    def __init__(self, weights: Array, /) -> None: ...
    @property
    def n_labels(self) -> int: ...
    def weights(self) -> Array: ...

class Trainer:
    """See cpp/text/training.h. `report` is called now and then with the steps taken."""

    def __init__(
        self,
        dictionary: Dictionary,
        labels: int,
        rows: int,
        epochs: int,
        margin: int,
        dropout: int,
        members: int,
        seed: int,
        threads: int,
        report: Callable[[int], object],
    ) -> None: ...
    def segmenter(self, corpus: Corpus, /) -> tuple[Table, Array]:
        """The weights and the habits. Here the corpus's sentences are spans of characters."""

    def tagger(self, corpus: Corpus, gold: Array, first: Tags | None, /) -> tuple[Table, Array]:
        """The weights and the jackknifed tags."""

    def entities(self, corpus: Corpus, tags: Tags, gold: Array, /) -> Table: ...
    def arcs(self, corpus: Corpus, tags: Tags, heads: Array, /) -> Table: ...
    def relations(self, corpus: Corpus, tags: Tags, heads: Array, gold: Array, /) -> Table: ...

class Words:
    """One sentence's features, for the reference."""

    def __init__(
        self, corpus: Corpus, dictionary: Dictionary, tags: Tags | None, sentence: int, /
    ) -> None: ...
    def tagger_features(self, is_second_look: bool, /) -> list[list[int]]: ...
    def parser_features(self, actions: Sequence[int], /) -> list[int]: ...

def segment(
    characters: Array,
    documents: Array,
    dictionary: Dictionary,
    user_words: Dictionary,
    table: Table,
    habits: Array,
    splits: bool,
    threads: int,
    /,
) -> tuple[Array, Array]:
    """A corpus's words and sentences."""

def annotate(
    corpus: Corpus,
    dictionary: Dictionary,
    upos: Array,
    tags: Table,
    retags: Table,
    entities: Table | None,
    arcs: Table | None,
    relations: Table | None,
    threads: int,
    /,
) -> Array:
    """A row each of the words' tags, entities, heads and relations."""
