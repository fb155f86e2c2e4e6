import gzip
import io
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import sequences, structures

import gcnfold_tf as gf
from gcnfold_tf.brackets import brackets_from_structure, structure_from_brackets
from gcnfold_tf.formats.writing import WRITERS
from gcnfold_tf.rna import MAX_LENGTH, PairProbabilities

BASES, MARKS = "GGCAUUAGCCAU", "((.[...)).]."
ROWS = list(enumerate(zip(BASES, structure_from_brackets(MARKS).partners + 1, strict=True), 1))
CT = "".join(f"{i} {base} {i - 1} {i + 1} {partner} {i}\n" for i, (base, partner) in ROWS)
BPSEQ = "".join(f"{i} {base} {partner}\n" for i, (base, partner) in ROWS)
GENBANK = """\
LOCUS       x                         12 bp    RNA     linear   UNK 01-JAN-1980
DEFINITION  made up.
ACCESSION   x
FEATURES             Location/Qualifiers
ORIGIN
        1 ggcattagcc at
//
"""
SEQUENCE_FILES = {
    "fasta": f">x made up\n{BASES}\n",
    "fastq": f"@x\n{BASES}\n+\n@>IIIIIIIIII\n",
    "genbank": GENBANK,
    "table": f"ID\tSequence\nx\t{BASES}\n",
    "sheet": f'My RNAs;\n;\nName;"Sequence"\n"x a;\nnote";{BASES}\n;\n',
}
STRUCTURE_FILES = {
    "dbn": f">x\n{BASES}\n{MARKS}\n",
    "wrapped": f">x\n{BASES[:7]}\n{BASES[7:]}\n{MARKS[:7]}\n{MARKS[7:]}\n",
    "rnafold": f">x\n{BASES}\n{MARKS} ( -1.20)\n{{(,....)}}... [ -2.00]\n frequency of mfe 0.5;\n",
    "st": f"#Name: x\n#Length: 12\n{BASES}\n{MARKS}\nSSHHHHHSSEEE\nNNNKNNNNNNKN\nS1 1..2 x\n",
    "ct": f"12 ENERGY = -1.2  x\n{CT}",
    "bpseq": f"#x\n{BPSEQ}",
    "crw": f"Filename: x\nOrganism: none\n{BPSEQ}",
    "stockholm": f"# STOCKHOLM 1.0\nx {BASES}\n#=GC SS_cons <<_A___>>:a:\n//\n",
}
RESAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
    "trailing blanks": lambda data: data.replace(b"\n", b" \t\n"),
    "no final newline": bytes.rstrip,
    "gzip": gzip.compress,
}


def contents(path, on_error=None):
    return [
        (record.id, record.sequence, record.structure and brackets_from_structure(record.structure))
        for record in gf.read(path, on_error)
    ]


@pytest.mark.parametrize("resave", [bytes, *RESAVED.values()], ids=["clean", *RESAVED])
@pytest.mark.parametrize("form", SEQUENCE_FILES | STRUCTURE_FILES)
def test_each_format_however_it_is_saved(form, resave, save):
    text = (SEQUENCE_FILES | STRUCTURE_FILES)[form]
    expected = ("x", BASES, MARKS if form in STRUCTURE_FILES else None)
    assert contents(save(resave(text.encode()))) == [expected]


@pytest.mark.parametrize("form", [*STRUCTURE_FILES, "fasta", "fastq", "genbank", "table"])
def test_files_joined_together(form, save):
    assert len(contents(save(("\ufeff" + (SEQUENCE_FILES | STRUCTURE_FILES)[form]) * 3))) == 3


@pytest.mark.parametrize("header", [">seq1\n", ""])
@pytest.mark.parametrize(
    "typed",
    [
        "ggcattagccat",
        "GGC AUU\u00a0AGC CAU",
        "  1 ggcatt\n  7 agccat",
        "ggcatt   6\nagccat  12",
        "5'-GGCAUUAGCCAU-3'",
        "; a comment\nGGCAUUAGCCAU",
    ],
)
def test_a_sequence_as_people_paste_it(header, typed, save):
    assert contents(save(header + typed)) == [("seq1", BASES, None)]


def test_one_sequence_a_line(save):
    assert contents(save(f"ACGU\nGG\n{BASES}\n{MARKS}\nAAA\n...\n")) == [
        ("seq1", "ACGU", None),
        ("seq2", "GG", None),
        ("seq3", BASES, MARKS),
        ("seq4", "AAA", "..."),
    ]


@given(st.data(), sequences(), st.integers(2, 70))
def test_structures_wrapped_at_any_width(tmp_path_factory, data, sequence, width):
    marks = brackets_from_structure(data.draw(structures(len(sequence), most_pairs=6)))
    path = tmp_path_factory.mktemp("wrapped") / "x"
    lines = [">x", *textwrap.wrap(sequence, width), *textwrap.wrap(marks, width)]
    path.write_text("\n".join(lines * 2))
    assert contents(path) == [("x", sequence, marks)] * 2


def test_gaps_go_with_one_notice(save, caplog):
    path = save(">a\nAC--GU\n....\n>b\nG-GAAA~CC\n(((...)))\n")
    assert contents(path) == [("a", "ACGU", None), ("b", "GGAAACC", "(.....)")]
    assert caplog.text.count("gaps are removed") == 1


def test_stockholm_rows_take_their_own_structure_or_the_consensus(save):
    text = """# STOCKHOLM 1.0
        #=GF AU none
        a GGAA
        b G-AA
        c GGAA
        #=GR c SS .<..
        #=GC SS_cons <<__

        a ACC
        b ACC
        c ACC
        #=GR c SS .>.
        #=GC SS_cons _>>
        //"""
    assert contents(save(text)) == [
        ("a", "GGAAACC", "((...))"),
        ("b", "GAAACC", "(....)"),
        ("c", "GGAAACC", ".(...)."),
    ]


def test_unpairable_letters_and_odd_ids_are_kept(save):
    headers = ["1", "1", "a/b|c <b>d</b>", "ρ é", ""]  # noqa: RUF001
    records = list(gf.read(save("".join(f">{header}\nacgunrypxiacgu\n" for header in headers))))
    assert [record.header for record in records] == headers
    assert {record.sequence for record in records} == {"ACGUNRYPXIACGU"}


def test_a_folder_is_read_in_order_of_name(save):
    save(BPSEQ, "set/b.bpseq")
    save(b"\0\1", "set/.DS_Store")
    folder = save(f"12\n{CT}", "set/a.ct").parent
    assert contents(folder) == [("a", BASES, MARKS), ("b", BASES, MARKS)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("MEEPQSDPSVEPPLSQETF", "protein"),
        ("MKVMRSTHKYWDVMKRS", "protein"),
        ("", "empty"),
        ("GGGG&CCCC", "strands"),
        ("ACG7ACG", "'7' at position 4"),
        ("GGGAAACCC\n(((...)).", "unbalanced"),
        ("GGGAAACCC\n(((..)))", "9 bases, but a structure of 8"),
        pytest.param("A" * (MAX_LENGTH + 1), "limit", id="long"),
        pytest.param("A" * (9 * MAX_LENGTH), "limit", id="longer than a line"),
    ],
)
def test_a_bad_record_is_named_and_the_others_are_read(body, cause, save):
    path = save(f">a\nACGU\n>bad\n{body}\n>c\nGG\n")
    errors = []
    assert [name for name, *_ in contents(path, errors.append)] == ["a", "c"]
    assert len(errors) == 1
    with pytest.raises(gf.RecordError, match=rf"input.txt, line 3: record 'bad': .*{cause}"):
        contents(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no sequences"),
        ("\n \n", "no sequences"),
        (b"\x89PNG\r\n\x1a\n\0\0", "line 1: not UTF-8 text"),
        (">x\nACGU\n".encode("utf-16"), "line 1: not UTF-8 text"),
        (gzip.compress(b">x\nACGU\n" * 99)[:-12], "cut short"),
        ("12 x\n" + CT.replace("1 G 0 2 9 1", "1 G 0 2 8 1"), "line 2 pairs base 1 with 8"),
        ("13 x\n" + CT, "base 13 of 13"),
        (BPSEQ.replace("5 U 0\n", ""), "line 5: expected base 5"),
        (BPSEQ.replace("5 U 0", "5 U 99"), "line 5 pairs base 5 with 99"),
        ("@x\nACGU\n+\nII\n", "line 1: 4 bases, but 2 qualities"),
        ("# STOCKHOLM 1.0\nx ACGU\n", "closing '//'"),
        (GENBANK[:-3], "closing '//'"),
        ('{"id": 1}\n', "line 1: expected an object"),
    ],
)
def test_a_bad_file_names_the_place(content, cause, save):
    with pytest.raises(gf.InputError, match=rf"input\.txt.*{cause}"):
        contents(save(content))


@given(st.data(), st.lists(sequences(), min_size=1, max_size=3))
@pytest.mark.parametrize("form", WRITERS)
def test_every_written_format_reads_back(form, tmp_path_factory, data, rnas):
    expected, predictions = [], []
    for sequence in rnas:
        name = data.draw(st.sampled_from(["x", "7", "=1+1", "'@a", 'a"b', "é|/<b>", "-"]))
        structure = data.draw(structures(len(sequence)))
        marks, ones = brackets_from_structure(structure), np.ones(len(structure.pairs))
        scored = PairProbabilities(structure.pairs, ones)
        pairs = structure.pairs.tolist()
        predictions.append(gf.Prediction(f"{name} b", sequence, marks, -1, 1, pairs, ones, scored))
        expected.append((name, sequence, marks))
    stream = io.StringIO()
    gf.write(predictions, stream, form)
    path = tmp_path_factory.mktemp("written") / "x"
    path.write_text(stream.getvalue())
    assert contents(path) == expected


@pytest.mark.parametrize(
    ("name", "records", "bases", "pairs"),
    [
        ("NC_045512.2.gb", 1, 29903, 0),
        ("wuhan-hu-1.fa", 1, 29903, 0),
        ("NC_045512.2-E.fasta", 1, 228, 0),
        ("sample_seq.st", 1, 61, 20),
    ],
)
def test_sizes_of_native_files(shared, name, records, bases, pairs):
    found = list(gf.read(shared / "native" / name))
    assert (len(found), sum(map(len, found))) == (records, bases)
    assert sum(len(record.known.pairs) for record in found if record.structure) == pairs


def test_native_files_agree_with_their_other_forms(shared):
    native = shared / "native"
    twins = [(path, path.with_suffix(".bpseq")) for path in native.glob("*.ct")]
    twins.append((native / "bpRNA_PDB_650.st", native / "bpRNA_PDB_650.bpseq"))
    twins.append((native / "NC_045512.2.gb", native / "wuhan-hu-1.fa"))
    twins.append((native / "TORNADO_TestB.sto", shared / "rivas/TestSetB.dbn"))
    twins.append((native / "TORNADO_TestA.sto", shared / "rivas/TestSetA.dbn"))
    for one, other in twins:
        assert [row[1:] for row in contents(one)] == [row[1:] for row in contents(other)], one


def test_native_files_saved_again(shared, tmp_path):
    for path in (shared / "native").iterdir():
        if "shape" not in path.suffix:
            expected, data = list(gf.read(path)), path.read_bytes()
            for name, resave in RESAVED.items():
                (tmp_path / path.name).write_bytes(resave(data))
                found = gf.read(tmp_path / path.name)
                assert [(r.id, r.sequence, r.structure) for r in found] == [
                    (r.id, r.sequence, r.structure) for r in expected
                ], (path.name, name)
