"""MindSpore's seed, which is teachflow's own."""

from teachflow.core import session


def set_seed(seed: int) -> None:
    """Seed initializers, dropout, random operators, shuffling and NumPy."""
    session.seed(seed)


def get_seed() -> int | None:
    return session.last_seed()
