import math
from collections import Counter

import numpy as np
import pytest

import teachflow as flow
from teachflow.text import Vocabulary, beam_search, greedy, sample
from tests.support.refusals import refused

WORDS = Vocabulary.build(["a b c"])


def random_model(seed):
    """What comes next depends on every word so far."""
    return lambda ids: np.random.default_rng([seed, *ids]).dirichlet(np.ones(len(WORDS)))


def every_continuation(model, ids, room):
    if room == 0 or ids[-1] == WORDS.END:
        return [(0.0, ())]
    return [
        (math.log(p) + score, (WORDS.words[word], *rest))
        for word, p in list(enumerate(model(ids)))[1:]
        for score, rest in every_continuation(model, [*ids, word], room - 1)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_beam_with_room_for_every_path_agrees_with_exhaustive_search(seed):
    model = random_model(seed)
    scores, words = zip(*sorted(every_continuation(model, [2], 4), reverse=True)[:27])
    search = beam_search(model, WORDS, "a", beam_size=27, max_words=4)
    assert [path.words for path in search] == list(words)
    assert [path.log_probability for path in search] == pytest.approx(scores)


@pytest.mark.parametrize("seed", range(10))
def test_a_beam_of_one_is_greedy(seed):
    model = random_model(seed)
    assert list(beam_search(model, WORDS, "a b", beam_size=1)) == [greedy(model, WORDS, "a b")]


def garden_path(ids):
    after = {2: [0, 0, 0, 0.6, 0.4], 3: [0, 0.4, 0.3, 0.3, 0], 4: [0, 0.9, 0.1, 0, 0]}
    return after[ids[-1]]


def test_a_beam_finds_what_greedy_misses_and_stops_once_nothing_can_catch_up():
    assert str(greedy(garden_path, WORDS, "a")) == "b <e>"
    search = beam_search(garden_path, WORDS, "a", beam_size=2)
    assert repr(search) == f"{math.log(0.36):.4f}\tc <e>\n{math.log(0.24):.4f}\tb <e>"
    first, last = search.steps
    assert [str(path) for path in first.kept] == ["b", "c"]
    assert (last.kept, [str(path) for path in last.dropped]) == ([], ["b a", "c a"])


@pytest.mark.parametrize("write", [greedy, sample, lambda *args: beam_search(*args)[0]])
def test_unk_is_read_with_a_notice_and_never_written(write, capsys):
    seen = []
    path = write(lambda ids: seen.append(ids) or [0.9, 0, 0.1, 0, 0], WORDS, "B zebra")
    assert (seen[0], path.words, path.finished) == ([3, 0], ("a",) * 25, False)
    assert path.log_probability == pytest.approx(25 * math.log(0.1))
    assert capsys.readouterr().err.count("<unk>: 'zebra'") == 1


@pytest.mark.parametrize(("temperature", "share"), [(1, 0.6), (0.25, 0.835), (1e-9, 1)])
def test_sampling_follows_the_probabilities_and_the_temperature(temperature, share):
    flow.seed(0)
    drawn = Counter(sample(garden_path, WORDS, "a", 1, temperature) for _ in range(2000))
    assert drawn[("b",), math.log(0.6)] / 2000 == pytest.approx(share, abs=0.03)


def test_a_seed_repeats_a_sample():
    first, again = ([sample(garden_path, WORDS, "a", seed=n) for n in range(9)] for _ in range(2))
    assert first == again
    assert len(set(first)) > 1


def test_refusals():
    with refused("beam_size is 0"):
        beam_search(garden_path, WORDS, "a", beam_size=0)
    with refused("temperature is 0", "greedy"):
        sample(garden_path, WORDS, "a", temperature=0)
    with refused("no word to start from"):
        greedy(garden_path, WORDS, " ")
    with refused("shape [2, 5]", "last word's row"):
        greedy(lambda ids: np.full((2, 5), 0.2), WORDS, "a")
    for numbers in ([-1, 2, 0, 0, 0], [1, 1, 1, 1, 1], [math.nan] * 5):
        with refused("not probabilities", "softmax"):
            greedy(lambda ids, numbers=numbers: numbers, WORDS, "a")
    with refused("every word but <unk>"):
        greedy(lambda ids: [1, 0, 0, 0, 0], WORDS, "a")
    with refused("Expected a Vocabulary"):
        greedy(garden_path, "a", WORDS)


def test_a_prefix_may_be_punctuated_as_people_write(capsys):
    words = Vocabulary.build(["my dear , mr. ! ?"])
    search = beam_search(lambda ids: np.ones(8) / 8, words, "My dear, Mr. Robot?!", max_words=1)
    assert search.prefix == ("my", "dear", ",", "mr.", "<unk>", "?", "!")
    assert capsys.readouterr().err.endswith("<unk>: 'robot'.\n")
