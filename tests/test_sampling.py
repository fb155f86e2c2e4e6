from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnfold_tf import Record
from gcnfold_tf.architectures import SPARSE
from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.rna import codes_from_sequence
from gcnfold_tf.training.demo import demo_records
from gcnfold_tf.training.examples import examples_from_records
from gcnfold_tf.training.mending import mend_bprna
from gcnfold_tf.training.objectives import PairObjective
from gcnfold_tf.training.sampling import Sampler, group_by_length, sampling_weights
from gcnfold_tf.training.scrambles import scramble
from gcnfold_tf.training.settings import Settings


@given(st.lists(st.integers(1, 500), min_size=1))
def test_groups_hold_each_index_once_within_the_budget(lengths):
    lengths = np.array(lengths)
    groups = group_by_length(lengths, 400, np.random.default_rng(0))
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * lengths[group].max() <= 400 for group in groups)


def test_weights_even_out_families_and_keep_the_share_of_the_rest():
    families = ["a", "a", "a", "b", "", ""]
    records = [Record(f"r{n}", "ACGU", family=family) for n, family in enumerate(families)]
    weights = sampling_weights(records, Settings(balance=1, emphasise="^r5", emphasis=4))
    assert weights == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1, 1 / 2, 2])
    assert sampling_weights(records, Settings()) is None


@pytest.mark.parametrize(
    ("header", "sequence", "given", "mended"),
    [
        ("bpRNA_RFAM_1", "GGGAAACCCA", ".((...))..", "(((...)))."),
        ("bpRNA_RFAM_1", "AGGAAACCCA", ".((...))..", ".((...)).."),
        ("bpRNA_RFAM_1", "GGGAAACC", ".((...))", ".((...))"),
        ("bpRNA_RFAM_1", "GGAAACCAAAG", ".(...)(...)", ".(...)(...)"),
        ("bpRNA_RFAM_1", "GCGAAACC", "..(...).", "..(...)."),
        ("bpRNA_RFAM_1", "G", ".", "."),
        ("mine", "GGGAAACCCA", ".((...))..", ".((...)).."),
    ],
)
def test_only_bprnas_missing_first_pair_is_restored(header, sequence, given, mended):
    record = Record(header, sequence, structure_from_brackets(given))
    assert mend_bprna(record).known == structure_from_brackets(mended)


def test_a_scramble_keeps_the_pairs_and_the_unpaired_bases():
    (record,) = demo_records(1, seed=3)
    bases = codes_from_sequence(record.sequence)
    scrambled = scramble(bases, record.known, 1, np.random.default_rng(0))
    assert not np.array_equal(scrambled, bases)
    for places in record.known.pairs, record.known.partners < 0:
        assert sorted(scrambled[places].tolist()) == sorted(bases[places].tolist())


def test_an_epoch_follows_the_weights_and_adds_taught_scrambles(tmp_path):
    examples = examples_from_records(demo_records(8, seed=1), SPARSE, tmp_path)

    def teacher(graphs):
        return [np.full(len(graph.candidates()), 0.25, np.float32) for graph in graphs]

    weights = np.array([5.0, 3, 0, 0, 0, 0, 0, 0])
    sampler = Sampler(examples, weights, Settings(scrambles=0.5), teacher)
    epoch = [example for (batch,) in sampler.epoch(0) for example in batch()]
    real = Counter(id(example) for example in epoch if example.taught is None)
    assert (real, len(epoch)) == ({id(examples[0]): 5, id(examples[1]): 3}, 12)
    _, labels = PairObjective(1).arrays(epoch)
    taught = sum(len(example.taught) for example in epoch if example.taught is not None)
    assert np.count_nonzero(labels == 0.25) == taught


@pytest.mark.parametrize("size", [1, 2, 5])
def test_updates_are_full_and_scrambles_wait_for_the_last_epochs(tmp_path, size):
    examples = examples_from_records(demo_records(3, seed=1), SPARSE, tmp_path)
    settings = Settings(batches=size, batch_bases=1, epochs=3, scrambles=1, scramble_epochs=1)
    sampler = Sampler(examples, None, settings, lambda graphs: [g.prior.values for g in graphs])
    for number, scrambled in enumerate([False, False, True]):
        updates = sampler.epoch(number)
        assert {len(update) for update in updates} == {size}
        epoch = [example for update in updates for batch in update for example in batch()]
        assert {id(each) for each in epoch} >= {id(each) for each in examples}
        assert any(each.taught is not None for each in epoch) == scrambled
