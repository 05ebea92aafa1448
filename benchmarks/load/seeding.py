"""A blind study under way: a third of its pairs have three votes each, so it has as many votes as proposals."""

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client

from annotation.models import Assignment, Design, Proposal, Question, Rater, Round, Vote
from annotation.models.designs import PRESETS
from modelling.models import Run
from norms.models import Concept, Feature, Observation, Project, Role
from norms.projects.actions import create_project
from norms.sets.entries import derive_entries

QUESTIONS_A_WORD = 20
FEATURES = 2500
PAST_RATERS = 300


def insert(model: type[Model], source: str, **columns: object) -> None:
    """INSERT … SELECT, with the model's defaults for the columns that are not given as SQL."""
    fields = [field for field in model._meta.fields if not field.primary_key]
    defaults = [f.get_db_prep_save(f.get_default(), connection) for f in fields if f.name not in columns]
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    values = ", ".join(str(columns.get(field.name, "%s")) for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM {source}", defaults)


def member(project: Project, name: str, role: Role) -> Rater:
    user = User.objects.create(username=f"{project.slug}-{name}")
    project.memberships.create(user=user, role=role)
    return project.raters.create(user=user, consent_text="Simulated.", practised=["verify"])


def participants(project: Project, count: int) -> list[Rater]:
    study = project.studies.create(name="Simulated", words_each=1000, max_participants=count)
    details = {"project": project, "consent_text": "Simulated.", "practised": ["verify"]}
    raters = [Rater.objects.create(study=study, **details) for _ in range(count)]
    for rater in raters:
        rater.participation = study.participations.create(rater=rater)
    return raters


def session_of(rater: Rater) -> str:
    client = Client()
    if rater.study:
        session = client.session
        session[f"rater-{rater.study_id}"] = rater.pk
        session.save()
        return session.session_key
    client.force_login(rater.user, "django.contrib.auth.backends.ModelBackend")
    return client.cookies["sessionid"].value


def seed_study(proposals: int) -> Project:
    with transaction.atomic():
        project = create_project(name=f"study-{proposals}", by=None)
        Design.objects.create(project=project, **PRESETS["Blind study"])
        _fill(project, proposals // QUESTIONS_A_WORD)
    if connection.vendor == "postgresql":  # as autovacuum would. A user's SQLite has no statistics.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    return project


def _fill(project: Project, words: int) -> None:
    run = Run.objects.create(project=project, number=1, state="done", model="feature2vec")
    round = Round.objects.create(project=project, run=run, number=1, state="done")
    names = [f"word {number}" for number in range(words)]
    concepts = Concept.objects.bulk_create(Concept(project=project, label=n, key=n, word=n, added=True) for n in names)
    names = [f"has part {number}" for number in range(FEATURES)]
    features = Feature.objects.bulk_create(
        Feature(project=project, label=name, key=name, wording=name, type=f"type {number % 9}")
        for number, name in enumerate(names)
    )
    raters = [member(project, f"past-{number}", Role.PARTICIPANT) for number in range(PAST_RATERS)]
    is_done = f"c.id < {concepts[words // 3].pk}"
    ranks = " UNION ALL ".join(f"SELECT {rank} AS n" for rank in range(1, QUESTIONS_A_WORD + 1))
    insert(
        Proposal,
        f"norms_concept c, ({ranks}) r WHERE c.project_id = {project.pk} ORDER BY c.id, r.n",
        project=project.pk,
        round=round.pk,
        concept="c.id",
        feature=f"{features[0].pk} + (c.id * 7 + r.n * 101) %% {FEATURES}",
        rank="r.n",
        score="1.0 / r.n",
        answers_needed=3,
        answers_at_most=5,
        state=f"CASE WHEN NOT {is_done} THEN 'open' WHEN r.n <= 12 THEN 'accepted' ELSE 'rejected' END",
        wanted=f"CASE WHEN {is_done} THEN 0 ELSE 3 END",
        yes=f"CASE WHEN {is_done} AND r.n <= 12 THEN 3 ELSE 0 END",
        no=f"CASE WHEN {is_done} AND r.n > 12 THEN 3 ELSE 0 END",
    )
    insert(
        Assignment,
        f"norms_concept c, ({ranks}) r WHERE c.project_id = {project.pk} AND r.n <= 3 AND {is_done}",
        concept="c.id",
        rater=f"{raters[0].pk} + (c.id * 3 + r.n) %% {PAST_RATERS}",
    )
    asked = f"annotation_assignment l JOIN annotation_proposal p USING (concept_id) WHERE p.project_id = {project.pk}"
    shared = {"proposal": "p.id", "rater": "l.rater_id", "wording": "'A word … has a part'"}
    insert(Question, asked, assignment="l.id", state="'answered'", **shared)
    token = "gen_random_uuid()" if connection.vendor == "postgresql" else "lower(hex(randomblob(16)))"
    answer = "CASE WHEN p.yes > 0 THEN 'yes' ELSE 'no' END"
    insert(Vote, asked, answer=answer, token=token, milliseconds=1500, **shared)
    insert(
        Observation,
        f"annotation_proposal p WHERE p.project_id = {project.pk} AND p.wanted = 0",
        concept="p.concept_id",
        feature="p.feature_id",
        origin="'verified'",
        is_true="p.yes > 0",
        yes="p.yes",
        no='p."no"',
        unsure=0,
    )
    derive_entries([concept.pk for concept in concepts])
