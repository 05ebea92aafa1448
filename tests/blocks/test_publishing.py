import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from annotation.blocks.actions import close_block
from annotation.models import Vote
from norms.errors import UserError
from norms.formats.words import given_words
from tests.blocks.asking import WORDS, answer, started
from tests.exports.exported import exported, imported, released
from workflows.participants import set_excluded


def frame(data, **options):
    return pd.read_csv(io.BytesIO(data), keep_default_na=False, na_values=[""], **options)


def files_of(release):
    with release.open() as file, zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_cells_the_matrix_the_cosines_and_the_rdm_agree(closed, cast, api_of):
    project = closed.project
    cells = frame(exported(project, "completed"))
    by_model = cells[cells.given_by == "model"]
    assert set(by_model.origin) == {"predicted"} and by_model.probability.between(0, 1, "neither").all()
    assert (cells.drop(by_model.index).probability == cells.drop(by_model.index).verdict).all()
    matrix, cosines = (frame(exported(project, f"completed-{name}"), index_col=0) for name in ("matrix", "cosines"))
    assert [label.replace("_", " ") for label in matrix.index] == WORDS
    assert matrix.equals(
        cells.pivot(index="concept", columns="feature", values="verdict")
        .loc[matrix.index, list(matrix)]
        .astype(int)
        .rename_axis(columns=None)
    )
    vectors = matrix.to_numpy() / np.linalg.norm(matrix, axis=1, keepdims=True)
    assert np.allclose(cosines, vectors @ vectors.T, atol=1e-6)
    assert cosines.loc["wolf"].drop("wolf").idxmax() in ("fox", "dog", "cat", "bear")

    assert np.allclose(frame(exported(project, "rdm", values="completed"), index_col=0), 1 - cosines, atol=2e-6)
    listed = frame(
        exported(project, "rdm", block="block 1", words=given_words(["pear", "unicorn", "wolf"])), index_col=0
    )
    assert listed.loc["pear", "wolf"] == pytest.approx(1 - cosines.loc["pear", "wolf"], abs=2e-6)
    assert listed.loc["unicorn"].isna().all()
    reply = api_of(cast.researcher).json("POST", "rdm", {"words": ["pear", "wolf"], "values": "completed"})
    assert reply["dissimilarities"][0][1] == listed.loc["pear", "wolf"]
    with pytest.raises(UserError, match="predictions"):
        imported(exported(project, "completed"), "Another")


def test_the_command_fills_the_block_itself_and_names_the_way_out(block, raters, cli, tmp_path):
    answer(raters[0], screens=3)
    command = ("export", "--project", block.project.name, "--format", "completed", "--output", tmp_path / "cells.csv")
    cli(*command)
    set_excluded(rater=raters[0], excluded=True, reason="Too fast", by=None)
    assert "no accuracy to quote" in cli(*command).stderr
    assert set(pd.read_csv(tmp_path / "cells.csv").origin) == {"listed", "predicted"}
    started(block.project, ["dog", "cat"], name="Pets")
    assert "name one of “Block 1”, “Pets”" in cli(*command, status=1).stderr
    cli(*command, "--block", "pets")
    assert set(pd.read_csv(tmp_path / "cells.csv").concept) == {"dog", "cat"}


def test_a_release_holds_a_closed_block_with_the_audit_that_its_text_quotes(closed, cast, api_of):
    project = closed.project
    project.sources.update(shareable=True)
    release = released(project, "1.0")
    files, text = files_of(release), release.summary["methods"]
    assert files["block1.csv"] == exported(project, "completed")
    assert (
        len(frame(files["norms.csv"])) + len(frame(files["rejected.csv"]))
        == (frame(files["block1.csv"]).given_by == "person").sum()
    )
    assert len(frame(files["block1_cosines.csv"])) == 15 * 14 / 2
    audit = frame(files["block1_audit.csv"])
    precision = (
        np.average(audit[audit.filled_as].judged_as, weights=1 / audit[audit.filled_as].chance)
        if audit.filled_as.any()
        else None
    )
    quoted = re.search(r"the filled cells had (?:a precision of ([\d.]+)%|an undefined precision)", text)[1]
    assert quoted == (precision if precision is None else f"{100 * precision:.1f}")
    shown = api_of(cast.researcher).json("GET", f"blocks/{closed.pk}")["progress"]
    assert f"whole matrix had a precision of {shown['audits'][-1]['matrix_precision']['value']:.1%}" in text
    assert f"{shown['filled']} were filled by the model" in text and shown["is_finished"]
    assert f"{Vote.objects.count()} pairs that served to complete a matrix" in text and "the budget was used up" in text

    without = released(project, "1.1", blocks=[])
    assert "block1.csv" not in files_of(without) and "does not hold the completed matrix" in without.summary["methods"]

    project.sources.update(shareable=False)
    restricted = files_of(released(project, "1.2"))
    assert set(frame(restricted["block1.csv"]).concept) == {"wolf", "mango", "kayak"}
    assert set(frame(restricted["block1_audit.csv"]).concept) <= {"wolf", "mango", "kayak"}
    assert restricted["block1_cosines.csv"] == files["block1_cosines.csv"]


def test_a_release_of_a_block_without_an_answered_audit_says_that_it_has_no_accuracy(block, raters, cast, client_of):
    project = block.project
    answer(raters[0], screens=3)
    assert released(project, "0.1").blocks == []
    close_block(block=block, by=None)
    assert " checked" in client_of(cast.admin).get(reverse("releases", args=[project.slug])).text
    summary = released(project, "0.2").summary
    assert "accuracy of the filled cells is not known" in summary["methods"]
    assert "no answered closing audit" in summary["notices"][-1]
