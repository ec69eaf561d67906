"""The view's sentences, which say what each stage does and what has just happened."""

from teachflow_widgets.pipeline.model import Item, Stage
from teachflow_widgets.translation import ntr, ptr, tr, translatable

ACTIONS = {  # what the stage does
    "source": translatable("gives one sample at a time"),
    "map": translatable("changes each element"),
    "filter": translatable("keeps those that pass a test"),
    "flat_map": translatable("turns each element into many"),
    "unbatch": translatable("splits batches into samples"),
    "shuffle": translatable("draws at random"),
    "block_shuffle": translatable("shuffles a full buffer"),
    "batch": translatable("collects a batch"),
    "window": translatable("makes sliding windows"),
    "take": translatable("stops after the first few"),
    "skip": translatable("drops the first few"),
    "repeat": translatable("starts again: a new epoch"),
    "chain": translatable("one input after the other"),
    "zip": translatable("joins one from each input"),
    "cache": translatable("stores the first epoch"),
    "prefetch": translatable("changes nothing"),
}
DEEDS = {  # what it did to an element, if it did more than yield it
    "source": translatable("gives {samples}"),
    "map": translatable("changes {samples}"),
    "filter": translatable("keeps {samples}"),
    "flat_map": translatable("makes an element from {samples}"),
    "shuffle": translatable("draws {samples} from its buffer"),
    "block_shuffle": translatable("yields {samples} from its shuffled buffer"),
    "take": translatable("keeps {samples}"),
    "skip": translatable("keeps {samples}"),
    "zip": translatable("makes {samples}"),
    "cache": translatable("gives {samples}"),
}
DROPS = {  # and why, if there is a reason to give
    "filter": translatable("drops {samples}, which fails the test."),
    "flat_map": translatable("drops {samples}, which gives nothing."),
    "unbatch": translatable("drops {samples}, which is empty."),
    "batch": translatable("drops {samples}, which is left over."),
    "window": translatable("drops {samples}, which is in no window."),
    "skip": translatable("drops {samples}, as one of the first."),
    "zip": translatable("drops {samples}, since another input has ended."),
}


def purpose(stage: Stage) -> str:
    return tr(ACTIONS[stage.action])


def fullness(stage: Stage, time: float) -> str:
    if stage.capacity >= 1000:  # it would not fit, and the title has it
        return tr("{count:,} inside", count=stage.holds(time))
    return tr("{count:,} of {capacity:.0f}", count=stage.holds(time), capacity=stage.capacity)


def came_out(item: Item, stage: Stage, after: Stage | None) -> str:
    deed = tr(DEEDS.get(stage.action, translatable("yields {samples}")), samples=_name(item))
    if epochs := sorted({chip.epoch for chip in item.chips if chip.epoch}):
        numbers = ptr("between epochs", " and ").join(map(str, epochs))
        deed = ntr(
            "{deed} (epoch {epochs})",
            "{deed} (epochs {epochs})",
            len(epochs),
            deed=deed,
            epochs=numbers,
        )
    if after is None:
        return tr("{deed}. Your loop gets it.", deed=deed)
    if after.capacity:
        held = fullness(after, item.came)
        return tr("{deed}. {stage} now holds {held}.", deed=deed, stage=after.title, held=held)
    return tr("{deed}.", deed=deed)


def dropped(item: Item, by: Stage) -> str:
    return tr(DROPS.get(by.action, translatable("drops {samples}.")), samples=_name(item))


def labels(item: Item) -> str:
    named = ["+".join(sample.label for sample in chip.samples) for chip in item.chips]
    if item.batch_size is None:
        return named[0]
    return f"[{', '.join(named + ['…'] * (item.batch_size > len(named)))}]"


def _name(item: Item) -> str:
    if item.batch_size is None:
        return tr("sample {label}", label=labels(item))
    return tr("samples {labels}", labels=labels(item))
