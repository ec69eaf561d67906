"""The lessons on tokens and on a small GPT: wrong answers with their hints, and their claims."""

import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from teachflow import datasets
from teachflow.notebook import byte_pairs
from teachflow.notebook.checks import a_small_gpt, tokens
from tests.lessons.test_notebooks import printed_after


def counting(pairs=pairwise, weight=lambda n: n):
    return lambda words: Counter(
        pair for word, n in words.items() for pair in list(pairs(word)) * weight(n)
    )


def learning(choose=max, merge=byte_pairs.merge, weight=lambda n: n):
    def learn(words, count):
        merges = []
        for _ in range(count):
            counts = byte_pairs.count_pairs(words)
            merges.append(choose(counts, key=counts.get))
            words = {merge(word, merges[-1]): weight(n) for word, n in words.items()}
        return merges

    return learn


def merge_once(word, pair):
    for i, neighbours in enumerate(pairwise(word)):
        if neighbours == pair:
            return (*word[:i], "".join(pair), *word[i + 2 :])
    return word


def merge_from_the_right(word, pair):
    def mirrored(word):
        return tuple(token[::-1] for token in word[::-1])

    return mirrored(byte_pairs.merge(mirrored(word), mirrored(pair)))


def in_two_steps(second, first=lambda x, norm, attention: x + attention(norm(x))):
    return lambda x, norm1, attention, norm2, mlp: second(first(x, norm1, attention), norm2, mlp)


def normalized_after(x, norm, part):
    return norm(x + part(x))


def scaled(p):
    return p / p.sum()


def top_k_in_place(p, k):
    p[p < np.sort(p)[-k]] = 0
    return scaled(p)


WRONG = {
    tokens.count_pairs: [
        (lambda words: Counter(), "Nothing has been counted"),
        (lambda words: counting()(words).most_common(), "the whole `Counter`"),
        (counting(weight=lambda n: 1), "and not 1"),
        (counting(lambda word: map("".join, pairwise(word))), "a pair of tokens"),
        (counting(lambda word: zip(word[1:], word)), "the left one first"),
        (counting(lambda word: pairwise(word[:-1])), "is missing"),
        (counting(lambda w: [(w[i], w[i + 1]) for i in range(len(w))]), "on its right"),
        (lambda words: {pair: n for w, n in words.items() for pair in pairwise(w)}, "`+=`"),
    ],
    tokens.merge: [
        (lambda word, pair: "".join(word), "a tuple of tokens"),
        (lambda word, pair: word, "Join the pair"),
        (lambda word, pair: byte_pairs.merge(word[:-1], pair), "last token is lost"),
        (lambda w, p: ["".join(p) if w[i : i + 2] == p else x for i, x in enumerate(w)], "skip"),
        (lambda w, p: " ".join(w).replace(" ".join(p), "".join(p)).split(), "not parts"),
        (merge_once, "not only once"),
        (merge_from_the_right, "from the left"),
        (lambda word, pair: byte_pairs.merge(tuple("".join(word)), pair), "longer than one"),
    ],
    tokens.learn: [
        (learning(choose=min), "the highest count"),
        (learning(choose=lambda counts, key: counts.most_common(1)[0]), "only the pair"),
        (learning(merge=lambda word, pair: word), "count the pairs again"),
        (learning(weight=lambda n: 1), "keep its count"),
        (lambda words, count: learning()(words, 1), "after the loop"),
        (lambda words, count: [a + b for a, b in learning()(words, count)], "list of pairs"),
    ],
    tokens.encode: [
        (lambda word, merges: byte_pairs.merge(word, merges[-1]), "every merge in turn"),
        (lambda word, merges: byte_pairs.encode(word, merges[:-1]), "every merge in turn"),
        (lambda word, merges: byte_pairs.encode(word, merges[::-1]), "in which they were learned"),
    ],
    a_small_gpt.block: [
        (in_two_steps(lambda x, norm, mlp: x), "the first step"),
        (in_two_steps(lambda x, norm, mlp: mlp(norm(x))), "adds its result"),
        (in_two_steps(normalized_after, normalized_after), "comes before"),
        (lambda x, n1, att, n2, mlp: x + att(n1(x)) + mlp(n2(x)), "not the old x"),
        (lambda x, n1, att, n2, mlp: x + mlp(n2(x + att(n1(x)))), "to the result of the first"),
        (lambda x, n1, att, n2, mlp: (y := x + att(n1(x))) + mlp(n1(y)), "of its own"),
        (lambda x, n1, att, n2, mlp: (y := n1(x) + att(n1(x))) + mlp(n2(y)), "Add to `x` itself"),
        (in_two_steps(lambda x, norm, mlp: x + mlp(x)), "before it too"),
    ],
    a_small_gpt.added_parameters: [
        (0, "each position has an embedding"),
        (12, "a whole row"),
        (178_624, "new total"),
        (24 * 64, "12 rows already"),
    ],
    a_small_gpt.top_k: [
        (lambda p, k: scaled(np.sort(p)[-k:]), "for every token"),
        (lambda p, k: p * (p >= np.sort(p)[-k]), "Divide them"),
        (lambda p, k: scaled(p * (p <= np.sort(p)[k - 1])), "the smallest first"),
        (lambda p, k: scaled(p * (p >= np.sort(p)[-k - 1])), "one token too many"),
        (lambda p, k: top_k_in_place(np.sort(p), k), "Keep the order"),
        (top_k_in_place, "Work on a copy"),
    ],
}


def test_each_merge_is_of_a_commonest_pair_as_counted_afresh():
    words = Counter(tuple(word) for line in datasets.austen("test")[:100] for word in line)
    merges = byte_pairs.learn(words, 100)
    assert len(merges) == 100
    for pair in merges:
        counts = byte_pairs.count_pairs(words)
        assert counts[pair] == max(counts.values())
        words = {byte_pairs.merge(word, pair): n for word, n in words.items()}


@pytest.mark.parametrize(
    ("words", "count"), [({}, 0), ({tuple("a"): 2}, 0), ({tuple("aaa"): 1}, 2)]
)
def test_learning_stops_when_every_word_is_one_token(words, count):
    assert len(byte_pairs.learn(words, 10)) == count


def test_the_gpt_leads_and_its_second_line_looks_five_places_back():
    code = """
scores = [float(np.exp(surprise.mean())) for surprise in surprises.values()]
second_line = weights.mean(axis=(0, 1))[5:10]
print([scores, [float(second_line.diagonal(5 - back).mean()) for back in range(6)]])
"""
    (bigram, gru, gpt), by_distance = json.loads(printed_after("a_small_gpt", code))
    assert [bigram, gru, gpt] == pytest.approx([147, 91, 87], abs=2.5) and gpt < gru
    assert by_distance[5] > 1.5 * max(by_distance[1:5])
