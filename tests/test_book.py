import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastml import book

TABLE = "40920\t8.25\t0.5\tlarge doses\n14488\t7.125\t1.5\tsmall\n26052\t1.5\t0.75\tnone\n"
NUMBERS = [[40920, 8.25, 0.5], [14488, 7.125, 1.5], [26052, 1.5, 0.75]]
PICTURE = "".join("0" * i + "1" + "0" * (31 - i) + "\n" for i in range(32))


@pytest.fixture
def save(tmp_path):
    def write(text, name="file.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def test_the_four_points():
    assert book.classify0([0, 0], *book.create_data_set(), 3) == "B"
    assert book.classify0([[0, 0]], *book.create_data_set(), 3) == "B"
    assert book.classify0([[0, 0], [1, 1]], *book.create_data_set(), 3).tolist() == ["B", "A"]


def test_a_tie_goes_to_the_nearest():
    assert book.classify0([0], [[1], [50]], ["pear", "apple"], 2) == "pear"


@pytest.mark.parametrize("name", ["datingTestSet.txt", "datingTestSet2.txt"])
@pytest.mark.parametrize("k", [3, 9])
def test_the_dating_study(book_folder, name, k):
    data, labels = book.file2matrix(book_folder / name)
    scaled, _, _ = book.auto_normalize(data)
    assert (book.classify0(scaled[:100], scaled[100:], labels[100:], k) != labels[:100]).sum() == 5


def test_the_digit_study(digits):
    (rows, labels), (queries, truth) = digits
    assert (rows.shape, queries.shape) == ((1934, 1024), (946, 1024))
    assert (book.classify0(queries, rows, labels, 3) != truth).sum() == 12


def test_auto_normalize():
    data = [[1e-18, 2, 300.3, 10], [2e-18, 2, 100.1 + 200.2, 30], [3e-18, 2, 300.3, 50]]
    scaled, ranges, minimums = book.auto_normalize(data)
    assert_allclose(scaled, [[0, 0, 0, 0], [0.5, 0, 0, 0.5], [1, 0, 0, 1]])
    assert_allclose(ranges, [2e-18, 1, 1, 40])
    assert_allclose(minimums, [1e-18, 2, 300.3, 10])
    with pytest.raises(ValueError, match=r"NaN.* row 1, column 0"):
        book.auto_normalize([[1], [np.nan]])


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.rstrip(),
        TABLE.replace("40920", "40,920"),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\t", ","),
        TABLE.replace("\t", ", "),
        TABLE.replace("\t", ";").replace(".", ","),
        TABLE.replace("\t", "  ").replace("large doses", '"large doses"'),
        TABLE.replace("\n", "\t\n\n\t\t\t\n"),
        "Dating survey, 2011\n\nmiles\tgames\tice cream\tverdict\n" + TABLE,
    ],
)
def test_a_table_as_people_save_it(save, text):
    numbers, labels = book.file2matrix(save(text))
    assert_array_equal(numbers, NUMBERS)
    assert labels == ["large doses", "small", "none"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("1\t0.0\t\n2\t0.5\t\n", "line 2, .* 0.5 is no label"),
        ("just words\n", "no line holds numbers"),
        (TABLE.replace("40920", "4o920"), "line 1, with '4o920'"),
        (TABLE.replace("7.125", ""), "line 2 has no 'column_2'"),
        (TABLE.replace("\tsmall", ""), "line 2 has 3 cells"),
        (TABLE.replace("8.25", "8,25"), "'8,25' lacks the others' decimal mark"),
    ],
)
def test_a_bad_table(save, text, message):
    with pytest.raises(ValueError, match=message):
        book.file2matrix(save(text))


def test_labels_are_integers_only_if_nothing_is_lost(save):
    assert book.file2matrix(save("1\t3\n2\t-1\n"))[1] == [3, -1]
    assert book.file2matrix(save("1\t007\n2\t7\n"))[1] == ["007", "7"]


def test_a_quoted_label_stays_whole(save):
    assert book.file2matrix(save('1,"a,\nb"\n2,c\n3,d\n'))[1] == ["a,\nb", "c", "d"]


def test_another_encoding(save):
    path = save("1\t晴\n", encoding="gbk")
    assert book.file2matrix(path, encoding="gbk")[1] == ["晴"]
    with pytest.raises(ValueError, match="encoding="):
        book.file2matrix(path)


@pytest.mark.parametrize(
    "text", [PICTURE, "\ufeff" + PICTURE.replace("\n", " \r\n\r\n"), PICTURE.replace("0", "0,")]
)
def test_a_picture_as_people_save_it(save, text):
    assert_array_equal(book.img2vector(save(text)), np.eye(32).reshape(1, 1024), strict=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PICTURE[33:], "31 lines"),
        (PICTURE[1:], "line 1: 31 digits"),
        (PICTURE.replace("01", "0x"), "line 2: 'x'"),
    ],
)
def test_a_bad_picture(save, text, message):
    with pytest.raises(ValueError, match=message):
        book.img2vector(save(text))


def test_load_digits(save, tmp_path):
    with pytest.raises(ValueError, match="no pictures"):
        book.load_digits(tmp_path)
    for name in ["7_2.TXT", "3_10.txt", "._3_10.txt", "notes.txt"]:
        save(PICTURE if name[0].isdigit() else "something else", name)
    pictures, labels = book.load_digits(tmp_path)
    assert (pictures.shape, labels.tolist()) == ((2, 1024), [3, 7])
