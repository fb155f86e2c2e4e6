"""A known fault in public training labels, and its repair."""

from __future__ import annotations

from dataclasses import replace

from gcnfold_tf.rna import CAN_PAIR, Record, Structure, codes_from_sequence


def mend_bprna(record: Record) -> Record:
    """Give a bpRNA record from Rfam its first pair back, where a helix would extend to it.

    These records leave their first base unpaired whatever the family does, and a network learns
    to do the same. Other records are returned as they are.
    """
    partners = record.known.partners
    if not record.id.startswith("bpRNA_RFAM_") or len(record) < 2:
        return record
    other = int(partners[1]) + 1
    if not 0 < other < len(record) or partners[0] >= 0 or partners[other] >= 0:
        return record
    if not CAN_PAIR[tuple(codes_from_sequence(record.sequence)[[0, other]])]:
        return record
    pairs = [(0, other), *record.known.pairs]
    return replace(record, structure=Structure.from_pairs(len(record), pairs))
