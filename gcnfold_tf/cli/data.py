"""`gcnfold data`."""

from typing import Annotated

import typer

from gcnfold_tf import datasets
from gcnfold_tf.cli.options import Debug

app = typer.Typer(help="Public benchmark sets.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help=", ".join(datasets.DATASETS))],
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A folder that holds the same files.")
    ] = None,
    debug: Debug = False,
) -> None:
    """Download a set into the cache, and print its folder."""
    typer.echo(datasets.fetch(name, mirror))


@app.command("list")
def list_sets() -> None:
    """Show the sets that can be fetched."""
    for name, dataset in datasets.DATASETS.items():
        typer.echo(f"{name:<17}{dataset.description}")
