"""Does a prior guided by probing data help a model? Scores it with simulated reactivities.

python benchmarks/probing.py MODEL REFERENCE...
"""

import sys

import numpy as np

import gcnfold_tf as gf
from gcnfold_tf.evaluation.scores import score
from gcnfold_tf.graphs import graph_from_sequence, inputs_from_graphs
from gcnfold_tf.inference import decoding
from gcnfold_tf.inference.models import ModelFolder, open_model
from gcnfold_tf.inference.runner import runner_for
from gcnfold_tf.training.probing import simulated_probing


def f1_of_prior_and_model(
    model: ModelFolder, record: gf.Record, probing: np.ndarray | None
) -> list[float]:
    """F1 of the prior alone and of the network, decoded alike."""
    graph = graph_from_sequence(record.sequence, model.architecture, probing)
    logits = runner_for(model).logits(inputs_from_graphs([graph]))
    reading = model.card.threshold, model.architecture.crossing, model.architecture.relative
    return [
        score(record.known, decoding.decode(len(record), scored, *reading)).f1
        for scored in (graph.prior, decoding.probabilities_from_logits(graph.candidates(), logits))
    ]


def main(name: str, *paths: str) -> None:
    """Print a Markdown table."""
    model = open_model(name)
    print("| Set | Prior | Model | Guided prior | Guided model |\n|---|---|---|---|---|")
    for path in paths:
        random = np.random.default_rng(0)
        rows = [
            f1_of_prior_and_model(model, each, None)
            + f1_of_prior_and_model(
                model, each, simulated_probing(each.sequence, each.known, random)
            )
            for each in gf.read(path)
        ]
        print(f"| {path} | " + " | ".join(f"{f1:.3f}" for f1 in np.mean(rows, axis=0)) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
