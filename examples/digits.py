"""The handwriting study of Machine Learning in Action: read digits from 32 x 32 bitmaps."""

import argparse
import zipfile
from pathlib import Path
from time import perf_counter

from fastml.book import classify0, load_digits


def find_digits(folder):
    for candidate in (folder, folder / "digits"):
        if (candidate / "trainingDigits").is_dir():
            return candidate
    return zipfile.Path(folder / "digits.zip")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        help="the folder that holds digits.zip, or trainingDigits and testDigits",
    )
    parser.add_argument("-k", type=int, default=3, help="the number of neighbours (default: 3)")
    arguments = parser.parse_args()

    try:
        digits = find_digits(arguments.folder)
        rows, labels = load_digits(digits / "trainingDigits")
        queries, truth = load_digits(digits / "testDigits")
        start = perf_counter()
        predicted = classify0(queries, rows, labels, arguments.k)
        milliseconds = 1000 * (perf_counter() - start)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    errors = (predicted != truth).sum()
    print(
        f"k = {arguments.k}: {errors} errors in {len(truth)}, classified in {milliseconds:.1f} ms"
    )


if __name__ == "__main__":
    main()
