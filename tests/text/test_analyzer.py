"""Raw text in, and sentences out."""

import gzip
import json
import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastml
from fastml.text import Analyzer, _streaming
from tests.support import run_python
from tests.text import toy


def assert_is_tree(sentence):
    heads = [word.head for word in sentence]
    assert heads.count(0) == 1
    assert [word.relation == "root" for word in sentence] == [head == 0 for head in heads]
    for word in range(1, len(heads) + 1):
        for _ in heads:
            word = word and heads[word - 1]
        assert word == 0


def test_it_learns_the_toy_language(analyzer, tmp_path):
    scores = analyzer.evaluate(*toy.write(tmp_path, seed=1))
    assert scores == dict.fromkeys(["words", "upos", "xpos", "uas", "las", "entities"], 100)
    first, second = analyzer.analyze(toy.TEXT)
    assert first[0] == ("Anna", 0, 4, "PROPN", "PR", "B-PER", 3, "nsubj")
    assert [word[:3] for word in first[6:8]] == [("de", 27, 29), ("le", 27, 29)]
    assert first.entities == [("Anna Berg", "PER", 0, 9), ("Oslo", "LOC", 30, 34)]
    assert [word.text for word in second[:3]] == ["Bo", "did", "n't"]
    assert (second.text, second.start, second.end) == (toy.TEXT[36:], 36, len(toy.TEXT))


PIECES = [
    *"aB3 \t\n\r.,!?\"')(@北京の。é\u0301\u200d😀🇨\0\ud800\xa0",
    "du",
    "www.",
    "the ",
    "http://a",
]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join), st.booleans())
def test_any_text_is_covered_by_words_and_trees(trained, text, split):
    sentences = trained.analyze(text, split=split)
    assert split or len(sentences) < 2
    spans = list(dict.fromkeys(word[1:3] for sentence in sentences for word in sentence))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        assert all(each.isspace() or not each.isprintable() for each in text[start:end])
    for sentence in sentences:
        assert_is_tree(sentence)
        assert sentence.text == text[sentence.start : sentence.end]
        for word in sentence:
            assert text[word.start : word.end].lower() in (word.text.lower(), "du")
            assert word.text.split() == [word.text]
        rows = [line for line in sentence.to_conllu().splitlines() if line[:1].isdigit()]
        assert {len(row.split("\t")) for row in rows} == {10}
        assert len(sentence.to_tree().splitlines()) == len(sentence)
    assert trained.segment(text) == [word.text for sentence in sentences for word in sentence]


@pytest.mark.parametrize(
    "text",
    [
        "Bo saw a cat. |Bo saw a boat! |Anna saw it?",
        "bo saw a cat. |bo saw a boat.",
        '"Bo saw a cat." |"Why?" she said. |(It did.) |So?!',
        "他说：“好。”|我们走了！|真的吗？😀|是的……也许。",  # noqa: RUF001
        "Prof. Berg came in Jan. because it was 3.5 at example.com. |Bo left... and came.",
        "A heading\n|Bo saw the\nriver,\r\nAnna said\r\n\r\n|and more",
        "यह घर है। |वह नदी है।",
    ],
)
def test_sentence_ends(analyzer, text):
    found = analyzer.analyze(text.replace("|", ""))
    assert [sentence.text for sentence in found] == [each.strip() for each in text.split("|")]


@pytest.mark.parametrize(
    "word",
    [
        *("👨‍👩‍👧", "👍🏽", "🇳🇴", "❤️", "привет", "e\u0301"),
        *("https://a.example/b-c?d=1&e", "www.example.org", "bo.berg+1@mail.example.org"),
    ],
)
def test_what_stays_whole(analyzer, word):
    assert analyzer.segment(f"Bo saw ({word}), 🇳🇴{word}.")[3::4] == [word, word]


def test_containers_of_texts(analyzer):
    texts = [toy.TEXT, "", "  Bo saw a cat"]
    expected = [analyzer.analyze(text) for text in texts]
    assert expected[1] == []
    assert expected[2][0].start == 2
    for container in list, tuple, iter, np.array, pd.Series, pl.Series:
        assert analyzer.analyze(container(texts)) == expected
    assert analyzer.analyze([]) == analyzer.segment([]) == []
    assert analyzer.segment(texts) == [analyzer.segment(text) for text in texts]
    with pytest.raises(TypeError, match="text 1 is missing"):
        analyzer.analyze(["a", None])
    with pytest.raises(TypeError, match="must be text or a list"):
        analyzer.analyze(3)
    with pytest.raises(fastml.NotFittedError):
        Analyzer().segment("a")


def test_without_parsing(analyzer):
    (whole,), (part,) = (analyzer.analyze("Bo saw a cat.", parse=each) for each in (True, False))
    assert list(part) == [word._replace(head=None, relation=None) for word in whole]
    with pytest.raises(ValueError, match="not parsed"):
        part.to_tree()


def test_a_users_words(analyzer, trained, tmp_path):
    analyzer.add_words(["old  boat", "boat du", "ive", "C++", "du"]).save(tmp_path / "m")
    text = "the OLD boat du river ｃ++! du"  # noqa: RUF001
    expected = ["the", "OLD boat", "du", "river", "ｃ++", "!", "du"]  # noqa: RUF001
    assert analyzer.segment(text) == fastml.load(tmp_path / "m").segment(text) == expected
    assert pickle.loads(pickle.dumps(analyzer)).segment(text) == expected
    assert "OLD" in trained.segment(text)
    with pytest.raises(ValueError, match="word 1 is blank"):
        analyzer.add_words(["a", " "])


def test_threads_change_nothing(tmp_path):
    models = [toy.fitted(Analyzer(n_jobs=n_jobs)) for n_jobs in (1, 3)]
    states = [pickle.dumps(model.__getstate__()["_fitted"]) for model in models]
    assert states[0] == states[1]
    text = (toy.TEXT + " ") * 1000
    assert models[0].analyze(text) == models[1].analyze(text)
    assert pickle.dumps(toy.fitted(Analyzer(random_state=1)).__getstate__()["_fitted"]) != states[0]


@pytest.mark.parametrize("unit", ["a", "a ", "北", "\u0301", "a@", "www.", ".", " ", "😀\u200d"])
def test_a_long_line_is_cut_into_sentences(analyzer, unit):
    text = unit * 20_000
    sentences = analyzer.analyze(text)
    assert all(len(sentence) <= 500 for sentence in sentences)
    assert all(a.end <= b.start for a, b in pairwise(sentences))
    assert "".join(each.text for each in sentences).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("split", [True, False])
@pytest.mark.parametrize("separator", [" ", "\n", "\r\n\r\n", " " * 5000])
def test_a_file_is_analysed_as_its_text_is(analyzer, monkeypatch, tmp_path, separator, split):
    monkeypatch.setattr(_streaming, "_STEP_CHARACTERS", 47)
    text, done = separator.join([toy.TEXT] * 9), []
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    found = list(analyzer.analyze_file(path, split=split, progress=done.append))
    text = text.replace("\r", "")
    assert done[-1] == len(text)
    assert all(text[each.start : each.end] == each.text for each in found)
    if split:
        assert found == analyzer.analyze(text)
    elif "\n" in separator:
        assert [each.text for each in found] == [toy.TEXT] * 9


def test_written_forms(analyzer, tmp_path):
    first = analyzer.analyze(toy.TEXT)[0]
    (path := tmp_path / "out.conllu").write_text(first.to_conllu(), "utf-8")
    assert set(analyzer.evaluate(path).values()) == {100}
    assert "7-8\tdu\t" in first.to_conllu()
    assert "\tNER=B-LOC|SpaceAfter=No|TokenRange=30:34\n" in first.to_conllu()
    written = json.loads(first.to_json())
    assert [tuple(word.values()) for word in written["words"]] == list(first)
    assert written["entities"][1] == {"text": "Oslo", "type": "LOC", "start": 30, "end": 34}
    assert analyzer.analyze("Bo saw a cat.")[0].to_tree().splitlines() == [
        "  ╭─> Bo   PROPN  nsubj  B-PER",
        "╭┬┴── saw  VERB   root",
        "││╭─> a    DET    det",
        "│╰┴─> cat  NOUN   obj",
        "╰───> .    PUNCT  punct",
    ]


def test_the_picture(analyzer):
    from matplotlib.figure import Figure

    ax = analyzer.analyze("Bo saw a $x^$.", split=False)[0].plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert {"Bo\nPROPN\nB-PER", "nsubj", "root"} <= {each.get_text() for each in ax.texts}


def test_segment_is_a_tokenizer(analyzer):
    model = fastml.Word2Vec(4, tokenizer=analyzer.segment, min_count=1).fit([toy.TEXT])
    assert {"did", "n't", "de"} <= set(model.vectors_.words)


def test_an_error_in_progress_stops_the_training(tmp_path):
    def stop(_):
        raise KeyboardInterrupt

    analyzer = Analyzer()
    with pytest.raises(KeyboardInterrupt):
        analyzer.fit(toy.write(tmp_path, 2000)[0], progress=stop)
    assert not analyzer.__sklearn_is_fitted__()


def test_the_core_does_not_import_it():
    code = "import fastml, fastml.cli, sys; fastml.Word2Vec; print(*sys.modules)"
    assert not {"fastml.text", "fastml._kernels.text", "fastml.play", "fastml._kernels.play"} & set(
        run_python(code=code).split()
    )
    assert "torch" not in run_python(code="import fastml.text, sys; print(*sys.modules)").split()


def test_a_progress_bar_leaves_what_is_printed_alone(analyzer, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("FORCE_COLOR", "1")
    (tmp_path / "text").write_text(toy.TEXT)
    for sentence in analyzer.analyze_file(tmp_path / "text", progress=True):
        print(sentence[0].text)
    assert capsys.readouterr().out == "Anna\nBo\n"
