"""Continue some prefixes with a trained model, by beam search: `teachflow run generate.py`."""

from pathlib import Path

import config
import paddle.v2 as paddle
from network_conf import rnn_lm
from runs import find_checkpoint, saved_settings
from settings import check_settings, using

from teachflow.files.writing import write_file
from teachflow.text import Vocabulary, beam_search, read_lines, split_words


def main() -> None:
    check_settings()
    paddle.init(use_gpu=config.use_gpu)

    checkpoint = find_checkpoint()
    run = checkpoint.parent
    print(f"Using {checkpoint}")
    trained_with = saved_settings(run)
    vocabulary = Vocabulary.load(run / "word_vocab.txt")
    parameters = paddle.parameters.Parameters.from_tar(checkpoint)
    output, _ = rnn_lm(len(vocabulary), **trained_with["network"])
    model = paddle.inference.Inference(parameters, paddle.layer.last_seq(input=output))

    def next_word(ids: list[int]):
        return model.infer(input=[(ids,)])[0]  # a batch of one sample

    blocks = []
    for index, line in enumerate(prefixes(run)):
        words = split_words(line, trained_with["split"])
        best = beam_search(next_word, vocabulary, words, config.beam_size, config.max_gen_len)
        rows = [f"{index}\t{line}", *(f"{path.log_probability:.4f}\t{path}" for path in best)]
        blocks.append("\n".join(rows) + "\n\n")
        print(blocks[-1], end="", flush=True)

    with using("gen_result") as path:
        write_file(path, "".join(blocks).encode())
    print(f"Wrote {path}")


def prefixes(run: Path) -> list[str]:
    if not config.gen_file:
        return read_lines(run / "prefixes.txt")
    with using("gen_file") as path:
        return read_lines(path, config.encoding)


if __name__ == "__main__":
    main()
