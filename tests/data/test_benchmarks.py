import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from jaxemb import JaxembError, read_pairs, read_sense_task
from jaxemb.data.benchmarks import downloads as benchmarks

PAIRS = b"cup\tmug\t8.5\n"


class Busy(SimpleHTTPRequestHandler):
    """Answers with each of these errors before it serves a file."""

    errors = []

    def do_GET(self):
        self.send_error(self.errors.pop()) if self.errors else super().do_GET()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server offers as the benchmark `rw`."""
    (tmp_path / "rw.txt").write_bytes(PAIRS)
    monkeypatch.setattr(benchmarks, "_BACKOFF", 0)
    server = HTTPServer(("127.0.0.1", 0), partial(Busy, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url, sha256 = f"http://127.0.0.1:{server.server_port}/rw.txt", hashlib.sha256(PAIRS).hexdigest()
    monkeypatch.setattr(benchmarks, "DOWNLOADS", {"rw": {"url": url, "sha256": sha256}})
    monkeypatch.setenv("JAXEMB_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path / "rw.txt"
    server.shutdown()
    server.server_close()


def test_a_benchmark_is_downloaded_once(served):
    assert read_pairs("rw").first == ["cup"]
    served.unlink()
    assert read_pairs("RW").first == ["cup"]


def test_a_folder_of_files_is_downloaded(served, monkeypatch):
    files = {"bank/test.data.txt": b"1\tthe bank\n", "bank/test.gold.txt": b"0\n"}
    (served.parent / "bank").mkdir()
    for name, content in files.items():
        (served.parent / name).write_bytes(content)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    url = benchmarks.DOWNLOADS["rw"]["url"].removesuffix("rw.txt")
    monkeypatch.setattr(
        benchmarks, "FOLDER_DOWNLOADS", {"coarsewsd": {"url": url, "files": hashes}}
    )
    assert read_sense_task("CoarseWSD") == {"bank": [(("the", "bank", ""), "0")]}


def test_a_changed_download_is_refused_and_not_kept(served):
    served.write_bytes(b"cup\tmug\t1\n")
    with pytest.raises(JaxembError, match="SHA-256"):
        read_pairs("rw")
    assert not list((served.parent / "cache").glob("*"))


def test_a_failed_download_says_what_to_do(served):
    served.unlink()
    with pytest.raises(JaxembError, match="cannot download rw.*path of a copy: 404"):
        read_pairs("rw")


def test_an_unknown_name_lists_the_benchmarks():
    with pytest.raises(JaxembError, match="ws353, rw, simlex"):
        read_pairs("nonesuch")


def test_a_busy_server_is_asked_again_and_then_named(served, monkeypatch):
    monkeypatch.setattr(Busy, "errors", [429] * 5)
    with pytest.raises(JaxembError, match="429"):
        read_pairs("rw")
    monkeypatch.setattr(Busy, "errors", [429, 503, 500])
    assert read_pairs("rw").first == ["cup"]
