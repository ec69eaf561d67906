"""Train one of the two small models that lesson 42 writes with. It takes a few minutes.

uv run teachflow run lessons/make_checkpoint.py austen
uv run teachflow run lessons/make_checkpoint.py couplets

Other hardware trains a slightly different model, so then store lesson 42 and read it again.
"""

import argparse
import gzip
import math

import paddle.v2 as paddle

import teachflow
from teachflow import datasets, text
from teachflow.notebook import checkpoint

parser = argparse.ArgumentParser()
parser.add_argument("corpus", choices=["austen", "couplets"])
if parser.parse_args().corpus == "austen":
    corpus, epochs, denominator = datasets.austen, 6, 256
    parameters_file, vocabulary_file = checkpoint.PARAMETERS, checkpoint.VOCABULARY
else:
    corpus, epochs, denominator = datasets.tang_couplets, 5, 32
    parameters_file, vocabulary_file = checkpoint.COUPLET_PARAMETERS, checkpoint.COUPLET_VOCABULARY

teachflow.seed(0)
paddle.init(use_gpu=False)
vocabulary = text.Vocabulary.build(corpus("train"), max_words=1998)


def batches(split):
    ids = [vocabulary.encode([*sentence, "<e>"]) for sentence in corpus(split)]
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
test = corpus("test")
words_per_sentence = sum(map(len, test)) / len(test)


def report(when):
    perplexity = math.exp(trainer.test(batches("test")).cost / words_per_sentence)
    print(f"{when}: test perplexity {perplexity:.1f}", flush=True)


def handle(event):
    if isinstance(event, paddle.event.EndPass):
        report(f"Epoch {event.pass_id}")


trainer.train(batches("train"), num_passes=epochs, event_handler=handle)

for name in parameters.names():  # rounded weights compress to a third of the size, or less
    rounded = (parameters.get(name) * denominator).round() / denominator
    parameters.set(name, rounded.reshape(parameters.get_shape(name)))
report("Rounded")
with gzip.GzipFile(parameters_file, "wb", mtime=0) as file:
    parameters.to_tar(file)
vocabulary.save(vocabulary_file)
