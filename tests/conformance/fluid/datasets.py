"""The readers of paddle.dataset, on made-up files in the formats of the real ones."""

import contextlib
import gzip
import io
import os
import re
import struct
import tarfile
import zipfile
import zlib

import numpy as np
from paddle import dataset
from PIL import Image


@contextlib.contextmanager
def isolated():
    """The cache is the working directory, and real Paddle cannot reach out."""

    def download(url, module, md5, name=None):
        return os.path.join(module, name or url.split("/")[-1])

    namespaces = [vars(dataset.common), vars(dataset.flowers)]
    before = [dict(namespace) for namespace in namespaces]
    for namespace in namespaces:
        namespace.update(DATA_HOME=".", download=download)
    try:
        yield
    finally:
        for namespace, earlier in zip(namespaces, before):
            del namespace["DATA_HOME"], namespace["download"]
            namespace.update(earlier)


def put(path, data):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def put_tar(path, members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in members.items():
            entry, data = tarfile.TarInfo(name), data.encode() if isinstance(data, str) else data
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    put(path, buffer.getvalue())


def sentence(length, seed, words="the a film Film! dull, fine <unk> N it's"):
    return " ".join(np.random.RandomState(seed).choice(words.split(), length))


def listed(ids):
    return [repr(word) for word in sorted(ids, key=ids.get)]


def picture(*shape, **options):
    buffer = io.BytesIO()
    Image.fromarray(np.random.RandomState(0).randint(256, size=shape).astype("uint8")).save(buffer, **options)
    return buffer.getvalue()


def case_imdb():
    folders = ["train/neg", "test/pos", "train/pos", "train/unsup", "train/neg", "test/neg", "train/pos"]
    put_tar("imdb/imdb%2FaclImdb_v1.tar.gz", {"aclImdb/%s/%d.txt" % (f, i): sentence(7, i) + "<br />\n" for i, f in enumerate(folders)})
    ids = dataset.imdb.build_dict(re.compile(r"aclImdb/train/.*\.txt$"), 2)
    return [listed(ids), list(dataset.imdb.train(ids)()), list(dataset.imdb.test(ids)())]


def case_imikolov():
    texts = {"train": [3, 9, 1, 0, 6], "valid": [5, 2, 4, 0, 0, 0]}
    name = "./simple-examples/data/ptb.%s.txt"
    put_tar("imikolov/imikolov%2Fsimple-examples.tgz", {name % k: "".join(" %s \n" % sentence(n, n) for n in v) for k, v in texts.items()})
    ids, module = dataset.imikolov.build_dict(2), dataset.imikolov
    readers = [module.train(ids, 4), module.test(ids, 2), module.train(ids, 4, module.DataType.SEQ), module.test(ids, 0, module.DataType.SEQ)]
    return [listed(ids), [list(reader()) for reader in readers]]


def case_movielens():
    os.mkdir("movielens")
    with zipfile.ZipFile("movielens/movielens%2Fml-1m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ml-1m/movies.dat", "1::Café Story (Deux) (1995)::Comedy|Drama\n7::The story (2000)::Drama\n".encode("latin1"))
        archive.writestr("ml-1m/users.dat", "1::F::1::10::48067\n4::M::45::7::02460\n")
        archive.writestr("ml-1m/ratings.dat", "".join("%d::%d::%d::97\n" % ([1, 4][i % 2], [1, 7, 7][i % 3], i % 5 + 1) for i in range(20)))
    module = dataset.movielens
    kinds, words = ({n: word for word, n in ids.items()} for ids in (module.movie_categories(), module.get_movie_title_dict()))
    samples = [[s[:5] + [[kinds[n] for n in s[5]], [words[n] for n in s[6]], s[7]] for s in r()] for r in (module.train(), module.test())]
    largest = [module.max_user_id(), module.max_movie_id(), module.max_job_id()]
    return [samples, largest, str(module.movie_info()), str(module.user_info()), module.user_info()[4].value()]


def case_conll05():
    words = "Cats\nchase\nmice\nthat\nsleep\n\nNo\n\nRun\n\n"
    roles = "- (A0*) *\nchase (V*) *\n- (A1* (A0*)\n- * *\nsleep *) (V*)\n\n-\n\nrun (V*)\n\n"
    name = "conll05st-release/test.wsj/{0}/test.wsj.{0}.gz".format
    put_tar("conll05st/conll05st-tests.tar.gz", {name("words"): gzip.compress(words.encode()), name("props"): gzip.compress(roles.encode())})
    put("conll05st/conll05st%2FwordDict.txt", "<unk>\nbos\neos\nCats\nchase\nsleep\nmice\n")
    put("conll05st/conll05st%2FverbDict.txt", "run\nchase\nsleep\n")
    put("conll05st/conll05st%2FtargetDict.txt", "B-A0\nI-A0\nB-A1\nB-V\nO\n")
    put("conll05st/conll05st%2Femb", b"")
    word_ids, verb_ids, tag_ids = dataset.conll05.get_dict()
    tags = {n: tag for tag, n in tag_ids.items()}
    samples = [[s[:8], [tags[n] for n in s[8]]] for s in dataset.conll05.test()()]
    return [word_ids, verb_ids, sorted(tag_ids), tag_ids["O"], samples, os.path.basename(dataset.conll05.get_embedding())]


def case_wmt14():
    text = "le chien court\tthe dog runs\nseul\n" + "le " * 79 + "\tthe\nun été\ta dog\n"
    marks, splits = "<s>\n<e>\n<unk>\n", {"wmt14/%s/%s" % (name, name): text for name in ("train", "test", "gen")}
    put_tar("wmt14/wmt14.tgz", dict(splits, **{"wmt14/src.dict": marks + "le\nété\nchien\n", "wmt14/trg.dict": marks + "dog\nthe\n"}))
    module = dataset.wmt14
    return [list(module.train(5)()), list(module.test(30000)()), list(module.gen(4)()), module.get_dict(5), module.get_dict(4, False)]


def case_wmt16():
    def text(count):
        return "".join("%s\t%s\n" % (sentence(4, i + count, "a dog runs far now"), sentence(3, i, "ein Hund läuft weit")) for i in range(count))

    put_tar("wmt16/wmt16.tar.gz", {"wmt16/train": text(5) + "no translation\n", "wmt16/test": text(2), "wmt16/val": text(1)})
    module = dataset.wmt16
    samples = [list(reader()) for reader in (module.train(6, 30000), module.test(5, 6, "de"), module.validation(6, 5))]
    return [samples, module.get_dict("en", 6), module.get_dict("de", 5, reverse=True)]


def matlab(**rows):
    def element(tag, data):
        head = struct.pack("<2H" if len(data) <= 4 else "<2I", tag, len(data))
        return head + data + bytes(-len(head + data) % 8)

    data = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    for name, row in rows.items():
        parts = [(6, struct.pack("<2I", 6, 0)), (5, struct.pack("<2i", 1, len(row))), (1, name.encode()), (4, np.uint16(row).tobytes())]
        packed = zlib.compress(element(14, b"".join(element(*part) for part in parts)))
        data += struct.pack("<2I", 15, len(packed)) + packed
    return data


def case_flowers():
    # The pictures are text, because Paddle 1.8.5 decodes their bytes as UTF-8 under Python 3.
    put_tar("flowers/102flowers.tgz", {"jpg/image_%05d.jpg" % n: "x" * n for n in (4, 2, 6, 1, 3, 5)})
    put("flowers/imagelabels.mat", matlab(labels=[7, 102, 1, 1, 30, 8]))
    put("flowers/setid.mat", matlab(trnid=[5, 3], valid=[6], tstid=[1, 2, 4]))
    splits = dataset.flowers.train, dataset.flowers.test, dataset.flowers.valid
    return [list(split(lambda sample: (len(sample[0]), sample[1]), use_xmap=False)()) for split in splits]


def case_flowers_are_cropped_and_centred():
    sample, label = dataset.flowers.default_mapper(False, (picture(256, 260, 3, format="PNG"), 3))
    return [sample.shape, sample[::20000], label]


def case_pictures_are_loaded_as_opencv_does():
    turned = Image.Exif()
    turned[0x0112] = 6
    files = [picture(2, 3, 4, format="PNG"), picture(2, 3, format="PNG")]
    loaded = [dataset.image.load_image_bytes(data) for data in files] + [dataset.image.load_image_bytes(files[1], False)]
    return [loaded, dataset.image.load_image_bytes(picture(8, 16, 3, format="JPEG", exif=turned)).shape]


def case_pictures_are_resized_and_cropped_at_random():
    colour = np.random.RandomState(1).uniform(0, 255, (5, 8, 3)).astype("float32")
    np.random.seed(3)
    crops = [dataset.image.simple_transform(colour, 4, 2, True, mean=[-300, -400, -500]) for _ in range(4)]
    return [crops, dataset.image.simple_transform(colour[..., 0].T, 7, 3, False, False, [-300])]
