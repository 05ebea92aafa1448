"""Four real raters (De Deyne et al. 2008), replayed through the HTTP routes with simulated answer times."""

import random

import krippendorff
import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from annotation.models import Design, Proposal
from annotation.tasks.verifying.quality.summary import quality_report
from norms.models import Concept, Entry, Feature, Role
from norms.projects.actions import create_project
from tests.cast import make_user
from tests.rating import rater_in, set_design
from tests.reference import REFERENCE

ANIMALS, PAIRS = 40, 600
PLANTED_SCREENS = 6


def read_judgements():
    files = [REFERENCE / "leuven" / f"animal_exemplar_features_respondent_{number}.csv" for number in range(1, 5)]
    return np.stack([pd.read_csv(file, index_col=0).to_numpy()[:ANIMALS] > 0 for file in files])


def set_up(judged, pairs):
    project = create_project(name="Leuven", by=None)
    set_design(project, answers_needed=4, answers_at_most=4, wording="{word} {feature}")
    names = [[str(number) for number in range(size)] for size in judged.shape[1:]]
    concepts = Concept.objects.bulk_create(Concept(project=project, label=n, key=n, word=n) for n in names[0])
    features = Feature.objects.bulk_create(Feature(project=project, label=n, key=n, wording=n) for n in names[1])

    def proposal(row, column, **details):
        return Proposal(project=project, concept=concepts[row], feature=features[column], **details)

    # Checks are pairs on which all four agreed, five true and five false for each of three animals.
    checks = [
        proposal(row, column, reason="check", state="check", wanted=0, expected=bool(total))
        for row in range(3)
        for total in (0, 4)
        for column in [c for c in np.flatnonzero(judged.sum(axis=0)[row] == total) if (row, c) not in pairs][:5]
    ]
    rule = Design.of(project).rule
    Proposal.objects.bulk_create([*(proposal(*pair, **rule) for pair in sorted(pairs)), *checks])
    return project


def verdicts():
    rows = Entry.objects.values_list("concept__label", "feature__label", "is_true")
    return {(int(concept), int(feature)): is_true for concept, feature, is_true in rows}


@pytest.mark.reference
@pytest.mark.once
def test_real_raters_give_the_verdicts_and_alpha_of_their_files_and_only_planted_ones_are_flagged(
    db, client_of, django_capture_on_commit_callbacks
):
    judged, dice = read_judgements(), random.Random(0)
    pairs = {divmod(cell, judged.shape[2]) for cell in dice.sample(range(judged[0].size), PAIRS)}
    project = set_up(judged, pairs)
    admin = client_of(make_user("lead", project, Role.ADMIN))

    def set_excluded(rater, **fields):
        with django_capture_on_commit_callbacks(execute=True):
            admin.post(reverse("exclude-rater", args=[project.slug, rater.record.pk]), fields)

    planted = {"clicker": lambda *_: dice.choice(["yes", "no"]), "always-yes": "yes"}
    for name, judge in planted.items():
        rater = rater_in(project, name)
        for _ in range(2 * PLANTED_SCREENS):
            rater.answer_screen(judge)
        set_excluded(rater, excluded="true", reason="Planted")
    for number, answers in enumerate(judged):
        rater = rater_in(project, f"respondent-{number}")
        rater.answer_all(lambda row, column, said=answers: "yes" if said[int(row), int(column)] else "no")

    totals = {pair: judged[:, *pair].sum() for pair in pairs}
    expected = {pair: total > 2 for pair, total in totals.items() if total != 2}
    assert verdicts() == expected
    assert project.proposals.filter(state="disputed").count() == PAIRS - len(expected)

    report = quality_report(project)
    alpha = krippendorff.alpha(np.array([judged[:, *pair] for pair in pairs], float).T, level_of_measurement="nominal")
    assert report["agreement"]["alpha"]["value"] == pytest.approx(alpha, abs=1e-9)
    flags = {row["name"]: row["flags"] for row in report["rows"] if row["flags"]}
    assert flags == {"clicker": ["fails checks"], "always-yes": ["fails checks", "always the same"]}

    set_excluded(rater, excluded="true", reason="To see what happens")
    assert (verdicts(), project.proposals.filter(state="open", wanted=1).count()) == ({}, PAIRS)
    set_excluded(rater)
    assert verdicts() == expected
