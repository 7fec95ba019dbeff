"""Real data, read from the folder that FASTML_DATA names, and seeded generated data.

The functions for searches return the rows and the queries.
"""

import gzip
import os
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

DATA = Path(os.environ.get("FASTML_DATA", Path(__file__).parents[2] / "shared" / "data"))
FASHION = DATA / "vectors" / "fashion-mnist"
GLOVE = DATA / "vectors" / "glove-200k-50d.npy"
COVERTYPE = DATA / "tables" / "covertype.csv.gz"
HOUSING = DATA / "tables" / "california_housing.csv"
FLIGHTS = DATA / "tables" / "flights.csv.gz"
ADULT = DATA / "tables" / "adult.data"
FARS = DATA / "tables" / "fars.csv.gz"
WINE = DATA / "tables" / "winequality-white.csv"
ARFF = DATA / "arff"
GCIDE = DATA / "words" / "gcide.txt.gz"
CITIES = DATA / "tables" / "cities.csv.gz"
MINILM = Path(__file__).parents[1] / "build" / "minilm.npy"  # from bench.embeddings
DIGITS = DATA / "book" / "digits.zip"


def hold_out(data, queries):
    is_query = np.zeros(len(data), bool)
    is_query[np.random.default_rng(1).choice(len(data), queries, replace=False)] = True
    data = data.astype(np.float32)
    return data[~is_query], data[is_query]


def fashion_mnist(divisor=1):
    def images(name):
        content = gzip.decompress((FASHION / f"{name}-images-idx3-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=16).reshape(-1, 784) / np.float32(divisor)

    return images("train"), images("t10k")[:4800]


def fashion_labels():
    content = gzip.decompress((FASHION / "train-labels-idx1-ubyte.gz").read_bytes())
    return np.frombuffer(content, np.uint8, offset=8)


def categorical_table(name):
    """A frame whose text columns, and last column, are categorical."""
    import pandas as pd

    if name == "adult":
        options = {"header": None, "skipinitialspace": True, "na_values": "?"}
        frame = pd.read_csv(ADULT, **options)
    else:
        frame = pd.read_csv(DATA / "tables" / f"{name}.csv.gz", keep_default_na=False)
    text = [*frame.select_dtypes(exclude="number"), frame.columns[-1]]
    return frame.astype(dict.fromkeys(text, "category"))


def glove():
    return hold_out(np.load(GLOVE), 4800)


@cache
def tf_idf():
    """GCIDE's paragraphs as sparse unit vectors, of which 5,000 are the queries."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    with gzip.open(GCIDE, "rt") as paragraphs:
        rows = TfidfVectorizer(dtype=np.float32).fit_transform(paragraphs)
    order = np.random.default_rng(1).permutation(rows.shape[0])
    return rows[order[5000:]], rows[order[:5000]]


def minilm():
    return hold_out(np.load(MINILM), 4800)


def standardised(values):
    deviations = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(deviations > 0, deviations, 1)


def one_hot(frame):
    """Numeric columns standardised, and the others one-hot."""
    import pandas as pd

    numbers = frame.select_dtypes("number")
    parts = [standardised(numbers.to_numpy(float))]
    parts += [pd.get_dummies(frame[name]).to_numpy() for name in frame if name not in numbers]
    return np.hstack(parts)


def shuffled(data, queries=None):
    """A fifth of the rows are the queries, unless their number is given."""
    data = np.random.default_rng(0).permutation(data)
    return hold_out(data, queries or len(data) // 5)


def flights():
    import pandas as pd

    return shuffled(one_hot(pd.read_csv(FLIGHTS).iloc[:, :8]), 60_000)


def raw_flights():
    """Frames, with text columns."""
    import pandas as pd

    frame = pd.read_csv(FLIGHTS).iloc[:, :-1].sample(frac=1, random_state=0)
    return frame[20_000:], frame[:20_000]


def late_flights():
    """100,000 flights with five columns of categories, and whether each is over 15 minutes late."""
    import pandas as pd

    frame = pd.read_csv(FLIGHTS).dropna(subset="arr_delay").sample(100_000, random_state=0)
    kinds = dict.fromkeys(["carrier", "origin", "dest", "tailnum", "flight"], "category")
    return frame.drop(columns=["dep_delay", "arr_delay"]).astype(kinds), frame["arr_delay"] > 15


def covertype(scaled=lambda values: values):
    return shuffled(scaled(np.loadtxt(COVERTYPE, delimiter=",", skiprows=1)[:, :-1]))


def labelled_covertype():
    table = np.random.default_rng(0).permutation(np.loadtxt(COVERTYPE, delimiter=",", skiprows=1))
    return table[:, :-1].astype(np.float32), table[:, -1].astype(int)


def housing(scaled=standardised):
    import pandas as pd

    return shuffled(scaled(pd.read_csv(HOUSING).iloc[:, :8].dropna().to_numpy()), 4000)


def one_hot_table(name):
    return shuffled(one_hot(categorical_table(name).iloc[:, :-1]))


def wine():
    return shuffled(standardised(np.loadtxt(WINE, delimiter=";", skiprows=1)[:, :-1]))


def arff(name):
    """A missing number becomes its column's mean."""
    from fastml import read_table

    table = read_table(ARFF / f"{name}.arff").to_pandas().iloc[:, :-1].dropna(axis=1, how="all")
    return shuffled(one_hot(table.fillna(table.mean(numeric_only=True))))


def cities():
    """Every city is also a query."""
    points = np.loadtxt(CITIES, delimiter=",", skiprows=1, usecols=(0, 1))
    return points, points


def digits():
    """The rows, their labels, the queries and theirs."""
    from fastml.book import load_digits

    with zipfile.ZipFile(DIGITS) as archive:
        training, test = (zipfile.Path(archive, f"{part}Digits/") for part in ("training", "test"))
        return *load_digits(training), *load_digits(test)


def gaussian(rows, columns, queries, reshape=lambda data, random: data):
    random = np.random.default_rng(0)
    data = random.standard_normal((rows + queries, columns), np.float32)
    return hold_out(reshape(data, random), queries)


def heavy_tailed(data, random):
    return random.standard_t(3, data.shape)


def with_outliers(data, random):
    return data * np.where(random.random((len(data), 1)) < 0.01, 1000, 1)


def uneven(data, random):
    return data * 10 ** random.uniform(-3, 3, data.shape[1])


def sorted_clusters(data, random):
    centres = 3 * random.standard_normal((50, data.shape[1]))
    return data + centres[np.sort(random.integers(0, 50, len(data)))]


def clustered(data, random):
    width = data.shape[1]
    centres = random.standard_normal((200, width))
    rotation = np.linalg.qr(random.standard_normal((width, width)))[0]
    points = centres[random.integers(0, 200, len(data))] + 0.6 * data
    return points * np.arange(1, width + 1) ** -0.6 @ rotation


def bits(data, random):
    return data > 0


def two_points(data, random):
    return np.broadcast_to(np.arange(len(data))[:, None] >= len(data) // 2, data.shape)


def repeated(data, random):
    return data[random.integers(0, min(1000, len(data) // 10), len(data))]
