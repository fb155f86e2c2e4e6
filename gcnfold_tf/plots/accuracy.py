"""The picture of an evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcnfold_tf.evaluation.report import Report
from gcnfold_tf.evaluation.table import groups
from gcnfold_tf.files import replacing

_COLOURS = "#0072b2", "#999999", "#e69f00"
_MARKERS = "osD"
_MEASURES = {"f1": "F1", "ppv": "PPV", "sensitivity": "sensitivity", "mcc": "MCC"}


def plot_accuracy(reports: Sequence[Report], path: Path) -> None:
    """Draw one method's report beside its baselines' into an SVG, PNG or PDF file."""
    figure = Figure(figsize=(10, 8), layout="constrained")
    panels = figure.subplot_mosaic(
        [["scores", "trade"], ["groups", "trade"], ["groups", "truth"], ["groups", "truth"]]
    )
    for number, report in enumerate(reports):
        style: dict[str, Any] = {
            "color": _COLOURS[number],
            "marker": _MARKERS[number],
            "markersize": 5,
        }
        shift = (number - (len(reports) - 1) / 2) * 0.25
        _dots(
            panels["scores"],
            {title: (report, key) for key, title in _MEASURES.items()},
            shift,
            style,
        )
        _dots(
            panels["groups"],
            {name: (row, "f1") for name, row in groups(report).items()},
            shift,
            style,
        )
        panels["trade"].plot(report["sensitivity"], report["ppv"], ls="", **style)
    panels["scores"].set(xlabel="mean and 95% interval")
    panels["groups"].set(xlabel="F1")
    legend = panels["trade"].legend(panels["trade"].lines, [each["method"] for each in reports])
    for text in legend.get_texts():
        text.set_parse_math(False)
    _threshold_curve(panels["trade"], reports[0].get("by_threshold", []))
    _calibration(panels["truth"], reports[0].get("calibration", []))
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)


def _dots(
    axes: Axes, rows: dict[str, tuple[Report, str]], shift: float, style: dict[str, Any]
) -> None:
    for place, (row, key) in enumerate(rows.values()):
        low, high = row["intervals"][key] if "intervals" in row else (row[key], row[key])
        axes.hlines(place + shift, low, high, color=style["color"])
        axes.plot(row[key], place + shift, **style)
    axes.set_yticks(np.arange(len(rows)), [name[-32:] for name in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="x", color="0.92")


def _threshold_curve(axes: Axes, points: list[Report]) -> None:
    places = [(point["sensitivity"], point["ppv"]) for point in points]
    axes.plot(*zip(*places, strict=True), color=_COLOURS[0], marker=".")
    for point, place in list(zip(points, places, strict=True))[1::2]:
        axes.annotate(f"ε {point['threshold']}", place, (4, 4), textcoords="offset points", size=8)
    axes.set(xlabel="sensitivity", ylabel="PPV")
    axes.margins(0.12)


def _calibration(axes: Axes, bins: list[Report]) -> None:
    axes.set_visible(bool(bins))
    axes.plot([0, 1], [0, 1], color="0.8")
    axes.plot([b["probability"] for b in bins], [b["true"] for b in bins], "o-", color=_COLOURS[0])
    axes.set(xlabel="predicted probability of a pair", ylabel="share that are true")
