"""`gcnfold predict`."""

import sys
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from gcnfold_tf.cli import options
from gcnfold_tf.cli.streams import Skipped, check_paths, open_output

Format = Literal["dbn", "ct", "bpseq", "jsonl", "tsv"]


def predict(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files or folders.  [default: standard input]"),
    ] = None,
    sequences: Annotated[
        list[str] | None, typer.Option("--sequence", "-s", help="A sequence. May be repeated.")
    ] = None,
    output: options.Output = None,
    format: Annotated[
        Format | None, typer.Option(help="[default: the suffix of --output, or else dbn]")
    ] = None,
    model: options.Model = None,
    threshold: options.Threshold = None,
    no_pseudoknots: options.NoPseudoknots = False,
    probabilities: Annotated[
        Path | None, typer.Option(help="Also write all pair probabilities here, as TSV.")
    ] = None,
    no_library: options.NoLibrary = False,
    jobs: options.Jobs = None,
    debug: options.Debug = False,
) -> None:
    """Fold RNA sequences."""
    if not files and not sequences and sys.stdin.isatty():
        raise typer.BadParameter("give a file, -s SEQUENCE, or sequences on standard input")
    from gcnfold_tf.formats import tsv
    from gcnfold_tf.formats.reading import read
    from gcnfold_tf.formats.writing import write
    from gcnfold_tf.inference.folding import fold_many
    from gcnfold_tf.inference.models import DEFAULT_MODEL, open_model
    from gcnfold_tf.progress import track

    files = files or ([] if sequences else [Path("-")])
    model = model or DEFAULT_MODEL
    outputs = [output, probabilities] if probabilities else [output]
    check_paths([*files, open_model(model).path], outputs)
    skipped = Skipped()
    predictions = fold_many(
        chain(sequences or (), *(read(file, skipped) for file in files)),
        model=model,
        threshold=threshold,
        pseudoknots=not no_pseudoknots,
        jobs=jobs,
        on_error=skipped,
    )
    # An older output is left alone if there is nothing to put in its place.
    if (first := next(predictions, None)) is not None:
        predictions = chain([first], predictions)
        if output or not sys.stdout.isatty():
            predictions = track(predictions, "Folding")
        with ExitStack() as stack:
            stream = stack.enter_context(open_output(output))
            if probabilities:
                table = stack.enter_context(open_output(probabilities))
                predictions = tsv.copy_probabilities(predictions, table)
            write(predictions, stream, format or _format_of(output))
    skipped.exit_if_any()


def _format_of(output: Path | None) -> str:
    suffix = output.name.lower().removesuffix(".gz").rpartition(".")[2] if output else ""
    return suffix if suffix in get_args(Format) else "dbn"
