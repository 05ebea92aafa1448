"""Check questions: pairs whose answer is known, shown as one more word."""

import random
from collections.abc import Collection, Iterator

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Design, Proposal, Reason, Stimulus
from annotation.pictures.showing import has_picture
from annotation.rule import State
from norms.errors import UserError
from norms.history import record
from norms.matrix import NormMatrix
from norms.models import Project
from norms.snapshot import project_matrix

WORDS_A_DRAW = 5
EACH_KIND_A_WORD = 5
# A true check was listed at least this often, as a share of its concept's most-listed feature.
FREQUENT = 0.5


@transaction.atomic
def draw_checks(*, project: Project, by: User) -> None:
    """True checks from the most-listed pairs, and false ones for a researcher to approve."""
    norms = project_matrix(project)
    used = set(project.proposals.filter(reason=Reason.CHECK).values_list("concept__label", flat=True))
    used.update(project.concepts.in_calibration_sample().values_list("label", flat=True))
    rows = [row for row in np.flatnonzero(norms.listed.sum(axis=1)).tolist() if norms.concepts[row].label not in used]
    if not rows:
        raise UserError("Check questions are drawn from concepts with listed features, and there are none left.")
    if Design.of(project).stimulus == Stimulus.PICTURE:
        pictured = set(project.concepts.filter(has_picture()).values_list("label", flat=True))
        rows = [row for row in rows if norms.concepts[row].label in pictured] or rows
    # Concepts on which many people agreed are the ones that every rater knows.
    random.shuffle(rows)
    totals = norms.listed.sum(axis=1)
    familiar = sorted(rows, key=lambda row: -totals[row])[: max(len(rows) // 4, WORDS_A_DRAW)]
    concept_ids = dict(project.concepts.values_list("label", "pk"))
    feature_ids = dict(project.features.askable().values_list("label", "pk"))
    checks = [
        Proposal(
            project=project,
            concept_id=concept_ids[norms.concepts[row].label],
            feature_id=feature_ids[label],
            reason=Reason.CHECK,
            expected=expected,
            state=State.CHECK if expected else State.DRAFT,
            wanted=0,
        )
        for row in random.sample(familiar, min(WORDS_A_DRAW, len(familiar)))
        for column, expected in _pairs(norms, row)
        if (label := norms.features[column].label) in feature_ids
    ]
    Proposal.objects.bulk_create(checks, ignore_conflicts=True)
    record(project, by, "drew check questions")


@transaction.atomic
def approve_checks(*, project: Project, approved: Collection[int], by: User) -> None:
    """Exactly these are in use. One that is taken out no longer counts against anyone."""
    checks = project.proposals.filter(reason=Reason.CHECK)
    count = checks.filter(pk__in=approved).update(state=State.CHECK)
    checks.exclude(pk__in=approved).update(state=State.DRAFT)
    record(project, by, f"approved {count} check questions")


def _pairs(norms: NormMatrix, row: int) -> Iterator[tuple[int, bool]]:
    frequencies = norms.listed[[row]].toarray()[0]
    for column in np.argsort(-frequencies, kind="stable")[:EACH_KIND_A_WORD]:
        if frequencies[column] >= FREQUENT * frequencies.max():
            yield column, True
    # Likely to be false: features that define several concepts, none of which shares anything with this one.
    true = norms.true.astype(np.float32)
    shared = (true @ true[[row]].T).toarray()[:, 0]
    related, holders = shared @ true, true.sum(axis=0)
    strength = norms.listed.sum(axis=0) / np.maximum(holders, 1) * np.minimum(holders, 3)
    candidates = [column for column in np.argsort(-strength) if not related[column] and holders[column]][:60]
    for column in random.sample(candidates, min(EACH_KIND_A_WORD, len(candidates))):
        yield column, False
