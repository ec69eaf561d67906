"""Turns text into a model's input, and a model's output into text.

>>> vocabulary = Vocabulary.build([split_words("To be or not to be")])  # corpus.py, vocabulary.py
>>> def next_word(ids):
...     return [1 / len(vocabulary)] * len(vocabulary)
>>> search = beam_search(next_word, vocabulary, "to be")                # generating.py, beam.py

The model is a plain function, `next_word(ids)`. Given the ids of the words so far, it returns a
probability for each word of the vocabulary. It may be written in any dialect, or in none.
"""

from teachflow.text.beam import Search, beam_search
from teachflow.text.corpus import read_corpus, read_lines, split_words
from teachflow.text.generating import Continuation, greedy, sample
from teachflow.text.unrolling import Unrolled, unroll
from teachflow.text.vocabulary import Vocabulary

__all__ = [
    "Continuation", "Search", "Unrolled", "Vocabulary", "beam_search", "greedy", "read_corpus",
    "read_lines", "sample", "split_words", "unroll",
]  # fmt: skip
