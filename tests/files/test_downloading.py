"""The downloader, against a server of our own on the loopback address and no other."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from teachflow.dialects.paddle import dataset
from teachflow.dialects.tensorflow.keras import _cache, datasets, utils
from teachflow.files import downloading
from teachflow.files.downloading import download
from teachflow.files.reading import Limit
from tests.support import data_files as made
from tests.support.refusals import refused

CONTENT = made.housing().encode()
MD5, SHA256 = hashlib.md5(CONTENT).hexdigest(), hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = b'{"the": 1}' if self.path.endswith(".json") else CONTENT
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:100] if self.path == "/cut" else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.delenv("TEACHFLOW_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("TEACHFLOW_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    monkeypatch.setattr(dataset.common, "DATA_HOME", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(dataset.uci_housing, "URL", f"{server.url}/housing.data")
        monkeypatch.setattr(_cache, "_SITE", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("checksum", [MD5, SHA256.upper(), None])
def test_a_download_is_whole_and_shows_its_progress(checksum, server, tmp_path, capsys):
    download(f"{server.url}/a", path := tmp_path / "new" / "a", checksum)
    assert path.read_bytes() == CONTENT
    assert list(path.parent.iterdir()) == [path]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "checksum", "reason"),
    [("absent", None, "answered 404"), ("cut", None, "failed"), ("a", "0" * 32, "checksum")],
)
def test_a_failure_leaves_nothing_and_says_what_to_put_where(
    name, checksum, reason, server, tmp_path
):
    with refused(reason, f"{server.url}/{name}", str(tmp_path / "a")):
        download(f"{server.url}/{name}", tmp_path / "a", checksum)
    assert not list(tmp_path.iterdir())


def test_a_download_past_the_limit_is_dropped(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloading, "DOWNLOAD", Limit(len(CONTENT) - 1, "a download"))
    with refused("larger than"):
        download(f"{server.url}/a", tmp_path / "a", None)
    assert not list(tmp_path.iterdir())


def test_offline_asks_no_server(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TEACHFLOW_OFFLINE", "1")
    with refused("TEACHFLOW_OFFLINE"):
        download(f"{server.url}/a", tmp_path / "new" / "a", None)
    assert not server.asked and not list(tmp_path.iterdir())


def test_a_data_set_of_paddle_is_checked_and_downloaded_once(server, tmp_path, monkeypatch):
    with refused(dataset.uci_housing.MD5, "teachflow.datasets.diabetes"):
        dataset.uci_housing.train()
    monkeypatch.setattr(dataset.uci_housing, "MD5", MD5)
    assert [len(list(dataset.uci_housing.test()())) for _ in range(2)] == [102, 102]
    path = dataset.common.download(dataset.uci_housing.URL, "uci_housing", MD5)
    assert path == str(tmp_path / "uci_housing" / "housing.data")
    assert server.asked == ["/housing.data"] * 2


def test_a_data_set_of_keras_is_checked_and_downloaded_once(server, monkeypatch):
    with refused("checksum"):
        datasets.imdb.get_word_index()
    monkeypatch.setattr(datasets.imdb, "_INDEX_MD5", hashlib.md5(b'{"the": 1}').hexdigest())
    assert [datasets.imdb.get_word_index() for _ in range(2)] == [{"the": 1}] * 2
    assert server.asked == ["/imdb_word_index.json"] * 2


def test_get_file_replaces_a_file_only_when_told_to_and_when_it_can(server, tmp_path):
    (path := tmp_path / "a").write_text("mine")
    options = {"cache_subdir": "", "file_hash": SHA256}
    with pytest.warns(UserWarning, match="another checksum"):
        assert utils.get_file("a", f"{server.url}/a", **options) == str(path)
    with refused("404"):
        utils.get_file("a", f"{server.url}/absent", force_download=True, **options)
    assert path.read_text() == "mine"
    utils.get_file("a", f"{server.url}/a", force_download=True, **options)
    assert path.read_bytes() == CONTENT
