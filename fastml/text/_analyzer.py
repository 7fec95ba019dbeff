"""The public analyser."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Self, overload

from fastml._base.estimator.model import Model
from fastml._base.estimator.parameters import seed_of
from fastml._base.input.texts import as_strings
from fastml._base.persistence.fields import State
from fastml._base.progress import Progress, reporting
from fastml._base.runtime import thread_count
from fastml.io import FilePath
from fastml.text import _saving
from fastml.text._blocks import Paths
from fastml.text._dictionary import dictionary_for
from fastml.text._entities import read_entities
from fastml.text._evaluation import entity_score, treebank_scores
from fastml.text._pipeline import Pipeline
from fastml.text._sentence import Sentence
from fastml.text._streaming import sentences_of_file
from fastml.text._training import Trainers, train
from fastml.text._treebank import read_treebank


class Analyzer(Model[Pipeline]):
    """Finds a text's sentences, words, parts of speech, names and dependency trees.

    It learns any language from a treebank, with an averaged perceptron for each task.

    Parameters
    ----------
    dictionary : str, path-like or None, default="auto"
        Known words, which help most in a language without spaces. "auto" takes the `zh` extra's
        for a Chinese treebank, warns if that is not installed, and takes none for other languages.
        A file has a word on each line, then perhaps its count, then perhaps its part of speech.
        The fitted model holds the dictionary.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the order of the sentences in training. None means 0.
    n_jobs : int or None, default=None
        The number of threads. None and -1 mean every usable core, -2 all but one, and so on.
        It changes no result.

    Examples
    --------
    >>> analyzer = Analyzer().fit("zh_gsdsimp-ud-train.conllu")  # doctest: +SKIP
    >>> analyzer.segment("他在北京工作。")  # doctest: +SKIP
    ['他', '在', '北京', '工作', '。']
    """

    def __init__(
        self,
        dictionary: FilePath | None = "auto",
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.dictionary, self.random_state, self.n_jobs = dictionary, random_state, n_jobs

    def fit(
        self,
        treebank: Paths,
        entities: Paths | None = None,
        *,
        encoding: str = "utf-8",
        progress: Progress = None,
    ) -> Self:
        """Learn from a treebank. Words that `add_words` gave are forgotten.

        Parameters
        ----------
        treebank : path or list of paths
            CoNLL-U files, which may be gzipped. Without heads, they teach only words and tags.
        entities : path, list of paths or None, default=None
            IOB2 files of names. Their sentences need not be the treebank's.
        encoding : str, default="utf-8"
            Of all the files.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of sentences read so far, which
            counts every pass.

        Returns
        -------
        self
            The fitted analyser.

        Raises
        ------
        InputError
            If a file is malformed. It names the line.
        """
        if not isinstance(self.dictionary, str | os.PathLike | None):
            raise ValueError(
                f"dictionary must be 'auto', None or a path, not {self.dictionary!r:.60}"
            )
        seed, threads = seed_of(self.random_state), thread_count(self.n_jobs)
        sentences = read_treebank(treebank, encoding)
        named = [] if entities is None else read_entities(entities, encoding)
        dictionary, alphabet = dictionary_for(self.dictionary, sentences, encoding)
        with reporting(progress, "sentences") as report:
            pipeline = train(
                sentences, named, alphabet, Trainers(dictionary, seed, threads, report)
            )
            report(0, 1)
        self._fitted = pipeline
        return self

    @overload
    def analyze(self, text: str, *, split: bool = ..., parse: bool = ...) -> list[Sentence]: ...  # type: ignore[overload-overlap]
    @overload
    def analyze(
        self, text: Iterable[str], *, split: bool = ..., parse: bool = ...
    ) -> list[list[Sentence]]: ...
    def analyze(
        self, text: str | Iterable[str], *, split: bool = True, parse: bool = True
    ) -> list[Sentence] | list[list[Sentence]]:
        """Find the sentences of a text, and analyse their words.

        Parameters
        ----------
        text : str or iterable of str
            One text or several. Several in one call are faster than one call each.
        split : bool, default=True
            Find where sentences end. False takes each text as one sentence. Either way, a sentence
            ends after at most 500 words.
        parse : bool, default=True
            Find the dependency trees, which take most of the time.

        Returns
        -------
        list of Sentence
            The text's sentences. For several texts, a list of such lists.
        """
        found = self._snapshot().analyze(
            as_strings(text, "text"), bool(split), parse, self._threads()
        )
        return found[0] if isinstance(text, str) else found

    def analyze_file(
        self,
        path: FilePath,
        *,
        split: bool = True,
        parse: bool = True,
        encoding: str = "utf-8",
        progress: Progress = None,
    ) -> Iterator[Sentence]:
        """Analyse a text file of any size, a block at a time.

        Parameters
        ----------
        path : str or path-like
            The file, which may be gzipped. "-" is standard input.
        split : bool, default=True
            Find where sentences end. False takes each line as one sentence.
        parse : bool, default=True
            Find the dependency trees.
        encoding : str, default="utf-8"
            Of the file.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of characters done.

        Returns
        -------
        iterator of Sentence
            Offsets count characters as `open(path).read()` does, where a line's end is one.
        """
        options = bool(split), parse, self._threads()
        return sentences_of_file(self._snapshot(), path, encoding, *options, progress)

    @overload
    def segment(self, text: str) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def segment(self, text: Iterable[str]) -> list[list[str]]: ...
    def segment(self, text: str | Iterable[str]) -> list[str] | list[list[str]]:
        """Find only the words. This method can be `Word2Vec`'s tokenizer.

        Parameters
        ----------
        text : str or iterable of str
            One text or several.

        Returns
        -------
        list of str
            The words and punctuation marks. For several texts, a list of such lists.
        """
        words = self._snapshot().segment(as_strings(text, "text"), False, self._threads()).words()
        return words[0] if isinstance(text, str) else words

    def add_words(self, words: Iterable[str]) -> Self:
        """Keep each of these whole, as one word, wherever it appears. `save` keeps them.

        Letter case and character width are ignored. Where two overlap, the one that starts first
        wins, and then the longer. None matches inside a longer run of letters, as "cat" would in
        "catalogue".

        Parameters
        ----------
        words : iterable of str
            The words. One may have spaces in it.

        Returns
        -------
        self
            The analyser itself.
        """
        added = [" ".join(word.split()) for word in as_strings(words, "word")]
        if not all(added):
            raise ValueError(f"word {added.index('')} is blank")

        def with_words(_: Pipeline | None) -> Pipeline:
            pipeline = self._snapshot()
            return replace(
                pipeline, user_words=tuple(dict.fromkeys([*pipeline.user_words, *added]))
            )

        return self._update(with_words)

    def evaluate(
        self, treebank: Paths, entities: Paths | None = None, *, encoding: str = "utf-8"
    ) -> dict[str, float]:
        """Analyse the raw text of each sentence of a treebank, and score the result.

        Parameters
        ----------
        treebank : path or list of paths
            CoNLL-U files that the model has not learnt from.
        entities : path, list of paths or None, default=None
            IOB2 files of names.
        encoding : str, default="utf-8"
            Of all the files.

        Returns
        -------
        dict
            F1 from 0 to 100, as in the CoNLL 2018 shared task: "words", "upos", "xpos" and, where
            there are trees, "uas" and "las". For "entities", the span and type must be exact.
        """
        pipeline, threads = self._snapshot(), self._threads()
        gold = read_treebank(treebank, encoding)
        scores = treebank_scores(
            gold, pipeline.analyze([s.text for s in gold], False, True, threads)
        )
        if "arcs" not in pipeline.tables:
            scores = {name: scores[name] for name in ("words", "upos", "xpos")}
        if entities is not None:
            if "entities" not in pipeline.tables:
                raise ValueError("the model has learnt no entities, so they cannot be scored")
            named = read_entities(entities, encoding)
            found = pipeline.analyze([each.text for each in named], False, False, threads)
            scores["entities"] = entity_score(named, found)
        return scores

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> State:
        return vars(self) | {"_fitted": self._fitted and self._state(self._fitted)}

    def __setstate__(self, state: State) -> None:
        vars(self).update(state, _fitted=state["_fitted"] and self._restore(state["_fitted"]))

    def _threads(self) -> int:
        return thread_count(self.n_jobs)

    def _plain_parameters(self, fitted: Pipeline) -> State:
        return self.get_params() | {"dictionary": self.dictionary and os.fspath(self.dictionary)}

    def _state(self, fitted: Pipeline) -> State:
        return _saving.state_of(fitted)

    def _restore(self, state: State) -> Pipeline:
        return _saving.restore(state)
