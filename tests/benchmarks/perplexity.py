"""Train a one-layer GRU of 128 on each bundled corpus, and print its test perplexity.

    OPENBLAS_NUM_THREADS=1 uv run teachflow run tests/benchmarks/perplexity.py [CORPUS ...]

It fails unless each ends under 70. The vocabulary is <unk>, <e> and each token seen three times in
training. The targets are a line's tokens but the first, and <e>. <unk> counts as a target.
"""

import math
import sys
import time

import paddle.v2 as paddle

import teachflow as flow
from teachflow.text import Vocabulary

PASSES, TARGET = 3, 70


def perplexity(corpus):
    flow.seed(0)
    flow.reset()
    train, test = (getattr(flow.datasets, corpus)(split) for split in ("train", "test"))
    vocabulary = Vocabulary.build(train, min_count=3)

    def pairs(sentences):
        encoded = [[*vocabulary.encode(words), vocabulary.END] for words in sentences]
        return lambda: ((ids[:-1], ids[1:]) for ids in encoded)

    ids = paddle.data_type.integer_value_sequence(len(vocabulary))
    words, target = paddle.layer.data("input", ids), paddle.layer.data("target", ids)
    state = paddle.networks.simple_gru(paddle.layer.embedding(words, 128), 128)
    output = paddle.layer.fc(state, len(vocabulary), paddle.activation.Softmax())
    cost = paddle.layer.classification_cost(output, target)
    paddle.evaluator.sum(cost, name="loss")
    adam = paddle.optimizer.Adam(learning_rate=3e-3)
    trainer = paddle.trainer.SGD(cost, paddle.parameters.create(cost), adam)
    figures, start = [], time.process_time()

    def report(event):
        if isinstance(event, paddle.event.EndPass):
            figures.append(math.exp(trainer.test(paddle.batch(pairs(test), 32)).metrics["loss"]))
            print(
                f"{corpus}, {len(vocabulary)} words, pass {len(figures)}: test perplexity "
                f"{figures[-1]:.1f} after {time.process_time() - start:.0f} CPU seconds",
                flush=True,
            )

    trainer.train(paddle.batch(paddle.reader.shuffle(pairs(train), len(train)), 32), PASSES, report)
    return figures[-1]


results = [perplexity(corpus) for corpus in sys.argv[1:] or ["tang_couplets", "austen"]]
sys.exit(0 if all(result < TARGET for result in results) else f"Not under {TARGET}.")
