"""A CSV file gives the same samples however it was saved, or a message that names the cause."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import nn
from teachflow.data import Dataset, sheets, tables
from teachflow.files.reading import Limit
from tests.support.refusals import refused

CLEAN = "长度,mass,colour,kind\n1.5,1200.5,red,b\n-2,30,dark blue,a\n3.25,4,red,b\n"
X = np.float32([[1.5, 1200.5, 0, 1], [-2, 30, 1, 0], [3.25, 4, 0, 1]])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SHIP = """Id,Survived,Pclass,Sex,Age,Port
1,0,3,male,22,S
2,1,1,female,,C
3,1,3,female,26,
4,0,2,male,36,S
"""


@pytest.fixture
def read(tmp_path):
    def read(content, target="kind", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Dataset.from_csv(path, target, **options)

    return read


def whole(dataset):
    return next(iter(dataset.batch(len(dataset))))


def each_line(form, text=CLEAN):
    return "".join(form.format(line, n or "") + "\n" for n, line in enumerate(text.splitlines()))


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("1200", "1.200"),
    "spaces between thousands": EUROPEAN.replace("1200", "1\u202f200"),
    "commas between thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "quoted decimal commas": each_line('"{}"', EUROPEAN.replace(";", '","')),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "Chinese typing": CLEAN.replace(",", "，").replace("1.5", "１．５").replace("-", "−"),
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR, and none at the end": CLEAN.strip().replace("\n", "\r"),
    "sep=": "\ufeffsep=;\r\n" + EUROPEAN,
    "empty rows": "\n,,,\n" + each_line("{}\n , ,,\n"),
    "empty columns": each_line(",{},,,"),
    "a title": '"Big" birds, by kind\n\n' + CLEAN,
    "a padded title that names the target": "Target;kind;;\n;;;\n" + EUROPEAN,
    "quotes and spaces": each_line(' "{}" ', CLEAN.replace(",", '" , "')),
    "spaces": CLEAN.replace(",", "\xa0 ,  ").replace("dark ", "dark  "),
    "an index": each_line("{1},{0}"),
    "an index that pandas read back": "Unnamed: 0" + each_line("{1},{0}"),
}


@pytest.mark.parametrize("form", SAVED)
def test_it_reads_the_same_however_it_was_saved(read, form):
    table = read(SAVED[form])
    assert_array_equal(whole(table)[0], X, strict=True)
    assert_array_equal(whole(table)[1], np.int64([1, 0, 1]), strict=True)
    assert table.features == ["长度", "mass", "colour=dark blue", "colour=red"]
    assert table.shuffle().batch(2).classes == ["a", "b"]
    assert_array_equal(whole(read(SAVED[form], None, drop="kind")), X)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, encoding):
    with refused("table.csv", "encoding='gb18030'", "'utf-16'"):
        read(CLEAN.encode(encoding))
    assert_array_equal(whole(read(CLEAN.encode(encoding), encoding=encoding))[0], X)


@pytest.mark.parametrize("text", ['a,y\n"1,200",0\n', "a;y\n1.200;0\n", "a\ty\n1,200\t0\n"])
def test_an_ambiguous_number_is_not_guessed(read, text):
    with refused("Row 2", "column 'a'", "decimal="):
        read(text, "y")
    both = {whole(read(text, "y", decimal=mark))[0].item() for mark in ".,"}
    assert both == {np.float32(1.2).item(), 1200}


def test_a_typo_does_not_turn_points_into_thousands(read):
    with refused("Row 3", "'2,5' is not a number"):
        read('a,b,y\n1.250,1,0\n1.500,"2,5",1\n', "y")


def test_a_file_without_a_header(read):
    rows = CLEAN.partition("\n")[2]
    with refused("no column 'kind'", "header="):
        read(rows)
    assert_array_equal(whole(read(rows, header=["a", "b", "c", "kind"]))[0], X)


@pytest.mark.parametrize(
    ("cells", "task", "y", "classes"),
    [
        ("1 0 2", None, np.int64([1, 0, 2]), ["0", "1", "2"]),
        ("1.0 0.0 1", None, np.int64([1, 0, 1]), ["0", "1"]),
        ("1 2 3", None, np.float32([[1], [2], [3]]), None),
        ("0 0.5 1", None, np.float32([[0], [0.5], [1]]), None),
        ("10 9 10", "classification", np.int64([1, 0, 1]), ["9", "10"]),
        ("1 0 1", "regression", np.float32([[1], [0], [1]]), None),
        ("2nd 1st 2nd", None, np.int64([1, 0, 1]), ["1st", "2nd"]),
    ],
)
def test_a_target_is_a_class_or_a_quantity(read, cells, task, y, classes):
    table = read("x,y\n" + "".join(f"1,{cell}\n" for cell in cells.split()), "y", task=task)
    assert_array_equal(whole(table)[1], y, strict=True)
    assert table.classes == classes


def test_several_targets_and_chosen_columns(read):
    x, y = whole(read(SHIP, ["Survived", "Id"], columns=["Sex", "Pclass"], categories="Pclass"))
    assert (x[0].tolist(), y[1].tolist(), y.dtype) == ([0, 1, 0, 0, 1], [1, 2], "float32")


def test_a_missing_value_is_refused_dropped_or_filled(read):
    def ship(missing):
        return read("Passengers\n\n" + SHIP, "Survived", columns=["Age", "Port"], missing=missing)

    with refused("Row 5", "column 'Age'", "missing={'Age': 'drop'}", "'mean'", "drop=['Age']"):
        ship(None)
    with refused("Row 6", "column 'Port'"):
        ship({"Age": 0})
    assert whole(ship("drop"))[0].tolist() == [[22, 1], [36, 1]]
    assert whole(ship("mean"))[0].tolist() == [[22, 0, 1], [28, 1, 0], [26, 0, 1], [36, 0, 1]]
    filled = ship({"Age": -1, "Port": "unknown"})
    assert filled.features == ["Age", "Port=C", "Port=S", "Port=unknown"]
    assert whole(filled)[0][1:3].tolist() == [[-1, 1, 0, 0], [26, 0, 0, 1]]
    with refused("'median' cannot fill", "'Age'"):
        ship("median")


def test_a_stray_word_or_a_target_is_mended_only_by_name(read):
    text = "a,y\n1,0.5\nabout 2,1.5\n3,NA\n"
    with refused("Row 3", "column 'a'", "'about 2' is not a number", "missing={'a': 'drop'}"):
        read(text, "y", missing="drop")
    with refused("Row 4", "column 'y'", "missing"):
        read(text.replace("about ", ""), "y", missing="mean")
    assert whole(read(text, "y", missing={"a": "mean", "y": "drop"}))[0].tolist() == [[1], [1]]


def test_declared_categories_are_taken_as_they_are(read):
    table = read("a,y\nNA,0\n3+,1\n1,0\nna,1\n", "y", categories=["a"])
    assert table.features == ["a=1", "a=3+", "a=NA", "a=na"]


def test_a_test_file_is_read_like_the_training_file(read):
    train, _ = read(SHIP, "Survived", drop="Id", missing="mean").split(0.5)
    text = "Port,Sex,Age,Pclass,Survived,Note\nS,male,,1,1,x\n"
    test = read(text, "Survived", like=train, missing="mean")
    assert (test.features, test.classes) == (train.features, ["0", "1"])
    assert [part.tolist() for part in whole(test)] == [[[1, 0, 1, 28, 0, 1]], [1]]
    unlabelled = "Pclass,Sex,Age,Port\n2,female,5,C\n"
    assert whole(read(unlabelled, None, like=train)).tolist() == [[2, 1, 0, 5, 1, 0]]
    with refused("Row 2", "column 'Port'", "'Q' is none of ['C', 'S']"):
        read(unlabelled.replace(",C", ",Q"), None, like=train)
    with refused("like decides"):
        read(text, "Survived", like=train, drop="Age")


FAULTS = {
    "Row 3": 'a,y\n1,u\n2,"v\n3,u\n',
    "more cells than the header": "a,y\n1,5,0\n",
    "column 'y': the value is missing": "a,y\n1,0\n2\n",
    "several columns named 'a'": "a,a,y\n1,2,0\n",
    "has no name": "a,,y\n1,2,0\n",
    "with a unit": "a,y\n45%,0\n5%,1\n",
    "or a date": "a,y\n2024-01-31,0\n",
    "column of names": "a,y\n" + "".join(f"name{n},0\n" for n in range(30)),
    "other capitals": "a,y\nMale,0\nmale,1\n",
    "'7' is a number among words": "a,y\n1,cat\n2,7\n3,dog\n",
    "'1e39' is not a number": "a,y\n1,0\n1e39,1\n",
    "'inf' is not a number": "a,y\n1,0\ninf,1\n",
    "'合计', so it is no sample": "a,y\n东,1.5\n西,2\n合计,3.5\n",
    "no rows": "a,y\n",
    "no rows of data": "",
    "no column left": "y\n1\n",
    "Did you mean 'Y'": "a,Y\n1,2\n",
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named(read, words):
    with refused(words, "table.csv"):
        read(FAULTS[words], "y")


def test_a_workbook_is_named(tmp_path):
    with refused("workbook", "CSV UTF-8"):
        Dataset.from_csv(tmp_path / "marks.xlsx", "y")


def test_the_limits(read, monkeypatch):
    with refused("more than 100,000,000 cells"):
        read(",".join(f"c{n}" for n in range(20_000)) + "\n" + "1\n" * 20_000, "c1")
    monkeypatch.setattr(tables, "MOST_CELLS", 11)
    with refused("drop=['colour']"):
        read(CLEAN)
    monkeypatch.setattr(sheets, "TABLE", Limit(10, "a table"))
    with refused("too large"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("target", "outputs", "loss"), [("Sex", 2, nn.CrossEntropyLoss), ("Age", 1, nn.MSELoss)]
)
def test_a_table_goes_straight_into_fit(read, target, outputs, loss):
    table = read(SHIP, target, columns=["Survived", "Port"], missing={"Age": 30, "Port": "S"})
    net, sgd = nn.Linear(len(table.features), outputs), flow.optimizers.SGD(0.2)
    run = flow.fit(net, loss(), sgd, table.batch(4), epochs=20, progress=False)
    assert run.losses[-1] < run.losses[0] / 2
