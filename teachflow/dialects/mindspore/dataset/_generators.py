"""Passes over a user's generator, which a question about the dataset must not disturb."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import tee
from typing import Literal

from teachflow.core.journal import Journal, journals
from teachflow.core.mode import Stack
from teachflow.data.one_shot import draws_on_one_shot, is_one_shot
from teachflow.dialects.mindspore.dataset._rows import Row

Question = Literal["shapes", "size"]
_questions: Stack[Question | None] = Stack("dataset_questions")


@contextmanager
def asking(question: Question) -> Iterator[None]:
    """Rows are read inside only to answer it, so shuffles and random transforms are put back."""
    journal = Journal()
    try:
        with _questions.pushed(question), journal:
            yield
    finally:
        journal.undo()


class Passes:
    """Called for each pass. One that was begun to find the shapes becomes the next real pass.

    One that counts the rows does not, since all of them would stay in memory, unless there can be
    no second pass. The rows of an iterator are kept for every epoch.
    """

    def __init__(self, source: object, start: Callable[[], Iterator[Row]]) -> None:
        self._source, self._start = source, start
        self._begun: Iterator[Row] | None = None

    def __call__(self) -> Iterator[Row]:
        question = _questions.innermost(None)
        keep = is_one_shot(self._source) or question == "shapes"
        if keep or (question and (self._begun or draws_on_one_shot(self._source))):
            self._begun, rows = tee(self._begun or self._for_good())
            return rows
        rows, self._begun = self._begun or self._start(), None
        return rows

    def _for_good(self) -> Iterator[Row]:
        """These rows are kept, so the random numbers that they took must not come again."""
        try:
            with journals.emptied():
                rows = self._start()
            while True:
                with journals.emptied(), _questions.emptied():
                    row = next(rows, None)
                if row is None:
                    return
                yield row
        except (Exception, KeyboardInterrupt):
            self._begun = None  # or the next pass would end here, and say nothing
            raise
