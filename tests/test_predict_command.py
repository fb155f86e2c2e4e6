import gzip
import json
import signal
import subprocess
import sys
from functools import partial

import pytest

import gcnfold_tf as gf

HAIRPIN = "GGGCGCAGCUUCGGCUGCGCCC"
COMMAND = [sys.executable, "-m", "gcnfold_tf", "predict"]


def layout(header, sequence):
    prediction = gf.fold(sequence)
    return f">{header}\n{sequence}\n{prediction.structure} ({prediction.energy:6.2f})\n"


def test_the_output_has_rnafolds_layout(gcnfold, save):
    path = save(f">one  hairpin\n{HAIRPIN.lower().replace('u', 't')}\n>2\nACG\n")
    expected = layout("one  hairpin", HAIRPIN) + ">2\nACG\n... (  0.00)\n"
    assert gcnfold("predict", path, "--no-library") == (0, expected, "")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(pack):
    text = f">é\n{HAIRPIN}\n".encode()
    result = subprocess.run(COMMAND, input=pack(text), capture_output=True)
    assert (result.stdout.decode(), result.stderr) == (layout("é", HAIRPIN), b"")


def test_jsonl_and_probabilities_count_from_one(gcnfold, tmp_path):
    table = tmp_path / "pairs.tsv"
    result = gcnfold("predict", "-s", HAIRPIN, "--format", "jsonl", "--probabilities", table)
    fields, prediction = json.loads(result.out), gf.fold(HAIRPIN)
    assert [(i - 1, j - 1) for i, j, _ in fields["pairs"]] == prediction.pairs != []
    assert (len(fields["unpaired"]), fields["template"]) == (len(HAIRPIN), None)
    for i, j, probability in fields["pairs"]:
        assert f"seq1\t{i}\t{j}\t{probability:.4f}\t1\n" in table.read_text()


def test_an_id_cannot_become_a_formula(gcnfold, save):
    result = gcnfold("predict", save(">=cmd()\nACG\n"), "--format", "tsv")
    assert result.out.splitlines()[1] == "'=cmd()\tACG\t...\t0.00\t1.0000"


def test_the_suffix_chooses_format_and_compression(gcnfold, tmp_path):
    assert gcnfold("predict", "-s", "ACG", "-o", tmp_path / "x.bpseq.gz") == (0, "", "")
    assert [path.name for path in tmp_path.iterdir()] == ["x.bpseq.gz"]
    assert (
        gzip.decompress((tmp_path / "x.bpseq.gz").read_bytes()) == b"#seq1\n1 A 0\n2 C 0\n3 G 0\n"
    )


def test_bad_records_are_skipped(gcnfold, save):
    path = save(f">p53\nMEEPQSDPSV\n>ok\n{HAIRPIN}\n>none\n>long\n{'A' * 1_000_001}\n")
    status, out, err = gcnfold("predict", path)
    assert (status, out) == (1, layout("ok", HAIRPIN))
    assert [line.split("'")[1] for line in err.splitlines()] == ["p53", "none", "long"]


def test_an_output_that_is_an_input_is_refused(gcnfold, save, tmp_path):
    path = save(">x\nACGU\n", "in/x.fa")
    (tmp_path / "link").symlink_to(path)
    for args in (
        [path, "-o", path],
        [path, "-o", tmp_path / "link"],
        [path, "--probabilities", path],
        [path.parent, "-o", path.parent / "new"],
        [path, "-o", tmp_path / "twice", "--probabilities", tmp_path / "twice"],
    ):
        status, out, err = gcnfold("predict", *args)
        assert (status, out, "input" in err) == (1, "", True)
    assert [(each, each.read_text()) for each in path.parent.iterdir()] == [(path, ">x\nACGU\n")]


def test_a_failed_run_keeps_the_old_output_and_its_own(gcnfold, save):
    old, good, bad = save("old", "out.dbn"), save(f">x\n{HAIRPIN}\n", "good"), save(b"\0", "bad")
    for inputs in [bad], [save(">x\nPROTEIN\n")], [good, bad]:
        assert gcnfold("predict", *inputs, "-o", old).status == 1
        assert old.read_text() == "old"
    assert old.with_name("out.dbn.partial").read_text() == layout("x", HAIRPIN)


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        (["missing.fa"], 1, "missing.fa: No such file"),
        (["-s", "ACGU", "--model", "nope"], 1, "nope: neither a shipped model"),
        (["-s", "ACGU", "-o", "no/folder"], 1, "existing folder"),
        (["-s", "ACGU", "--threshold", "1.5"], 2, "--threshold"),
        (["-s", "ACGU", "--jobs", "0"], 2, "--jobs"),
        (["-s", "ACGU", "--format", "pdf"], 2, "--format"),
    ],
)
def test_errors_are_short(gcnfold, args, status, cause):
    result = gcnfold("predict", *args)
    assert (result.status, result.out) == (status, "")
    assert cause in result.err.splitlines()[-1]
    assert status == 2 or len(result.err.splitlines()) == 1


def test_debug_lets_the_error_through(gcnfold):
    with pytest.raises(FileNotFoundError):
        gcnfold("predict", "missing.fa", "--debug")


@pytest.mark.parametrize("stop", ["pipe", "interrupt"])
def test_stopping_early_is_silent(stop, save, random_rna):
    path = save(f">x\n{random_rna(200)}\n" * 5000)
    pipe = subprocess.PIPE
    # A shell's background jobs ignore Ctrl-C, and would pass that on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [*COMMAND, path, "-j2"]
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, preexec_fn=listen) as process:
        for _ in range(900):
            process.stdout.readline()
        if stop == "pipe":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert process.stderr.read() == b""
    assert process.returncode == (1 if stop == "pipe" else 130)
