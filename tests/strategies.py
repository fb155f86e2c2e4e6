"""Hypothesis strategies for RNAs."""

from hypothesis import strategies as st

from gcnfold_tf import Structure


def sequences(least=1, most=90, letters="ACGU" * 4 + "N"):
    sizes = st.integers(least, most)
    return st.builds(
        lambda size, chance: "".join(chance.choices(letters, k=size)),
        sizes,
        st.randoms(use_true_random=True),
    )


@st.composite
def structures(draw, length, most_pairs=12):
    """Any pairs at all: they may cross, and join neighbours."""
    order = draw(st.permutations(range(length)))
    count = draw(st.integers(0, min(most_pairs, length // 2)))
    return Structure.from_pairs(length, order[: 2 * count])
