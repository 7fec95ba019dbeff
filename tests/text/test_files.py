"""Treebanks, entity files and dictionaries, as people save them and as they damage them."""

import random
import re
import sys
from contextlib import suppress

import pytest

from fastml import InputError
from fastml.text import Analyzer
from fastml.text._entities import read_entities
from fastml.text._treebank import read_treebank
from tests.support import damages
from tests.text import toy

TREEBANK, ENTITIES = toy.texts(8)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def conllu(*sentences):
    """Each word is a form, a UPOS and a head, and has no space after it."""
    return "".join(
        "".join(
            f"{i}\t{form}\t_\t{upos}\t_\t_\t{head}\tdep\t_\tSpaceAfter=No\n"
            for i, (form, upos, head) in enumerate(words, 1)
        )
        + "\n"
        for words in sentences
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\n", " \t\n").rstrip(),
        lambda text: "# a title\n\n\n" + text.replace("\n\n", "\n\n\n# text = other words\n"),
        lambda text: text.replace("\tPROPN", "\tpropn").replace("B-PER", "b-per"),
    ],
)
def test_other_spellings_read_alike(saved, change):
    for read, text in (read_treebank, TREEBANK), (read_entities, ENTITIES):
        assert read(saved(change(text)), "utf-8") == read(saved(text), "utf-8")


GOOD = "1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("2\tb\t_\tX", "line 3: CoNLL-U has 10 columns"),
        ("2\t\t_\tX\t_\t_\t1\tdep\t_\t_", "line 3: column 2 is empty"),
        ("3\tb\t_\tX\t_\t_\t1\tdep\t_\t_", "line 3: the ID is '3', where 2 is next"),
        (GOOD, "line 3: .* blank line missing"),
        ("2\tb\t_\tX\t_\t_\t3\tdep\t_\t_", "line 3: the head is '3', not from 0 to 2"),
        ("2\tb\t_\tX\t_\t_\t_\tdep\t_\t_", "line 3: the head is '_'"),
        ("2\tb\t_\tX\t_\t_\t0\troot\t_\t_", "line 3: this is a second root"),
        ("2\tb\t_\tX\t_\t_\t2\tdep\t_\t_", "line 3: this word's heads lead back"),
        ("2-4\tbc" + "\t_" * 8, "line 3: the range runs past"),
        ("2-2\tbc" + "\t_" * 8, "line 3: the range 2-2 has fewer"),
        ("\n1.1\tbc" + "\t_" * 8, "line 4: the sentence has no words"),
        ("2\tb\udcff", "line 3, is not utf-8"),
    ],
)
def test_a_malformed_treebank_names_its_line(saved, rest, message):
    with pytest.raises(InputError, match=message):
        Analyzer().fit(saved(f"# a\n{GOOD}{rest}".encode(errors="surrogateescape")))


def test_other_bad_input(saved):
    treebank = saved(TREEBANK, "treebank")
    for arguments, message in [
        ([saved("# nothing\n", "empty")], "has no sentences"),
        ([treebank, saved("a\tO\nb\tPER\n", "tag")], "line 2: 'PER' is not a tag"),
        ([treebank, saved("a\tO\nb\n", "short")], "line 2: a word and its tag"),
        ([treebank, saved("a\tO\n", "plain")], "0 types of entity"),
        ([treebank, treebank], "line 1: '_' is not a tag"),
        ([saved(conllu(*([("a", f"T{i}", 0)] for i in range(300))), "tags")], "300 universal"),
        ([[]], "a file's path"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            Analyzer().fit(*arguments)
    with pytest.raises(ValueError, match="has no words"):
        Analyzer(saved("\n")).fit(treebank)
    with pytest.raises(ValueError, match="learnt no entities"):
        Analyzer().fit(treebank).evaluate(treebank, saved(ENTITIES))


def test_damaged_files_train_or_are_refused(saved):
    treebank, entities = toy.texts(2)
    trained = 0
    for damaged in damages((treebank + "\0" + entities).encode(), 150):
        first, _, second = damaged.partition(b"\0")
        with suppress(ValueError):
            analyzer = Analyzer(n_jobs=1).fit(saved(first), saved(second, "entities"))
            trained += bool(analyzer.analyze(toy.TEXT))
    assert 10 < trained < 140


@pytest.mark.parametrize(
    "text",
    [
        "1\tNew\tB-LOC\t-\t-\n2\tYork\tI-LOC\t-\t-\n3\t#\tO\t-\t-\n4\tBo\tB-PER\t-\t-",
        "-DOCSTART- -X- O O\n\nNew NNP I-NP I-LOC\nYork NNP I-NP I-LOC\n# # O O\nBo NNP I-NP I-PER",
        "# sent_id = 1\nNew B-LOC\nYork E-LOC\n# O\nBo S-PER",
    ],
    ids=["Universal NER", "CoNLL 2003", "BIOES"],
)
def test_entity_formats(saved, text):
    (sentence,) = read_entities(saved(text), "utf-8")
    assert sentence.text == "New York # Bo"
    assert sentence.entities == [("LOC", (0, 8)), ("PER", (11, 13))]


def chinese(count):
    pick = random.Random(0).choice
    return [
        [
            (pick(["张三", "李四光"]), "PROPN", 2),
            (pick(["喜欢", "研究", "看"]), "VERB", 0),
            (pick(["经济", "书", "电视机"]), "NOUN", 2),
            ("。", "PUNCT", 2),
        ]
        for _ in range(count)
    ]


def test_chinese_without_marked_spaces_and_with_tagged_characters(saved):
    sentences = chinese(40)
    treebank = saved(conllu(*sentences).replace("SpaceAfter=No", "_"))
    tagged = "\n".join(
        "".join(
            f"{letter} {'O' if upos != 'PROPN' else 'I-PER' if i else 'B-PER'}\n"
            for form, upos, _ in words
            for i, letter in enumerate(form)
        )
        for words in sentences
    )
    analyzer = Analyzer().fit(treebank, saved(tagged, "entities"))
    (sentence,) = analyzer.analyze("張三喜歡電視機。")
    assert [word.text for word in sentence] == ["張三", "喜歡", "電視機", "。"]
    assert sentence.entities == [("張三", "PER", 0, 2)]
    assert "\n北京大学\n" in analyzer._fitted.dictionary.words


def test_without_the_extra_it_says_so(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "opencc", None)
    with pytest.warns(UserWarning, match=r"without a dictionary.*pip install '.\[zh\]'"):
        analyzer = Analyzer().fit(saved(conllu(*chinese(40))))
    assert analyzer.segment("张三喜欢电视机。") == ["张三", "喜欢", "电视机", "。"]
    Analyzer(None).fit(saved(conllu(*chinese(2))))


def test_a_dictionary_of_ones_own(saved, tmp_path):
    path = saved("Ice cream 30 n\n\nboat,5\nＢoat\t900\tv\nriver\n", "words")  # noqa: RUF001
    analyzer = Analyzer(path).fit(saved(TREEBANK))
    analyzer.save(tmp_path / "model")
    words = analyzer._fitted.dictionary
    assert words.words == "boat\nice cream\nriver\n"
    assert list(words.entries[:, 1]) == [1, 20, 39]


def test_a_treebank_without_trees(saved):
    treebank = saved(re.sub(r"\t\d+\t[a-z:]+\t_", "\t_\t_\t_", TREEBANK))
    analyzer = Analyzer().fit(treebank)
    assert analyzer.analyze("Bo")[0][0][3:] == ("PROPN", "PR", None, None, None)
    assert list(analyzer.evaluate(saved(TREEBANK, "whole"))) == ["words", "upos", "xpos"]


def test_crossing_arcs_and_long_sentences_are_learnt_from(saved):
    crossing = [("a", "A", 3), ("1", "B", 4), ("c", "C", 0), ("!", "D", 3)]
    long = [("a", "A", 0), *[("1", "B", 1), ("a", "A", 1)] * 400]
    analyzer = Analyzer().fit(saved(conllu(*[crossing] * 20, long)))
    assert [word.head for word in analyzer.analyze("a1c!")[0]] == [3, 3, 0, 3]


def test_past_the_limit_of_labels_rare_tags_keep_their_upos(saved):
    rows = (f"1\tw{i}\t_\tNOUN\tN{i}\t_\t0\troot\t_\t_\n\n" for i in [*range(300), *[7] * 9])
    analyzer = Analyzer().fit(saved("".join(rows)))
    assert len(analyzer._fitted.labels.xpos) == 256
    assert analyzer.analyze("w7")[0][0].upos == "NOUN"
