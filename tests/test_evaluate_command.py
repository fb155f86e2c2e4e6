import json

import pytest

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
    assert gcnfold(*args).out.split()[-4:] == ["3", "0.556", "0.667", "0.500"]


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
