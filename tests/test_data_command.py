import functools
import hashlib
import http.server
import shutil
import tarfile
import threading
from pathlib import Path

import pytest

from gcnfold_tf import datasets


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server, and the folder that it serves."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    folder = tmp_path / "served"
    folder.mkdir()
    monkeypatch.setenv("GCNFOLD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(Quiet, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def trust(monkeypatch, name, path):
    (url,) = datasets.DATASETS[name].downloads
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setitem(datasets.DATASETS, name, datasets.Dataset("", {url: sha256}))


@pytest.mark.parametrize(
    ("name", "archive", "kind"), [("bprna", "bpRNA_dataset", "zip"), ("rivas", "Rivas", "gztar")]
)
def test_an_archive_is_unpacked_once(gcnfold, mirror, save, monkeypatch, name, archive, kind):
    url, served = mirror
    source = save("1 A 0\n", "source/x.bpseq").parent
    packed = Path(shutil.make_archive(served / archive, kind, source))
    trust(monkeypatch, name, packed)
    status, out, err = gcnfold("data", "fetch", name, "--mirror", url)
    assert (status, err) == (0, "")
    assert [path.name for path in Path(out.strip()).iterdir()] == ["x.bpseq"]
    packed.unlink()
    assert gcnfold("data", "fetch", name, "--mirror", url) == (0, out, "")


def test_a_set_of_several_files_is_kept_only_when_whole(gcnfold, mirror, tmp_path):
    url, served = mirror
    for part in "train", "val", "test_13_classes":
        (served / f"{part}.fasta").write_text(">x\nACGU\n")
    status, _, err = gcnfold("data", "fetch", "nrc", "--mirror", url)
    assert (status, "404" in err, list((tmp_path / "cache/data").iterdir())) == (1, True, [])
    (served / "test_12_classes.fasta").write_text(">x\nACGU\n")
    assert (
        len(list(Path(gcnfold("data", "fetch", "nrc", "--mirror", url).out.strip()).iterdir())) == 4
    )


@pytest.mark.parametrize(
    ("name", "file", "cause"),
    [
        ("rivas", "Rivas.tar.gz", "SHA256"),
        ("bprna", "bpRNA_dataset.zip", "not a zip"),
        ("rfam", "Rfam.seed.gz", "web page"),
    ],
)
def test_a_wrong_download_is_refused(gcnfold, mirror, tmp_path, name, file, cause):
    url, served = mirror
    (served / file).write_text("<html>Please log in</html>")
    status, _, err = gcnfold("data", "fetch", name, "--mirror", url)
    assert (status, err.count("\n"), cause in err) == (1, 1, True)
    assert not list((tmp_path / "cache/data").iterdir())


def test_an_archive_cannot_write_outside_its_folder(gcnfold, mirror, save, monkeypatch, tmp_path):
    url, served = mirror
    with tarfile.open(served / "Rivas.tar.gz", "w:gz") as archive:
        archive.add(save("x"), "../../escaped")
    trust(monkeypatch, "rivas", served / "Rivas.tar.gz")
    assert gcnfold("data", "fetch", "rivas", "--mirror", url).status == 1
    assert not list(tmp_path.rglob("escaped"))


def test_an_unknown_name_lists_the_sets(gcnfold):
    status, _, err = gcnfold("data", "fetch", "nope")
    assert (status, "bprna-new" in err) == (1, True)
