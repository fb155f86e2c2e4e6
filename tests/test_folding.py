import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st
from strategies import sequences

import gcnfold_tf as gf
from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.inference import workers
from gcnfold_tf.inference.decoding import decode, probabilities_from_logits, symmetric_argmax
from gcnfold_tf.inference.models import SHIPPED
from gcnfold_tf.rna import PairProbabilities

HAIRPIN = "GGGCGCAGCUUCGGCUGCGCCC"


def exactly(prediction):
    return prediction.header, prediction.structure, prediction.scored.values.tobytes()


@given(sequences(1, 150), st.sampled_from([None, 0.0, 0.02]))
def test_every_structure_is_valid(sequence, threshold):
    prediction = gf.fold(sequence, threshold=threshold)
    ends = [end for pair in prediction.pairs for end in pair]
    assert len(ends) == len(set(ends))
    for i, j in prediction.pairs:
        assert j - i >= 4
        assert sequence[i] + sequence[j] in {"AU", "UA", "GC", "CG", "GU", "UG"}
    assert structure_from_brackets(prediction.structure) == gf.Structure.from_pairs(
        len(sequence), prediction.pairs
    )
    matrix = prediction.probabilities.toarray()
    assert np.array_equal(matrix, matrix.T)
    assert [matrix[pair] for pair in prediction.pairs] == prediction.pair_probabilities
    np.testing.assert_allclose(matrix.sum(axis=1) + prediction.unpaired, 1, atol=1e-5)
    assert 0 <= prediction.confidence <= 1
    nested = "".join(mark if mark in "()" else "." for mark in prediction.structure)
    assert prediction.energy == pytest.approx(RNA.fold_compound(sequence).eval_structure(nested))


@given(sequences(60, 150))
def test_without_pseudoknots_the_round_brackets_remain(sequence):
    whole = gf.fold(sequence, threshold=0).structure
    nested = gf.fold(sequence, threshold=0, pseudoknots=False).structure
    assert nested == "".join(mark if mark in "()" else "." for mark in whole)


@given(st.integers(0, 10**6))
def test_symmetric_argmax_follows_its_definition(seed):
    upper = np.triu(np.random.default_rng(seed).random((12, 12), np.float32), 1)
    matrix = upper + upper.T
    best = matrix.argmax(1)
    expected = [j if best[j] == i and matrix[i, j] > 0.9 else -1 for i, j in enumerate(best)]
    scored = PairProbabilities(np.argwhere(upper), upper[upper > 0])
    assert symmetric_argmax(12, scored, 0.9).partners.tolist() == expected


@pytest.mark.parametrize(("crossing", "kept"), [(0, 3), (0.3, 3), (0.5, 2), (1, 2)])
def test_a_pseudoknot_needs_more_evidence(crossing, kept):
    scored = PairProbabilities(np.array([[0, 9], [1, 8], [4, 14]]), np.array([0.2, 0.9, 0.4]))
    assert decode(15, scored, 0.1, crossing).pairs.tolist() == scored.pairs[:kept].tolist()


@pytest.mark.parametrize(("others", "kept"), [(0.95, 3), (0.3, 4)])
def test_a_doubtful_pair_is_kept_only_in_a_doubtful_structure(others, kept):
    pairs = np.array([[0, 12], [1, 11], [2, 10], [3, 9]])
    scored = PairProbabilities(pairs, np.array([others] * 3 + [0.25]))
    assert decode(13, scored, 0.1, 0, relative=0.4).pairs.tolist() == pairs[:kept].tolist()


def test_rival_pairs_share_a_probability_of_one():
    candidates = np.array([[0, 8], [0, 9], [2, 7]], np.int32)
    scored = probabilities_from_logits(candidates, np.log(np.float32([9, 1.5, 4])))
    assert scored.values == pytest.approx([0.6, 0.4, 0.8])


@pytest.mark.parametrize("sequence", ["G", "GC", "GAC", "GAAC", "N" * 30, "A" * 30])
def test_nothing_to_pair_is_all_dots(sequence):
    prediction = gf.fold(sequence)
    assert (prediction.structure, prediction.confidence) == ("." * len(sequence), 1)
    assert prediction.unpaired.tolist() == [1] * len(sequence)


def test_pinned_outputs_of_the_published_model():
    examples = gf.read(SHIPPED.parent / "examples/rnas.fa")
    assert [each.structure for each in gf.fold_many(examples, model="gcnfold-paper")] == [
        "(((((((((....)))))))))",
        "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))....",
        "((((((((..((((((....))))))..(((((((....)))))))..))))))))",
    ]


def test_the_default_model_folds_a_cloverleaf_and_closes_outer_helices():
    hairpin, cloverleaf, _ = gf.fold_many(gf.read(SHIPPED.parent / "examples/rnas.fa"))
    assert hairpin.structure == "(((((((((....)))))))))"
    assert cloverleaf.structure == (
        "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."
    )
    assert gf.fold("GGGGAAAACCCC").structure == "((((....))))"


def test_pasted_text_folds_like_the_clean_sequence():
    pasted = f"  1 {HAIRPIN[:10].lower()}\r\n 11 {HAIRPIN[10:].replace('U', 'T')}\r\n"
    assert exactly(gf.fold(pasted)) == exactly(gf.fold(HAIRPIN))
    assert gf.fold(f">my hairpin\n{HAIRPIN}").header == "my hairpin"
    with pytest.raises(gf.RecordError, match="more records follow"):
        gf.fold(f">a\n{HAIRPIN}\n>b\n{HAIRPIN}")


def test_order_company_jobs_and_threads_change_nothing(random_rna, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    records = [gf.Record(str(n), random_rna(3 + 37 * n % 200)) for n in range(90)]
    expected = [exactly(gf.fold(record)) for record in records]
    assert list(map(exactly, gf.fold_many(records, jobs=2))) == expected
    assert list(map(exactly, gf.fold_many(records[::-1], jobs=1))) == expected[::-1]
    with ThreadPoolExecutor(3) as pool:
        assert list(map(exactly, pool.map(gf.fold, records))) == expected


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_stream_and_precede_an_error(jobs, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    endless = gf.fold_many((HAIRPIN for _ in count()), jobs=jobs)
    assert [prediction.id for prediction in islice(endless, 3)] == ["seq1", "seq2", "seq3"]
    endless.close()
    results = gf.fold_many([HAIRPIN] * 5 + ["PROTEIN"], jobs=jobs)
    assert len(list(islice(results, 5))) == 5
    with pytest.raises(gf.RecordError, match="seq6"):
        next(results)


def test_the_published_model_refuses_long_records():
    errors = []
    folded = gf.fold_many(["A" * 2001, HAIRPIN], model="gcnfold-paper", on_error=errors.append)
    assert [prediction.id for prediction in folded] == ["seq2"]
    assert "limit of 2,000" in str(errors[0])


def test_folding_does_not_import_tensorflow():
    code = (
        f"import sys, gcnfold_tf as gf; gf.fold({HAIRPIN!r});"
        "print(sorted({'tensorflow', 'keras'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("[]\n", "")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.tflite", lambda data: data[:-9], "damaged"),
        ("card.json", lambda data: data[:-9], "not a model card"),
        ("card.json", lambda data: b"[]", "not a model card"),
        (
            "card.json",
            lambda data: json.dumps(json.loads(data) | {"format_version": 99}).encode(),
            "needs a newer",
        ),
    ],
)
def test_a_damaged_model_is_named(name, change, cause, tmp_path):
    folder = shutil.copytree(SHIPPED / "gcnfold-paper", tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(gf.ModelError, match=cause):
        gf.fold(HAIRPIN, model=folder)
