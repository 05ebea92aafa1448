import io
import json

import openpyxl
import pytest
from click.testing import CliRunner

from norms.formats import ReadError, limits, read_norms
from norms_site.cli import main
from tests.formats.saved import CLEAN, PAIRS, ROWS, frequencies, notes, open_document, read, workbook, zipped


def test_the_sheet_with_norms_is_found_among_notes_and_statistics():
    table = read(workbook(notes=[["About this file"]], stats=[["concept", "a", "b"], ["dog", 1, 2]], data=ROWS))
    assert frequencies(table) == PAIRS
    assert "Only 'data' was read. Left out (2): 'notes'; 'stats'" in notes(table)


def test_words_that_excel_made_booleans_and_numbers_are_words_again():
    assert read(workbook(data=[ROWS[0], [True, False, 2], ["year", 365, 3]])).features == ["false", "365"]


def test_an_open_document_spreadsheet_reads_too():
    assert frequencies(read(open_document(ROWS))) == PAIRS


def test_a_zip_may_hold_a_workbook_and_litter():
    members = {"__MACOSX/._a.csv": b"\0\5", "lab/readme.txt": "Read me.", "lab/data.xlsx": workbook(one=ROWS)}
    assert frequencies(read(zipped(members))) == PAIRS


def test_two_tables_of_norms_are_a_question_even_if_one_has_a_bad_row():
    archive = zipped({"de.csv": CLEAN + "dog,sits,many\n", "it.csv": CLEAN})
    with pytest.raises(ReadError, match=r"'de\.csv' and 'it\.csv' could each hold the norms"):
        read(archive)
    assert frequencies(read(archive, sheet="IT")) == PAIRS


def test_an_encoding_can_be_named():
    assert read("слово,признак\nкот,мяукает\n".encode("cp1251"), encoding="cp1251").concepts == ["кот"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b"\n \n", {}, "empty"),
        (b"concept,feature\n", {}, "header but no rows"),
        (b'[{"concept": "dog", "feature": "barks"}]', {}, "is JSON"),
        (b"%PDF-1.7 ...", {}, "a PDF"),
        (CLEAN.encode("utf-16-le"), {}, "--encoding"),
        (zipped({"a.csv": CLEAN})[:-30], {}, "damaged"),
        (zipped({"a.png": "x"}), {}, "holds no CSV"),
        (b"\xd0\xcf\x11\xe0 and no more", {}, "damaged or has a password"),
        (CLEAN, {"encoding": "klingon"}, "no encoding called"),
        (CLEAN, {"encoding": "ascii"}, "not text in 'ascii'"),
        (zipped({"a.csv": CLEAN}), {"sheet": "b"}, "no sheet 'b'; it has 'a.csv'"),
    ],
)
def test_what_is_not_a_table_is_refused_with_its_cause(content, options, cause):
    with pytest.raises(ReadError, match=cause):
        read(content, **options)


@pytest.mark.parametrize(
    ("limit", "value", "content", "cause"),
    [
        ("MAX_ROWS", 3, CLEAN, "more than 3 rows"),
        ("MAX_ROWS", 3, ",a,b\ndog,1,1\ncat,1,1\n", "more than 3 pairs"),
        ("MAX_CELLS", 9, CLEAN, "more than 9 cells"),
        ("MAX_COLUMNS", 2, CLEAN, "more than 2 columns"),
        ("MAX_UNPACKED_BYTES", 2**20, zipped({"a.csv": "0" * 2**21}), "unpacks to more than 1 MB"),
        ("MAX_FILES", 1, zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "more than 1 files"),
    ],
    ids=["rows", "pairs", "cells", "columns", "unpacked", "files"],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, value, content, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ReadError, match=cause):
        read(content)


def test_a_file_of_too_many_bytes_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(ReadError, match="more than 250 MB"):
        read_norms(tmp_path / "huge.csv")


def test_a_stray_cell_in_the_far_corner_of_a_workbook_is_refused_and_takes_nothing_down():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "concept", "oops"
    book.save(file)
    with pytest.raises(ReadError, match="stray cells"):
        read(file.getvalue())


def inspect(tmp_path, *arguments):
    (tmp_path / "norms.csv").write_text(CLEAN + "dog,barks,1\n", encoding="utf-8")
    return CliRunner().invoke(main, ["inspect", str(tmp_path / "norms.csv"), *arguments])


def test_inspect_prints_sorted_rows(tmp_path):
    rows = ["concept,feature,frequency", "cat,has_fur,21", "dog,barks,25"]
    assert inspect(tmp_path, "--rows", "--min-frequency", "20").stdout.split() == rows


def test_inspect_prints_counts_and_warnings_as_json(tmp_path):
    found = json.loads(inspect(tmp_path, "--json").stdout)
    assert (found["concepts"], found["features"], found["pairs"], len(found["warnings"])) == (3, 3, 4, 1)


def test_inspect_ends_a_mistake_with_one_sentence(tmp_path):
    result = inspect(tmp_path, "--concept", "9")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "Error: There is no column 9 (--concept); the columns run from 1 to 3.\n"
