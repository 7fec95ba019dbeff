"""A tiny generated language, with names, a contraction and a clitic."""

import random
import tempfile
from pathlib import Path

TEXT = "Anna Berg saw the old boat du Oslo. Bo didn't like a cat!"
NOUNS, ADJECTIVES = ["cat", "boat", "river", "house", "idea"], ["old", "red", "small"]
VERBS = {"saw": "see", "liked": "like", "found": "find"}
PEOPLE, PLACES = [["Anna", "Berg"], ["Bo"], ["Carl", "Dahl"]], ["Oslo", "Paris", "Lima"]


def sentence(generator):
    """Rows of form, UPOS, XPOS, head, relation and entity; and each multiword token by its first
    word's number."""
    pick, rows, tokens = generator.choice, [], {}

    def add(form, upos, head, relation, entity="O"):
        rows.append([form, upos, upos[:2], head, relation, entity])

    name, is_negated, has_adjective = pick(PEOPLE), pick([0, 0, 1]), pick([0, 1])
    verb = len(name) + 1 + 2 * is_negated
    noun = verb + 2 + has_adjective
    add(name[0], "PROPN", verb, "nsubj", "B-PER")
    for surname in name[1:]:
        add(surname, "PROPN", 1, "flat:name", "I-PER")
    if is_negated:
        tokens[len(rows) + 1] = "didn't"
        add("did", "AUX", verb, "aux")
        add("n't", "PART", verb, "advmod")
    add(pick(list(VERBS.values() if is_negated else VERBS)), "VERB", 0, "root")
    add(pick(["the", "a"]), "DET", noun, "det")
    if has_adjective:
        add(pick(ADJECTIVES), "ADJ", noun, "amod")
    add(pick(NOUNS), "NOUN", verb, "obj")
    if pick([0, 1]):
        tokens[noun + 1] = "du"
        add("de", "ADP", noun + 3, "case")
        add("le", "DET", noun + 3, "det")
        add(pick(PLACES), "PROPN", noun, "nmod", "B-LOC")
    add(pick(".!"), "PUNCT", verb, "punct")
    return rows, tokens


def texts(count=60, seed=0):
    """The contents of a CoNLL-U file and of an IOB2 file."""
    generator, treebank, entities = random.Random(seed), [], []
    for _ in range(count):
        rows, tokens = sentence(generator)
        for number, (form, upos, xpos, head, relation, entity) in enumerate(rows, 1):
            if number in tokens:
                treebank.append(f"{number}-{number + 1}\t{tokens[number]}" + "\t_" * 8)
            misc = "SpaceAfter=No" if number == len(rows) - 1 else "_"
            treebank.append(
                f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t{misc}"
            )
            entities.append(f"{form}\t{entity}")
        treebank.append("")
        entities.append("")
    return "\n".join(treebank) + "\n", "\n".join(entities) + "\n"


def write(folder, count=60, seed=0):
    paths = Path(folder, f"toy{seed}.conllu"), Path(folder, f"toy{seed}.iob2")
    for path, text in zip(paths, texts(count, seed), strict=True):
        path.write_text(text, "utf-8")
    return paths


def fitted(analyzer, count=60):
    with tempfile.TemporaryDirectory() as folder:
        return analyzer.fit(*write(folder, count))
