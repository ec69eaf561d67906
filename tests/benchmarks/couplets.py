"""Print the table of the lesson "A small GPT": test perplexities, over three seeds.

OPENBLAS_NUM_THREADS=1 uv run python tests/benchmarks/couplets.py
"""

import math

import numpy as np

import teachflow as flow
from teachflow import nn
from teachflow.models import GPT

vocabulary = flow.text.Vocabulary.build(flow.datasets.tang_couplets("train"), min_count=3)


def samples(split):
    ids = np.array([vocabulary.encode([*x, "<e>"]) for x in flow.datasets.tang_couplets(split)])
    return flow.data.Dataset.from_arrays(ids[:, :-1], ids[:, 1:])


class GRU(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens = nn.Embedding(len(vocabulary), 64)
        self.gru = nn.GRU(64, 128, batch_first=True)
        self.out = nn.Linear(128, len(vocabulary))

    def forward(self, ids):
        return self.out(self.gru(self.tokens(ids))[0])


def perplexity(make, peak, epochs, seed):
    flow.seed(seed)
    model, batches = make(), samples("train").shuffle().batch(64)
    rate = flow.schedules.warmup(flow.schedules.linear(peak, epochs * len(batches) - 100), 100)
    flow.fit(model, GPT.loss, flow.optimizers.Adam(rate), batches, epochs, progress=False)
    return math.exp(flow.evaluate(model, GPT.loss, samples("test").batch(256))["loss"])


def gpt():
    return GPT(len(vocabulary), context=12, width=64, heads=4, blocks=1)


# The GRU's peak rates are its best: of 0.01, 0.02 and 0.04, and of 0.005, 0.01 and 0.02.
for make, epochs, peak in [(GRU, 1, 0.02), (GRU, 3, 0.01), (gpt, 1, 0.01), (gpt, 3, 0.01)]:
    results = [perplexity(make, peak, epochs, seed) for seed in range(3)]
    print(f"{make.__name__}, {epochs=}: {min(results):.1f} to {max(results):.1f}", flush=True)
