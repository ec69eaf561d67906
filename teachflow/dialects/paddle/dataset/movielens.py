"""Readers of a million ratings of films.

A sample is a user's id, gender, age group and job, a film's id, categories and title, and the
rating: `[2 * stars - 5]`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import read_members
from teachflow.files.reading import parsing

__all__ = [
    "age_table", "get_movie_title_dict", "max_job_id", "max_movie_id", "max_user_id",
    "movie_categories", "movie_info", "test", "train", "user_info",
]  # fmt: skip

URL = "https://dataset.bj.bcebos.com/movielens%2Fml-1m.zip"
MD5 = "c4d9eecfca2ab87c1945afe126590906"
age_table = [1, 18, 25, 35, 45, 50, 56]


@dataclass(repr=False)
class MovieInfo:
    index: int
    categories: list[str]
    title: str

    def value(self) -> list[Any]:
        return self.numbered(_tables())

    def numbered(self, tables: "_Tables") -> list[Any]:
        words = [tables.title_words[word] for word in self.title.lower().split()]
        return [self.index, [tables.categories[name] for name in self.categories], words]

    def __repr__(self) -> str:
        return f"<MovieInfo id({self.index}), title({self.title}), categories({self.categories})>"


@dataclass(repr=False)
class UserInfo:
    index: int
    is_male: bool
    age: int  # a position in age_table
    job_id: int

    def value(self) -> list[int]:
        return [self.index, int(not self.is_male), self.age, self.job_id]

    def __repr__(self) -> str:
        gender, age = "FM"[self.is_male], age_table[self.age]
        return f"<UserInfo id({self.index}), gender({gender}), age({age}), job({self.job_id})>"


def train(*, rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    return _reader(False, rand_seed, test_ratio)


def test(*, rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    return _reader(True, rand_seed, test_ratio)


def movie_info() -> dict[int, MovieInfo]:
    return _tables().movies


def user_info() -> dict[int, UserInfo]:
    return _tables().users


def movie_categories() -> dict[str, int]:
    return _tables().categories


def get_movie_title_dict() -> dict[str, int]:
    return _tables().title_words


def max_movie_id() -> int:
    return max(movie_info())


def max_user_id() -> int:
    return max(user_info())


def max_job_id() -> int:
    return max(user.job_id for user in user_info().values())


def _reader(is_test: bool, seed: int, test_ratio: float) -> Reader:
    tables = _tables()
    for_testing = np.random.RandomState(seed).random_sample(len(tables.ratings)) < test_ratio
    return lambda: (
        [*user.value(), *movie.numbered(tables), [2 * stars - 5]]
        for (user, movie, stars), chosen in zip(tables.ratings, for_testing == is_test)
        if chosen
    )


class _Tables(NamedTuple):
    movies: dict[int, MovieInfo]
    users: dict[int, UserInfo]
    ratings: list[tuple[UserInfo, MovieInfo, float]]
    categories: dict[str, int]
    title_words: dict[str, int]


def _tables() -> _Tables:
    [path] = cached("movielens", {URL: MD5})
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(1)
def _read(path: Path, modified: int) -> _Tables:
    kind, names = "MovieLens 1M", [f"ml-1m/{name}.dat" for name in ("movies", "users", "ratings")]
    movie_rows, user_rows, rating_rows = map(_rows, read_members(path, kind, *names))
    with parsing(path, kind):
        movies = {
            int(index): MovieInfo(int(index), categories.split("|"), title.rsplit("(", 1)[0])
            for index, title, categories in movie_rows  # a title ends with its year, in brackets
        }
        users = {
            int(index): UserInfo(int(index), gender == "M", age_table.index(int(age)), int(job))
            for index, gender, age, job, _ in user_rows
        }
        ratings = [(users[int(u)], movies[int(m)], float(stars)) for u, m, stars, _ in rating_rows]
    categories = _numbered(name for movie in movies.values() for name in movie.categories)
    words = _numbered(word for movie in movies.values() for word in movie.title.lower().split())
    return _Tables(movies, users, ratings, categories, words)


def _rows(text: bytes) -> Iterator[list[str]]:
    return (line.decode("latin1").strip().split("::") for line in text.splitlines() if line.strip())


def _numbered(words: Iterable[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(sorted(set(words)))}


publish(globals())
