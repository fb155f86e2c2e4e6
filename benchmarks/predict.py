"""Time folding through the command line and the Python API, beside RNAfold's algorithm.

python benchmarks/predict.py [--model NAME] [FILE...]

The peer is ViennaRNA's minimum free energy fold, called from a Python process of its own.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gcnfold_tf as gf

RANDOM_SETS = {
    "one of 76 nt": (1, 76),
    "2,000 of 130 nt": (2000, 130),
    "20 of 1,000 nt": (20, 1000),
}
PEER = "import sys, RNA\nfor line in open(sys.argv[1]): print(RNA.fold(line.strip()))"


def process_seconds(*args: object) -> float:
    """The wall time of a Python process, start-up included."""
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, args)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def row(name: str, rnas: list[str], model: str) -> str:
    """One line of the table."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rnas.txt")
        path.write_text("\n".join(rnas))
        peer = process_seconds("-c", PEER, path)
        command = "-m", "gcnfold_tf", "predict", path, "--model", model, "--no-library", "--jobs"
        times = [process_seconds(*command, jobs) for jobs in (1, 2)]
    started = time.perf_counter()
    for _ in gf.fold_many(rnas, model=model, jobs=1):
        pass
    times.append(time.perf_counter() - started)
    return f"| {name} | " + " | ".join(f"{seconds:.2f}" for seconds in [peer, *times]) + " |"


def main() -> None:
    """Print a Markdown table of seconds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--model", default="gcnfold")
    args = parser.parse_args()
    chance = random.Random(3)
    sets = {path.name: [record.sequence for record in gf.read(path)] for path in args.files}
    for name, (count, length) in RANDOM_SETS.items():
        sets[name] = ["".join(chance.choices("ACGU", k=length)) for _ in range(count)]
    gf.fold("GGGGAAAACCCC", model=args.model)
    print("| Input | RNAfold | `--jobs 1` | `--jobs 2` | Python, loaded |\n|---|---|---|---|---|")
    for name, rnas in sets.items():
        print(row(name, rnas, args.model), flush=True)


if __name__ == "__main__":
    main()
