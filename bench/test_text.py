"""Text analysis beside UDPipe 1 and LTP's perceptron, and sentence scores beside a plain loop.

The analysers run on one thread, from raw test sentences to Python's own strings and tuples.
"""

import random
from itertools import chain

import pytest

import fastml
from bench import text_peers
from bench.text_peers import TREEBANKS
from fastml.text import Analyzer, SentenceScorer, Word, _evaluation
from fastml.text._entities import entities_of, read_entities
from fastml.text._treebank import read_treebank
from tests.text.plain_loop import plain_loop

pytestmark = pytest.mark.skipif(not TREEBANKS.exists(), reason="the treebanks are absent")


def treebank(language):
    return read_treebank(TREEBANKS / f"{language}-test.conllu.gz", "utf-8")


def summary(scores):
    return ", ".join(f"{name} {f1:.1f}" for name, f1 in scores.items() if name != "xpos")


def training_job(language, path):
    entities = TREEBANKS / "zh-train.iob2.gz" if language == "zh" else None
    return lambda: Analyzer().fit(TREEBANKS / f"{language}-train.conllu.gz", entities).save(path)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    return {language: folder / language for language in ("zh", "en")}


@pytest.mark.parametrize("language", ["zh", "en"])
def test_training(race, models, language):
    def judge(_):
        scores = fastml.load(path).evaluate(TREEBANKS / f"{language}-test.conllu.gz")
        return f"{path.stat().st_size / 1e6:.1f} MB; {summary(scores)}"

    path = models[language]
    race("Text: training", language, "fastml", training_job, language, path, judge=judge)


@pytest.fixture(scope="module")
def chinese(models):
    if not models["zh"].exists():
        training_job("zh", models["zh"])()
    return models["zh"]


def loading_job(path):
    return lambda: fastml.load(path).segment("北京")


def test_loading(race, chinese):
    race("Text: loading", "zh", "fastml", loading_job, chinese, judge=lambda _: "")


def analysis_job(library, path, parse, texts):
    if library == "fastml":
        analyzer = fastml.load(path).set_params(n_jobs=1)
        return lambda: [list(each) for (each,) in analyzer.analyze(texts, split=False, parse=parse)]
    if library == "UDPipe":
        from ufal.udpipe import Pipeline

        model = text_peers.udpipe_model()
        pipeline = Pipeline(model, "tokenizer=presegmented", "", "", "conllu")
        return lambda keep_alive=model: pipeline.process("\n".join(texts))
    segmenter, tagger, finder = text_peers.ltp_models()

    def analyze():
        words = segmenter.batch_predict(texts, False)
        tags = tagger.batch_predict(words, False)
        return list(zip(words, tags, finder.batch_predict(words, tags, False), strict=True))

    return analyze


def words_of(library, answer, texts):
    """Any library's answer as fastml's words."""
    if library == "fastml":
        return answer
    if library == "UDPipe":
        blocks = (block.splitlines() for block in answer.strip().split("\n\n"))
        cells = [[line.split("\t") for line in each if line[0] != "#"] for each in blocks]
        rows = [[(c[1], c[3], c[4], None, int(c[6]), c[7]) for c in each] for each in cells]
    else:
        rows = [[(w, t, None, e, None, None) for w, t, e in zip(*s, strict=True)] for s in answer]
    sentences = []
    for text, sentence in zip(texts, rows, strict=True):
        sentences.append(words := [])
        for form, *labels in sentence:
            start = text.index(form, words[-1].end if words else 0)
            words.append(Word(form, start, start + len(form), *labels))
    return sentences


@pytest.mark.parametrize(
    ("task", "library"),
    [
        ("Up to trees", "fastml"),
        ("Up to trees", "UDPipe"),
        ("Up to entities", "fastml"),
        ("Up to entities", "LTP"),
    ],
)
def test_analysis(race, chinese, task, library):
    parse = task == "Up to trees"
    if library != "fastml":
        (text_peers.udpipe_model if parse else text_peers.ltp_models)()
    gold = treebank("zh")
    texts = [each.text for each in gold]

    def judge(answer):
        found = words_of(library, answer, texts)
        scores = _evaluation.treebank_scores(gold, [[each] for each in found])
        assert scores["words"] > 85
        if parse:
            return summary(scores)
        named = {s.text: s.entities for s in read_entities(TREEBANKS / "zh-test.iob2.gz", "utf-8")}
        wanted = {(i, *entity) for i, text in enumerate(texts) for entity in named[text]}
        given = {
            (i, *entity)
            for i, words in enumerate(found)
            for entity in entities_of([w.entity for w in words], [w[1:3] for w in words])
        }
        f1 = 200 * len(wanted & given) / (len(wanted) + len(given))
        return summary({"words": scores["words"], "upos": scores["upos"], "entities": f1})

    workload = f"{task}, {sum(map(len, texts)):,} characters"
    race(
        "Text: analysis",
        workload,
        library,
        analysis_job,
        library,
        chinese,
        parse,
        texts,
        judge=judge,
    )


def swapped_pairs(language, count):
    """The first short sentences, each followed by a copy with two neighbouring words swapped."""
    generator, pairs = random.Random(0), []
    for each in treebank(language):
        text, spans = each.text, each.spans
        is_word = [tag != "PUNCT" for tag in each.upos]
        places = [i for i in range(len(spans) - 1) if is_word[i] and is_word[i + 1]]
        places = [i for i in places if each.forms[i] != each.forms[i + 1]]
        if places and 6 <= len(spans) <= 15:
            (a, b), (c, d) = spans[(i := generator.choice(places))], spans[i + 1]
            pairs.append([text, text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]])
    return list(chain.from_iterable(pairs[:count]))


def scoring_job(library, texts):
    scorer = SentenceScorer()
    name = scorer.score(texts[0]).model
    if library == "fastml":
        scorer.model = name
        return lambda: [each.log_probabilities for each in scorer.score(texts)]
    return lambda: [plain_loop(scorer._model(name), text) for text in texts]


@pytest.mark.parametrize(
    ("language", "count", "library"),
    [
        ("zh", 100, "fastml"),
        ("zh", 5, "fastml"),
        ("zh", 5, "a plain loop"),
        ("en", 200, "fastml"),
        ("en", 200, "a plain loop"),
    ],
)
def test_scoring(race, language, count, library):
    def judge(logs):
        means = [sum(each) / len(each) for each in logs]
        return f"{sum(map(float.__gt__, means[::2], means[1::2], strict=True))} right"

    job = scoring_job, library, swapped_pairs(language, count)
    race("Sentence scores", f"{language}, {count} pairs", library, *job, judge=judge)
