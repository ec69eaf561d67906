"""The text generation project, run as a student would, on a corpus that it can learn by heart."""

import gzip
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from teachflow.files.bundled import LESSONS

LINES = ["the cat sat on the mat", "a dog ran in a park", "some birds fly over some trees"] * 7
TINY = {"corpus": "mine.txt", "emb_dim": 8, "hidden_size": 12, "learning_rate": 0.05}


class Project:
    def __init__(self, parent):
        self.folder = parent / "project"
        results = shutil.ignore_patterns("models", "gen_result.txt", "__pycache__")
        shutil.copytree(LESSONS / "text_generation", self.folder, ignore=results)
        self.write("mine.txt", "\n".join(LINES))
        self.set(**TINY, num_passes=1)

    def write(self, name, text, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def set(self, **settings):
        with (self.folder / "config.py").open("a") as config:
            config.writelines(f"{name} = {value!r}\n" for name, value in settings.items())

    def run(self, script, succeeds=True):
        command = [sys.executable, "-B", "-m", "teachflow", "run", f"project/{script}"]
        done = subprocess.run(command, cwd=self.folder.parent, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(("cell", "depth"), [("gru", 1), ("lstm", 2)])
def test_it_learns_the_corpus_and_writes_the_tutorials_format(project, cell, depth):
    project.write("starts.txt", "The cat\n\na zebra\n")
    project.set(rnn_type=cell, stacked_rnn_num=depth, gen_file="starts.txt", beam_size=3)
    project.set(num_passes=12, batch_size=4, save_period_by_batches=3)
    log = project.run("train.py")
    assert float(re.findall(r"Test after pass 11: perplexity ([\d.]+)", log)[0]) < 1.5
    assert (project.folder / "models/run_1/rnn_lm_pass_00011_batch_003.tar.gz").exists()

    said = project.run("generate.py")
    assert "rnn_lm_pass_00011.tar.gz" in said
    assert re.search("<unk>.*zebra", said)
    first, second, rest = (
        block.split("\n") for block in project.read("gen_result.txt").split("\n\n")
    )
    assert (first[0], second[0], rest) == ("0\tThe cat", "1\ta zebra", [""])
    assert re.fullmatch(r"-0\.\d{4}\tsat on the mat <e>", first[1])
    scores = [float(row.split("\t")[0]) for row in first[1:]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)


def test_chinese_is_generated_where_the_output_is_cp1252(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    project.write("mine.txt", "春 眠 不 觉 晓\n" * 12)
    project.run("train.py")
    assert "\\u6625" in project.run("generate.py")
    assert project.read("gen_result.txt").startswith("0\t春 眠\n")


def test_generating_first_says_to_train(project):
    said = project.run("generate.py", succeeds=False)
    assert "teachflow run train.py" in said and "Traceback" not in said


def test_a_model_keeps_its_own_dictionary_and_sizes(project):
    project.run("train.py")
    project.write("poems.txt", "春眠不觉晓\n处处闻啼鸟\n" * 3, "gb18030")
    project.set(corpus="poems.txt", encoding="gb18030", split="characters", hidden_size=5)
    assert "config.py has changed" in project.run("generate.py")
    assert project.read("gen_result.txt").startswith("0\tthe cat\n")
    project.run("train.py")
    assert "config.py has changed" not in project.run("generate.py")
    assert project.read("gen_result.txt").startswith("0\t春 眠\n")


def test_a_misspelt_setting_is_pointed_out(project):
    project.set(num_pases=9)
    assert re.findall(r"sets (\w+), but no script reads it", project.run("train.py")) == [
        "num_pases"
    ]


def test_a_bundled_corpus_is_split_as_the_prefixes_will_be(project):
    project.set(corpus="austen", split="characters")
    project.write("longest.py", "import reader\nprint(max(map(len, reader.load_corpus()[0][0])))")
    assert project.run("longest.py") == "1\n"


def test_an_untidy_file_gives_the_same_dictionary(project):
    project.run("train.py")
    untidy = "\r\n\r\n".join(LINES).replace(" the ", "\tThe  ").replace(" a ", "\u3000a ")
    project.write("mine.txt", untidy, "utf-8-sig")
    project.run("train.py")
    assert project.read("models/run_2/word_vocab.txt") == project.read(
        "models/run_1/word_vocab.txt"
    )


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("春 眠 不 觉 晓", {}, "not utf-8.*encoding.*corpus"),
        (" \n", {}, "is empty.*corpus"),
        ("春眠不觉晓", {"encoding": "gb18030"}, "not split into words.*split='characters'"),
        ("a b\nc d", {}, "from 3 to 100 words.*corpus"),
        ("a b c", {}, "min_count"),
        ("", {"corpus": "austin"}, "no file.*corpus"),
        ("", {"corpus": ["mine.txt"]}, "corpus is .*a path"),
        ("", {"gen_result": "./mine.txt"}, "gen_result.*corpus, which it would overwrite"),
        ("", {"rnn_type": "rnn"}, "rnn_type is 'rnn'.*'gru' or 'lstm'"),
        ("", {"stacked_rnn_num": 0}, "stacked_rnn_num is 0"),
    ],
)
def test_bad_input_names_the_setting_and_saves_nothing(project, text, settings, words):
    project.write("mine.txt", text, "gb18030")
    project.set(**settings)
    said = project.run("train.py", succeeds=False)
    assert re.search(words, said, re.DOTALL) and len(said.splitlines()) <= 3
    assert not (project.folder / "models").exists()


def test_a_damaged_checkpoint_leaves_the_earlier_result(project):
    project.run("train.py")
    project.write("gen_result.txt", "earlier")
    checkpoint = project.folder / "models/run_1/rnn_lm_pass_00000.tar.gz"
    checkpoint.write_bytes(gzip.compress(gzip.decompress(checkpoint.read_bytes())[:700]))
    assert "rnn_lm_pass_00000.tar.gz' is damaged" in project.run("generate.py", succeeds=False)
    assert project.read("gen_result.txt") == "earlier"


def test_the_lessons_snippet_copies_a_project_that_runs(tmp_path, monkeypatch):
    [lesson] = LESSONS.glob("*_generating_text.ipynb")
    prose = "\n".join(cell.source for cell in nbformat.read(lesson, as_version=4).cells)
    [snippet] = re.findall(r"```python\n(import shutil.*?)```", prose, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(snippet, {})
    shutil.rmtree("text_generation/models", ignore_errors=True)  # from a run in the checkout
    command = [sys.executable, "-B", "-m", "teachflow", "run", "generate.py"]
    done = subprocess.run(command, cwd="text_generation", capture_output=True, text=True)
    assert "teachflow run train.py" in done.stderr
