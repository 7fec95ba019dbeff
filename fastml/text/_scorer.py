"""How naturally a sentence reads, by a pretrained language model."""

import math
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, overload

from fastml._base.estimator.parameters import check_limit
from fastml._base.input.texts import as_strings
from fastml._base.progress import Progress, reporting
from fastml.io import FilePath
from fastml.text._characters import HAN
from fastml.text._language_model import LanguageModel

CHINESE_MODEL, OTHER_MODEL = "google-bert/bert-base-chinese", "distilbert/distilgpt2"
_HAN, _OTHER_WORD = re.compile(f"[{HAN}]"), re.compile(rf"[^\W\d_{HAN}]+")


class SentenceScore(NamedTuple):
    """What a language model makes of a sentence.

    Attributes
    ----------
    perplexity : float
        exp of minus the mean log probability. Lower reads more naturally. It is NaN for a sentence
        without tokens.
    log_probability : float
        The sum over the tokens. For a masked model it is a pseudo-log-likelihood.
    tokens : list of str
        The model's tokens, as the sentence spells them.
    spans : list of tuple of int
        Each token's start and end in the sentence.
    log_probabilities : list of float
        Each token's natural logarithm of its probability. Low ones show where a sentence is odd.
    model : str
        The model's name. The scores of two models cannot be compared.
    """

    perplexity: float
    log_probability: float
    tokens: list[str]
    spans: list[tuple[int, int]]
    log_probabilities: list[float]
    model: str


class SentenceScorer:
    """Scores sentences with a masked or causal language model. It needs the `score` extra.

    A causal model predicts each token from those before it. A masked one predicts each from both
    sides, in a copy of the sentence where it is hidden, and so is far slower.

    Parameters
    ----------
    model : str, path-like or None, default=None
        A model's name on the Hugging Face Hub, or its folder. None takes
        "google-bert/bert-base-chinese" for each sentence that is mostly Chinese, and
        "distilbert/distilgpt2", which knows English, for the others. A model is loaded at its
        first use, and none of its own code is run.
    window : int or None, default=None
        The most tokens that the model reads at once. A longer text is scored in windows that
        overlap by half. None means 128 for a masked model and 1,024 for a causal one. The model's
        own limit also holds.

    Examples
    --------
    >>> scorer = SentenceScorer()
    >>> good, bad = scorer.score(["The cat sat down.", "The sat cat down."])  # doctest: +SKIP
    >>> good.perplexity < bad.perplexity  # doctest: +SKIP
    True
    """

    def __init__(self, model: FilePath | None = None, *, window: int | None = None) -> None:
        self.model, self.window = model, window
        self._loaded: dict[str, LanguageModel] = {}
        self._lock = threading.Lock()

    @overload
    def score(self, sentences: str, *, progress: Progress = ...) -> SentenceScore: ...  # type: ignore[overload-overlap]
    @overload
    def score(
        self, sentences: Iterable[str], *, progress: Progress = ...
    ) -> list[SentenceScore]: ...
    def score(
        self, sentences: str | Iterable[str], *, progress: Progress = None
    ) -> SentenceScore | list[SentenceScore]:
        """Score every token of each sentence.

        Parameters
        ----------
        sentences : str or iterable of str
            One text or several, of any length. Several in one call are faster than one call each.
        progress : bool, callable or None, default=None
            True shows a bar. A callable is given the number of tokens scored.

        Returns
        -------
        SentenceScore or list of SentenceScore
            The perplexity, and each token's log probability.
        """
        texts, window = as_strings(sentences, "sentence"), check_limit("window", self.window, 4)
        by_model = defaultdict(list)
        for number, text in enumerate(texts):
            by_model[self._name_for(text)].append(number)
        scores, done = {}, 0
        # A model's hook holds the places of one batch, so one call runs at a time.
        with self._lock, reporting(progress, "tokens") as report:
            for name, numbers in by_model.items():

                def report_share(size: int, share: float) -> None:
                    report(size, (done + share * len(numbers)) / len(texts))  # noqa: B023

                own = [texts[number] for number in numbers]
                found = self._model(name).log_probabilities(own, window, report_share)
                for number, text, (spans, logs) in zip(numbers, own, found, strict=True):
                    scores[number] = _score(text, spans, logs, name)
                done += len(numbers)
        return scores[0] if isinstance(sentences, str) else [scores[i] for i in range(len(texts))]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,), {"window": self.window}

    def _name_for(self, text: str) -> str:
        if self.model is not None:
            return os.path.expanduser(self.model)  # noqa: PTH111
        is_chinese = len(_HAN.findall(text)) > len(_OTHER_WORD.findall(text))
        return CHINESE_MODEL if is_chinese else OTHER_MODEL

    def _model(self, name: str) -> LanguageModel:
        if name not in self._loaded:
            self._loaded[name] = LanguageModel(name)
        return self._loaded[name]


def _score(text: str, spans: list[tuple[int, int]], logs: list[float], name: str) -> SentenceScore:
    total = math.fsum(logs)
    perplexity = math.exp(min(-total / len(logs), 700)) if logs else math.nan
    tokens = [text[start:end] for start, end in spans]
    return SentenceScore(perplexity, total, tokens, spans, logs, name)
