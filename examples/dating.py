"""The dating study of Machine Learning in Action: predict how much Hellen likes a match."""

import argparse
from pathlib import Path

import numpy as np

from fastml.book import auto_normalize, classify0, file2matrix

COLUMNS = [
    "Frequent flyer miles a year",
    "Time spent on video games (%)",
    "Litres of ice cream a week",
]


def plot(data, labels, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.5), layout="constrained")
    for axes, (x, y) in zip(figure.subplots(1, 2), [(0, 1), (1, 2)], strict=True):
        for label in np.unique(labels):
            axes.scatter(*data[labels == label][:, [x, y]].T, s=14, alpha=0.7, label=label)
        axes.set(xlabel=COLUMNS[x], ylabel=COLUMNS[y])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds datingTestSet.txt")
    parser.add_argument("-k", type=int, default=3, help="the number of neighbours (default: 3)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save the scatter plot here")
    arguments = parser.parse_args()

    try:
        data, labels = file2matrix(arguments.folder / "datingTestSet.txt")
        labels = np.array(labels)
        scaled, _, _ = auto_normalize(data)
        held_out = len(data) // 10
        predicted = classify0(scaled[:held_out], scaled[held_out:], labels[held_out:], arguments.k)
        print(f"k = {arguments.k}: {(predicted != labels[:held_out]).sum()} errors in {held_out}")
        if arguments.plot:
            plot(data, labels, arguments.plot)
            print(f"Saved {arguments.plot}")
    except ModuleNotFoundError as error:
        parser.error(f"{error}. In the checkout, run: pip install '.[plot]'")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
