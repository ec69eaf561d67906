"""distilgpt2's tokens a second and its memory, in teachflow and in `transformers`, on one thread.

python tests/benchmarks/generation.py PYTHON_THAT_HAS_TRANSFORMERS
"""

import json
import resource
import sys
import time
from statistics import median

MODEL, COUNT, TURNS = "distilbert/distilgpt2", 64, 5
PROMPT = [464, 11875, 326, 356, 2497, 7415]  # "The cats that we saw yesterday"


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # on Linux


def ours():
    from teachflow.models import GPT

    before, model = peak_megabytes(), GPT.from_pretrained(MODEL)
    return before, lambda count: model.generate(PROMPT, count, temperature=0)


def theirs():
    import torch
    from transformers import GPT2LMHeadModel

    before, model = peak_megabytes(), GPT2LMHeadModel.from_pretrained(MODEL)

    def generate(count):
        ids = model.generate(torch.tensor([PROMPT]), max_new_tokens=count, do_sample=False)
        return ids[0, len(PROMPT) :].tolist()

    return before, generate


def measure(before, generate):
    generate(2)
    start = time.process_time()
    ids = generate(COUNT)
    speed = len(ids) / (time.process_time() - start)
    print(json.dumps({"speed": speed, "memory": peak_megabytes() - before, "ids": ids}))


def compare(peer):
    from table import run

    contestants = {"ours": sys.executable, "theirs": peer}
    turns = [
        [run([python], "generation.py", name) for name, python in contestants.items()]
        for _ in range(TURNS)
    ]
    if any(mine["ids"] != other["ids"] for mine, other in turns):
        sys.exit("The two wrote different tokens.")
    for name, results in zip(["teachflow", "transformers"], zip(*turns)):
        speed, memory = (median(result[key] for result in results) for key in ("speed", "memory"))
        print(f"{name}: {speed:.1f} tokens a second, {memory:.0f} MB beyond the imports")
    ratio = median(mine["speed"] / other["speed"] for mine, other in turns)
    print(f"Tokens a second over those of transformers: {ratio:.2f} (the target is 1 or more)")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    load = {"ours": ours, "theirs": theirs}.get(sys.argv[1])
    measure(*load()) if load else compare(sys.argv[1])
