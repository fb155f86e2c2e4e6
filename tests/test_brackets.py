from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import structures

from gcnfold_tf import InputError, Structure
from gcnfold_tf.brackets import brackets_from_structure, largest_nested, structure_from_brackets


def is_nested(pairs):
    return not any(i < k < j < m for (i, j), (k, m) in combinations(sorted(pairs), 2))


@given(st.integers(1, 60).flatmap(structures))
def test_brackets_round_trip(structure):
    assert structure_from_brackets(brackets_from_structure(structure)) == structure


@given(structures(24, most_pairs=9))
def test_the_nested_subset_is_a_largest_one(structure):
    pairs = structure.pairs.tolist()
    chosen = structure.pairs[largest_nested(structure.pairs)].tolist()
    assert is_nested(chosen)
    assert not any(map(is_nested, combinations(pairs, len(chosen) + 1)))


def test_crossing_pairs_take_the_kinds_of_bracket_in_order():
    pairs = np.stack([np.arange(6), np.arange(6, 12)], axis=1)
    assert brackets_from_structure(Structure.from_pairs(12, pairs)) == "([{<AB)]}>ab"


@pytest.mark.parametrize(
    ("brackets", "cause"),
    [("((.)", "position 1 is never closed"), ("(.))", "position 4 closes"), ("(?)", "position 2")],
)
def test_bad_brackets_are_located(brackets, cause):
    with pytest.raises(InputError, match=cause):
        structure_from_brackets(brackets)
