"""`gcnfold fit`."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gcnfold_tf.cli.options import Debug, Jobs
from gcnfold_tf.training.settings import Schedule, Settings

_DEFAULTS = Settings().without()


def _setting(name: str, text: str) -> Any:
    return typer.Option(help=f"{text}  [default: {_DEFAULTS[name]}]", show_default=False)


def fit(
    context: typer.Context,
    train: Annotated[
        list[Path] | None, typer.Option(help="A file or folder of structures. May be repeated.")
    ] = None,
    validation: Annotated[
        list[Path] | None,
        typer.Option(help="Structures to choose weights and ε on.  [default: a tenth of --train]"),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The model folder. Logs go in OUTPUT.run.")
    ] = Path("gcnfold-model"),
    demo: Annotated[
        bool, typer.Option("--demo", help="Train a small network on made-up RNAs.")
    ] = False,
    model: Annotated[str, typer.Option(help="The architecture to train.")] = "gcnfold-paper",
    init: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="A model to fine-tune.")
    ] = None,
    step: Annotated[
        Literal["1", "2", "both"], typer.Option(help="1: dot-bracket symbols. 2: pairs.")
    ] = "both",
    width: Annotated[int | None, _setting("width", "d, the features of a base.")] = None,
    depth: Annotated[int | None, _setting("depth", "N, the GCSConv + Bi-LSTM blocks.")] = None,
    filters: Annotated[int | None, _setting("filters", "Filters of the Conv2D block.")] = None,
    lstm_dropout: Annotated[float | None, _setting("lstm_dropout", "Before each LSTM.")] = None,
    map_dropout: Annotated[float | None, _setting("map_dropout", "In the Conv2D block.")] = None,
    pair_weight: Annotated[
        float | None, _setting("pair_weight", "Weight of a true pair in the loss.")
    ] = None,
    stage1_epochs: Annotated[int | None, _setting("stage1_epochs", "Epochs of step 1.")] = None,
    epochs: Annotated[int | None, _setting("epochs", "Epochs of step 2.")] = None,
    learning_rate: Annotated[float | None, _setting("learning_rate", "Adam's top rate.")] = None,
    schedule: Annotated[
        Schedule | None,
        _setting("schedule", "Halve the rate after 5 flat epochs, or lower it steadily to 0."),
    ] = None,
    batch_bases: Annotated[int | None, _setting("batch_bases", "Bases in a batch.")] = None,
    seed: Annotated[int | None, _setting("seed", "Seed of weights and batches.")] = None,
    jobs: Jobs = None,
    debug: Debug = False,
) -> None:
    """Train or fine-tune a model. The same command resumes a run that was stopped."""
    if demo == bool(train):
        raise typer.BadParameter("give either --train or --demo")
    from gcnfold_tf.training import run

    changes = {k: v for k, v in context.params.items() if k in _DEFAULTS and v is not None}
    path = run.fit(
        output,
        train or (),
        validation or (),
        demo=demo,
        architecture=model,
        init=init,
        step=step,
        jobs=jobs,
        command=shlex.join(["gcnfold", *context.obj]),
        **changes,
    )
    typer.echo(f"gcnfold: wrote {path}", err=True)
