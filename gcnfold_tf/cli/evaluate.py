"""`gcnfold evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gcnfold_tf.cli import options
from gcnfold_tf.cli.streams import Skipped, check_paths, open_output
from gcnfold_tf.errors import InputError


def evaluate(
    references: Annotated[
        list[Path], typer.Argument(metavar="REFERENCE...", help="Files or folders of structures.")
    ],
    model: options.Model = None,
    baseline: Annotated[
        Literal["mfe", "centroid"] | None, typer.Option(help="Score RNAfold instead of a model.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Score the structures in this file or folder instead.")
    ] = None,
    threshold: options.Threshold = None,
    no_pseudoknots: options.NoPseudoknots = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: options.Output = None,
    no_library: options.NoLibrary = False,
    jobs: options.Jobs = None,
    debug: options.Debug = False,
) -> None:
    """Score predicted structures against known ones, on exact pairs."""
    for_model = model or threshold is not None or no_pseudoknots
    if sum(map(bool, [for_model, baseline, predictions])) > 1:
        raise typer.BadParameter("give only one of a model's options, --baseline and --predictions")
    from gcnfold_tf.evaluation import methods
    from gcnfold_tf.evaluation.scores import score, summary
    from gcnfold_tf.formats.reading import read_structures
    from gcnfold_tf.inference.models import DEFAULT_MODEL
    from gcnfold_tf.progress import track

    check_paths([*references, predictions] if predictions else references, [output])
    skipped = Skipped()
    sets = {str(path): read_structures(path, skipped) for path in references}
    if predictions:
        method = methods.from_file(predictions)
    elif baseline:
        method = methods.from_baseline(baseline, jobs)
    else:
        method = methods.from_model(model or DEFAULT_MODEL, threshold, not no_pseudoknots, jobs)
    scores = {
        name: [score(*both) for both in track(method(records, skipped), "Scoring")]
        for name, records in sets.items()
    }
    if not any(scores.values()):
        raise InputError("no record could be scored")
    report = {
        "method": str(predictions or baseline or model or DEFAULT_MODEL),
        **summary([one for each in scores.values() for one in each]),
        "skipped": skipped.count,
        "sets": {name: summary(each) for name, each in scores.items() if each},
    }
    with open_output(output) as stream:
        print(json.dumps(report) if as_json else _table(report), file=stream)
    skipped.exit_if_any()


def _table(report: dict[str, Any]) -> str:
    rows = report["sets"] | ({"all": report} if len(report["sets"]) > 1 else {})
    width = max(map(len, [*rows, report["method"]]))
    return "\n".join(
        [f"{report['method']:<{width}}  records     F1    PPV  sensitivity"]
        + [
            "{:<{}}  {count:7d}  {f1:.3f}  {ppv:.3f}  {sensitivity:11.3f}".format(
                name, width, **row
            )
            for name, row in rows.items()
        ]
    )
