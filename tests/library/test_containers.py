"""Compression, archives, workbooks and encodings."""

import bz2
import datetime
import gzip
import lzma

import openpyxl
import pytest
from files import edges, read, saved, tarred, zipped
from hypothesis import given
from hypothesis import strategies as st

import planted
from planted.core import limits
from planted.formats import read_instance
from planted.formats.contract import Oversight
from planted.specs.reading import ReadSettings

PATH = b"a b\nb c\n"
MATRIX = b"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"
PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda data: zipped({"g.txt": data}),
    "tar": lambda data: tarred({"g.txt": data}),
    "tar.bz2": lambda data: bz2.compress(tarred({"g.txt": data})),
    "gz in zip": lambda data: zipped({"g.txt.gz": gzip.compress(data)}),
}
each_packing = pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)


@each_packing
def test_every_packing_has_the_same_limit(pack, monkeypatch):
    assert edges(read(pack(PATH))) == "a-b b-c"
    packed = pack(PATH * 5000)
    with pytest.raises(planted.InvalidInput, match="cut short"):
        read(packed[: len(packed) // 2])
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    with pytest.raises(planted.TooLarge):
        read(pack(PATH * 10_000))


@each_packing
def test_oversight_hears_the_unpacked_size_and_can_stop_the_reading(pack):
    class Watchful(Oversight):
        most = 0

        def admit(self, unpacked_bytes):
            self.most = max(self.most, unpacked_bytes)

        def proceed(self):
            if self.most > 10**6:
                raise planted.PlantedError

    settings, watchful = ReadSettings(problem="clique"), Watchful()
    assert read_instance(pack(PATH * 1000), settings, watchful).m == 2 and watchful.most >= 8000
    with pytest.raises(planted.PlantedError):
        read_instance(pack(PATH * 200_000), settings, watchful)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("members", "wanted"),
    [
        ({"readme.html": b"<html>", "g.mtx": MATRIX, "__MACOSX/._g.mtx": b"\0"}, "1-2"),
        ({"g/g.mtx": MATRIX, "g/g_coord.mtx": b"", "g/g_nodename.txt": b"x"}, "1-2"),
        ({"k/README.k": b"x", "k/meta.k": b"x", "k/ent.k.name": b"x", "k/out.k": PATH}, "a-b b-c"),
        (
            {"k.txt": b"About it.", "k.gml": b"graph [ node [ id 1 ] edge [ source 1 target 1 ] ]"},
            "1-1",
        ),
        ({"./n.sif": b"a pp b c\n", "LICENSE": b"x"}, "a-b a-c"),
    ],
)
def test_what_lies_beside_a_graph_is_passed_over(pack, members, wanted):
    assert edges(read(pack(members))) == wanted


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_several_graphs_are_asked_about(pack):
    file = pack({"d/one.txt": PATH, "d/two.txt": b"x y\n"})
    with pytest.raises(planted.InvalidInput, match=r"member=.*'d/one.txt', 'd/two.txt'"):
        read(file)
    assert edges(read(file, member="two.txt")) == edges(read(file, member="d/two.txt")) == "x-y"
    with pytest.raises(planted.InvalidInput, match="member: 'three'"):
        read(file, member="three")


def workbook(**sheets):
    book = openpyxl.Workbook()  # whose first sheet stays empty
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def test_a_workbook():
    day = datetime.date(2024, 3, 1)
    ties = [
        ["Our ties"],
        [],
        ["day", "who", "whom", "n"],
        [day, "#a", 7, 2.5],
        [day, 7, "Li, W", 1],
    ]
    assert edges(read(workbook(ties=ties))) == "#a-7:2.5 7-Li, W"
    assert edges(read(workbook(README=[["Our data"]], ties=ties))) == "#a-7:2.5 7-Li, W"
    matrix = [[None, "a", "b"], ["a", None, 3], ["b", 3, None]]
    both = workbook(ties=ties, matrix=matrix)
    with pytest.raises(planted.InvalidInput, match=r"member=.*'ties', 'matrix'"):
        read(both)
    assert edges(read(both, member="matrix")) == "a-b:3"
    assert edges(read(zipped({"b.xlsx": both}), member="b.xlsx/matrix")) == "a-b:3"
    with pytest.raises(planted.InvalidInput, match="line 6: #N/A"):
        read(workbook(ties=[*ties, [day, 7, "x", "#N/A"]]))
    with pytest.raises(planted.InvalidInput, match="damaged"):
        read(zipped({"xl/workbook.xml": b"<"}))


def test_a_table_that_starts_further_right():
    rows = [[None, None, "from", "to"], [None, None, "a", "b"], [None, None, "b", "c"]]
    assert edges(read(workbook(ties=rows))) == edges(read(",a,b\n,b,c\n")) == "a-b b-c"


WESTERN = ["Renée", "Jürgen", "Åsa", "Søren", "É", "ß", "µm", "€5", "A·B", "x°", "oak"]


@given(
    st.lists(st.sampled_from(WESTERN), min_size=2, max_size=2, unique=True),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
)
def test_even_the_shortest_text_keeps_its_names(names, encoding):
    instance = read("\t".join(names).encode(encoding))
    assert instance.labels == names
    assert any("text read as" in note for note in instance.notes) != encoding.startswith("utf-8")


def test_a_stated_encoding():
    file = "Иван,Ольга\n".encode("cp1251")
    assert read(file, encoding="windows-1251").labels == ["Иван", "Ольга"]
    for encoding in ("utf-8", "nonsense", "punycode", "zlib"):
        with pytest.raises(planted.InvalidInput, match="encoding"):
            read(file, encoding=encoding)
