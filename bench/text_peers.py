"""UDPipe 1 and LTP's perceptron, trained on the Chinese treebank and kept in build/text/.

`python -m bench.text_peers` trains both ahead of the benchmark. UDPipe takes an hour.
"""

import gzip
from pathlib import Path

from bench.datasets import DATA
from fastml.text._entities import read_entities
from fastml.text._treebank import read_treebank

TREEBANKS = DATA / "text"
FOLDER = Path(__file__).parents[1] / "build" / "text"
LTP_EPOCHS = 10


def udpipe_model():
    """UDPipe's default tagger and parser, and a wider tokenizer for Chinese, whose score is flat
    before 20 epochs. Like fastml it predicts no lemmas or features. It is given the dev split."""
    from ufal import udpipe

    def sentences(split):
        reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(gzip.decompress((TREEBANKS / f"zh-{split}.conllu.gz").read_bytes()).decode())
        while reader.nextSentence(sentence := udpipe.Sentence()):
            found.append(sentence)
        return found

    if not (path := FOLDER / "zh.udpipe").exists():
        tokenizer = "dimension=64;epochs=20"
        tagger = "use_lemma=0;provide_lemma=0;use_feats=0;provide_feats=0"
        data = sentences("train"), sentences("dev")
        model = udpipe.Trainer.train("morphodita_parsito", *data, tokenizer, tagger, "")
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model)
    return udpipe.Model.load(str(path))


def ltp_models():
    """LTP's averaged perceptrons for words, universal tags and entities."""
    from ltp_extension import perceptron

    paths = {task: FOLDER / f"ltp-{task}.bin" for task in ("CWS", "POS", "NER")}
    if not all(map(Path.exists, paths.values())):
        treebank = read_treebank(TREEBANKS / "zh-train.conllu.gz", "utf-8")
        entities = read_entities(TREEBANKS / "zh-train.iob2.gz", "utf-8")
        by_words = {tuple(each.forms): _bioes(each) for each in entities}
        # Its files have a sentence on each line, and a word's fields have slashes between them.
        usable = [each for each in treebank if not any(set(" /") & set(w) for w in each.forms)]
        rows = [list(zip(s.forms, s.upos, by_words[tuple(s.forms)], strict=True)) for s in usable]
        FOLDER.mkdir(parents=True, exist_ok=True)
        for width, (task, path) in enumerate(paths.items(), 1):
            lines = (" ".join("/".join(word[:width]) for word in each) for each in rows)
            (data := path.with_suffix(".txt")).write_text("\n".join(lines) + "\n", "utf-8")
            labels = [sorted({word[width - 1] for each in rows for word in each})] * (width > 1)
            trainer = getattr(perceptron, f"{task}Trainer")(*labels)
            trainer.epoch, trainer.verbose, trainer.compress = LTP_EPOCHS, False, False
            trainer.load_train_data(str(data))
            trainer.train().save(str(path))
    return [getattr(perceptron, f"{task}Model").load(str(path)) for task, path in paths.items()]


def _bioes(sentence):
    tags = ["O"] * len(sentence.spans)
    for kind, (start, end) in sentence.entities:
        words = [i for i, span in enumerate(sentence.spans) if start <= span[0] < end]
        letters = "S" if len(words) == 1 else f"B{'I' * (len(words) - 2)}E"
        for word, letter in zip(words, letters, strict=True):
            tags[word] = f"{letter}-{kind}"
    return tags


if __name__ == "__main__":
    ltp_models()
    udpipe_model()
