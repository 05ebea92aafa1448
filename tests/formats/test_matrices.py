import pytest

from norms.formats import ReadError
from tests.formats.saved import PAIRS, frequencies, notes, read

MATRIX = "concept,barks,has_fur,sells_tea\ndog,25,18,0\ncat,0,21,0\ncafé,0,0,7\n"
TURNED = "feature,dog,cat,café\nbarks,25,0,0\nhas_fur,18,21,0\nsells_tea,0,0,7\n"


def beside(text, left=None, right=None):
    rows = text.split()
    left, right = (side.split() if side else [None] * len(rows) for side in (left, right))
    return "\n".join(",".join(filter(None, cells)) for cells in zip(left, rows, right, strict=True)).replace("~", "")


SAME_AS_CLEAN = {
    "concepts down the side": MATRIX,
    "concepts across the top": TURNED,
    "a blank corner": MATRIX.removeprefix("concept"),
    "a blank corner, the other way round": TURNED.removeprefix("feature"),
    "no corner, as R writes": MATRIX.removeprefix("concept,"),
    "blanks and NA for zero": MATRIX.replace(",0,0", ",,NA"),
    "a title": "Our norms, 2024\n\n" + MATRIX,
    "a title in several cells": "Our norms, second wave, May, N=30, by JK\n" + MATRIX,
    "such a title above a blank corner": "Our norms, second wave, May, N=30, by JK\n" + MATRIX.removeprefix("concept"),
    "codes above the header": "Our norms,,,\n,V1,V2,V3\n" + MATRIX,
    "numbers above a blank corner": ",1,2,3\n" + MATRIX.removeprefix("concept"),
    "group names above": ",sound,look,look\n" + MATRIX,
    "translations below the header": TURNED.replace("\n", "\n,hond,kat,kroeg\n", 1),
    "a totals row": MATRIX + "Total,25,39,7\n",
    "an unnamed totals row": MATRIX + ",25,39,7\n",
    "a totals column": beside(MATRIX, right="Total 43 21 7"),
    "row numbers and Vectors, as Feature2Vec reads CSLB": beside(MATRIX.replace("concept", "Vectors"), "~ 0 1 2"),
    "descriptions on both sides": beside(MATRIX, "domain living living place", "familiarity 6.5 6.1 4.2"),
    "two names and a frequency, as Leuven's": ",feature/ exemplar ENGLISH,,dog,cat,café\n,,,hond,kat,kroeg\n"
    "blaft,barks,9,25,0,0\nheeft vacht,has_fur,4,18,21,0\nverkoopt thee,sells_tea,2,0,0,7\n",
    "feature types as columns of 0 and 1": "ID#,feature,Visual,Functional,dog,cat,café\n"
    "1,barks,0,0,25,0,0\n2,has_fur,1,0,18,21,0\n3,sells_tea,0,1,0,0,7\n",
    "the columns in reverse": "\n".join(",".join(row.split(",")[::-1]) for row in MATRIX.split()),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_matrix_as_people_save_it_reads_as_the_long_table(content):
    assert frequencies(read(content)) == PAIRS


def test_where_nothing_shows_which_way_a_matrix_lies_the_report_says_how_it_was_read():
    content = ",dog,cat\nbarks,2,0\npurrs,0,3\n"
    assert "--transpose" in notes(read(content))
    assert frequencies(read(content, transpose=True)) == {("dog", "barks"): 2, ("cat", "purrs"): 3}


def test_features_may_be_called_what_columns_are_called():
    table = read("concept,count,property,total,word\nsum,1,2,0,3\nland,0,4,9,0\ntotal,5,0,1,0\n")
    assert (table.concepts, sorted(table.features)) == (
        ["sum", "land", "total"],
        ["count", "property", "total", "word"],
    )


def test_ticks_are_listed_with_no_frequency_and_an_export_s_words_keep_their_meaning():
    table = read("concept,barks,has_fur\ndog,x,listed\nwolf,rejected,verified\ncat,FALSE,TRUE\n")
    assert [pair[2:4] for pair in table.pairs] == [(None, None)] * 2 + [(None, False), (None, True), (None, None)]


def test_features_that_share_a_name_stay_apart_and_empty_ones_are_reported():
    table = read("concept,is_small,is_small,flies\nant,1,0,0\neel,0,1,0\n")
    assert table.features == ["is_small", "is_small_(2)"]
    assert "all zero or empty: 'flies'" in notes(table)


def test_a_feature_s_type_and_other_columns_beside_the_matrix_are_kept():
    table = read("feature,type,note,dog,cat\nbarks,sound,loud,2,0\nhas_fur,visual,soft,1,1\n")
    assert table.feature_types == {"barks": "sound", "has_fur": "visual"}
    assert (table.extra_columns, table.pairs[0].extra) == (("note",), ("loud",))


@pytest.mark.parametrize("label", ["'=x", "rank", "round", "n", "id", "total", "#", "7"])
def test_a_feature_at_the_edge_is_not_lost_to_its_name(label):
    assert len(read(f"concept,{label},true\nFALSE,1,\ntrue,28,1\n").pairs) == 3
    assert len(read(f"concept,{label}\ntrue,1\n").pairs) == 1


def test_a_feature_called_property_does_not_make_an_exported_matrix_a_long_table():
    assert read("concept,property,true\nant,verified,2\nbee,0.125,\n").features == ["property", "true"]
    assert read("concept,answer,frequency\nant,listed,2\nbee,3,\n").features == ["answer", "frequency"]


def test_missing_values_are_reported():
    assert "Read as empty cells: 'NaN'" in notes(read(MATRIX.replace("18", "NaN")))


def test_cells_that_are_not_counts_are_listed_by_line():
    with pytest.raises(ReadError) as caught:
        read(MATRIX.replace("25", "lots").replace("7", "-2"))
    assert [line for line, _ in caught.value.problems] == [2, 4]


def test_two_columns_that_could_name_the_rows_are_a_question():
    content = "NL,EN,has_fur,barks\nhond,dog,1,1\nkat,cat,1,0\n"
    with pytest.raises(ReadError, match="'NL' or 'EN'"):
        read(content)
    assert read(content, concept="EN").concepts == ["dog", "cat"]


@pytest.mark.parametrize(("name", "cells"), [("PFrq", "3 4 2"), ("mentioned", "61 90 33"), ("total freq", "9 9 2")])
def test_a_count_beside_the_concepts_is_named_as_doubtful(name, cells):
    content = beside(TURNED, right=f"? {cells}").replace("?", name)
    assert f"ignore them (--ignore): '{name}'" in notes(read(content))
    assert frequencies(read(content, ignore=name)) == PAIRS


@pytest.mark.parametrize("row", ["Participants,20,20,20", "Asked,30,31,30", "Total,9,9,9"])
def test_a_row_of_counts_is_named_as_doubtful(row):
    assert "skip them (--skip-row): line 5" in notes(read(MATRIX + row))
    assert frequencies(read(MATRIX + row, skip_row=5)) == PAIRS


def test_a_feature_that_every_concept_has_is_not_doubtful():
    assert notes(read(beside(MATRIX, right="is_known 20 28 9"))) == ""
