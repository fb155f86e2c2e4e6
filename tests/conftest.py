import random
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from gcnfold_tf.cli.main import main
from gcnfold_tf.training.startup import start_tensorflow

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
start_tensorflow(1)

ROOT = Path(__file__).parents[1]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def gcnfold(capfd):
    """Run the command in this process."""

    def run(*args):
        capfd.readouterr()
        return Result(main([str(arg) for arg in args]), *capfd.readouterr())

    return run


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file as they are."""

    def write(content, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def random_rna():
    chance = random.Random(7)
    return lambda length, letters="ACGU": "".join(chance.choices(letters, k=length))
