import json

import numpy as np
import pytest

import gcnfold_tf as gf
from gcnfold_tf.evaluation.outcomes import outcome_of_prediction
from gcnfold_tf.evaluation.report import full_report
from gcnfold_tf.rna import PairProbabilities

REFERENCE = """\
>half
GGGGAAAACCCC
((((....))))
>none
AAAAAAAA
........
>wrong
GGGAAAACCC
(........)
"""
PREDICTED = """\
>renamed
GGGAAAACCC
.(......).
>half
GGGGAAAACCCC
((........))
>none
AAAAAAAA
........
"""


def test_scores_are_means_over_sequences(gcnfold, save):
    args = "evaluate", save(REFERENCE), "--predictions", save(PREDICTED, "predicted")
    report = json.loads(gcnfold(*args, "--json").out)
    assert [report[name] for name in ("count", "f1", "ppv", "sensitivity")] == pytest.approx(
        [3, (2 / 3 + 1) / 3, 2 / 3, 1 / 2]
    )
    assert gcnfold(*args).out.splitlines()[1].split()[2:6] == ["3", "0.556", "0.667", "0.500"]
    low, high = report["intervals"]["f1"]
    assert 0 <= low < report["f1"] < high <= 1


def test_scores_by_length_family_and_for_crossing_pairs(gcnfold, save):
    long = f">knot RF00001\n{'A' * 60}\n"
    reference = save(f"{REFERENCE}{long}((..[[..))..]]....(...){'.' * 37}\n")
    predicted = save(f"{PREDICTED}{long}((..[...))...]....(...){'.' * 37}\n", "predicted")
    families = save("id\tfamily\r\nhalf\tmine\r\nwrong\tmine\r\n", "families.tsv")
    args = reference, "--predictions", predicted, "--families", families, "--json"
    report = json.loads(gcnfold("evaluate", *args).out)
    found = {k: row["f1"] for k, row in (report["by_length"] | report["by_family"]).items()}
    assert found == pytest.approx({"1-50": 5 / 9, "51-100": 8 / 9, "mine": 1 / 3, "RF00001": 8 / 9})
    assert (report["pseudoknots"]["count"], report["pseudoknots"]["f1"]) == (
        4,
        pytest.approx(6 / 7),
    )


def test_a_model_beside_the_baselines_with_a_plot(gcnfold, save, tmp_path):
    reference = save(
        f"{REFERENCE}>long\n{'A' * 1_000_001}\n>$x^$\nGGGGAAAACCCC\n((((....))))\n", "$a^$"
    )
    args = reference, save(REFERENCE), "--compare", "--plot", tmp_path / "plot.svg", "--json"
    report = json.loads(gcnfold("evaluate", *args).out)
    assert [each["count"] for each in (report, *report["baselines"].values())] == [7, 7, 7]
    sensitivities = [point["sensitivity"] for point in report["by_threshold"]]
    assert sensitivities == sorted(sensitivities, reverse=True)
    assert "centroid" in (tmp_path / "plot.svg").read_text()


def test_calibration_errors_are_mean_gaps_and_ignore_odd_pairs(save):
    (record,) = gf.read(save(">a\nGGAAAAAACC\n(.(....).)\n"))
    scored = PairProbabilities(np.array([[0, 9], [1, 8]]), np.array([0.75, 0.45]))
    prediction = gf.Prediction("a", record.sequence, "", 0, 1, [(0, 9)], [0.75], scored)
    report = full_report("model", {"set": [outcome_of_prediction(record, prediction, 0)]})
    assert report["calibration_error"] == pytest.approx((0.25 + 0.45) / 2)
    assert report["unpaired_calibration_error"] == pytest.approx((2 * 0.25 + 2 * 0.45) / 10)


def test_equal_sequences_are_told_apart_by_id_and_order(gcnfold, save):
    a, b, c = (f"GGGAAAACCC\n{marks}\n" for marks in ("(........)", ".(......).", "..(....).."))
    reference, predicted = save(f">a\n{a}>b\n{b}>b\n{c}"), save(f">b\n{b}>b\n{c}>a\n{a}", "p")
    assert json.loads(gcnfold("evaluate", reference, "--predictions", predicted, "--json").out)[
        "f1"
    ] == pytest.approx(1)


def test_a_missing_prediction_fails_the_command(gcnfold, save):
    predicted = save(PREDICTED.split(">none")[0], "predicted")
    status, out, err = gcnfold("evaluate", save(REFERENCE), "--predictions", predicted, "--json")
    assert (status, json.loads(out)["skipped"]) == (1, 1)
    assert "'none'" in err


@pytest.mark.parametrize("baseline", ["mfe", "centroid"])
def test_baselines(gcnfold, save, baseline):
    report = json.loads(gcnfold("evaluate", save(REFERENCE), "--baseline", baseline, "--json").out)
    assert report["f1"] == pytest.approx((1 + 1 + 0.5) / 3)


def test_a_model_agrees_with_its_own_output(gcnfold, tmp_path, random_rna):
    gcnfold("predict", "-s", random_rna(80), "-s", random_rna(120), "-o", tmp_path / "own.ct")
    report = json.loads(gcnfold("evaluate", tmp_path / "own.ct", "--json", "--no-library").out)
    assert (report["count"], report["f1"]) == (2, 1)


def test_references_need_structures(gcnfold, save):
    status, _, err = gcnfold("evaluate", save(">a\nACGU\n>b\nACGU\n"))
    assert (status, err.count("\n"), "no structure" in err) == (1, 1, True)


def test_one_method_at_a_time(gcnfold, save):
    assert gcnfold("evaluate", save(REFERENCE), "--baseline", "mfe", "--model", "x").status == 2


def test_rnafolds_published_score(gcnfold, shared):
    result = gcnfold("evaluate", shared / "rivas/TestSetB.dbn", "--baseline", "mfe", "--json")
    assert json.loads(result.out)["f1"] == pytest.approx(0.540, abs=5e-4)
