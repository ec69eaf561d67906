"""Train a language model on the corpus that config.py names: `teachflow run train.py`."""

import math
import sys

import config
import numpy as np
import paddle.v2 as paddle
from network_conf import rnn_lm
from reader import Sentences, load_corpus, rnn_reader
from runs import current_settings, start_run
from settings import check_settings

import teachflow
from teachflow.text import Vocabulary


def main() -> None:
    check_settings()
    teachflow.seed(config.seed)
    paddle.init(use_gpu=config.use_gpu)

    train, test = load_corpus()
    vocabulary = build_dictionary(train)
    shuffled = paddle.reader.shuffle(rnn_reader(train, vocabulary), buf_size=len(train))
    train_reader = paddle.batch(shuffled, config.batch_size)
    test_reader = paddle.batch(rnn_reader(test, vocabulary), config.batch_size)
    batches = math.ceil(len(train) / config.batch_size)
    print(f"{len(train):,} sentences to train on, and {len(test):,} to test on.")

    _, cost = rnn_lm(len(vocabulary), **current_settings()["network"])
    paddle.evaluator.sum(input=cost, name="cost_per_word")
    parameters = paddle.parameters.create(cost)
    optimizer = paddle.optimizer.Adam(learning_rate=config.learning_rate)
    trainer = paddle.trainer.SGD(cost=cost, parameters=parameters, update_equation=optimizer)
    run = start_run(vocabulary, examples=spread(test or train, 5))

    def save(name: str) -> None:
        trainer.save_parameter_to_tar(run / f"{name}.tar.gz")
        print(f"Saved {run / name}.tar.gz", flush=True)

    def event_handler(event) -> None:
        name = f"rnn_lm_pass_{event.pass_id:05d}"
        if isinstance(event, paddle.event.EndIteration):
            if not math.isfinite(event.cost):
                sys.exit(f"The cost has become {event.cost}. Lower learning_rate in config.py.")
            if event.batch_id % config.log_period == 0:
                where = f"Pass {event.pass_id}, batch {event.batch_id} of {batches}"
                print(f"{where}: cost {event.cost:.2f}, {summary(event.metrics)}", flush=True)
            period = config.save_period_by_batches
            if period and event.batch_id and event.batch_id % period == 0:
                save(f"{name}_batch_{event.batch_id:03d}")
        if isinstance(event, paddle.event.EndPass):
            if test:
                result = trainer.test(reader=test_reader)
                print(f"Test after pass {event.pass_id}: {summary(result.metrics)}")
            save(name)

    trainer.train(reader=train_reader, num_passes=config.num_passes, event_handler=event_handler)
    print("Next: teachflow run generate.py")


def build_dictionary(sentences: Sentences) -> Vocabulary:
    try:
        vocabulary = Vocabulary.build(sentences, config.min_count, config.max_word_num)
    except teachflow.TeachflowError as error:
        sys.exit(f"{error.problem}\nLower min_count in config.py, or use more text.")
    unknown = 1 - sum(vocabulary.counts[2:]) / sum(map(len, sentences))
    print(f"The dictionary has {len(vocabulary):,} words, and {unknown:.1%} of the text is <unk>.")
    if unknown > 0.1:
        print("To keep more words, lower min_count or raise max_word_num in config.py.")
    return vocabulary


def summary(metrics: dict[str, float]) -> str:
    """A perplexity of 70 is as unsure as choosing among 70 equally likely words."""
    perplexity = np.exp(metrics["cost_per_word"])
    return f"perplexity {perplexity:.1f}, error {metrics['classification_error_evaluator']:.1%}"


def spread(sentences: Sentences, count: int) -> Sentences:
    return sentences[:: math.ceil(len(sentences) / count)]


if __name__ == "__main__":
    main()
