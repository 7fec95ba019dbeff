"""A vector for each word, and the questions that they answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from fastml._base.estimator.parameters import check_count
from fastml._base.input.arrays import as_array, as_real, check_usable, row_and_column
from fastml._base.input.texts import as_list, as_text, as_word, check_several, is_one_word
from fastml._base.persistence import fields
from fastml._base.persistence.fields import State
from fastml._base.types import Array, Data, Floats
from fastml._errors import Row
from fastml.io import FilePath
from fastml.neighbors import NearestNeighbors
from fastml.words import _evaluation
from fastml.words._plot import plot
from fastml.words._tokens import known_words

# A word or a vector, or several.
type Terms = str | Array | Iterable[str | Array]
type Similar = list[tuple[str, float]]

_MAX_ONE_HOT = 16_384


class UnknownWordError(KeyError):
    """A word has no vector.

    Parameters
    ----------
    *args
        The word.

    Attributes
    ----------
    args : tuple
        The word, as its only member.

    Examples
    --------
    >>> try:
    ...     WordVectors(["tea"], [[1.0]])["milk"]
    ... except UnknownWordError as error:
    ...     print(error)
    the word 'milk' has no vector
    """

    def __str__(self) -> str:
        return f"the word {self.args[0]!r} has no vector"


class WordVectors:
    """Words and their vectors, searched exactly by cosine.

    `vectors[word]` is a word's vector, and `vectors[words]` a matrix. `len`, `in` and iteration go
    over the words. A query may give a word as text or as UTF-8 bytes; any other type is an error.

    Parameters
    ----------
    words : iterable of str
        Distinct words.
    matrix : array-like of shape (n_words, vector_size)
        A vector of finite numbers for each word. It is copied.

    Attributes
    ----------
    words : list of str
        The words, in the order of the rows.
    matrix : ndarray of shape (n_words, vector_size)
        The vectors, read-only. They are float32 unless the given type needs more precision.

    Examples
    --------
    >>> vectors = WordVectors(["tea", "coffee", "brick"], [[3, 4], [4, 3], [-4, -3]])
    >>> [(word, round(cosine, 2)) for word, cosine in vectors.most_similar("tea")]
    [('coffee', 0.96), ('brick', -0.96)]
    """

    def __init__(self, words: Iterable[str], matrix: Data) -> None:
        self.words = [str(word) if isinstance(word, str) else word for word in words]
        numbers = as_real(as_array(matrix, "matrix"), "matrix", row_and_column)
        if numbers.ndim != 2 or len(numbers) != len(self.words) or not numbers.size:
            raise ValueError(
                f"there are {len(self.words)} words, but the matrix has the shape {numbers.shape}"
            )
        if odd := [word for word in self.words if not isinstance(word, str)]:
            raise TypeError(f"words must be strings, not {odd[0]!r:.40}")
        self._rows = {word: row for row, word in enumerate(self.words)}
        if len(self._rows) < len(self.words):
            raise ValueError(
                f"the word {Counter(self.words).most_common(1)[0][0]!r} is given twice"
            )
        self.matrix: Array = np.array(numbers, np.result_type(numbers.dtype, np.float32), order="C")
        if (
            self.matrix.itemsize > 4
            or not np.isfinite([self.matrix.min(), self.matrix.max()]).all()
        ):
            check_usable(self.matrix, "matrix", lambda at: (f"the word {self.words[at[0]]!r}",))
        self.matrix.flags.writeable = False

    @classmethod
    def read(cls, path: FilePath, *, encoding: str = "utf-8") -> WordVectors:
        """Read word2vec's text or binary format, or GloVe's text.

        Parameters
        ----------
        path : str or path-like
            The file, which may be gzipped. Its contents show its format.
        encoding : str, default="utf-8"
            The encoding of the words.

        Returns
        -------
        WordVectors
            The file's words, with float32 vectors. A repeated word keeps its first vector.
        """
        from fastml.io import read_words

        return cls(*read_words(path, encoding))

    @classmethod
    def one_hot(cls, words: Iterable[str]) -> WordVectors:
        """Give each distinct word an axis, so that `embed` gives a text's word frequencies.

        Parameters
        ----------
        words : iterable of str
            The words, which may repeat. Up to 16,384 may be distinct.

        Returns
        -------
        WordVectors
            The distinct words in their first order, with the identity matrix.
        """
        distinct = _distinct_words(words)
        if len(distinct) > _MAX_ONE_HOT:
            raise ValueError(f"{len(distinct):,} words are beyond the limit of {_MAX_ONE_HOT:,}")
        return cls(distinct, np.eye(len(distinct), dtype=np.uint8))

    def write(self, path: FilePath, binary: bool | None = None, *, header: bool = True) -> None:
        """Write word2vec's format or, without the header, GloVe's. Both hold float32.

        Parameters
        ----------
        path : str or path-like
            The file to write. It is gzipped if its name ends in .gz.
        binary : bool or None, default=None
            Whether to write the binary format. None means so if the name ends in .bin or .bin.gz.
        header : bool, default=True
            Start with the numbers of words and of columns. A binary file always does.
        """
        from fastml.io import write_words

        write_words(path, self.words, self.matrix, binary, header)

    def save(self, path: FilePath) -> None:
        """Write a file for `fastml.load`, which keeps any word and any precision.

        Parameters
        ----------
        path : str or path-like
            The file to write. An existing one is replaced only once the new one is whole.
        """
        from fastml.io import write_model_file

        write_model_file(path, {"kind": "WordVectors", "parameters": {}, "state": self._state()})

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._rows or (
            type(word) is not str and as_word(word, "a word") in self._rows
        )

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """A word's vector, or a matrix for several."""
        if type(words) is not str and (type(words) is list or not is_one_word(words)):
            return self.matrix[list(map(self._row, as_list(words, "words")))]
        found: Array = self.matrix[self._row(words)]
        return found

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words x {self.matrix.shape[1]}>"

    def similarity(self, a: str, b: str) -> float:
        """Compute the cosine of two words' vectors.

        Parameters
        ----------
        a : str
            A word.
        b : str
            Another word.

        Returns
        -------
        float
            The cosine, from -1 to 1. It is 0 if either vector is zero.

        Raises
        ------
        UnknownWordError
            If a word has no vector.
        """
        return _cosine(self.matrix[self._row(a)], self.matrix[self._row(b)])

    def most_similar(self, positive: Terms, negative: Terms = (), topn: int = 10) -> Similar:
        """Find the words nearest to a sum of words or vectors.

        `most_similar(["king", "woman"], ["man"])` answers "man is to king as woman is to what?".

        Parameters
        ----------
        positive : str, vector or iterable of those
            The terms whose unit vectors are added.
        negative : str, vector or iterable of those, default=()
            The terms whose unit vectors are subtracted.
        topn : int, default=10
            The maximum number of words to return.

        Returns
        -------
        list of (str, float)
            Words and their cosines, nearest first, without the words asked about. A sum of zero
            gives none.

        Raises
        ------
        UnknownWordError
            If a word has no vector.
        """
        return self.most_similar_many([positive], [negative], topn)[0]

    def most_similar_many(
        self, positives: Sequence[Terms], negatives: Sequence[Terms] | None = None, topn: int = 10
    ) -> list[Similar]:
        """Answer many `most_similar` questions in one search.

        Parameters
        ----------
        positives : sequence
            For each question, the terms to add.
        negatives : sequence or None, default=None
            For each question, the terms to subtract. None subtracts nothing.
        topn : int, default=10
            The maximum number of words for each question.

        Returns
        -------
        list of lists of (str, float)
            What `most_similar` gives for each question.
        """
        if isinstance(positives, str | bytes):
            raise ValueError(f"positives must be a list of questions, not {positives!r:.40}")
        positives = as_list(positives, "positives")
        negatives = [()] * len(positives) if negatives is None else negatives
        if isinstance(negatives, str | bytes) or len(negatives) != len(positives):
            raise ValueError("positives and negatives must each have an entry for each question")
        questions = list(map(self._question, positives, negatives, strict=True))
        if not questions:
            return []
        k = min(check_count("topn", topn) + max(len(asked) for _, asked in questions), len(self))
        distances, found = self._search.kneighbors(np.array([query for query, _ in questions]), k)
        return [
            [
                (self.words[row], cosine)
                for row, cosine in zip(rows, cosines, strict=True)
                if row not in asked
            ][: topn if np.count_nonzero(query) else 0]
            for rows, cosines, (query, asked) in zip(
                found.tolist(), (1 - distances).tolist(), questions, strict=True
            )
        ]

    def embed(self, texts: Iterable[str | Iterable[str]]) -> Array:
        """Turn each text into the mean vector of its known words.

        Parameters
        ----------
        texts : iterable of str, or of iterables of str
            Each text is a string or its words. A string is split into words, which are also tried
            without capitals and punctuation. A missing text or word is an error.

        Returns
        -------
        ndarray of shape (n_texts, vector_size)
            The means, in which a word counts as often as it occurs. A text without a known word
            gives zeros.
        """
        check_several(texts, "texts")
        return self._means([self._rows_in(text, i) for i, text in enumerate(texts)])

    def text_similarity(self, a: str, b: str) -> float:
        """Compute the cosine of two texts' `embed` vectors.

        Parameters
        ----------
        a : str
            A text, which must have a known word.
        b : str
            Another such text.

        Returns
        -------
        float
            The cosine, from -1 to 1.
        """
        rows = [self._rows_in(a, "a"), self._rows_in(b, "b")]
        if not all(rows):
            raise ValueError(f"no word of {b if rows[0] else a!r:.60} has a vector")
        return _cosine(*self._means(rows))

    def evaluate_analogies(
        self, path: FilePath, restrict_vocab: int | None = 300_000
    ) -> _evaluation.AnalogyScores:
        """Score the vectors on analogies such as "man king woman queen", ignoring letter case.

        Parameters
        ----------
        path : str or path-like
            A text file with four words on each line. A line ": name" starts a section.
        restrict_vocab : int or None, default=300_000
            Use only this many of the first words, and skip lines with any other. None uses all.

        Returns
        -------
        AnalogyScores
            The accuracy, and counts in all and by section.
        """
        count = (
            len(self) if restrict_vocab is None else check_count("restrict_vocab", restrict_vocab)
        )
        some = self if count >= len(self) else WordVectors(self.words[:count], self.matrix[:count])
        return _evaluation.analogies(path, some.words, some.matrix, some._search)

    def evaluate_pairs(self, path: FilePath) -> _evaluation.PairScores:
        """Correlate the cosines of pairs of words with ratings of them, ignoring letter case.

        Parameters
        ----------
        path : str or path-like
            A table with two words and a number in each row. Rows with unknown words are skipped.

        Returns
        -------
        PairScores
            Spearman's and Pearson's correlations, and counts of the pairs.
        """
        return _evaluation.pairs(path, self.words, self.matrix)

    def plot(self, words: Iterable[str], ax: Any = None) -> Any:
        """Draw the words' directions on their two principal axes. This needs Matplotlib.

        Parameters
        ----------
        words : iterable of str
            The words to draw.
        ax : matplotlib.axes.Axes or None, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        words = _distinct_words([words] if is_one_word(words) else words)
        return plot(words, _evaluation.units(self[words]), ax)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words, self.matrix)

    @cached_property
    def _search(self) -> NearestNeighbors:
        return NearestNeighbors(metric="cosine").fit(self.matrix)

    def _row(self, word: Any) -> int:
        try:
            return self._rows[word]
        except KeyError, TypeError:
            pass
        if (text := as_word(word, "a word")) not in self._rows:
            raise UnknownWordError(text)
        return self._rows[text]

    def _rows_in(self, text: Any, place: int | str) -> list[int]:
        """The rows of a text's known words. `place` is its position, or its argument's name."""
        rows = self._rows
        if type(text) is not list and not isinstance(text, str):
            is_plain = type(text) is tuple or (type(text) is np.ndarray and text.ndim == 1)
            text = list(text) if is_plain else as_text(text, *_subject(place))
        words = known_words(text, rows) if isinstance(text, str) else text
        try:
            "".join(words)  # the fastest check that all are strings
        except TypeError:
            words = [as_word(word, "a word of ", *_subject(place)) for word in words]
        return [row for row in map(rows.get, words) if row is not None]

    def _means(self, rows: list[list[int]]) -> Array:
        means = np.zeros((len(rows), self.matrix.shape[1]), self.matrix.dtype)
        for mean, some in zip(means, rows, strict=True):
            if some:
                mean[:] = self.matrix[some].sum(axis=0, dtype=float) / len(some)
        return means

    def _question(self, positive: Terms, negative: Terms) -> tuple[Floats, set[int]]:
        """The query, and the rows of its words."""
        query, asked, count = np.zeros(self.matrix.shape[1]), set(), 0
        for sign, terms in [(1, positive), (-1, negative)]:
            for term in _listed(terms):
                if type(term) is str or is_one_word(term):
                    asked.add(row := self._row(term))
                    vector = self.matrix[row]
                else:
                    vector = np.asarray(term)
                if vector.shape != query.shape:
                    raise ValueError(
                        f"a term must be a word or {len(query)} numbers, not {term!r:.40}"
                    )
                query += sign * _evaluation.units(vector)
                count += 1
        if not count:
            raise ValueError("most_similar needs a word or a vector")
        return query, asked

    def _state(self) -> State:
        return {"words": self.words, "matrix": self.matrix}

    @classmethod
    def _restored(cls, parameters: State, state: State) -> WordVectors:
        return cls(fields.field(state, "words", list), fields.field(state, "matrix", np.ndarray))


def _subject(place: int | str) -> tuple[object, ...]:
    return (Row(place), " of texts") if isinstance(place, int) else (f"the text {place}",)


def _distinct_words(words: Any) -> list[str]:
    return list(dict.fromkeys(as_word(word, "a word") for word in as_list(words, "words")))


def _listed(terms: Any) -> list[Any]:
    """The terms of one side of a question. A sequence of numbers is one vector."""
    if type(terms) is str:
        return [terms]
    if type(terms) is not tuple and type(terms) is not list:
        if isinstance(terms, np.ndarray) and terms.dtype.kind == "f":
            return [terms] if terms.ndim == 1 and len(terms) else list(terms)
        if isinstance(terms, int | np.integer):
            raise TypeError(
                f"positive and negative take words or vectors, not {terms}: is it topn?"
            )
        terms = [terms] if is_one_word(terms) else as_list(terms, "positive or negative")
    several = list(terms)
    return [several] if several and isinstance(several[0], Real) else several


def _cosine(a: Array, b: Array) -> float:
    return float(np.clip(_evaluation.units(a) @ _evaluation.units(b), -1, 1))
