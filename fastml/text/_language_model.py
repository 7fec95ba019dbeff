"""Tokens' log probabilities from a `transformers` model, in batches."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from fastml._base.extras import import_extra
from fastml._base.types import Array

_MASKED_WINDOW, _CAUSAL_WINDOW = 128, 1024
# Enough for a CPU's matrix products to run at full speed, and few enough to stay in its cache.
_BATCH_TOKENS = 1024


class Window(NamedTuple):
    """Of a text's tokens, the model reads `start` to `end`, and `first` to `last` are scored."""

    text: int
    start: int
    end: int
    first: int
    last: int


class Row(NamedTuple):
    """One input. The model's outputs at `places` predict the tokens at `targets`, which count
    through all the texts."""

    ids: Array
    places: Array
    targets: Array


def windows_of(text: int, length: int, size: int, is_masked: bool) -> Iterator[Window]:
    """Each token is scored once, with half a window before it, or a quarter on each side."""
    first = 0
    while first < length:
        start = max(min(first - size // (4 if is_masked else 2), length - size), 0)
        end = min(start + size, length)
        last = end - size // 4 if is_masked and end < length else end
        yield Window(text, start, end, first, last)
        first = last


class LanguageModel:
    def __init__(self, name: str) -> None:
        self._torch = import_extra("torch", "score")
        self._tokenizer, self._network, self._is_masked = _loaded(name)
        if self._is_masked:
            # The tokenizer's own frame, such as BERT's [CLS] and [SEP], lies around the mask.
            framed = self._tokenizer(self._tokenizer.mask_token)["input_ids"]
            middle = framed.index(self._tokenizer.mask_token_id)
            self._before, self._after = framed[:middle], framed[middle + 1 :]
        else:
            starts = [
                getattr(self._tokenizer, f"{role}_token_id") for role in ("bos", "cls", "eos")
            ]
            self._before, self._after = [each for each in starts if each is not None][:1], []
            if not self._before:
                raise ValueError(f"{name} has no token that starts a text")

    def log_probabilities(
        self, texts: list[str], window: int | None, report: Callable[[int, float], None]
    ) -> list[tuple[list[tuple[int, int]], list[float]]]:
        """For each text, its tokens' spans and log probabilities."""
        encoded = self._tokenizer(
            texts,
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,  # a user's "[MASK]" is text
            verbose=False,
        )
        lengths = list(map(len, encoded["input_ids"]))
        offsets = np.cumsum([0, *lengths])
        ids = np.array([each for text in encoded["input_ids"] for each in text], np.int64)
        size = self._window_size(window)
        windows = [
            each
            for text, length in enumerate(lengths)
            for each in windows_of(text, length, size, self._is_masked)
        ]
        windows.sort(key=lambda each: each.start - each.end)
        logs, done = np.empty(len(ids)), 0
        for batch in _batches(row for each in windows for row in self._rows(each, ids, offsets)):
            targets = np.concatenate([row.targets for row in batch])
            logs[targets] = self._predict(batch, ids[targets])
            done += len(targets)
            report(len(targets), done / len(ids))
        parts = np.split(logs, offsets[1:-1])
        return [
            (s, part.tolist()) for s, part in zip(encoded["offset_mapping"], parts, strict=True)
        ]

    def _window_size(self, asked: int | None) -> int:
        # RoBERTa's table of positions has two rows that no token can take.
        positions = getattr(self._network.config, "max_position_embeddings", None) or 2**20
        limit = min(self._tokenizer.model_max_length, positions - 2 * self._is_masked)
        usual = _MASKED_WINDOW if self._is_masked else _CAUSAL_WINDOW
        frame = len(self._before) + len(self._after) if self._is_masked else 0
        return int(min(asked or usual, limit - frame))

    def _rows(self, window: Window, ids: Array, offsets: Array) -> Iterator[Row]:
        offset = offsets[window.text]
        own = ids[offset + window.start : offset + window.end]
        framed = np.concatenate([self._before, own, self._after]).astype(np.int64)
        targets = offset + np.arange(window.first, window.last)
        places = np.arange(window.first, window.last) - window.start + len(self._before)
        if not self._is_masked:
            # An output predicts the next token, so the last token need not be read.
            yield Row(framed[:-1], places - 1, targets)
            return
        for i, place in enumerate(places):
            masked = framed.copy()
            masked[place] = self._tokenizer.mask_token_id
            yield Row(masked, places[i : i + 1], targets[i : i + 1])

    def _predict(self, batch: list[Row], wanted: Array) -> Array:
        torch = self._torch
        lengths = np.array([len(row.ids) for row in batch])
        is_token = np.arange(lengths[0]) < lengths[:, None]
        ids = np.full(is_token.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[is_token] = np.concatenate([row.ids for row in batch])
        rows = np.arange(len(batch)).repeat([len(row.places) for row in batch])
        places = torch.tensor(rows), torch.tensor(np.concatenate([row.places for row in batch]))
        options = {} if self._is_masked else {"use_cache": False}
        with torch.inference_mode(), _output_only_at(self._network, places) as is_narrowed:
            mask = torch.tensor(is_token.astype(np.int64))
            logits = self._network(torch.tensor(ids), attention_mask=mask, **options).logits
            logits = logits[0] if is_narrowed() else logits[places]
            chosen = logits[torch.arange(len(wanted)), torch.tensor(wanted)]
            # In place, since the logits are the largest array by far.
            highest = logits.amax(1)
            totals = logits.sub_(highest[:, None]).clamp_(min=-80).exp_().sum(1)
            return np.asarray(chosen - highest - totals.log())


def _loaded(name: str) -> tuple[Any, Any, bool]:
    """The tokenizer, the network, and whether it is masked."""
    transformers = import_extra("transformers", "score")
    safely = {"trust_remote_code": False}
    with _quiet(transformers.logging):
        config = transformers.AutoConfig.from_pretrained(name, **safely)
        is_decoder = getattr(config, "is_decoder", False)
        is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder
        is_causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        if config.is_encoder_decoder or not (is_masked or is_causal):
            raise ValueError(f"{name} is a {config.model_type} model, not a masked or causal one")
        kind = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
        network, loading = kind.from_pretrained(
            name, dtype="float32", output_loading_info=True, **safely
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
    if loading["missing_keys"]:
        raise ValueError(
            f"{name} has no trained layer that predicts words (it lacks "
            f"{min(loading['missing_keys'])}), so its scores would be random"
        )
    return tokenizer, network.eval(), is_masked


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Loading lists the layers of other tasks that it skips, which looks like an error."""
    level, has_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bar:
            logging.enable_progress_bar()


@contextmanager
def _output_only_at(network: Any, places: tuple[Any, Any]) -> Iterator[Callable[[], bool]]:
    """The output layer, which has a row for each word, reads only the places that are scored.

    It gives a function that says whether that happened: a few networks bypass the layer.
    """
    calls = []

    def narrow(_: Any, inputs: tuple[Any, ...]) -> tuple[Any]:
        calls.append(True)
        return (inputs[0][places][None],)

    with network.get_output_embeddings().register_forward_pre_hook(narrow):
        yield lambda: bool(calls)


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    """The rows come longest first, so that little is padding."""
    batch: list[Row] = []
    for row in rows:
        if batch and (len(batch) + 1) * len(batch[0].ids) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
