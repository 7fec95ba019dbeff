"""Readable trees for two classic tables: contact lenses by ID3, and the Titanic by C4.5."""

import argparse
from pathlib import Path

import polars as pl

from fastml import C45Classifier, ID3Classifier, read_table


def lenses(path):
    names = ["age", "prescription", "astigmatic", "tears", "lenses"]
    table = read_table(path)
    table.columns = names
    tree = ID3Classifier().fit(table[names[:-1]], table["lenses"])
    print(f"Lenses: {tree.get_n_leaves()} leaves\n{tree.export_text()}\n")


def titanic(path, picture):
    table = read_table(path)
    X = table[["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]]
    y = table["Survived"].replace_strict({0: "died", 1: "survived"})
    is_test = pl.int_range(len(table), eager=True) % 4 == 0
    tree = C45Classifier().fit(X.filter(~is_test), y.filter(~is_test))
    accuracy = tree.score(X.filter(is_test), y.filter(is_test))
    print(f"Titanic: {accuracy:.1%} right on held-out passengers")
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
