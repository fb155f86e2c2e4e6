import math

import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st
from strategies import sequences

from gcnfold_tf import InputError, read
from gcnfold_tf.thermo import mccaskill
from gcnfold_tf.thermo.parameters import THERMAL_ENERGY
from gcnfold_tf.thermo.prior import pair_probabilities

TOLERANCE = 2e-5


def ours(sequence, **options):
    pairs, values = pair_probabilities(sequence, **options)
    matrix = np.zeros((len(sequence), len(sequence)))
    matrix[tuple(pairs.T)] = values
    return matrix


def vienna(sequence, prepare=None, **details):
    model = RNA.md()
    model.pf_smooth = 0
    for name, value in details.items():
        setattr(model, name, value)
    compound = RNA.fold_compound(sequence, model)
    if prepare:
        prepare(compound)
    compound.exp_params_rescale(compound.mfe()[1])
    compound.pf()
    return np.array(compound.bpp())[1:, 1:]


def assert_close(a, b):
    np.testing.assert_allclose(a, b, rtol=0, atol=TOLERANCE)


@given(sequences(5, 140) | sequences(5, 140, "GC") | sequences(5, 140, "GU"))
def test_random_rnas_agree_with_vienna(sequence):
    assert_close(ours(sequence), vienna(sequence))


@pytest.mark.parametrize(
    "sequence",
    [
        "GC" * 150,
        "AU" * 100,
        "CAG" * 70,
        "G" * 100 + "A" * 100 + "C" * 100,
        "A" * 50,
        "GGGCAACGCCC" + "GGCUUCGGCC" + "GGACAGUACUCC",  # hairpins with energies of their own
    ],
    ids=lambda sequence: sequence[:6],
)
def test_plain_rnas_agree_with_vienna(sequence):
    assert_close(ours(sequence), vienna(sequence))


def test_real_rnas_agree_with_vienna(shared):
    for record in list(read(shared / "bprna/VL0.dbn"))[::60]:
        assert_close(ours(record.sequence), vienna(record.sequence))


@pytest.mark.parametrize("sequence", ["G", "GC", "GAAC", "NNNNNNNN"])
def test_nothing_can_pair(sequence):
    assert pair_probabilities(sequence).pairs.shape == (0, 2)


@given(sequences(20), st.sampled_from([0.3, 0.6]))
def test_softening(sequence, softening):
    assert_close(ours(sequence, softening=softening), vienna(sequence, betaScale=1 / softening))


@given(sequences(20, 160), st.integers(4, 70))
def test_maximum_span(sequence, span):
    assert_close(ours(sequence, max_span=span), vienna(sequence, max_bp_span=span + 1))


def test_the_floor_only_drops_pairs(random_rna):
    sequence = random_rna(100)
    whole = ours(sequence)
    assert np.array_equal(ours(sequence, floor=0.01), whole * (whole > 0.01))


@given(sequences(20, 70), st.integers(0, 1000))
def test_factors_are_viennas_soft_constraints(sequence, seed):
    length = len(sequence)
    random = np.random.default_rng(seed)
    # Quarters, because ViennaRNA rounds energies to 0.01 kcal/mol.
    unpaired, stacked = random.integers(-4, 5, (2, length)) / 4
    paired = random.integers(-4, 5, (length, length)) / 4

    def prepare(compound):
        for i in range(length):
            compound.sc_add_up(i + 1, unpaired[i])
            compound.sc_add_stack(i + 1, stacked[i])
            for j in range(i + 4, length):
                compound.sc_add_bp(i + 1, j + 1, paired[i, j - i])

    result = ours(
        sequence,
        unpaired_factors=np.exp(-unpaired / THERMAL_ENERGY),
        stacking_factors=np.exp(-stacked / THERMAL_ENERGY),
        pair_factors=np.exp(-paired / THERMAL_ENERGY),
    )
    assert_close(result, vienna(sequence, prepare))


def test_zero_factors_are_hard_constraints(random_rna):
    sequence = "G" + random_rna(58) + "C"
    allowed, unpaired = np.ones((60, 60)), np.ones(60)
    allowed[0, :59] = allowed[20] = allowed[range(20), range(20, 0, -1)] = unpaired[[0, 30]] = 0

    def prepare(compound):
        marks = "(" + "." * 19 + "x" + "." * 9 + "|" + "." * 28 + ")"
        compound.hc_add_from_db(marks, RNA.CONSTRAINT_DB_DEFAULT | RNA.CONSTRAINT_DB_ENFORCE_BP)

    result = ours(sequence, pair_factors=allowed, unpaired_factors=unpaired)
    assert result[0, 59] == pytest.approx(1, abs=TOLERANCE)
    assert_close(result, vienna(sequence, prepare))


def test_impossible_constraints_are_an_error():
    with pytest.raises(InputError, match="no structure"):
        pair_probabilities("AAAAAAAA", unpaired_factors=[1, 1, 0, 1, 1, 1, 1, 1])


@pytest.mark.parametrize(("helix", "in_logarithms"), [(30, False), (150, True)])
def test_rival_helices_beyond_the_range_of_a_float(helix, in_logarithms, monkeypatch):
    """Either run of G can take the Cs, and each choice is negligible in the other's scale."""
    calls = []
    slow = mccaskill.in_logarithms
    monkeypatch.setattr(mccaskill, "in_logarithms", lambda *args: calls.append(1) or slow(*args))
    sequence = "G" * helix + "AAAA" + "G" * helix + "AAAA" + "C" * helix
    assert_close(ours(sequence), vienna(sequence))
    assert bool(calls) == in_logarithms


def test_poly_gc_does_not_overflow():
    paired = ours("GC" * 700, floor=1e-9)
    paired = paired.sum(0) + paired.sum(1)
    assert paired.max() <= 1 + TOLERANCE
    assert paired.mean() > 0.99


def test_a_genome_folds_as_its_parts_do(random_rna):
    """Spacers longer than the span make the parts independent."""
    parts = [random_rna(400), "GC" * 200, "A" * 400, random_rna(400, "GGCCAU")] * 15
    genome = pair_probabilities(("N" * 100).join(parts), max_span=100, floor=1e-7)
    assert math.isfinite(genome.values.sum())
    for index in 0, 29, 59:
        pairs = genome.pairs - 500 * index
        inside = (pairs[:, 0] >= 0) & (pairs[:, 0] < 400)
        found = np.zeros((400, 400))
        found[tuple(pairs[inside].T)] = genome.values[inside]
        before, after = "N" * (index > 0), "N" * (index < 59)
        alone = vienna(before + parts[index] + after, max_bp_span=101)
        assert_close(found, alone[len(before) :, len(before) :][:400, :400])
