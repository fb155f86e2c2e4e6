import json
import shutil
import subprocess
import sys

import keras
import numpy as np
import pytest
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gcnfold_tf as gf
from gcnfold_tf.architectures import ARCHITECTURES
from gcnfold_tf.brackets import brackets_from_structure
from gcnfold_tf.inference.models import open_model
from gcnfold_tf.training import examples, loop
from gcnfold_tf.training.calibration import fit_line
from gcnfold_tf.training.demo import demo_records
from gcnfold_tf.training.run import fit
from gcnfold_tf.training.saving import load_keras

TINY = {"width": 8, "depth": 1, "stage1_epochs": 1, "epochs": 2, "batch_bases": 300}
TINY_OF = {
    "gcnfold": {"word_width": 2, "pair_width": 4, "pair_depth": 1, "teacher_epochs": 1},
    "gcnfold-paper": {"filters": 2},
}


def save_records(path, records):
    path.write_text(
        "".join(f">{r.id}\n{r.sequence}\n{brackets_from_structure(r.known)}\n" for r in records)
    )
    return path


@pytest.fixture(scope="module", params=ARCHITECTURES)
def demo(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("demo")
    command = [sys.executable, "-m", "gcnfold_tf.fit", "--demo", "--model", request.param]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert all(line.startswith("gcnfold: ") for line in result.stderr.splitlines()), result.stderr
    return folder / "gcnfold-model"


@pytest.fixture
def data(tmp_path):
    return save_records(tmp_path / "data.dbn", demo_records(40, seed=5))


def test_the_demo_learns_to_fold_rnas_that_it_never_saw(demo, gcnfold, data):
    assert json.loads(gcnfold("evaluate", data, "--model", demo, "--json").out)["f1"] > 0.6


def test_tensorboard_gets_curves_and_pictures(demo):
    first, second = (
        set(EventAccumulator(str(folder)).Reload().Tags()["tensors"])
        for folder in sorted(demo.with_suffix(".run").glob("logs/step*"))
    )
    both = {"train/loss", "train/learning_rate", "train/bases_per_second", "validation/loss"}
    assert first >= both
    assert second >= both | {"validation/f1", "pairs/1"}


def test_fine_tuning_in_place_keeps_the_old_model(demo, gcnfold, data, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "model")
    args = "--train", data, "--validation", data, "--epochs", 1, "--learning-rate", 1e-4
    assert gcnfold("fit", "--init", folder, "-o", folder, *args).status == 0
    old, new = open_model(tmp_path / "model.run/replaced-1").card, open_model(folder).card
    assert old == open_model(demo).card
    assert (new.sha256 != old.sha256, new.settings["width"]) == (True, old.settings["width"])
    # The card's score comes from Keras in batches, and this one from TFLite.
    measured = json.loads(gcnfold("evaluate", data, "--model", folder, "--json").out)["f1"]
    assert new.scores["validation"]["f1"] == pytest.approx(measured, abs=1e-3)
    assert measured > 0.6


@pytest.mark.parametrize("model", ARCHITECTURES)
def test_steps_alone_and_a_kill_give_the_weights_of_one_run(data, tmp_path, monkeypatch, model):
    tiny = TINY | TINY_OF[model] | {"model": model, "averaging": 0.9}
    whole = fit(tmp_path / "whole", [data], **tiny)
    broken = tmp_path / "broken"
    assert fit(broken, [data], step="1", **tiny).name == "stage1.keras"
    keras.backend.clear_session()  # layer names start again, as in a new process
    save = loop.Step._save

    def save_and_die(step):
        save(step)
        if (step._position.epoch, step._position.batch) == (1, 2):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_SECONDS_A_CHECKPOINT", -1)
        patch.setattr(loop.Step, "_save", save_and_die)
        fit(broken, [data], step="2", **tiny)
    assert not broken.exists()
    with pytest.raises(gf.InputError, match="unfinished run"):
        fit(broken, [data], **tiny | {"width": 10})
    monkeypatch.setattr(examples, "graph_from_sequence", None)  # the priors are cached
    fit(broken, [data], **tiny)
    for one, other in zip(
        *(load_keras(open_model(m)).weights for m in (whole, broken)), strict=True
    ):
        np.testing.assert_array_equal(one, other)


def test_all_bad_records_are_listed_before_anything_is_written(gcnfold, save, tmp_path):
    path = save(
        ">a\nGGGAAACCC\n(((...)).\n>b\nACGU\n>c\nACGU\n....\n>d\n" + "A" * 2001 + "\n" + "." * 2001
    )
    status, _, err = gcnfold(
        "fit", "--train", path, "--model", "gcnfold-paper", "-o", tmp_path / "m"
    )
    assert (status, [line.split("'")[1] for line in err.splitlines()]) == (1, ["a", "b", "d"])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--width", "7"], "--width must be an even"),
        (["--learning-rate", "nan"], "--learning-rate must be above 0"),
        (["--model", "gcnfold", "--filters", "8"], "--filters is no setting of --model gcnfold"),
        (["--step", "2"], "run step 1 first"),
        (["--init", "gcnfold-paper", "--depth", "9"], "--depth cannot be changed"),
        (["-o", "."], "holds more than a model"),
        (["-o", "busy"], "another process"),
    ],
)
def test_bad_settings(gcnfold, data, args, cause, monkeypatch):
    monkeypatch.chdir(data.parent)
    with FileLock(data.parent / "busy.run/lock"):
        status, _, err = gcnfold("fit", "--train", data, *args)
    assert (status, cause in err) == (1, True), err


def test_calibration_recovers_the_true_odds():
    random = np.random.default_rng(0)
    logits = random.normal(size=50_000)
    labels = random.random(len(logits)) < 1 / (1 + np.exp(1 - 2 * logits))
    assert fit_line(logits, labels) == pytest.approx((2, -1), abs=0.05)
