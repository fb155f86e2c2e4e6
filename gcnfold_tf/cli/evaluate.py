"""`gcnfold evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from gcnfold_tf.cli import options
from gcnfold_tf.cli.streams import Skipped, check_paths, open_output
from gcnfold_tf.errors import InputError

Baseline = Literal["mfe", "centroid"]


def evaluate(
    references: Annotated[
        list[Path], typer.Argument(metavar="REFERENCE...", help="Files or folders of structures.")
    ],
    model: options.Model = None,
    baseline: Annotated[
        Baseline | None, typer.Option(help="Score RNAfold instead of a model.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Score the structures in this file or folder instead.")
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also score both of RNAfold's baselines.")
    ] = False,
    families: options.Families = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the report: .svg, .png or .pdf.")] = None,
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
    if plot and plot.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise typer.BadParameter("the name must end in .svg, .png or .pdf", param_hint="--plot")
    from gcnfold_tf.evaluation import methods
    from gcnfold_tf.evaluation.report import full_report
    from gcnfold_tf.evaluation.table import table
    from gcnfold_tf.formats.families import read_families, with_families
    from gcnfold_tf.formats.reading import read_structures
    from gcnfold_tf.inference.models import DEFAULT_MODEL
    from gcnfold_tf.progress import track

    inputs = [*references, *filter(None, [predictions, families])]
    check_paths(inputs, [output, plot] if plot else [output])
    skipped, labels = Skipped(), read_families(families)
    sets = {str(path): with_families(read_structures(path, skipped), labels) for path in references}
    if predictions:
        chosen = methods.from_file(predictions)
    elif baseline:
        chosen = methods.from_baseline(baseline, jobs)
    else:
        chosen = methods.from_model(model or DEFAULT_MODEL, threshold, not no_pseudoknots, jobs)
    scored = {str(predictions or baseline or model or DEFAULT_MODEL): chosen}
    if compare:
        scored |= {name: methods.from_baseline(name, jobs) for name in get_args(Baseline)}

    reports = []
    for name, method in scored.items():
        outcomes = {
            key: list(track(method(each, skipped), "Scoring")) for key, each in sets.items()
        }
        if not any(outcomes.values()):
            raise InputError("no record could be scored")
        reports.append(full_report(name, outcomes))
        # The baselines score only the records that the first method could.
        sets = {key: [outcome.record for outcome in each] for key, each in outcomes.items()}
    with open_output(output) as stream:
        baselines = {report["method"]: report for report in reports[1:]}
        whole = {**reports[0], "skipped": skipped.count, "baselines": baselines}
        print(json.dumps(whole) if as_json else table(reports), file=stream)
    if plot:
        from gcnfold_tf.plots.accuracy import plot_accuracy

        plot_accuracy(reports, plot)
    skipped.exit_if_any()
