"""Reports as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gcnfold_tf.evaluation.report import Report

FAMILIES_SHOWN = 15
_COLUMNS = "count     F1    PPV   sens    MCC  F1, 95% interval"
_BELIEFS = {
    "calibration_error": "calibration error of pairs above 0.1",
    "unpaired_calibration_error": "calibration error of unpaired bases",
    "confidence_correlation": "rank correlation of confidence with F1",
}


def groups(report: Report) -> dict[str, Report]:
    """The parts of a report that are worth a row each, by name."""
    families = list(report["by_family"].items())[:FAMILIES_SHOWN]
    return {
        "all": report,
        **{f"in {name}": row for name, row in report["sets"].items() if len(report["sets"]) > 1},
        **{f"{name} nt": row for name, row in report["by_length"].items()},
        **{f"family {name}": row for name, row in families},
        **({"crossing pairs": report["pseudoknots"]} if report["pseudoknots"]["count"] else {}),
    }


def table(reports: Sequence[Report]) -> str:
    """A row for each group of records and each method. All the methods scored the same records."""
    parts = [groups(report) for report in reports]
    left = max(map(len, parts[0]))
    middle = max(len(report["method"]) for report in reports)

    def lines() -> Iterator[str]:
        yield f"{'':<{left}}  {'':<{middle}}  {_COLUMNS:>{len(_COLUMNS) + 2}}"
        for name in parts[0]:
            for number, (report, rows) in enumerate(zip(reports, parts, strict=True)):
                yield f"{'' if number else name:<{left}}  {report['method']:<{middle}}" + _cells(
                    rows[name]
                )
        for key, title in _BELIEFS.items():
            if reports[0].get(key) is not None:
                yield f"{title}: {reports[0][key]:.3f}"

    return "\n".join(lines())


def _cells(row: Report) -> str:
    cells = "  {count:7d}  {f1:5.3f}  {ppv:5.3f}  {sensitivity:5.3f}  {mcc:5.3f}".format(**row)
    return cells + ("  {:.3f}-{:.3f}".format(*row["intervals"]["f1"]) if "intervals" in row else "")
