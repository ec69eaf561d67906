"""Lesson 22: the length of its framework, and wrong answers with their hints."""

import nbformat

from teachflow.files.bundled import LESSONS
from teachflow.notebook.checks import a_framework_in_sixty_lines as check


def test_the_framework_is_as_long_as_the_lesson_says():
    cells = nbformat.read(LESSONS / "22_a_framework_in_sixty_lines.ipynb", as_version=4).cells
    parts = [cell.source.splitlines()[1:] for cell in cells if cell.source.startswith("# Part")]
    count = sum(bool(line) for part in parts for line in part)
    assert len(parts) == 5
    assert count <= 65
    assert any(f"{count} lines of code" in cell.source for cell in cells)


def keeping(*numbers):
    return lambda nodes, target: [nodes[number] for number in numbers]


def front(g, shape, how="sum"):
    return getattr(g, how)(tuple(range(g.ndim - len(shape))))


def ones(shape):
    return tuple(axis for axis, size in enumerate(shape) if size == 1)


def summing_only(choose):
    return lambda g, shape: front(g, shape).sum(choose(ones(shape)), keepdims=True)


def refusing(when):
    def rule(left, right):
        if when(*left, *right):
            raise ValueError("no")
        return left[0], right[1]

    return rule


WRONG = {
    check.needed: [
        (lambda nodes, target: [node.output for node in nodes], "nodes themselves"),
        (lambda nodes, target: 3, "nodes themselves"),
        (keeping(0, 2, 3, 4), "makes the target"),
        (lambda nodes, target: nodes, "after the target"),
        (keeping(0, 1, 2, 3, 4, 5), "does not lead"),
        (keeping(2, 4, 5), "and so on"),
        (keeping(0, 2, 4, 5), "every input"),
        (keeping(0, 2, 3, 4, 0, 2, 5), "only once"),
        (keeping(5, 4, 3, 2, 0), "old order"),
    ],
    check.unbroadcast: [
        (lambda g, shape: g, "put in front"),
        (lambda g, shape: g.sum(0), "more than one"),
        (lambda g, shape: front(g, shape, "mean"), "not the mean"),
        (front, "size 1 too"),
        (lambda g, shape: front(g, shape).sum(ones(shape)), "numbers are right"),
        (lambda g, shape: front(g.sum(ones(shape), keepdims=True), shape), "new axes first"),
        (summing_only(lambda axes: axes[:1]), "more than one axis of size 1"),
        (summing_only(lambda axes: tuple(axis for axis in axes if axis)), "any axis"),
    ],
    check.matmul_shape: [
        (lambda left, right: None, "End it with `return`"),
        (lambda left, right: left, "rows of the left"),
        (refusing(lambda a, b, c, d: a != d), "and these do"),
        (refusing(lambda *sizes: None in sizes), "rows may be unknown"),
        (refusing(lambda a, b, c, d: b != c), "may yet turn out"),
        (refusing(lambda a, b, c, d: b and b != c), "on the right"),
        (refusing(lambda *sizes: False), "raise ValueError"),
        (refusing(lambda a, b, c, d: a and b and c and b != c), "however many rows"),
    ],
}
