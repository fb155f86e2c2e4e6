"""Outcomes summed up, as the plain values that `gcnfold evaluate --json` prints."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.evaluation.outcomes import THRESHOLDS, Beliefs, Outcome
from gcnfold_tf.evaluation.scores import Counts, Scores, mean_scores

Report = dict[str, Any]

_RESAMPLES = 1000
_LONGEST = (50, 100, 200, 500, 1000)
_LENGTH_NAMES = ("1-50", "51-100", "101-200", "201-500", "501-1000", "over 1000")


def summary(outcomes: Sequence[Outcome]) -> Report:
    """The number of records, their mean scores, and a 95% bootstrap interval for each mean."""
    table = np.array([outcome.scores for outcome in outcomes])
    random = np.random.default_rng(0)
    step = max(1, min(_RESAMPLES, 1_000_000 // len(table)))
    draws = (
        random.integers(len(table), size=(step, len(table))) for _ in range(_RESAMPLES // step)
    )
    means = np.concatenate([table[rows].mean(axis=1) for rows in draws])
    bounds = np.percentile(means, [2.5, 97.5], axis=0).T.tolist()
    return {
        "count": len(table),
        **Scores(*table.mean(axis=0).tolist())._asdict(),
        "intervals": dict(zip(Scores._fields, bounds, strict=True)),
    }


def full_report(method: str, sets: dict[str, list[Outcome]]) -> Report:
    """Everything about one method, over all the sets together."""
    outcomes = sorted(
        (one for each in sets.values() for one in each), key=lambda one: len(one.record)
    )
    crossing = Counts(*map(sum, zip(*(one.pseudoknots for one in outcomes), strict=True)))
    families = _grouped(
        [one for one in outcomes if one.record.family], lambda one: one.record.family
    )
    report = {
        "method": method,
        **summary(outcomes),
        "sets": {name: summary(each) for name, each in sets.items() if each},
        "by_length": _grouped(
            outcomes, lambda one: _LENGTH_NAMES[bisect_left(_LONGEST, len(one.record))]
        ),
        "by_family": dict(sorted(families.items(), key=lambda item: (-item[1]["count"], item[0]))),
        "pseudoknots": {"count": crossing.known, **crossing.scores()._asdict()},
    }
    if beliefs := [one.beliefs for one in outcomes if one.beliefs]:
        report |= _on_beliefs(beliefs, [one.scores.f1 for one in outcomes])
    return report


def _grouped(outcomes: Sequence[Outcome], name: Callable[[Outcome], str]) -> dict[str, Report]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[name(outcome)].append(outcome)
    return {name: summary(members) for name, members in groups.items()}


def _on_beliefs(beliefs: list[Beliefs], f1: list[float]) -> Report:
    from scipy.stats import spearmanr

    bins = np.sum([each.bins for each in beliefs], axis=0)
    confidence = [each.confidence for each in beliefs]
    varies = len(set(confidence)) > 1 and len(set(f1)) > 1
    return {
        "by_threshold": [
            {"threshold": threshold, **mean_scores(b.by_threshold[n] for b in beliefs)._asdict()}
            for n, threshold in enumerate(THRESHOLDS)
        ],
        "calibration": [
            {"count": int(count), "probability": claimed / count, "true": found / count}
            for count, claimed, found in bins.T[bins[0] > 0]
        ],
        "calibration_error": _calibration_error(bins),
        "unpaired_calibration_error": _calibration_error(
            np.sum([each.unpaired_bins for each in beliefs], axis=0)
        ),
        "confidence_correlation": float(spearmanr(confidence, f1).statistic) if varies else None,
    }


def _calibration_error(bins: NDArray[np.float64]) -> float | None:
    counts, expected, true = bins
    return float(abs(expected - true).sum() / counts.sum()) if counts.any() else None
