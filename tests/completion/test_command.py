import csv
import json

import pandas as pd
import pytest
from click.testing import CliRunner

from modelling.completion import Cell
from modelling.completion.matrix_file import parse_block
from norms.formats import ReadOptions
from norms_site.cli import main
from normsmith import NormsWarning
from normsmith._completing import complete

MATRIX = """concept,has fur,has wings,lays eggs,is loud
wolf,1,0,0,
sparrow,0,1,,
eagle,,listed,1,
fox,verified,,rejected,
zzqxv,,,,
"""


@pytest.fixture
def run(tmp_path, glove):
    def completing(text, *options, output="out.csv"):
        (tmp_path / "matrix.csv").write_text(text)
        arguments = [tmp_path / "matrix.csv", "--output", tmp_path / output, "--text-encoder", "off", *options]
        return CliRunner().invoke(main, ["complete", *map(str, arguments)], catch_exceptions=False)

    return completing


def saved(folder):
    with (folder / "out.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_every_cell_is_written_in_the_files_order(run, tmp_path):
    summary = json.loads(run(MATRIX, "--json").stdout)
    header, *rows = saved(tmp_path)
    assert header == ["concept", "feature", "verdict", "probability", "ask_order"]
    assert rows[:2] == [["wolf", "has fur", "true", "1.0", ""], ["wolf", "has wings", "false", "0.0", ""]]
    assert len(rows) == 20 and rows[-1][:2] == ["zzqxv", "is loud"]
    assert sorted(int(row[4]) for row in rows if row[4]) == list(range(1, 12))
    assert (summary["known"], summary["filled"]) == (9, 11)
    assert any("zzqxv" in warning for warning in summary["warnings"])


def test_the_python_api_gives_what_the_command_gives(run, tmp_path):
    assert "Filled 11 cells of 5 words by 4 features" in run(MATRIX).stdout
    with pytest.warns(NormsWarning) as notes:
        frame = complete(pd.read_csv(tmp_path / "matrix.csv", index_col=0), text_encoder="")
    pd.testing.assert_frame_equal(frame, pd.read_csv(tmp_path / "out.csv", dtype={"ask_order": "Int64"}))
    assert frame.attrs["filled"] == 11 and "zzqxv" in str(notes[-1].message)


@pytest.mark.parametrize("corner", ["concept", ""])
def test_an_empty_matrix_gets_a_start(run, tmp_path, corner):
    assert json.loads(run(f"{corner},has fur,has wings\nwolf,,\neagle,,\n", "--json").stdout)["more_answers_pay"]
    chances = {(row[0], row[1]): float(row[3]) for row in saved(tmp_path)[1:]}
    assert chances["wolf", "has fur"] > chances["wolf", "has wings"]


def test_an_empty_column_may_have_the_name_of_a_role():
    block, _ = parse_block(b"concept,has fur,property\nwolf,,\nhouse,,\n", ReadOptions())
    assert [feature.label for feature in block.features] == ["has fur", "property"]


def test_a_full_matrix_comes_back_as_it_is(run, tmp_path):
    assert "Every cell of 2 words by 2 features is known" in run("word,has fur,can fly\nwolf,1,0\neagle,0,1\n").stdout
    assert [row[2] for row in saved(tmp_path)[1:]] == ["true", "false", "false", "true"]


def test_labels_stay_text_in_a_spreadsheet(run, tmp_path):
    run("concept,=1+1,has wings\nwolf,1,\neagle,0,1\n")
    assert saved(tmp_path)[1][1] == "'=1+1"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (MATRIX.replace("wolf,1", "wolf,7"), [], "'7' is neither true nor false"),
        (MATRIX + "Wolf,0,,,\n", [], "comes a second time with another value"),
        ("concept,feature,verdict\nwolf,has fur,1\nwolf,has wings,0\n", [], "a matrix is needed"),
        ("", [], "The file is empty"),
        (MATRIX, ["--min-frequency", "2"], "does not apply to a matrix"),
        (MATRIX, ["--seed", "-1"], "The seed must be"),
        ("concept,has fur\n" + "".join(f"word{row},1\n" for row in range(5001)), [], "past the limit"),
    ],
)
def test_a_mistake_is_one_sentence_and_writes_nothing(run, tmp_path, text, options, message):
    result = run(text, *options)
    assert result.exit_code == 1 and message in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "out.csv").exists()


def test_the_matrix_is_never_replaced(run, tmp_path):
    assert "would replace" in run(MATRIX, output="matrix.csv").stderr
    assert (tmp_path / "matrix.csv").read_text() == MATRIX


def transposed(text):
    rows = [line.split(",") for line in text.replace("concept", "feature").splitlines()]
    return "\n".join(map(",".join, zip(*rows, strict=True)))


@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        MATRIX.replace(",", ";").replace("\n", "\r\n"),
        "Our animals\n\n" + MATRIX + ",,,,\n",
        MATRIX.replace(",1", ",TRUE").replace(",0", ",FALSE").replace(",\n", ",NA\n"),
        MATRIX.replace(",1", ",1.0").replace(",0", ",0.0").replace("zzqxv,,,,", "zzqxv"),
        transposed(MATRIX),
    ],
)
def test_a_matrix_reads_alike_however_it_was_saved(text):
    block, _ = parse_block(text.encode(), ReadOptions())
    assert [concept.label for concept in block.concepts] == ["wolf", "sparrow", "eagle", "fox", "zzqxv"]
    assert [feature.label for feature in block.features] == ["has fur", "has wings", "lays eggs", "is loud"]
    assert block.cells.tolist() == [
        [Cell.YES, Cell.NO, Cell.NO, 0],
        [Cell.NO, Cell.YES, 0, 0],
        [0, Cell.LISTED, Cell.YES, 0],
        [Cell.VERIFIED, 0, Cell.REJECTED, 0],
        [0, 0, 0, 0],
    ]
