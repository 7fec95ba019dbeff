"""Real treebanks, of which a part keeps the tests short."""

import gzip

import pytest
from udtools import udeval

from fastml.text import Analyzer
from fastml.text._treebank import read_treebank


@pytest.fixture(scope="module", params=["zh", "en"])
def case(request, data_folder, tmp_path_factory):
    """A model of one dev split, and other sentences."""
    folder, language = data_folder / "text", request.param
    analyzer = Analyzer().fit(folder / f"{language}-dev.conllu.gz")
    blocks = gzip.decompress((folder / f"{language}-train.conllu.gz").read_bytes()).split(b"\n\n")
    path = tmp_path_factory.mktemp("text") / "gold.conllu"
    path.write_bytes(b"\n\n".join(blocks[:300]) + b"\n\n")
    return language, analyzer, path


def test_the_scores_are_those_of_the_official_script(case):
    _, analyzer, path = case
    found = analyzer.analyze([each.text for each in read_treebank(path, "utf-8")], split=False)
    output = path.with_name("found.conllu")
    output.write_text("".join(each.to_conllu() for (each,) in found), "utf-8")

    def load(path):
        with path.open(encoding="utf-8") as file:
            return udeval.load_conllu(file, str(path), {})

    official, scores = udeval.evaluate(load(path), load(output)), analyzer.evaluate(path)
    for name in "Words", "UPOS", "XPOS", "UAS", "LAS":
        assert scores[name.lower()] == pytest.approx(100 * official[name].f1, abs=0.05)
    assert scores["words"] > 91
    assert scores["upos"] > 78
    assert scores["las"] > 40


def test_running_text_is_split_at_its_sentences(case):
    language, analyzer, path = case
    texts = [each.text for each in read_treebank(path, "utf-8") if each.text[-1] in ".?!。"]
    found = analyzer.analyze((" " if language == "en" else "").join(texts), parse=False)
    assert len(set(texts) & {each.text for each in found}) > 0.9 * len(texts)
