"""Leases and lists share one Assignment, published words get their place in a set, and one person is one rater."""

import django.db.models.deletion
from django.core.management.color import no_style
from django.db import migrations, models
from django.db.models import Count, Exists, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce

import annotation.task_table

from norms.migrations._operations import ChangeModels, ChangeRows

CASCADE, RESTRICT = django.db.models.deletion.CASCADE, django.db.models.deletion.RESTRICT


def getter(apps, label):
    return lambda *names: [apps.get_model(label, name) for name in names]


def make_assignments(apps, schema_editor):
    Assignment, FeatureList, Question, Vote, Rater = getter(apps, "annotation")(
        "Assignment", "FeatureList", "Question", "Vote", "Rater"
    )
    own = Question.objects.filter(assignment=OuterRef("pk"))
    votes = Vote.objects.filter(rater=OuterRef("rater"), proposal__concept=OuterRef("concept")).order_by("-pk")
    Assignment.objects.filter(expires_at__isnull=False).update(answered_at=Subquery(votes.values("at")[:1]))
    pictured = own.filter(picture__isnull=False)
    Assignment.objects.filter(Exists(pictured), feature=None).update(picture=Subquery(pictured.values("picture")[:1]))

    # A page that is still open names its list by an id, which must not come to mean another word.
    first = max(model.objects.aggregate(last=Max("pk", default=0))["last"] for model in (Assignment, FeatureList))
    shown = FeatureList.objects.filter(source=None)
    copied = ("rater_id", "study_id", "concept_id", "heading", "picture_id", "design_id", "expires_at")
    assignments = (
        Assignment(
            pk=first + each.pk,
            task="list",
            answered_at=each.given_at,
            word_unknown=each.state == "word unknown",
            **{name: getattr(each, name) for name in copied},
        )
        for each in shown
    )
    Assignment.objects.bulk_create(assignments, 500)
    for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [Assignment]):
        schema_editor.execute(statement)
    shown.exclude(state__in=["listed", "empty"]).delete()
    shown.update(assignment=first + models.F("pk"))

    for did_verify in (False, True):
        for did_list in (False, True):
            tasks = ["list"] * did_list + ["verify"] * did_verify
            Rater.objects.filter(practised_verifying=did_verify, practised_listing=did_list).update(practised=tasks)


def fold_duplicates(apps, schema_editor):
    """0.1.0 made a rater for each link. Where one person answered a pair twice, their later answer stands."""
    Rater, Vote, Question, Recount = getter(apps, "annotation")("Rater", "Vote", "Question", "Recount")
    for rater in Rater.objects.exclude(duplicates=[]).order_by("pk"):
        others = list(Rater.objects.filter(pk__in=rater.duplicates).order_by("pk"))
        if not others or others[0].pk < rater.pk:
            continue
        ids = [rater.pk, *(other.pk for other in others)]
        votes = Vote.objects.filter(rater__in=ids, current=True)
        later = votes.filter(proposal=OuterRef("proposal"), pk__gt=OuterRef("pk"))
        votes.filter(Exists(later)).update(current=False, status="superseded")
        live = Question.objects.filter(rater__in=ids).exclude(state="lapsed")
        repeated = live.filter(Exists(live.filter(proposal=OuterRef("proposal"), pk__gt=OuterRef("pk"))))
        for question in repeated.filter(state="held").select_related("proposal"):
            type(question.proposal).objects.filter(pk=question.proposal_id).update(held=models.F("held") - 1)
        repeated.update(state="lapsed")
        for name, same in (("WriteIn", ["concept", "text"]), ("FeatureList", ["concept"]), ("Participation", ["study"])):
            rows = apps.get_model("annotation", name).objects.filter(rater__in=ids)
            earlier = rows.filter(pk__lt=OuterRef("pk"), **{field: OuterRef(field) for field in same})
            rows.filter(Exists(earlier)).delete()
        for name in ("Vote", "Question", "WriteIn", "FeatureList", "Participation", "Assignment", "OfflineResult"):
            apps.get_model("annotation", name).objects.filter(rater__in=ids).update(rater=rater)
        for other in others:
            rater.background = other.background | rater.background
            rater.consent_text = rater.consent_text or other.consent_text
            rater.exclusion_reason = rater.exclusion_reason or other.exclusion_reason
            rater.excluded |= other.excluded
            rater.withdrawn &= other.withdrawn
            other.delete()
        rater.save()
        Recount.objects.create(project_id=rater.project_id, rater=rater)


def place_published_words(apps, schema_editor):
    """Rows were kept only for the words that stood in the norms. The others' are counted from their codes."""
    SampleWord, PublishedCode = getter(apps, "annotation")("SampleWord", "PublishedCode")
    NormSet, SetConcept, Observation = getter(apps, "norms")("NormSet", "SetConcept", "Observation")
    calibration_sets = dict(NormSet.objects.filter(kind="calibration").values_list("project", "pk"))
    kept = Coalesce("feature__merged_into_id", "feature_id", output_field=models.BigIntegerField())
    for word in SampleWord.objects.select_related("sample", "concept").order_by("pk"):
        is_drawn = word.concept.drawn_at is not None
        norm_set = calibration_sets[word.concept.project_id] if is_drawn else word.sample.norm_set_id
        where = {"norm_set_id": norm_set, "concept_id": word.concept_id}
        place, _ = SetConcept.objects.get_or_create(**where)
        place.listers, place.superseded = word.listers, not (word.is_current or is_drawn)
        if word.is_current and word.stands and not is_drawn:
            SetConcept.objects.filter(concept=word.concept_id).update(chosen=False)
            place.chosen, place.stands = True, word.listers > 0
        elif word.is_current and not is_drawn:
            codes = PublishedCode.objects.filter(concept=word.concept_id, feature__isnull=False)
            counted = codes.exclude(answer__feature_list__rater__excluded=True).annotate(kept=kept)
            Observation.objects.bulk_create(
                Observation(**where, feature_id=feature, origin="listed", frequency=listers)
                for feature, listers in counted.values_list("kept").annotate(Count("answer__feature_list", distinct=True))
                if listers >= word.threshold
            )
        place.save()
        SampleWord.objects.filter(pk=word.pk).update(in_set=place)


def keep_every_verdict(apps, schema_editor):
    """A verdict on a pair that a file had judged was stored nowhere, and the calibration sample's had no votes."""
    (Proposal,), (Observation,) = getter(apps, "annotation")("Proposal"), getter(apps, "norms")("Observation")
    decided = Proposal.objects.filter(state__in=["accepted", "rejected"])
    pair = {"concept": OuterRef("concept"), "feature": OuterRef("feature")}
    unkept = decided.filter(~Exists(Observation.objects.filter(**pair, norm_set=None)), concept__drawn_at=None)
    Observation.objects.bulk_create(
        Observation(
            **{name: getattr(each, name) for name in ("concept_id", "feature_id", "yes", "no", "unsure")},
            origin="verified",
            is_true=each.state == "accepted",
            round=each.round and each.round.number,
        )
        for each in unkept.select_related("round")
    )
    columns = {"yes": "yes", "no": "no", "unsure": "unsure", "round": "round__number"}
    Observation.objects.filter(norm_set__kind="calibration", origin="verified").update(
        **{name: Subquery(decided.filter(**pair).values(column)) for name, column in columns.items()}
    )


def pause_listed_pairs(apps, schema_editor):
    """A merge did not stop the questions about pairs that the duplicate feature lists."""
    (Proposal,), (Entry,) = getter(apps, "annotation")("Proposal"), getter(apps, "norms")("Entry")
    known = Entry.objects.filter(concept=OuterRef("concept"), feature=OuterRef("feature"), norm_set__isnull=False)
    asked = Proposal.objects.filter(Exists(known), paused=False, concept__drawn_at=None).exclude(reason="check")
    asked.filter(state__in=["open", "disputed"]).update(state="paused", wanted=0)
    asked.update(paused=True)


def move_rows(apps, schema_editor):
    for step in (make_assignments, fold_duplicates, place_published_words, keep_every_verdict, pause_listed_pairs):
        step(apps, schema_editor)


def task_field():
    return models.CharField(choices=annotation.task_table.task_choices, default="verify", max_length=10)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0016_picture_uploads_and_offline_exports"), ("norms", "0010_norm_sets")]

    operations = [
        migrations.RenameModel("Lease", "Assignment"),
        migrations.RenameField("question", "lease", "assignment"),
        ChangeModels([
            migrations.AlterField(
                "assignment", "rater", models.ForeignKey("annotation.rater", CASCADE, related_name="assignments")
            ),
            migrations.AddField("assignment", "task", models.CharField(default="verify", max_length=10)),
            migrations.AddField("assignment", "answered_at", models.DateTimeField(null=True)),
            migrations.AddField(
                "assignment",
                "picture",
                models.ForeignKey("annotation.picture", RESTRICT, null=True, related_name="+", db_index=False),
            ),
            migrations.AddIndex(
                "assignment",
                models.Index(fields=["picture"], condition=models.Q(picture__isnull=False), name="assignments_by_picture"),
            ),
            migrations.AddField(
                "featurelist",
                "assignment",
                models.OneToOneField("annotation.assignment", CASCADE, null=True, related_name="feature_list"),
            ),
        ]),
        migrations.RenameField("rater", "practised", "practised_verifying"),
        migrations.AddField("rater", "practised", models.JSONField(default=list)),
        migrations.RenameField("sample", "source", "norm_set"),
        ChangeModels([
            migrations.AlterField("sample", "norm_set", models.OneToOneField("norms.normset", CASCADE, related_name="sample")),
            migrations.AddField(
                "sampleword", "in_set", models.ForeignKey("norms.setconcept", CASCADE, null=True, related_name="+")
            ),
        ]),
        ChangeRows(move_rows),
        ChangeModels([
            migrations.AlterField("sampleword", "in_set", models.ForeignKey("norms.setconcept", CASCADE, related_name="+")),
            *(migrations.RemoveField("sampleword", name) for name in ("listers", "stands")),
            *(migrations.RemoveField("rater", name) for name in ("practised_verifying", "practised_listing", "duplicates")),
            migrations.RemoveConstraint("featurelist", "only_held_lists_expire"),
            migrations.RemoveIndex("featurelist", "lists_by_picture"),
            *(migrations.RemoveField("featurelist", name) for name in ("study", "expires_at", "design", "heading", "picture")),
            migrations.AlterField(
                "featurelist",
                "state",
                models.CharField(choices=[("listed", "Listed"), ("empty", "Empty")], default="listed", max_length=15),
            ),
            migrations.AlterField("design", "task", task_field()),
            migrations.AlterField("study", "task", task_field()),
            migrations.CreateModel(
                "RepeatedList",
                [
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("feature_list", models.ForeignKey("annotation.featurelist", CASCADE, related_name="repeats")),
                    ("source", models.ForeignKey("norms.source", CASCADE, related_name="repeated_lists")),
                    ("line", models.PositiveIntegerField()),
                ],
            ),
        ]),
    ]
