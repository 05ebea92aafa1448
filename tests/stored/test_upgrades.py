"""Rows that the stored homes lack are upgraded too. They are written with the models as they were then."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation.models import Assignment, FeatureList, Proposal, Rater, Recount, Vote
from annotation.rule import Tally, decide
from annotation.tasks.verifying.verdicts import recount
from modelling.models import Setup
from norms.jobs import perform_now
from norms.models import Entry, Observation, Project, Role
from norms_site.backups.schema import migrate_to_today, recreate_tables_at
from tests.cast import make_user
from tests.exports.exported import exported, rows_of
from workflows.taking_back import consequences_of

pytestmark = [pytest.mark.postgresql, pytest.mark.django_db(transaction=True)]

AUTH = ("auth", "0012_alter_user_first_name_max_length")
AT_0_1_0 = [AUTH, *((app, "0001_initial") for app in ("annotation", "modelling", "norms", "norms_site"))]
AT_0_2_0 = [
    AUTH,
    ("annotation", "0016_picture_uploads_and_offline_exports"),
    ("modelling", "0004_suggestions"),
    ("norms", "0009_calibration_sample"),
    ("norms_site", "0003_suggestions"),
    ("publishing", "0003_fitness_report"),
]


class Old:
    """An earlier release's empty database, with one project."""

    def __init__(self, migrations):
        recreate_tables_at(migrations)
        apps = MigrationLoader(connection, replace_migrations=False).project_state(migrations).apps
        self._models = {model.__name__: model for model in apps.get_models()}
        self.project = self.add("Project", name="Old", slug="old")

    def add(self, model, **fields):
        return self._models[model].objects.create(**fields)

    def own(self, model, **fields):
        return self.add(model, project=self.project, **fields)

    def word(self, label, **fields):
        return self.own("Concept", label=label, key=label, word=label, **fields)

    def feature(self, label, **fields):
        return self.own("Feature", label=label, key=label, wording=label, **fields)

    def upgrade(self):
        connection.check_constraints()
        migrate_to_today()
        return Project.objects.get()


@pytest.fixture(autouse=True)
def _tables_come_back():
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield
        transaction.set_rollback(True)


def outcomes():
    rows = Proposal.objects.values_list("concept__label", "state", "yes", "no")
    entries = Entry.objects.values_list("concept__label", "is_true")
    return {word: rest for word, *rest in rows}, dict(entries), sorted(Vote.objects.values_list("pk", "status"))


def test_tallies_history_and_a_person_s_two_records_from_0_1_0():
    old = Old(AT_0_1_0)
    feature, study = old.feature("has fur"), old.own("Study", name="Pilot")

    def answered(word, answers, rule, at=None, raters=None, **first_rater):
        """Every answer is in the tally, as 0.1.0 had it. Returns the word and its first rater."""
        tally, pair = Tally.of(answers), {"concept": old.word(word, added=True), "feature": feature}
        state, wanted = decide(tally, needed=rule[0], most=rule[1], agreeing=1)
        details = {"answers_needed": rule[0], "answers_at_most": rule[1], "state": state, "wanted": wanted}
        proposal = old.own("Proposal", **pair, **details, **tally._asdict())
        if state in ("accepted", "rejected"):
            old.add("Entry", **pair, origin="verified", is_true=state == "accepted", **tally._asdict())
        raters = raters or [old.own("Rater", study=study, **({} if n else first_rater)) for n in range(len(answers))]
        for rater, answer in zip(raters, answers, strict=True):
            old.add("Vote", proposal=proposal, rater=rater, answer=answer, token=uuid4(), at=at or timezone.now())
        return {"concept": pair["concept"], "rater": raters[0]}

    answered("lowered", ["yes", "no", "no"], (1, 1), at=timezone.now() - timedelta(days=1))
    old.own("Event", text="changed the study’s settings (answers needed, answers at most); they are now: Lab review")
    answered("late", ["yes"] * 3 + ["no"] * 3, (3, 5))
    answered("excluded", ["yes"], (1, 1), excluded=True, exclusion_reason="Too fast")
    answered("erased", ["yes"], (1, 1), withdrawn=True)
    old.add("Lease", word_unknown=True, **answered("unknown", ["yes", "no"], (1, 1)))
    twice = [old.own("Rater", study=old.own("Study", name=name), prolific_pid="P1") for name in "ab"]
    answered("twice", ["yes", "yes"], (2, 2), raters=twice)
    old.own("Event", text="declined the write-in “wolf: bit: my aunt”")

    project = old.upgrade()
    perform_now(Recount.objects.get())
    upgraded = outcomes()
    assert upgraded[0] == {
        "lowered": ["rejected", 1, 2],
        "late": ["accepted", 3, 2],
        "excluded": ["open", 0, 0],
        "erased": ["open", 0, 0],
        "unknown": ["rejected", 0, 1],
        "twice": ["open", 1, 0],
    }
    assert upgraded[1] == {"lowered": False, "late": True, "unknown": False}
    person = Rater.objects.filter(participations__participant_id="P1").distinct().get()
    assert (person.pk, person.participations.count(), person.votes.count()) == (twice[0].pk, 2, 2)
    history = list(project.events.values_list("text", flat=True))
    assert "changed the outcome of 4 of the pairs" in history[0]
    assert history[1] == "declined a write-in for “wolf”"
    recount(project.proposals.all())
    assert outcomes() == upgraded


def test_a_language_model_s_replies_and_a_chosen_space_from_0_2_0():
    old = Old(AT_0_2_0)
    for name in ("tiny", "large"):
        source = old.own("SuggestionSource", kind="language model", name=name)
        old.add("Reply", source=source, word="wolf", sample=1, prompt=[], text=f"{name} says", outcome="complete")
    old.own("Setup")
    old.own("Event", text="chose the vector space English GloVe")
    sources = old.upgrade().suggestion_sources.order_by("pk")
    assert [list(one.replies.values_list("title", "text")) for one in sources] == [
        [("wolf", "tiny says")],
        [("wolf", "large says")],
    ]
    assert Setup.objects.get().space_is_chosen


def test_a_blend_rows_set_aside_and_lists_in_hand_from_0_2_0(client_of):
    old = Old(AT_0_2_0)
    dog, cat, wolf = old.word("dog"), old.word("cat", listers=4), old.word("wolf", added=True)
    fur, loyal = old.feature("fur"), old.feature("loyal")
    furry = old.feature("furry", merged_into=fur)
    first = old.own("Source", name="first.csv", report={"pairs": 3, "new_pairs": 3})
    second = old.own("Source", name="second.csv", report={"pairs": 2, "new_pairs": 1})
    version = old.own("Source", name="sample version 1", kind="sample")
    for concept, feature, source, frequency in [
        (dog, furry, first, 20),
        (dog, loyal, second, 70),
        (cat, fur, version, 3),
    ]:
        old.add("Entry", concept=concept, feature=feature, source=source, origin="listed", frequency=frequency)
    old.add("SetAsideEntry", concept=cat, feature=loyal, source=first, frequency=6)
    sample = old.own("Sample", source=version, version=1, listers_in_30=5, least_listers=2, min_listers=2, state="done")
    old.add("SampleWord", sample=sample, concept=cat, listers=4, threshold=2)
    old.own("Proposal", concept=dog, feature=fur)
    rater = old.own("Rater", study=old.own("Study", name="Pool", task="list"), practised_listing=True)
    old.add("FeatureList", concept=wolf, rater=rater, expires_at=timezone.now(), heading="wolf")
    old.add("FeatureList", concept=cat, rater=rater, state="listed", heading="a cat")

    project = old.upgrade()

    def rows(**options):
        table = rows_of(exported(project, **options))
        return [(row["concept"], row["feature"], row["production_frequency"]) for row in table]

    assert rows() == [("cat", "fur", "3"), ("dog", "fur", "20"), ("dog", "loyal", "70")]
    assert rows(set="first") == [("cat", "loyal", "6"), ("dog", "furry", "20")]
    assert Proposal.objects.get().state == "paused"
    assert (FeatureList.objects.get().assignment.heading, Rater.objects.get().practised) == ("a cat", ["list"])
    assert Assignment.objects.get(expires_at__isnull=False, task="list").heading == "wolf"
    assert "only the rows that the project lacked" in consequences_of(project.sources.get(pk=first.pk)).dependents[0]

    admin = client_of(make_user("lead", project, Role.ADMIN))
    assert "1 concept blends the frequencies of several files" in admin.get("/p/old/").text
    admin.post(f"/p/old/sets/{second.pk}/choose/", {"blended": "true"})
    assert rows() == [("cat", "fur", "3"), ("dog", "loyal", "70")]
    assert "blends" not in admin.get("/p/old/").text
    assert Observation.objects.count() == 4


def test_a_source_with_terms_from_0_2_0_is_not_passed_on():
    old = Old(AT_0_2_0)
    old.own("Source", name="ours.csv")
    old.own("Source", name="theirs.csv", terms="Ask.")
    old.own("Source", name="norms.dat", report={"columns": ["domain", "feature alternatives", "participant list"]})
    old.own("SuggestionSource", kind="file", name="ours.csv")
    old.own("SuggestionSource", kind="file", name="theirs.csv", terms=["Ask."])
    project = old.upgrade()
    for sources in (project.sources, project.suggestion_sources):
        assert [source.name for source in sources.filter(shareable=True)] == ["ours.csv"]
