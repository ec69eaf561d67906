"""The view's sentences, which say what each stage does and what has just happened."""

from teachflow_widgets.pipeline.model import Item, Stage

ACTIONS = {  # what the stage does; what it did to an element; why it dropped one
    "source": ("gives one sample at a time", "gives {}", ""),
    "map": ("changes each element", "changes {}", ""),
    "filter": ("keeps those that pass a test", "keeps {}", "which fails the test"),
    "flat_map": ("turns each element into many", "makes an element from {}", "which gives nothing"),
    "unbatch": ("splits batches into samples", "yields {}", "which is empty"),
    "shuffle": ("draws at random", "draws {} from its buffer", ""),
    "block_shuffle": ("shuffles a full buffer", "yields {} from its shuffled buffer", ""),
    "batch": ("collects a batch", "yields {}", "which is left over"),
    "window": ("makes sliding windows", "yields {}", "which is in no window"),
    "take": ("stops after the first few", "keeps {}", ""),
    "skip": ("drops the first few", "keeps {}", "as one of the first"),
    "repeat": ("starts again: a new epoch", "yields {}", ""),
    "chain": ("one input after the other", "yields {}", ""),
    "zip": ("joins one from each input", "makes {}", "since another input has ended"),
    "cache": ("stores the first epoch", "gives {}", ""),
    "prefetch": ("changes nothing", "yields {}", ""),
}


def purpose(stage: Stage) -> str:
    return ACTIONS[stage.action][0]


def fullness(stage: Stage, time: float) -> str:
    named = stage.capacity < 1000  # a larger one would not fit, and the title has it
    return f"{stage.holds(time):,}" + (f" of {stage.capacity:.0f}" if named else " inside")


def came_out(item: Item, stage: Stage, after: Stage | None) -> str:
    sentence = ACTIONS[stage.action][1].format(_name(item))
    epochs = sorted({chip.epoch for chip in item.chips if chip.epoch})
    if epochs:
        sentence += f" (epoch{'s' * (len(epochs) > 1)} {' and '.join(map(str, epochs))})"
    if after is None:
        return f"{sentence}. Your loop gets it."
    if after.capacity:
        return f"{sentence}. {after.title} now holds {fullness(after, item.came)}."
    return f"{sentence}."


def dropped(item: Item, by: Stage) -> str:
    return ", ".join(filter(None, [f"drops {_name(item)}", ACTIONS[by.action][2]])) + "."


def labels(item: Item) -> str:
    named = ["+".join(sample.label for sample in chip.samples) for chip in item.chips]
    if item.batch_size is None:
        return named[0]
    return f"[{', '.join(named + ['…'] * (item.batch_size > len(named)))}]"


def _name(item: Item) -> str:
    return f"{'sample' if item.batch_size is None else 'samples'} {labels(item)}"
