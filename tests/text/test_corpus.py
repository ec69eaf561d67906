import pytest

import teachflow as flow
from teachflow.text import Vocabulary, read_corpus, read_lines
from tests.support.refusals import refused

CLEAN = "春 眠 不 觉 晓\nthe café is the place\n处 处 闻 啼 鸟\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="corpus.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "untidy",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\n\ufeff"),  # several files, joined
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n\n\t\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u3000"),
        CLEAN.replace(" ", "\u00a0  "),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.upper(),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
    ],
)
def test_an_untidy_file_gives_the_same_sentences(saved, untidy):
    assert read_corpus(saved(untidy)) == [line.split(" ") for line in CLEAN.splitlines()]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved(CLEAN.encode(encoding))
    with refused("Line 1", "corpus.txt", "not utf-8", "set encoding"):
        read_corpus(path)
    assert read_corpus(path, encoding) == read_corpus(saved(CLEAN))


@pytest.mark.parametrize("encoding", ["gb18030", "latin-1"])
def test_utf8_is_not_garbled_by_a_setting_meant_for_another_file(saved, encoding):
    with refused("is UTF-8", "Set encoding to 'utf-8'"):
        read_lines(saved("春眠"), encoding)
    assert read_lines(saved("春眠", "marked.txt"), "utf-8-sig") == ["春眠"]
    assert read_lines(saved("plain"), encoding) == ["plain"]


def test_gbk_that_is_valid_utf8_by_chance_is_read(saved):
    assert read_lines(saved("小溪".encode("gbk")), "gbk") == ["小溪"]


def test_files_that_cannot_be_read(saved, tmp_path):
    with refused("NUL", "set encoding"):
        read_corpus(saved("it is so".encode("utf-16-le")))
    with refused("Line 3"):
        read_corpus(saved("a b\nc d\nthe café".encode("cp1252")))
    with refused("no encoding 'utf-9'"):
        read_corpus(saved(CLEAN), "utf-9")
    with refused("is empty"):
        read_corpus(saved("\ufeff \r\n\n"))
    with refused("no file"):
        read_corpus(tmp_path / "absent.txt")


@pytest.mark.parametrize("line", ["春眠不觉晓，处处闻啼鸟。", "春眠不觉晓 处处闻啼鸟", "it,is,so"])
def test_text_without_spaces_is_refused_or_split_into_characters(saved, line):
    with refused("not split into words", "split='characters'"):
        read_corpus(saved(line))
    assert read_corpus(saved(line), split="characters") == [list(line.replace(" ", ""))]


def test_chinese_words_and_one_word_prefixes_are_read(saved):
    assert len(read_corpus(saved("若隐若现 地像 幽灵 , 像 死神"))[0]) == 6
    assert read_lines(saved("It\n\n she \t said\n")) == ["It", "she said"]


def test_the_dictionary_has_the_tutorial_s_format(tmp_path):
    vocabulary = Vocabulary.build(["to be or not to be <unk> <e>", ["to", "鸟"]], max_words=4)
    vocabulary.save(path := tmp_path / "words.txt")
    assert path.read_bytes() == b"<unk>\t-1\n<e>\t-1\nto\t3\nbe\t2\nnot\t1\nor\t1\n"
    assert Vocabulary.load(path) == vocabulary
    assert vocabulary.encode("To be 鸟") == [2, 3, 0]
    assert vocabulary.decode([2, 0, 1]) == ["to", "<unk>", "<e>"]


def test_a_vocabulary_s_refusals(saved):
    with refused("not a word and its count"):
        Vocabulary.load(saved(CLEAN))
    with refused("repeats a word"):
        Vocabulary.load(saved("<unk>\t-1\n<e>\t-1\na\t2\na\t1"))
    with refused("does not start with <unk>"):
        Vocabulary.load(saved("a\t2\nb\t1"))
    with refused("read_corpus(path)"):
        Vocabulary.build("corpus.txt")
    with refused("min_count"):
        Vocabulary.build(["a b"], min_count=2)
    with refused("id -1"):
        Vocabulary.build(["a b"]).decode([-1])
    with refused("Expected words"):
        Vocabulary.build(["a b"]).encode([2, 3])


@pytest.mark.parametrize(
    ("corpus", "sizes"),
    [
        (flow.datasets.tang_couplets, (17036, 1892, 1984)),
        (flow.datasets.austen, (10875, 882, 3678)),
    ],
)
def test_the_bundled_corpora(corpus, sizes):
    train = corpus("train")
    assert (len(train), len(corpus("test")), len(Vocabulary.build(train, min_count=3))) == sizes
