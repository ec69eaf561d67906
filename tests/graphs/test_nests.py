from collections import namedtuple

from teachflow.graphs.nests import leaves, refill

Pair = namedtuple("Pair", "left right")


class Row(list):
    pass


def test_a_none_is_a_leaf_only_when_exact():
    nest = [1, None, Pair(2, {"b": 4, "a": 3})]
    assert leaves(nest) == [1, 2, 3, 4]
    assert leaves(nest, exact=True) == [1, None, 2, 3, 4]
    assert refill(nest, "wxyz") == ["w", None, Pair("x", {"a": "y", "b": "z"})]
    assert refill(nest, "vwxyz", exact=True) == ["v", "w", Pair("x", {"a": "y", "b": "z"})]


def test_a_subclass_is_kept_only_when_exact():
    assert type(refill(Row([1]), [2])) is list
    assert type(refill(Row([1]), [2], exact=True)) is Row


def test_a_dicts_leaves_come_in_the_order_of_its_keys_and_its_own_order_stays():
    assert leaves({10: "ten", 2: "two"}) == ["two", "ten"]
    assert leaves({"a": "letter", 1: "number"}) == ["number", "letter"]
    assert list(refill({"b": 0, "a": 0}, [1, 2]).items()) == [("b", 2), ("a", 1)]
