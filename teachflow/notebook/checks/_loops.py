"""Stops a student's graph loop that would never end."""

from teachflow.core.watch import Observer
from teachflow.notebook.exercises import Mistake, tr

MOST_ITERATIONS = 1000


class IterationLimit(Observer):
    def turn_started(self, turn: int) -> None:
        if turn > MOST_ITERATIONS:
            raise Mistake(
                tr(
                    "Your loop was still going after {most:,} iterations. Does the "
                    "body return a new value for what the condition tests, in the right position?",
                    most=MOST_ITERATIONS,
                )
            )
