"""The plain SQL that finds a rater's next questions gives what the ORM's version gives."""

from collections.abc import Collection
from itertools import product

import pytest
from django.db import connection
from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Coalesce
from django.test.utils import CaptureQueriesContext

from annotation.models import Assignment, Proposal, Question, Rater
from annotation.models.proposals import FREE
from annotation.pictures.showing import has_picture
from annotation.rule import State
from annotation.tasks.verifying import unseen
from annotation.tasks.verifying.verdicts import locked
from norms.formats.word_rows import PHRASE_COLUMN
from tests.blocks.asking import started
from tests.cast import make_project
from tests.rating import propose, rater_in, set_design
from tests.verifying.test_leasing import let_leases_run_out
from workflows.participants import set_excluded

pytestmark = pytest.mark.postgresql


class UnseenByOrm:
    KINDS = {
        unseen.FREE: FREE,
        unseen.FREE_RARE: FREE & Q(reason="rare"),
        unseen.OPEN: Q(state=State.OPEN),
        unseen.CHECK: Q(state=State.CHECK, paused=False),
    }

    def __init__(
        self,
        rater: Rater,
        have: Collection[int],
        kind: str,
        *,
        concept: int | None = None,
        feature: int | None = None,
        screen: int | None = None,
        unplanned_only: bool = False,
        pictured_only: bool = False,
    ):
        theirs = Question.objects.filter(rater=rater)
        seen = theirs.filter(~Q(state=Question.State.LAPSED) | Q(assignment__in=have), proposal=OuterRef("pk"))
        unknown = rater.assignments.filter(word_unknown=True, concept__isnull=False).values("concept")
        subject = {
            name: value for name, value in (("concept", concept), ("feature", feature), ("screen", screen)) if value
        }
        subject |= {"screen": None} if unplanned_only else {}
        proposals = Proposal.objects.filter(self.KINDS[kind], ~Exists(seen), project=rater.project_id, **subject)
        if pictured_only:
            proposals = proposals.filter(has_picture("concept"))
        self.proposals = proposals.exclude(concept__in=unknown).order_by("pk")

    def first(self, count: int):
        return list(self.proposals.values_list("concept", "feature", "screen", "screen__by_feature")[:count])

    def lock(self, count: int):
        columns = ("pk", "concept", "feature", "concept__word", "concept__sense", "feature__wording")
        phrase = Coalesce(KeyTextTransform(PHRASE_COLUMN, "concept__extra"), Value(""), output_field=TextField())
        return [
            unseen.Pair(*row) for row in locked(self.proposals).values_list(*columns, phrase, "concept__kind")[:count]
        ]


@pytest.fixture
def raters(project):
    """Simulated raters with answered, changed, held, skipped and lapsed questions, beside another project."""
    propose(make_project("Other"))
    set_design(project, shuffle=False, check_every=0)
    propose(project, ["wolf", "mango", "kayak"])
    Proposal.objects.filter(concept__label="kayak", rank__lt=3).update(reason="check", state="check", wanted=0)
    Proposal.objects.filter(concept__label="kayak", rank=1).update(paused=True)
    first, second, third = (rater_in(project, f"simulated-{number}") for number in range(3))
    first.answer(first.answer_screen("yes")["questions"][0], "no")
    first.screen()
    let_leases_run_out()
    second.call("unknown/", assignment=second.answer_screen("no")["assignment"], unknown=True)
    second.screen()
    third.answer_screen("unsure")
    set_excluded(rater=third.record, excluded=True, reason="Always unsure", by=None)
    return [rater.record for rater in (first, second, third)]


def test_unseen_proposals(raters):
    planned = started(raters[0].project, ["mango", "pear", "ship"]).questions.earliest("pk")
    pair = Proposal.objects.get(concept__label="mango", rank=2)
    leases = [[], list(Assignment.objects.values_list("pk", flat=True))]
    subjects = [{}, {"concept": pair.concept_id}, {"feature": pair.feature_id}]
    subjects += [{"screen": planned.screen_id}, {"unplanned_only": True}]
    sizes = set()
    for rater, have, kind, subject in product(raters, leases, [unseen.FREE, unseen.OPEN, unseen.CHECK], subjects):
        raw, plain = (finder(rater, have, kind, **subject) for finder in (unseen.Unseen, UnseenByOrm))
        assert (raw.first(50), raw.lock(3)) == (plain.first(50), plain.lock(3))
        sizes.add(len(raw.first(50)))
    assert sizes >= {0, 1, 2, 6}  # the others depend on the block’s first round


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by its statistics")
@pytest.mark.parametrize("subject", ["concept", "feature", "screen"])
def test_sqlite_finds_the_proposals_of_one_subject_by_that_subject(project, subject):
    rater = Rater(pk=1, project=project)
    for kind, find in product(UnseenByOrm.KINDS, (unseen.Unseen.first, unseen.Unseen.lock)):
        with CaptureQueriesContext(connection) as queries:
            find(unseen.Unseen(rater, [], kind, unplanned_only=subject == "concept", **{subject: 1}), 5)
        plan = connection.connection.execute(f"EXPLAIN QUERY PLAN {queries[0]['sql']}")
        (step,) = [detail for *_, detail in plan if detail.split()[1:2] == ["p"]]
        assert f"({subject}_id=?" in step
