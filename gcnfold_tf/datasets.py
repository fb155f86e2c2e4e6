"""Public benchmark sets, downloaded into the user's cache."""

from __future__ import annotations

import os
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from gcnfold_tf.errors import GcnfoldError, InputError


class Dataset(NamedTuple):
    """Whose a set is, and its addresses, each with its SHA-256 where one is published."""

    description: str
    downloads: dict[str, str | None]


_MXFOLD2 = "https://github.com/mxfold/mxfold2/releases/download"
_NRC = (
    "https://raw.githubusercontent.com/emalgorithm/ncRNA-family-prediction/"
    "91924d03bd279ac8c1f7c6c94ae10570460ab7e4/data"
)
DATASETS = {
    "bprna": Dataset(
        "TR0, VL0 and TS0 with all pairs (Danaee et al. 2018; Singh et al. 2019)",
        {"https://www.dropbox.com/s/w3kc4iro8ztbf3m/bpRNA_dataset.zip?dl=1": None},
    ),
    "bprna-canonical": Dataset(
        "the same with canonical pairs only (Sato et al. 2021)",
        {
            f"{_MXFOLD2}/v0.1.0/bpRNA.tar.gz": (
                "69dc58fe6cfdf1ec178b1732b7da35b828dbbc7608e89d9debdde9d538937a55"
            )
        },
    ),
    "bprna-new": Dataset(
        "families that bpRNA lacks (Sato et al. 2021)",
        {
            f"{_MXFOLD2}/v0.1.1/bpRNAnew.tar.gz": (
                "0d1959ac93e2b15ac47b56c7dd8155d9a0fcd3a692f75f2d0ede9221bf9d9dfb"
            )
        },
    ),
    "rivas": Dataset(
        "TrainSetA, TestSetA and TestSetB (Rivas, Lang and Eddy 2012)",
        {
            f"{_MXFOLD2}/v0.1.0/Rivas.tar.gz": (
                "4ec63e183ef21cdc7dc76561da5ad1543bdd53d1ec09c14d692cc0cd8da86db2"
            )
        },
    ),
    "rfam": Dataset(
        "the current seed alignments (Kalvari et al. 2021)",
        {"https://ftp.ebi.ac.uk/pub/databases/Rfam/CURRENT/Rfam.seed.gz": None},
    ),
    "nrc": Dataset(
        "13 classes of non-coding RNA (Fiannaca et al. 2017; Rossi et al. 2019)",
        {
            f"{_NRC}/{part}.fasta": None
            for part in ("train", "val", "test_13_classes", "test_12_classes")
        },
    ),
}
_TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    """`GCNFOLD_CACHE`, or else the system's place for a user's caches."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("GCNFOLD_CACHE") or user_cache_path("gcnfold-tf"))


def fetch(name: str, mirror: str | None = None) -> Path:
    """Download and unpack a set unless it is there already, and give its folder.

    `mirror` is the address of a folder that holds the same files under the same names.
    """
    if (dataset := DATASETS.get(name.lower())) is None:
        raise InputError(f"no data set is called {name!r}; choose from {', '.join(DATASETS)}")
    folder = cache_folder() / "data" / name.lower()
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        for url, sha256 in dataset.downloads.items():
            path = draft / PurePosixPath(urlsplit(url).path).name
            _download(f"{mirror.rstrip('/')}/{path.name}" if mirror else url, sha256, path)
        if not folder.is_dir():  # another run may have fetched it meanwhile
            draft.rename(folder)
    return folder


def _download(url: str, sha256: str | None, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
        if path.name.endswith(".zip"):
            shutil.unpack_archive(path, path.parent)
        elif path.name.endswith(".tar.gz"):
            shutil.unpack_archive(path, path.parent, filter="data")
        else:
            with path.open("rb") as stream:
                if stream.read(100).lstrip().startswith(b"<"):
                    raise ValueError("the server sent a web page")
            return
    except (OSError, ValueError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise GcnfoldError(f"{url}: the download failed: {error}") from error
    path.unlink()
