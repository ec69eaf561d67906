"""Two tiny language models, for the views of words."""

import numpy as np

from teachflow import ops, text

AFTER = {
    "it": {"is": 0.6, "rains": 0.4},
    "is": {"cold": 0.4, "late": 0.35, "dark": 0.25},
    "rains": {"<e>": 0.9, "again": 0.1},
}


def search(after=AFTER, prefix="it", **settings):
    """A beam search through a table of what follows what. Any other word ends the sentence."""
    vocabulary = text.Vocabulary.build([[word, *others] for word, others in after.items()])

    def next_word(ids):
        chances = after.get(vocabulary.words[ids[-1]], {"<e>": 1})
        return [chances.get(word, 0) for word in vocabulary]

    return text.beam_search(next_word, vocabulary, prefix, **{"beam_size": 2, **settings})


class Model:
    """One recurrent layer with random weights, which knows the words of one sentence."""

    def __init__(self, cell, sentence, size=8, **settings):
        self.cell, self.sentence, self.settings = cell, sentence, settings
        self.vocabulary = text.Vocabulary.build([sentence])
        normal, blocks = np.random.default_rng(0).normal, {"gru": 3, "lstm": 4}[cell]
        self.table = normal(size=(len(self.vocabulary), blocks * size))
        self.weight = normal(size=(size, blocks * size))
        self.output = normal(size=(size, len(self.vocabulary)))
        self.h0 = normal(size=(1, size))

    def __call__(self, ids):
        weights = [self.weight]
        if self.cell == "gru":
            weights = np.split(self.weight, [2 * len(self.weight)], axis=1)
        layer = getattr(ops, self.cell)
        hidden = layer(self.table[ids], [len(ids)], *weights, h0=self.h0, **self.settings).hidden
        return ops.softmax(hidden.numpy()[-1] @ self.output).numpy()

    def unroll(self):
        return text.unroll(self, self.vocabulary, self.sentence)
