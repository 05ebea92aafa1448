import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import normsmith
from tests.cast import NORMS
from tests.reference import MCRAE_ZIP, ROOT
from tests.servers import home_environment

PAIRS = [(concept, feature) for concept, features in NORMS.items() for feature in features.split()]
pytestmark = pytest.mark.filterwarnings("ignore::normsmith.NormsWarning")


@pytest.fixture
def norms():
    return pd.DataFrame([(*pair, 5) for pair in PAIRS], columns=["concept", "feature", "frequency"])


@pytest.mark.reference
def test_the_manuals_examples_run_and_load_no_django(tmp_path):
    shutil.copy(MCRAE_ZIP, tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    checks = """
import sys
assert (norms.concept.nunique(), len(norms)) == (541, 7257)
assert matrix.loc["wolf", "has_fur"] and pd.isna(matrix.loc["wolf", "has_wings"])
assert "a_fruit" in set(predictions[predictions.word == "mango"].feature)
assert again.predict(["mango", "kayak", "bat (animal)"], top=5).equals(predictions)
assert scores.test_overlap["plsr-50"] > scores.test_overlap["frequency"] + 10
assert not {"django", "celery"} & set(sys.modules)
"""
    command = [sys.executable, "-c", "\n".join([*examples, checks])]
    result = subprocess.run(command, cwd=tmp_path, env=home_environment(tmp_path / "home"), capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert not (tmp_path / "home").exists()


def test_a_frame_that_was_read_reads_the_same_again():
    rows = [
        ("null", "is_true", "listed", 3, None, "Nothing."),
        ("null", "has_fur", "verified", None, False, "Nothing."),
        ("Bär", 'is "big", really', "verified", None, True, ""),
    ]
    columns = ["concept", "feature", "origin", "production_frequency", "verdict", "definition"]
    frame = normsmith.read_norms(pd.DataFrame(rows, columns=columns))
    assert list(frame.concept) == ["null", "null", "Bär"]
    assert frame.verdict.tolist() == [pd.NA, False, True]
    pd.testing.assert_frame_equal(normsmith.read_norms(frame), frame)


def test_a_matrix_tells_rejected_from_never_asked():
    rows = [("dog", "barks", "listed", None), ("cat", "barks", "verified", False), ("cat", "purrs", "verified", True)]
    matrix = normsmith.to_matrix(pd.DataFrame(rows, columns=["concept", "feature", "origin", "verdict"]))
    assert matrix.astype(object).to_numpy().tolist() == [[False, True], [True, pd.NA]]


@pytest.mark.parametrize(
    "reshape",
    [
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.set_index(["concept", "feature"]),
        lambda frame: frame.pivot(index="concept", columns="feature", values="frequency"),
    ],
    ids=["shuffled", "indexed", "pivoted"],
)
def test_a_frame_of_any_usual_shape_gives_the_same_pairs(norms, reshape):
    frame = normsmith.read_norms(reshape(norms))
    assert sorted(zip(frame.concept, frame.feature, strict=True)) == sorted(PAIRS)
    assert set(frame.production_frequency) == {5}


def test_a_word_with_no_vector_is_reported_and_gets_no_predictions(norms):
    model = normsmith.fit(norms, "frequency")
    with pytest.warns(normsmith.NormsWarning, match="qzxvqzxv"):
        predictions = model.predict(["qzxvqzxv", "wolf"], top=2)
    assert predictions[["word", "rank"]].to_numpy().tolist() == [["wolf", 1], ["wolf", 2]]
    assert predictions.feature[0] == "an_animal"
    assert model.predict([]).empty


def test_a_saved_model_remembers_its_space(norms, tmp_path, monkeypatch):
    monkeypatch.setenv("NORMSMITH_CACHE", str(tmp_path / "cache"))
    words = [*list(NORMS)[:-1], "okapi-like"]
    (tmp_path / "own.txt").write_text("".join(f"{word} {n} 1 {n % 3}\n" for n, word in enumerate(words)))
    normsmith.fit(norms, "frequency", space=tmp_path / "own.txt").save(tmp_path / "model")
    model = normsmith.load(tmp_path / "model")
    assert model.feature_vectors.shape[1] == 3
    assert len(model.predict("dog", top=4)) == 4


def test_named_test_concepts_are_the_ones_held_out(norms):
    scores = normsmith.evaluate(norms, "frequency", test_concepts=["bat_(baseball)"])
    assert scores.test_overlap["frequency"] == 0
    assert scores.train_overlap["frequency"] > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda norms: normsmith.fit(norms, "word2vec"), "no model called"),
        (lambda norms: normsmith.evaluate(norms, splits=0), "number of splits"),
        (lambda norms: normsmith.read_norms(norms, concept="Wort"), "Wort"),
        (lambda norms: normsmith.read_norms("missing.csv"), "missing.csv"),
        (lambda norms: normsmith.load(__file__), "not a Normsmith model"),
    ],
)
def test_a_mistake_names_its_cause(norms, call, message):
    with pytest.raises(normsmith.UserError, match=message):
        call(norms)
