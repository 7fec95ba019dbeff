"""Readable trees for two classic tables: contact lenses by ID3, and the Titanic by C4.5."""

import argparse
from pathlib import Path

import pandas as pd

from fastml import C45Classifier, ID3Classifier


def lenses(path):
    names = ["age", "prescription", "astigmatic", "tears", "lenses"]
    table = pd.read_csv(path, sep="\t", names=names)
    tree = ID3Classifier().fit(table[names[:-1]], table["lenses"])
    print(f"Lenses: {tree.get_n_leaves()} leaves\n{tree.export_text()}\n")


def titanic(path, picture):
    table = pd.read_csv(path)
    X = table[["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]]
    y = table["Survived"].map({0: "died", 1: "survived"})
    is_test = table.index % 4 == 0
    tree = C45Classifier().fit(X[~is_test], y[~is_test])
    print(f"Titanic: {tree.score(X[is_test], y[is_test]):.1%} right on held-out passengers")
    print(tree.rules(simplify=True))
    if picture:
        tree.plot().figure.savefig(picture)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds lenses.txt and titanic.csv, at any depth")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save the Titanic tree here")
    arguments = parser.parse_args()

    def find(name):
        found = next(arguments.folder.rglob(name), None)
        return found or parser.error(f"{arguments.folder} holds no {name}")

    lenses(find("lenses.txt"))
    titanic(find("titanic.csv"), arguments.plot)


if __name__ == "__main__":
    main()
