"""`gcnfold fit`."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gcnfold_tf.architectures import PAPER, SPARSE
from gcnfold_tf.cli.options import Debug, Families, Jobs
from gcnfold_tf.training.settings import DEFAULTS, Optimizer, Schedule

_DEFAULTS = {name: settings.without() for name, settings in DEFAULTS.items()}


def _setting(name: str, text: str) -> Any:
    """An option whose default depends on the architecture."""
    usual, published = (_DEFAULTS[each.name][name] for each in (SPARSE, PAPER))
    default = usual if usual == published else f"{usual}; {PAPER.name}: {published}"
    return typer.Option(help=f"{text}  [default: {default}]" if default != "" else text)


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
    model: Annotated[str, typer.Option(help="The architecture to train.")] = SPARSE.name,
    init: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="A model to fine-tune.")
    ] = None,
    step: Annotated[
        Literal["1", "2", "both"], typer.Option(help="1: dot-bracket symbols. 2: pairs.")
    ] = "both",
    width: Annotated[int | None, _setting("width", "d, the features of a base.")] = None,
    depth: Annotated[int | None, _setting("depth", "N, the GCSConv + Bi-LSTM blocks.")] = None,
    word_width: Annotated[
        int | None, _setting("word_width", "Learned features of the 7-mer around a base.")
    ] = None,
    filters: Annotated[int | None, _setting("filters", "Of the paper's Conv2D block.")] = None,
    lstm_dropout: Annotated[float | None, _setting("lstm_dropout", "Before each LSTM.")] = None,
    map_dropout: Annotated[float | None, _setting("map_dropout", "In that block.")] = None,
    pair_width: Annotated[int | None, _setting("pair_width", "C, the features of a pair.")] = None,
    pair_depth: Annotated[int | None, _setting("pair_depth", "K, the blocks of pairs.")] = None,
    pair_weight: Annotated[
        float | None, _setting("pair_weight", "Weight of a true pair in the loss.")
    ] = None,
    stage1_epochs: Annotated[int | None, _setting("stage1_epochs", "Epochs of step 1.")] = None,
    epochs: Annotated[int | None, _setting("epochs", "Epochs of step 2.")] = None,
    learning_rate: Annotated[
        float | None, _setting("learning_rate", "The top rate; a tenth with --init.")
    ] = None,
    schedule: Annotated[
        Schedule | None,
        _setting("schedule", "Halve the rate after 5 flat epochs, or lower it steadily to 0."),
    ] = None,
    batch_bases: Annotated[int | None, _setting("batch_bases", "Bases in a batch.")] = None,
    batches: Annotated[
        int | None, _setting("batches", "Batches in an update. They run on different cores.")
    ] = None,
    seed: Annotated[int | None, _setting("seed", "Seed of weights and batches.")] = None,
    optimizer: Annotated[Optimizer | None, _setting("optimizer", "How weights change.")] = None,
    weight_decay: Annotated[float | None, _setting("weight_decay", "As in AdamW.")] = None,
    averaging: Annotated[
        float | None,
        _setting("averaging", "Keep a running mean of the weights, with this momentum."),
    ] = None,
    mend_bprna: Annotated[
        bool | None,
        _setting("mend_bprna", "Restore the first pair that bpRNA's Rfam records lack."),
    ] = None,
    families: Families = None,
    balance: Annotated[
        float | None, _setting("balance", "0 draws records evenly, and 1 families.")
    ] = None,
    emphasise: Annotated[
        str | None, _setting("emphasise", "Draw the headers that match this pattern more often.")
    ] = None,
    emphasis: Annotated[float | None, _setting("emphasis", "How many times more often.")] = None,
    mutations: Annotated[
        float | None, _setting("mutations", "Shuffle up to this share of each record's bases.")
    ] = None,
    probing: Annotated[
        float | None, _setting("probing", "Share of records given simulated SHAPE or DMS data.")
    ] = None,
    scrambles: Annotated[
        float | None, _setting("scrambles", "Scrambled records for each real one.")
    ] = None,
    scramble_epochs: Annotated[
        int | None, _setting("scramble_epochs", "Only this many last epochs have them; 0 for all.")
    ] = None,
    teachers: Annotated[
        int | None, _setting("teachers", "Networks trained to label the scrambles; 0 with --init.")
    ] = None,
    teacher_epochs: Annotated[int | None, _setting("teacher_epochs", "Epochs of each.")] = None,
    teacher_mutations: Annotated[
        float | None, _setting("teacher_mutations", "Their own --mutations.")
    ] = None,
    jobs: Jobs = None,
    debug: Debug = False,
) -> None:
    """Train or fine-tune a model. The same command resumes a run that was stopped."""
    if demo == bool(train):
        raise typer.BadParameter("give either --train or --demo")
    from gcnfold_tf.training import run

    changes = {
        k: v for k, v in context.params.items() if k in _DEFAULTS[PAPER.name] and v is not None
    }
    path = run.fit(
        output,
        train or (),
        validation or (),
        demo=demo,
        model=model,
        families=families,
        init=init,
        step=step,
        jobs=jobs,
        command=shlex.join(["gcnfold", *context.obj]),
        **changes,
    )
    typer.echo(f"gcnfold: wrote {path}", err=True)
