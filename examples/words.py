"""Learn word vectors from a corpus, ask them questions, and draw a few."""

import argparse
from pathlib import Path

from fastml import Word2Vec

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path, help="text with a sentence on each line")
parser.add_argument("words", nargs="+", help="the words to ask about")
parser.add_argument("--plot", type=Path, metavar="FILE", help="draw them and their neighbours")
arguments = parser.parse_args()

vectors = Word2Vec(phrases=True).fit(arguments.corpus, progress=True).vectors_
shown = list(arguments.words)
for word in arguments.words:
    nearest = [each for each, _ in vectors.most_similar(word, topn=5)]
    print(f"{word}: {', '.join(nearest)}")
    shown += nearest
if arguments.plot:
    vectors.plot(shown).figure.savefig(arguments.plot)
