"""Which rows of a table are edges, and which columns are their vertices and weights."""

import numpy as np
import pandas as pd
import pytest
from files import content, edges, read

import planted
from planted.core.attributes import words_of

TRIANGLE = "a-b a-c b-c"
WEIGHTED = "a-b:2 a-c:0.5 b-c:3"


def table(header, row, separator=","):
    """A triangle, with `row` as the pattern of each of its rows."""
    cells = [("a", "b", 2), ("b", "c", 3), ("a", "c", 0.5)]
    rows = [
        row.format(i=i, u=u, v=v, w=w, U=ord(u), V=ord(v)) for i, (u, v, w) in enumerate(cells, 1)
    ]
    return "\n".join([header, *rows]).lstrip("\n").replace(",", separator) + "\n"


@pytest.mark.parametrize("separator", [",", "\t", ";", " "])
@pytest.mark.parametrize(
    ("header", "row", "wanted"),
    [
        ("id,who,whom", "10{i},{u},{v}", TRIANGLE),
        ("case,who,whom", "E{i},{u},{v}", None),  # no header can be told from a row of words
        ("", "{i},{u},{v}", TRIANGLE),
        ("date,caller,callee", "2024-03-0{i},{u},{v}", TRIANGLE),
        ("when,caller,callee,minutes", "0{i}/03/2024,{u},{v},{w}", WEIGHTED),
        ("", "{u},{v},108204096{i}", TRIANGLE),
        ("", "{u},{v},108204096{i}123,{w}", WEIGHTED),
        ("", "108204096{i},{u},{v}", TRIANGLE),
        ("", "{u},{v},2024030{i}", TRIANGLE),
        ("", "{u},pp,{v}", TRIANGLE),
        ("", "{w},{u},{v}", WEIGHTED),
        ('"host","guest"', '"{i}","{u}","{v}"', TRIANGLE),
        ('"host","guest","n"', '"{i}7","{u}","{v}",{w}', WEIGHTED),
        ("year,seller,tonnes,buyer", "202{i},{u},{w},{v}", WEIGHTED),
        (
            "#node1,node2,node1_id,node2_id,homology,combined_score",
            "{u},{v},{U},{V},0.1,{w}",
            WEIGHTED,
        ),
        ("gene_a,gene_b,textmining_score,combined_score", "{u},{v},7,{w}", WEIGHTED),
        ("Source,Target,Type,Id,Label,timeset,Weight", "{u},{v},Directed,{i},x,y,{w}", WEIGHTED),
        ("source,target,score,weight", "{u},{v},{i},{w}", WEIGHTED),
        ("start,end,caller,callee", "12:0{i},13:0{i},{u},{v}", TRIANGLE),
        ("src,dst,edge_id,created_at", "{u},{v},{i},{i}", TRIANGLE),
        ("# i,j,time", "{u},{v},{i}", TRIANGLE),
        ("subject,sender,recipient", "s{i},{u},{v}", TRIANGLE),
        ("post,source_forum,target_forum", "p{i},{u},{v}", TRIANGLE),
    ],
)
def test_columns_are_told_by_what_they_hold(header, row, wanted, separator):
    text = table(header, row, separator)
    if wanted is None:
        with pytest.raises(planted.InvalidInput, match="header=true"):
            read(text, "clique")
        assert edges(read(text, header=True)) == TRIANGLE
    else:
        assert edges(read(text)) == wanted


@pytest.mark.parametrize(
    ("text", "cause", "choice", "wanted"),
    [
        (table("from,to,km,lanes", "{u},{v},{w},{i}"), "weight=km", {"weight": "KM"}, WEIGHTED),
        (table("from,to,km,lanes", "{u},{v},{w},{i}"), "weight=none", {"weight": "none"}, TRIANGLE),
        (table("from,to,km,lanes", "{u},{v},{w},{i}"), "lanes", {"weight": 3}, WEIGHTED),
        (
            table("age_a,age_b,name_a,name_b", "{i},7,{u},{v}"),
            "columns=name_a,name_b",
            {"columns": "name_a, name_b", "weight": "none"},
            TRIANGLE,
        ),
        (
            table("n,shop,buyer,item", "{w},s{i},b{i},t{i}"),
            "columns=shop,buyer",
            {"columns": "3,4"},
            "b1-t1:2 b2-t2:3 b3-t3:0.5",
        ),
        (table("Regulator,Regulated", "{u},{v}", " "), "header=true", {"header": True}, TRIANGLE),
        (
            "Al Li Bo Ng\nBo Ng Cy Wu\nAl Li Cy Wu\n",
            "hold spaces",
            {"columns": "1,3", "weight": "none"},
            "Al-Bo Al-Cy Bo-Cy",
        ),
        ("0 1 1\n1 0 2\n1 2 0\n", "format=matrix", {"format": "matrix"}, "1-2 1-3 2-3:2"),
    ],
)
def test_a_doubt_is_refused_with_what_would_settle_it(text, cause, choice, wanted):
    with pytest.raises(planted.InvalidInput, match=cause) as refusal:
        read(text)
    assert "first rows are" in str(refusal.value)
    assert edges(read(text, **choice)) == wanted


@pytest.mark.parametrize("problem", ["clique", "maxcut"])
@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("row", ["#N/A,c,1", "c,#REF!,1", "a,c,#DIV/0!", "a,c,#N/A"])
def test_a_spreadsheets_error_is_refused_where_it_is_used(row, separator, problem):
    with pytest.raises(planted.InvalidInput, match=r"line 3: #.* is a spreadsheet's error"):
        read(f"from,to,weight\na,b,2\n{row}\nb,c,1\n".replace(",", separator), problem)
    assert read("note,from,to,memo\n#N/A,a,b,#REF!\nx,b,c,y\n", problem).m == 2


@pytest.mark.parametrize(
    ("text", "n", "m"),
    [
        ("5 3\n0 1\n1 2\n2 3\n", 5, 3),
        ("5 3\n1 2\n2 3\n3 5\n", 5, 3),
        ("3,2\n10,20\n20,30\n", 3, 2),
        ("4 4 2\n1 2\n3 4\n", 4, 2),
        ("3 2\na b\nb c\n", 3, 2),
        ("2 3\n1 2\n3 4\n4 1\n", 4, 4),  # more than two vertices follow
        ("4 3\n1 2\n2 3\n1 3\n1 4\n", 4, 5),  # and here, more than three rows
        ("% sym unweighted\n% 2 6 6\n1 2\n4 5\n", 6, 2),
    ],
)
def test_a_size_line(text, n, m):
    instance = read(text, "clique")
    assert (instance.n, instance.m) == (n, m)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("30 45\n" + "".join(f"{i} {i + 1}\n" for i in range(29)), "may be a size line"),
        ("% asym dynamic\n1 2 +1 5\n1 2 -1 9\n", "added .* and removed"),
        ("% asym unweighted\n1 2 1 5\n1 2 -1 9\n", "added .* and removed"),
        ("% sym unweighted\n% 5 6 6\n1 2\n", "cut short"),
        (",e1,e2,e3,e4\nAl,0,1,1,0\nBo,1,0,0,1\nCy,1,1,0,0\n", "not square"),
        (",e1,e2,e3\nAl,0,1,1\nBo,1,1,0\nCy,0,1,1\n", "not square|columns="),
        ("a,b,c,d,\n0,1,2,0,a\n1,0,1,0,b\n2,1,0,3,c\n0,0,3,0,d\n", "not in its first column"),
        (",a,b,c,sum\na,0,1,2,3\nb,1,0,5,6\nc,2,5,0,7\n", "not square"),
        ("1: 2 3\n2: 1 3\n3: 1 2\n", "adjacency list"),
        ("source,weight\na,1\nb,2\n", "not plain which columns"),
        ("id,date,callee,minutes\n1,2024-03-01,a,2.5\n2,2024-03-02,b,7\n", "not plain"),
        ("a1 a2\nb1 b2\nb1 c1\nc1 b2\n", "may be a header"),
        ("gene1 gene2 correlation p\na b 0.8 0.01\nb c -0.5 0.02\n", "negative weight"),
    ],
)
def test_what_is_no_edge_list(text, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        read(text, "clique")


def test_tuples_are_names():
    for text in (
        "(0, 0) (0, 1) {}\n(0, 1) ((1,), 'a') {}\n",
        "(0, 0),(0, 1)\n(0, 1),((1,), 'a')\n",
    ):
        assert read(text).labels == ["(0, 0)", "(0, 1)", "((1,), 'a')"]


def test_any_attribute_of_networkx_may_be_the_weight():
    text = "a b {'sign': -1, 'year': 1999}\nb c {'year': 2001}\n"
    assert edges(read(text)) == "a-b:-1 b-c"
    assert edges(read(text, weight="year")) == "a-b:1999 b-c:2001"


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0.5\nb,2,0,3\nc,0.5,3,0\n",
        "A title,,,\ngene,a,b,c\na,-,2,0.5\nb,,-,3\nc,,,-\n",
        '"a" "b" "c"\n"a" 0 2 0.5\n"b" 2 0 3\n"c" 0.5 3 0\n',
        ",c,a,b\na,0.5,0,2\nb,3,2,0\nc,0,0.5,3\n",
        "a;0;2;0,5\nb;2;0;3\nc;0,5;3;0\n",
        "\ta\tb\tc\na\t0\nb\t2\t0\nc\t0.5\t3\t0\n",
    ],
)
def test_matrices_with_names(text):
    assert edges(read(text)) == WEIGHTED


@pytest.mark.parametrize("m", [3, 8, 30, 300, 30_000])
@pytest.mark.parametrize("shape", ["random", "tree", "star", "path", "two modes"])
def test_plain_rows_of_u_v_weight_are_never_read_another_way(shape, m):
    """Though small weights fall among the ids. A large table may be refused, but none misread."""
    refused = 0
    for seed in range(20 if m < 1000 else 2):
        rng = np.random.default_rng(seed)
        count = np.arange(1, m + 1)
        u, v = {
            "random": rng.integers(1, m // 3 + 4, (2, m)),
            "tree": (count + 1, rng.integers(1, count + 1)),
            "star": (0 * count, count),
            "path": (count, count + 1),
            "two modes": (rng.integers(1, m // 5 + 2, m), m + 9 + rng.integers(m // 5 + 2, size=m)),
        }[shape]
        rows = np.c_[u, v, rng.integers(1, rng.choice([2, 6, 11]), m)]
        try:
            found = read("".join(f"{u} {v} {w}\n" for u, v, w in rows), "clique")
        except planted.InvalidInput:
            refused += 1
        else:
            assert content(found) == content(planted.read(rows, "clique", format="edgelist"))
    assert refused <= 1


@pytest.mark.parametrize("m", [30, 3000, 300_000])
@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("lead", ["row number", "time", "clock"])
def test_a_leading_number_is_no_vertex(lead, has_header, m):
    rng = np.random.default_rng(m)
    pairs = rng.integers(1, m // 4, (m, 2))
    first = {"row number": 1, "time": 1_500_000_000, "clock": m}[lead] + np.arange(m)
    frame = pd.DataFrame(
        np.c_[first // (1 if lead != "clock" else 2) * (1 + (lead == "clock")), pairs]
    )
    text = frame.to_csv(index=False, header=has_header and ["x", "one", "other"])
    instance = read(text, "clique")
    assert instance.preview == [[str(u), str(v), 1] for u, v in pairs[:5]]


def test_a_row_of_empty_cells_is_only_a_row():
    rows = "".join(f"{i},{i + 1}\n" for i in range(100_000))
    assert read(rows + "1,5" + "," * 100_000 + "\n", "clique").m == 100_001


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("1\t2024-03-01\tAl Li\tBo\n2\t2024-03-02\tBo\tCy Wu\n3\t2024-03-03\tCy Wu\tAl Li\n",
         "Al Li-Bo Al Li-Cy Wu Bo-Cy Wu"),
        ("sep=,\n,a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0\n", "a-b a-c:2"),
        ('"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,2\n"3",0,0,0\n', "1-2 2-3:2"),
    ],
)  # fmt: skip
def test_tables_as_spreadsheets_and_r_save_them(text, wanted):
    assert edges(read(text)) == wanted


def test_a_title_of_very_many_words_is_not_compared_with_itself():
    assert len(words_of("a1" * 100_000)) <= 200
