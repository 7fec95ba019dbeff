"""Learn a language from a treebank, and list who did what in a text file."""

import argparse
from pathlib import Path

from fastml.text import Analyzer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("treebank", type=Path, help="a CoNLL-U file")
parser.add_argument("text", type=Path, help="text in the same language")
arguments = parser.parse_args()

analyzer = Analyzer().fit(arguments.treebank, progress=True)
for sentence in analyzer.analyze_file(arguments.text):
    for number, verb in enumerate(sentence, 1):
        dependents = {word.relation: word.text for word in sentence if word.head == number}
        if "nsubj" in dependents and "obj" in dependents:
            print(dependents["nsubj"], verb.text, dependents["obj"], sep=" | ")
