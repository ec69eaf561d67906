"""Train the small model of Jane Austen that lesson 42 writes with. It takes a few minutes.

uv run teachflow run lessons/make_checkpoint.py

Other hardware trains a slightly different model, so then store lesson 42 and read it again.
"""

import gzip
import math

import paddle.v2 as paddle

import teachflow
from teachflow import datasets, text
from teachflow.notebook.checkpoint import PARAMETERS, VOCABULARY

teachflow.seed(0)
paddle.init(use_gpu=False)
vocabulary = text.Vocabulary.build(datasets.austen("train"), max_words=1998)


def batches(split):
    ids = [vocabulary.encode([*sentence, "<e>"]) for sentence in datasets.austen(split)]
    pairs = [(sentence[:-1], sentence[1:]) for sentence in ids]
    return paddle.batch(paddle.reader.shuffle(lambda: pairs, len(pairs)), batch_size=32)


sequence = paddle.data_type.integer_value_sequence(len(vocabulary))
words = paddle.layer.data(name="input", type=sequence)
target = paddle.layer.data(name="target", type=sequence)
vectors = paddle.layer.embedding(input=words, size=48)
states = paddle.networks.simple_gru(input=vectors, size=128)
output = paddle.layer.fc(input=states, size=len(vocabulary), act=paddle.activation.Softmax())
cost = paddle.layer.classification_cost(input=output, label=target)

parameters = paddle.parameters.create(cost)
trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Adam(learning_rate=3e-3))
test = datasets.austen("test")
words_per_sentence = sum(map(len, test)) / len(test)


def report(when):
    perplexity = math.exp(trainer.test(batches("test")).cost / words_per_sentence)
    print(f"{when}: test perplexity {perplexity:.1f}", flush=True)


def handle(event):
    if isinstance(event, paddle.event.EndPass):
        report(f"Pass {event.pass_id}")


trainer.train(batches("train"), num_passes=6, event_handler=handle)

for name in parameters.names():  # weights that are multiples of 1/256 compress to a third
    rounded = (parameters.get(name) * 256).round() / 256
    parameters.set(name, rounded.reshape(parameters.get_shape(name)))
report("Rounded")
with gzip.GzipFile(PARAMETERS, "wb", mtime=0) as file:
    parameters.to_tar(file)
vocabulary.save(VOCABULARY)
