"""Sentence scores, beside a plain loop over real models from the Hugging Face Hub."""

import math
import pickle
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastml.text import SentenceScorer
from fastml.text._language_model import windows_of
from fastml.text._scorer import CHINESE_MODEL, OTHER_MODEL
from tests.text.plain_loop import plain_loop


@pytest.fixture(scope="module")
def scorer():
    pytest.importorskip("transformers")
    scorer = SentenceScorer()
    try:
        scorer.score(["a", "北"])
    except OSError as error:
        pytest.skip(f"the default models cannot be downloaded: {error!s:.80}")
    return scorer


def test_scores_are_a_plain_loops(scorer):
    texts = [
        "The cat sat on the mat.",
        "他在北京工作。",
        "Hi",
        "The cat on sat the mat.",
        "他在工作北京。",
        "好",
    ]
    scores = scorer.score(texts)
    assert [i for i, each in enumerate(scores) if each.model == CHINESE_MODEL] == [1, 4, 5]
    assert scores[0].model == OTHER_MODEL
    for text, score in zip(texts, scores, strict=True):
        expected = plain_loop(scorer._model(score.model), text)
        assert score.log_probabilities == pytest.approx(expected, abs=2e-3)
        assert score.perplexity == pytest.approx(math.exp(-sum(expected) / len(expected)), 1e-2)
        assert "".join(score.tokens) == text
    assert scores[0].perplexity < scores[3].perplexity
    assert scores[1].perplexity < scores[4].perplexity


@pytest.mark.parametrize(
    "text", ["It was late, and we all went home to sleep.", "天黑了我们都回家睡觉去了"]
)
def test_a_long_text_is_scored_in_windows(scorer, monkeypatch, text):
    whole = scorer.score(text)
    monkeypatch.setattr(scorer, "window", 6)
    found = scorer.score(text)
    assert found.tokens == whole.tokens
    last_window = text[whole.spans[-6][0] :]
    expected = plain_loop(scorer._model(found.model), last_window)[-1]
    assert found.log_probabilities[-1] == pytest.approx(expected, abs=2e-3)


def test_a_text_past_the_models_own_limit(scorer):
    score = scorer.score("one two " * 520)
    assert len(score.tokens) > 1024
    assert score.perplexity < 2


@given(st.integers(0, 60), st.integers(4, 20), st.booleans())
def test_windows_score_each_token_once(length, size, is_masked):
    windows = list(windows_of(0, length, size, is_masked))
    assert [i for each in windows for i in range(each.first, each.last)] == list(range(length))
    for _, start, end, first, last in windows:
        assert end - start == min(size, length)
        assert start <= max(first - size // 4, 0)
        assert last <= end


def test_odd_input(scorer):
    assert scorer.score([]) == []
    assert math.isnan(scorer.score("").perplexity)
    assert len(scorer.score("北京北京[MASK]").tokens) > 5
    assert pickle.loads(pickle.dumps(SentenceScorer("a", window=5))).window == 5
    with pytest.raises(ValueError, match="window must be"):
        SentenceScorer(window=1).score("a")


def test_a_folder_and_a_model_that_predicts_no_words(scorer, tmp_path):
    import transformers

    tokenizer = scorer._model(CHINESE_MODEL)._tokenizer
    size = {"hidden_size": 12, "num_hidden_layers": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(tokenizer), max_position_embeddings=12, **size)
    tokenizer.save_pretrained(tmp_path)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path)
    assert len(SentenceScorer(tmp_path).score("北京" * 20).tokens) == 40
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="scores would be random"):
        SentenceScorer(tmp_path).score("北京")


def test_the_command(scorer, monkeypatch, tmp_path):
    import json

    from click.testing import CliRunner

    from fastml.cli import app

    monkeypatch.setattr(SentenceScorer, "_model", lambda _, name: scorer._loaded[name])
    (source := tmp_path / "in").write_text("The cat sat.\n\n北京", "utf-8")
    result = CliRunner().invoke(app, ["text", "score", str(source), "-o", str(tmp_path / "out")])
    assert result.exit_code == 0
    first, second = map(json.loads, (tmp_path / "out").read_text("utf-8").splitlines())
    assert first["perplexity"] == pytest.approx(scorer.score("The cat sat.").perplexity)
    assert (second["line"], second["tokens"]) == (3, ["北", "京"])


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"pip install '.\[score\]'"):
        SentenceScorer().score("a")
