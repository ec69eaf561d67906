import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import dataset as ds
from teachflow.dialects.mindspore.dataset import text, transforms
from tests.support.refusals import refused


@pytest.fixture(autouse=True)
def seeded():
    ds.config.set_seed(1)
    yield
    flow.reset()


def numbers(count, **sampling):
    return ds.NumpySlicesDataset(np.arange(count), ["n"], **(sampling or {"shuffle": False}))


def rows(dataset):
    found = dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)
    return [[value.tolist() for value in row] for row in found]


def values(dataset):
    return [value for [value] in rows(dataset)]


def test_each_epoch_has_a_new_order_and_a_seed_repeats_them():
    def two_epochs():
        ds.config.set_seed(3)
        shuffled = numbers(20, shuffle=True).shuffle(4)
        return values(shuffled), values(shuffled)

    first, second = two_epochs()
    assert first != second
    assert sorted(first) == sorted(second) == list(range(20))
    assert two_epochs() == (first, second)


def test_asking_for_shapes_changes_no_order():
    asked, untouched = numbers(20, shuffle=True).shuffle(4), numbers(20, shuffle=True).shuffle(4)
    assert (asked.output_shapes(), asked.output_types(), len(asked)) == ([[]], [np.int64], 20)
    assert values(asked) == values(untouched)


class EveryOther(ds.Sampler):
    def __iter__(self):
        yield from range(0, self.dataset_size, 2)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        (ds.SequentialSampler(1, 2), [1, 2]),
        (ds.SubsetSampler([3, 1, 1], 2), [3, 1]),
        (ds.DistributedSampler(3, 2, shuffle=False), [2, 0]),
        (ds.WeightedRandomSampler([0, 1, 0], 3), [1, 1, 1]),
        (EveryOther(), [0, 2, 4]),
        (EveryOther(2), [0, 2]),
        ([4, 0], [4, 0]),
    ],
)
def test_samplers(sampler, expected):
    sampled = numbers(5, sampler=sampler)
    assert (values(sampled), len(sampled)) == (expected, len(expected))


def test_random_samplers_keep_to_their_rows():
    drawn = values(numbers(50, sampler=ds.SubsetRandomSampler(range(10, 30))))
    assert drawn != sorted(drawn) == list(range(10, 30))
    assert len(set(values(numbers(50, sampler=ds.RandomSampler(replacement=True))))) < 50


@pytest.mark.parametrize("seed", [7, 5489])  # the second means no seed
def test_shuffled_shards_share_out_every_row(seed):
    ds.config.set_seed(seed)
    by_argument = [numbers(12, num_shards=3, shard_id=n) for n in range(3)]
    by_sampler = [numbers(12, sampler=ds.DistributedSampler(3, n)) for n in range(3)]
    for shards in (by_argument, by_sampler) * 2:
        assert sorted(row for shard in shards for row in values(shard)) == list(range(12))


def test_the_parts_of_a_split_never_overlap():
    for whole in (numbers(10, shuffle=True), numbers(10, shuffle=True).map(abs).shuffle(5)):
        train, test = whole.split([0.8, 0.2])
        assert (len(train), len(test)) == (8, 2)
        assert sorted(values(train) + values(test)) == list(range(10))


def test_a_generator_object_serves_every_epoch():
    once = ds.GeneratorDataset((n for n in range(3)), "n", column_types=[ms.int64])
    assert (len(once), values(once.repeat(2))) == (3, [0, 1, 2, 0, 1, 2])


def test_an_endless_repeat_counts_as_one_epoch():
    assert len(numbers(5).repeat()) == 5
    assert len(numbers(5).repeat().filter(lambda n: n > 2)) == 2
    assert values(numbers(2).repeat().take(5)) == [0, 1, 0, 1, 0]


def test_map_may_change_the_number_of_columns():
    pairs = ds.NumpySlicesDataset(([2], [3]), ["x", "y"])
    steps = [lambda x, y: (x, x + y, x * y), lambda x, y, z: x * y * z, lambda x: (x % 7, x % 11)]
    mapped = pairs.map(steps, ["x", "y"], ["a", "b"])
    assert (mapped.get_col_names(), rows(mapped)) == (["a", "b"], [[4, 5]])


def test_a_function_that_writes_to_its_argument_leaves_the_source_alone():
    def spoil(row):
        row += 1
        return row

    spoilt = ds.NumpySlicesDataset([[1, 2]]).map(transforms.RandomApply([spoil], 1.0))
    assert values(spoilt) == values(spoilt) == [[2, 3]]


def test_slice_refuses_an_array_of_positions():
    with refused("Slice got", "int, list or slice"):
        transforms.Slice(np.array([0, 1]))


def test_batches_are_told_their_number_and_epoch():
    assert values(numbers(6).batch(lambda info: info.get_batch_num() + 1)) == [
        [0], [1, 2], [3, 4, 5],
    ]  # fmt: skip

    def with_epoch(column, info):
        return column, [info.get_epoch_num() for _ in column]

    told = numbers(2).batch(2, per_batch_map=with_epoch, output_columns=["n", "epoch"]).repeat(2)
    assert rows(told) == rows(told) == [[[0, 1], [0, 0]], [[0, 1], [1, 1]]]


def test_padded_batch_and_flat_map():
    ragged = ds.NumpySlicesDataset([[1], [2, 3]], "a", shuffle=False)
    assert values(ragged.padded_batch(2, pad_info={})) == [[[1, 0], [2, 3]]]
    assert values(ragged.padded_batch(2, pad_info={"a": ([3], 9)})) == [[[1, 9, 9], [2, 3, 9]]]
    assert values(numbers(3).flat_map(lambda n: numbers(n + 1))) == [0, 0, 1, 0, 1, 2]
    with refused("[1]", "[2]", "PadEnd"):
        rows(ragged.batch(2))


VOCAB = text.Vocab.from_list(["a", "b", "##c", "[UNK]", "[CLS]"])


@pytest.mark.parametrize(
    ("transform", "given", "expected"),
    [
        (transforms.OneHot(3), [[1], [2]], [[0, 1, 0], [0, 0, 1]]),
        (transforms.OneHot(2, 0.5), [0, 1], [[0.75, 0.25], [0.25, 0.75]]),
        (transforms.TypeCast(ms.int32), [1.7, -1.7], [1, -1]),
        (transforms.PadEnd([3], "<pad>"), ["a"], ["a", "<pad>", "<pad>"]),
        (transforms.PadEnd([1, 3]), [[1, 2], [3, 4]], [[1, 2, 0]]),
        (transforms.Slice([0, 2], 1), np.arange(9).reshape(3, 3), [[1], [7]]),
        (transforms.Concatenate(0, np.array([9]), np.array([8])), [0], [9, 0, 8]),
        (transforms.Mask(transforms.Relational.GT, 1), [1, 2], [False, True]),
        (transforms.Compose([transforms.Fill(3), transforms.Duplicate(), np.add]), [1], [6]),
        (text.WhitespaceTokenizer(), "a\u3000b \n", ["a", "b"]),
        (text.WhitespaceTokenizer(), " ", [""]),
        (text.BasicTokenizer(True), "Café [CLS] x$你好", ["cafe", "[CLS]", *"x$你好"]),
        (text.BasicTokenizer(keep_whitespace=True), "a\tb", ["a", " ", "b"]),
        (text.BertTokenizer(VOCAB), "ac abz [CLS]", ["a", "##c", "[UNK]", "[CLS]"]),
        (text.PythonTokenizer(str.split), b"a b", ["a", "b"]),
        (text.Ngram([1, 2], ("_", 1), ("$", 3)), ["a", "b"], ["a", "b", "_ a", "a b", "b $"]),
        (text.SlidingWindow(2), [1, 2, 3], [[1, 2], [2, 3]]),
        (text.Truncate(1), ["a", "b"], ["a"]),
        (text.AddToken("<s>"), [["a"], ["b"]], [["<s>", "a"], ["<s>", "b"]]),
        (text.ToNumber(ms.float32), ["1.5"], [1.5]),
        (text.Lookup(VOCAB, "[UNK]"), [["b", "z"]], [[1, 3]]),
    ],
)
def test_a_transform_gives_the_same_at_once_and_in_map(transform, given, expected):
    assert transform(given).tolist() == expected
    assert values(ds.GeneratorDataset([(given,)], "x").map(transform)) == [expected]


def test_random_transforms_choose_anew_for_each_row():
    steps = [lambda n: n + 1, lambda n: n * 10]
    ones = ds.NumpySlicesDataset([1] * 40)
    assert set(values(ones.map(transforms.RandomChoice(steps)))) == {2, 10}
    assert set(values(ones.map(transforms.RandomOrder(steps)))) == {11, 20}
    assert set(values(ones.map(transforms.RandomApply(steps)))) == {1, 20}


def test_offsets_count_utf8_bytes():
    tokens, starts, stops = text.WhitespaceTokenizer(with_offsets=True)("明月  a")
    assert (tokens.tolist(), starts.tolist(), stops.tolist()) == (["明月", "a"], [0, 8], [6, 9])
    assert starts.dtype == np.uint32


def test_vocabularies(tmp_path):
    letters = ds.NumpySlicesDataset(list("dccbbaaa"))
    rare = text.Vocab.from_dataset(letters, None, (None, 2), 2, ["<pad>"], special_first=False)
    assert rare.vocab() == {"b": 0, "c": 1, "<pad>": 2}
    assert (rare.tokens_to_ids(["z", "c"]), rare.ids_to_tokens([9, 0])) == ([-1, 1], ["", "b"])
    (tmp_path / "v.txt").write_bytes(b"x,5\r\ny,3\r\n")
    assert text.Vocab.from_file(tmp_path / "v.txt", ",").vocab() == {"x": 0, "y": 1}


def test_text_files_as_people_save_them(tmp_path):
    (tmp_path / "a [1].txt").write_bytes("\ufeffone\r\n\r\n二\r\nthree".encode())
    (tmp_path / "b.txt").write_bytes(b"x\ny\n")

    def lines(files, **options):
        return values(ds.TextFileDataset(files, **{"shuffle": False} | options))

    assert lines(tmp_path / "a [1].txt") == ["one", "二", "three"]
    assert lines(tmp_path / "a [1].txt", num_shards=2, shard_id=1) == ["three", "one"]
    assert lines(tmp_path / "*.txt") == ["one", "x", "二", "y", "three"]
    assert lines(tmp_path / "*.txt", num_parallel_workers=1)[2:] == ["three", "x", "y"]
    by_file = ds.TextFileDataset(tmp_path / "*.txt", 2, 1, ds.Shuffle.FILES)
    assert {tuple(values(by_file)) for _ in range(20)} == {("one", "二"), ("x", "y")}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252", None])
def test_a_missing_or_undecodable_text_file_is_named(tmp_path, encoding):
    if encoding:
        (tmp_path / "notes.txt").write_text("café" if encoding == "cp1252" else "tea", encoding)
    with refused("notes.txt", "UTF-8" if encoding else "no file"):
        ds.TextFileDataset(tmp_path / "notes.txt")


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: numbers(3).map(abs, "m"), "no column 'm'"),
        (lambda: numbers(3).map(transforms.OneHot), "Add the brackets"),
        (lambda: numbers(3).map(abs, colums="n"), "input_columns"),
        (lambda: numbers(3).batch(0), "batch_size"),
        (lambda: numbers(3).bach(2), "batch"),
        (lambda: numbers(3).save("x"), "real framework"),
        (lambda: ds.NumpySlicesDataset(([1, 2], 3)), "same number"),
        (lambda: numbers(3, sampler=[3]), "row 3"),
        (lambda: numbers(3, num_shards=2), "shard_id"),
        (lambda: rows(numbers(3).map(transforms.OneHot(2))), "at sample 2"),
        (lambda: rows(numbers(3).map(lambda n: None)), "return"),
        (lambda: rows(ds.GeneratorDataset([1.5], "x", [ms.float32])), "TypeCast"),
        (lambda: transforms.PadEnd([2], "x")([1]), "a number"),
        (lambda: text.Lookup(VOCAB)("z"), "unknown_token"),
        (lambda: text.WhitespaceTokenizer()(["a b"]), "before batch"),
        (lambda: text.Vocab.from_list(["a", "a"]), "once"),
        (lambda: text.JiebaTokenizer, "real framework"),
    ],
)
def test_mistakes_are_explained(mistake, words):
    with refused(words):
        mistake()


def test_show_draws_each_transform_and_leaves_no_trace(tmp_path):
    def pipeline():
        lines = ds.NumpySlicesDataset(["a b", "b", "b a", "a"], ["text"])
        steps = [text.WhitespaceTokenizer(), text.Lookup(VOCAB), transforms.PadEnd([2], 3)]
        return lines.map(transforms.Compose(steps)).shuffle(2).batch(2)

    shown = pipeline()
    flow.show(shown).save(tmp_path / "view.html")
    page = (tmp_path / "view.html").read_text(encoding="utf-8")
    for title in ("NumpySlicesDataset", "map(WhitespaceTokenizer)", "map(PadEnd)", "batch(2)"):
        assert title in page
    assert values(shown) == values(pipeline())


def numbers_in(dataset):
    rows = dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)
    return [row[0].tolist() for row in rows]


def test_asking_for_shapes_starts_a_generator_no_extra_time():
    epochs = []

    def rows():
        epochs.append(len(epochs))
        yield from [epochs[-1]] * 3

    dataset = ds.GeneratorDataset(rows, ["n"]).batch(2)
    assert (dataset.output_shapes(), dataset.output_types()) == ([[2]], [np.int64])
    assert [numbers_in(dataset), numbers_in(dataset)] == [[[0, 0], [0]], [[1, 1], [1]]]


@pytest.mark.parametrize("source", [lambda rows: rows, lambda rows: lambda: rows])
def test_questions_do_not_use_up_an_iterator(source):
    dataset = ds.GeneratorDataset(source(iter(range(3))), ["n"])
    assert (dataset.output_shapes(), dataset.get_dataset_size()) == ([[]], 3)
    assert numbers_in(dataset) == [0, 1, 2]


def test_a_generator_that_failed_for_a_question_fails_in_the_next_pass_too():
    dataset = ds.GeneratorDataset(lambda: (1 // n for n in [0, 1]), ["n"])
    for use in (dataset.output_shapes, lambda: numbers_in(dataset)):
        with pytest.raises(ZeroDivisionError):
            use()


def test_questions_change_no_shuffle_or_random_transform():
    def first_pass(asked):
        ds.config.set_seed(3)
        rows = ds.NumpySlicesDataset(np.arange(96, dtype="uint8").reshape(6, 4, 4), ["image"])
        dataset = rows.map(ds.vision.RandomCrop(2)).filter(lambda image: True).shuffle(4)
        if asked:
            dataset.output_shapes(), dataset.get_dataset_size()
        return numbers_in(dataset)

    assert first_pass(asked=True) == first_pass(asked=False)
