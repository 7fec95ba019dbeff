import json
from pathlib import Path

import fastml
from tests.text import toy


def test_from_a_treebank_to_a_parse(run):
    treebank, entities = toy.write(".")
    assert "Wrote m in" in run(f"text train {treebank} --entities {entities} -o m").out
    assert run(f"text evaluate m {treebank} --entities {entities}").out.count("100.00") == 6

    Path("in.txt").write_text(toy.TEXT + "\n\x1b[2J")
    Path("own.txt").write_text("old boat\n\n")
    sentences = fastml.load("m").add_words("old boat").analyze(Path("in.txt").read_text())
    run("text analyze m in.txt --words own.txt -o out --plot tree.png")
    blocks = [f"# sent_id = {i}\n{each.to_conllu()}" for i, each in enumerate(sentences, 1)]
    assert Path("out").read_text("utf-8") == "".join(blocks)
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")
    run("text analyze m in.txt --format JSON --no-split --no-parse -o out")
    first = json.loads(Path("out").read_text("utf-8").splitlines()[0])
    assert (first["text"], first["words"][0]["head"]) == (toy.TEXT, None)
    run("text analyze m in.txt --format tree -o out")
    assert "── saw" in Path("out").read_text("utf-8")


def test_mistakes(run):
    treebank, _ = toy.write(".", 3)
    assert "is the input" in run(f"text train {treebank} -o {treebank}", 1).err
    assert "not a fastml model" in run(f"text train {treebank} -o t.csv", 1).err
    assert "t.csv, line 1: CoNLL-U has 10 columns" in run("text train t.csv -o m", 1).err
    run("fit t.csv --target fruit --model cart -o tree")
    assert "not a text analyser" in run("text analyze tree t.csv", 1).err
    run(f"text train {treebank} -o m")
    assert "is the input" in run("text analyze m t.csv -o t.csv", 1).err
