import json

import pandas as pd
import pytest
from click.testing import CliRunner

from norms.formats import ReadError
from norms.formats.coded_lists import parse_coded_lists
from norms_site.cli import main
from normsmith._estimating import estimate
from normsmith._frames import NormsWarning
from tests.estimation import simulated

CODED = pd.DataFrame(simulated.rows(8, words=12), columns=["concept", "participant", "feature"])
KNOWN = pd.DataFrame(
    [(*pair, count) for pair, count in simulated.counts(30, words=12, first=6, seed=1).items() if count >= 5],
    columns=["concept", "feature", "frequency"],
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CODED.to_csv("coded.csv", index=False)
    KNOWN.to_csv("norms.csv", index=False)
    return lambda line: CliRunner().invoke(main, ["estimate", *line.split()], catch_exceptions=False)


def test_the_command_and_its_twin_agree(run, glove):
    result = run("coded.csv --inventory norms.csv --output out.csv --json")
    written, summary = pd.read_csv("out.csv"), json.loads(result.stdout)
    assert ",".join(written) == "concept,feature,listed_by,listers,estimated_frequency,low,high,included"
    assert summary["included"] == written.included.sum() > 0
    assert (summary["accuracy"]["words"], len(summary["bridge"]["words"])) == (12, 6)
    with pytest.warns(NormsWarning, match="also has 6 words"):
        frame = estimate(CODED, KNOWN)
    pd.testing.assert_frame_equal(frame.drop(columns="chance"), written)
    assert frame.attrs | {"warnings": summary["warnings"]} == summary


def test_counts_stand_where_there_are_as_many_listers_as_asked_for(run):
    result = run("coded.csv --listers 8 --space none --output out.csv")
    assert "At a threshold of 2" in result.stdout
    written = pd.read_csv("out.csv", dtype=str)
    for name in ("estimated_frequency", "low", "high"):
        assert written[name].tolist() == written.listed_by.tolist()
    assert written.included.tolist() == ["false" if count == "1" else "true" for count in written.listed_by]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.csv --output out.csv", "Cannot read absent.csv"),
        ("norms.csv --output out.csv", "who listed each feature"),
        ("coded.csv --inventory absent.csv --output out.csv", "Cannot read absent.csv"),
        ("coded.csv --listers 0 --output out.csv", "from 2 to 200"),
        ("coded.csv --threshold 31 --output out.csv", "from 1 to 30"),
        ("coded.csv --output absent/out.csv", "no folder"),
        ("coded.csv --output coded.csv", "would replace"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, tmp_path, line, cause):
    result = run(line)
    assert result.exit_code == 1
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "text",
    [
        "concept,participant,feature\ncat,p1,has_fur\ncat,p2,\ndog,p1,barks\n",
        "concept,participant,answer,feature\ncat,p1,furry,has_fur\ncat,p2,no idea,\ndog,p1,it barks,barks\n",
        "Our lists\n\nSubject;Word;Feature\np1;cat;has_fur\np2;cat;NA\n;;\np1;dog;barks\n",
        "concept,participant,position,answer,feature,counted,in_norms\n"
        "cat,p1,1,furry,has_fur,true,true\ncat,p2,1,no idea,,true,false\ncat,p3,1,asdf,asdf,false,false\n"
        "dog,p1,1,it barks,barks,true,true\n",
    ],
)
def test_someone_who_named_no_feature_is_still_a_lister(text):
    assert parse_coded_lists(text.encode()).rows == [
        ("cat", "p1", "has_fur"),
        ("cat", "p2", ""),
        ("dog", "p1", "barks"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("concept,participant,answer\ncat,p1,it is furry\ncat,p2,it purrs\n", "nobody has coded"),
        ("concept,participant,feature\ncat,p1,fur\ncat,p1,paws\ncat,,purrs\ncat,p2,fur\n", "no participant"),
        ("concept,participant,feature,answer\ncat,p1,has_fur,yes\ncat,p1,barks,no\n", "yes and no answers"),
    ],
)
def test_other_tables_are_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        parse_coded_lists(text.encode())
