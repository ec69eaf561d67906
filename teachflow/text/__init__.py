"""How does text get into a model, and out again?

    sentences = read_corpus("poems.txt")                   # corpus.py: lists of words
    vocabulary = Vocabulary.build(sentences, min_count=3)  # vocabulary.py: words to ids, and back
    search = beam_search(next_word, vocabulary, "春 眠")    # generating.py, then beam.py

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
