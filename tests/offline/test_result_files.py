"""The same sessions, as each host saves them."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.offline.result_files import parse_results, zipped
from annotation.work.tasks import Reply
from norms.formats import ReadError, ReadOptions
from norms.formats.answers import parse_answers
from tests.offline.exported import as_csv


def session(name, text='is "grün", and; tall'):
    person = {"normsmith_export": "ns0123456789ab", "normsmith_session": name, "participant": f"00{name}"}
    responses = {
        "consent": {"agreed": True},
        "word 1": {"replies": [{"row": 1, "text": text, "milliseconds": 900}]},
        "end": {"outcome": "finished", "seconds": 60},
    }
    return [
        {
            "screen": screen,
            "response": json.dumps(response, ensure_ascii=False),
            "trial_type": "normsmith-screen",
            **person,
        }
        for screen, response in responses.items()
    ]


A, B = session("1"), session("2")
PAVLOVIA_START = {**A[0], "screen": "", "response": "", "trial_type": "pavlovia"}
GUARD = b"<?php http_response_code(404); exit; __halt_compiler(); 1000000\n"
SAVED = {
    "one table": as_csv(A, B),
    "joined by cat": as_csv(A, quoting=csv.QUOTE_ALL) + as_csv([dict(reversed(trial.items())) for trial in B]),
    "saved by a German Excel": as_csv(A, B, separator=";", encoding="cp1252"),
    "save.php's files": zipped([("a.php", GUARD + as_csv(A)), ("b.php", GUARD + as_csv(B))]),
    "save.php's files, joined": GUARD + as_csv(A) + GUARD + as_csv(B),
    "parts, as reloads leave them": zipped([("a.csv", as_csv(A[1:], B[:2])), ("b.csv", as_csv(A[:1], B))]),
    "rows as decimals": as_csv(A, B).replace(b'""row"": 1', b'""row"": 1.0'),
    "UTF-16": as_csv(A, B, separator="\t", encoding="utf-16"),
    "JATOS's plain text": f"{json.dumps(A)}\n{json.dumps(B)}\n".encode(),
    "JATOS's archive": zipped(
        [("data.txt", json.dumps(A).encode()), ("data.txt", json.dumps(B).encode()), ("metadata.json", b"{}")]
    ),
    "Pavlovia's zip": zipped([("a.csv", as_csv([PAVLOVIA_START, *A])), ("b.csv", as_csv(B)), ("left.csv", b"")]),
    "cognition.run's table": as_csv(*([{"run_id": 7, "rt": '"', **trial} for trial in own] for own in (A, B))),
    "JSON in a host's records": json.dumps({"runs": [{"data": A}, {"data": B}]}, indent=2).encode(),
    "a zip beside a copy": zipped([("all.zip", zipped([("a.csv", as_csv(A, B))])), ("a (1).csv", as_csv(A))]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_host_gives_the_same_sessions(name):
    sessions = parse_results(SAVED[name]).sessions
    assert [(each.participant_id, each.outcome, each.seconds) for each in sessions] == [
        ("001", "finished", 60),
        ("002", "finished", 60),
    ]
    assert [each.screens[1].rows for each in sessions] == [{1: Reply('is "grün", and; tall', 900)}] * 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"concept,feature\nwolf,howls\n", "holds no results"),
        (json.dumps(A).encode()[:-30], "damaged or cut short"),
        (zipped([("a.csv", as_csv(A).replace(b'""seconds"": 60}', b""))]), "line 4 of 'a.csv' is damaged"),
        (b'[{"normsmith_export": 1}, ' + b"[" * 100_000, "damaged or cut short"),
        (
            zipped([("a.zip", zipped([("b.zip", zipped([("c.zip", zipped([("d.csv", as_csv(A))]))]))]))]),
            "more than 3 zips",
        ),
    ],
)
def test_a_file_that_cannot_be_read_says_why(data, message):
    with pytest.raises(ReadError, match=message):
        parse_results(data)


@pytest.mark.parametrize(
    "data",
    [
        zipped([("a.csv", as_csv(A).replace(b'""seconds"": 60}', b"")), ("b.csv", as_csv(B))]),
        zipped([("a.csv", as_csv(A)[:-60]), ("b.csv", as_csv(B))]),
        zipped([("a.zip", zipped([("a.csv", as_csv(A))])[:-30]), ("b.csv", as_csv(B))]),
        f"{json.dumps(A)[:-30]}\n{json.dumps(B)}".encode(),
        as_csv(A, B).replace(b'""row"": 1', b'""row"": 1.5', 1),
    ],
)
def test_a_damaged_result_is_named_and_holds_up_no_other(data):
    results = parse_results(data)
    assert [each.key for each in results.sessions if each.outcome] == ["2"]
    assert any(warning.startswith("Left out") for warning in results.warnings)


@pytest.mark.parametrize("change", [{"screen": "wort 1"}, {"screen": ""}, {"normsmith_session": ""}])
def test_an_edited_row_is_named_and_rows_without_answers_are_not(change):
    practice = {**A[0], "screen": "practice", "response": "{}"}
    results = parse_results(as_csv([PAVLOVIA_START, A[0], practice, A[1] | change, A[2]]))
    (warning,) = results.warnings
    assert warning.startswith("Left out rows") and warning.endswith("line 5.")
    assert results.sessions[0].screens == {}


def test_results_are_not_taken_for_answers_collected_elsewhere():
    with pytest.raises(ReadError, match="import-results"):
        parse_answers(as_csv(A, B), ReadOptions())


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["replies", "row", "text", "milliseconds", "background", "seconds"]), inner)
    ),
    max_leaves=8,
)


@given(st.sampled_from(["consent", "background", "word 1", "attention 1", "end"]), values)
def test_whatever_a_browser_sends_is_read_or_refused(screen, response):
    try:
        sessions = parse_results(json.dumps([{**A[0], "screen": screen, "response": response}]).encode()).sessions
    except ReadError as error:
        assert "damaged" in str(error)
    else:
        assert [each.key for each in sessions] == ["1"]
