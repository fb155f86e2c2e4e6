"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|PATH",
        help="A shipped model, or a folder that fit wrote.  [default: gcnfold]",
    ),
]
NoLibrary = Annotated[
    bool, typer.Option("--no-library", help="Use no library of known structures.")
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Cores to use.  [default: all]")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
]
Threshold = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="Probability that a pair must exceed.  [default: the model's]"),
]
Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
NoPseudoknots = Annotated[
    bool, typer.Option("--no-pseudoknots", help="Keep the largest nested subset of the pairs.")
]
Families = Annotated[
    Path | None, typer.Option(help="A TSV with each record's id first and its family last.")
]
