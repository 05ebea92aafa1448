"""Every file and sample becomes a norm set with its own rows, and the entries are derived from those.

The entries that stood go on standing, even where they blend several files.
"""

from itertools import groupby, islice

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import ChangeModels, ChangeRows

CASCADE = django.db.models.deletion.CASCADE
ORIGINS = [("listed", "Listed"), ("verified", "Verified")]
MCRAE = (
    models.Q(sha256="eb36b4c88f85141a226879ef2fdddc8075b9d35705fd27344c3a414eb56430a3")
    | models.Q(sha256="fe796831232b164635c258095749320665c18c40186778e8d8baf4b0c4cdba23")
    | models.Q(citation__icontains="10.3758/bf03192726")
)


def make_sets(apps, schema_editor):
    Source, NormSet, Concept = (apps.get_model("norms", name) for name in ("Source", "NormSet", "Concept"))
    with_rows = models.Q(kind="sample")
    for name in ("Entry", "SetAsideEntry"):
        rows = apps.get_model("norms", name).objects.filter(source__isnull=False)
        with_rows |= models.Q(pk__in=rows.values("source"))
    for source in Source.objects.filter(with_rows):
        is_partial = source.report.get("new_pairs", 0) < source.report.get("pairs", 0)
        NormSet(source_ptr_id=source.pk, is_partial=is_partial).save_base(raw=True)
    for project in set(Concept.objects.filter(drawn_at__isnull=False).values_list("project", flat=True)):
        NormSet.objects.create(project_id=project, kind="calibration", name="calibration sample")
    Source.objects.filter(MCRAE, listers=None).update(listers=30)

    schema_editor.execute(
        """INSERT INTO norms_observation
             (norm_set_id, concept_id, feature_id, origin, is_true, frequency, line, type, extra, yes, "no", unsure, round)
           SELECT source_id, concept_id, feature_id, origin, is_true, frequency, line, type, extra, yes, "no", unsure, round
           FROM norms_entry ORDER BY id"""
    )
    schema_editor.execute(
        """INSERT INTO norms_observation (norm_set_id, concept_id, feature_id, origin, is_true, frequency, line, type, extra)
           SELECT source_id, concept_id, feature_id, 'listed', TRUE, frequency, line, type, extra
           FROM norms_setasideentry ORDER BY id"""
    )
    in_calibration_set = """FROM norms_calibrationentry e JOIN norms_concept c ON c.id = e.concept_id
                            JOIN norms_source s ON s.project_id = c.project_id AND s.kind = 'calibration'"""
    schema_editor.execute(
        f"""INSERT INTO norms_observation (norm_set_id, concept_id, feature_id, origin, is_true, frequency, type)
            SELECT s.id, e.concept_id, e.feature_id, e.origin, e.is_true, e.frequency, '' {in_calibration_set}
            ORDER BY e.id"""
    )
    add_concepts = "INSERT INTO norms_setconcept (norm_set_id, concept_id, listers, chosen, superseded, stands)"
    schema_editor.execute(
        f"""{add_concepts} SELECT s.id, c.id, COALESCE(c.listers, s.listers), TRUE, FALSE, TRUE
            FROM norms_entry e JOIN norms_source s ON s.id = e.source_id JOIN norms_concept c ON c.id = e.concept_id
            WHERE e.origin = 'listed' GROUP BY s.id, c.id, c.listers, s.listers ORDER BY s.id, c.id"""
    )
    schema_editor.execute(
        f"""{add_concepts} SELECT s.id, e.concept_id, s.listers, FALSE, FALSE, FALSE
            FROM norms_setasideentry e JOIN norms_source s ON s.id = e.source_id
            GROUP BY s.id, e.concept_id, s.listers ORDER BY s.id, e.concept_id"""
    )
    schema_editor.execute(
        f"""{add_concepts} SELECT s.id, e.concept_id, MAX(e.listers), FALSE, FALSE, FALSE {in_calibration_set}
            WHERE e.origin = 'listed' GROUP BY s.id, e.concept_id"""
    )


def derive_entries(apps, schema_editor):
    Observation, SetConcept, Entry = (apps.get_model("norms", name) for name in ("Observation", "SetConcept", "Entry"))
    stands = SetConcept.objects.filter(stands=True, norm_set=models.OuterRef("norm_set"), concept=models.OuterRef("concept"))
    standing = Observation.objects.filter(models.Q(origin="verified") | models.Exists(stands))
    columns = ("pk", "concept", "feature", "feature__merged_into", "origin", "is_true", "frequency", "type", "norm_set")
    rows = standing.exclude(norm_set__kind="calibration").order_by("concept", "pk").values_list(*columns, named=True)

    def entries():
        for concept, own in groupby(rows.iterator(10_000), lambda row: row.concept):
            pairs = {}
            for row in sorted(own, key=lambda row: row.feature if row.feature__merged_into else 0):
                pairs.setdefault(row.feature__merged_into or row.feature, {}).setdefault(row.origin, row)
            for feature, found in pairs.items():
                listing, judgement = found.get("listed"), found.get("verified")
                row = listing or judgement
                yield Entry(
                    concept_id=concept,
                    feature_id=feature,
                    listing_id=listing and listing.pk,
                    judgement_id=judgement and judgement.pk,
                    norm_set_id=row.norm_set,
                    **{name: getattr(row, name) for name in ("origin", "is_true", "frequency", "type")},
                )

    remaining = entries()
    while batch := list(islice(remaining, 5000)):
        Entry.objects.bulk_create(batch)


def key():
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def observation_link():
    on_delete = django.db.models.deletion.DO_NOTHING
    return models.ForeignKey("norms.observation", on_delete, null=True, related_name="+", db_constraint=False, db_index=False)


class Migration(migrations.Migration):
    dependencies = [
        ("norms", "0009_calibration_sample"),
        # The earlier migrations of the other apps read the tables that this one replaces.
        ("annotation", "0016_picture_uploads_and_offline_exports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField("project", "is_sample", "is_demo"),
        ChangeModels([
            migrations.AddField("upload", "overlap", models.JSONField(default=dict)),
            migrations.AlterField(
                "source",
                "kind",
                models.CharField(
                    choices=[("file", "File"), ("sample", "Sample"), ("calibration", "Calibration")],
                    db_default="file",
                    default="file",
                    max_length=12,
                ),
            ),
            migrations.RemoveConstraint("entry", "listed_is_true_and_verified_has_no_frequency"),
            migrations.CreateModel(
                "NormSet",
                [
                    (
                        "source_ptr",
                        models.OneToOneField(
                            "norms.source", CASCADE, auto_created=True, parent_link=True, primary_key=True, serialize=False
                        ),
                    ),
                    ("is_partial", models.BooleanField(default=False)),
                    (
                        "continues",
                        models.ForeignKey(
                            "norms.normset", django.db.models.deletion.SET_NULL, null=True, related_name="continuations"
                        ),
                    ),
                ],
                bases=("norms.source",),
            ),
            migrations.CreateModel(
                "SetConcept",
                [
                    key(),
                    ("norm_set", models.ForeignKey("norms.normset", CASCADE, related_name="listed_concepts", db_index=False)),
                    ("concept", models.ForeignKey("norms.concept", CASCADE, related_name="in_sets")),
                    ("listers", models.PositiveIntegerField(null=True)),
                    ("chosen", models.BooleanField(default=False)),
                    ("superseded", models.BooleanField(default=False)),
                    ("stands", models.BooleanField(default=False)),
                ],
                options={"constraints": [models.UniqueConstraint(fields=("norm_set", "concept"), name="set_concept_once")]},
            ),
            migrations.CreateModel(
                "Observation",
                [
                    key(),
                    ("norm_set", models.ForeignKey("norms.normset", CASCADE, null=True, related_name="observations")),
                    ("concept", models.ForeignKey("norms.concept", CASCADE, related_name="observations", db_index=False)),
                    ("feature", models.ForeignKey("norms.feature", CASCADE, related_name="observations")),
                    ("origin", models.CharField(choices=ORIGINS, max_length=8)),
                    ("is_true", models.BooleanField(default=True)),
                    ("frequency", models.FloatField(null=True)),
                    ("line", models.PositiveIntegerField(null=True)),
                    ("type", models.CharField(blank=True, default="", max_length=300)),
                    ("extra", models.JSONField(null=True)),
                    *((name, models.PositiveIntegerField(null=True)) for name in ("yes", "no", "unsure", "round")),
                ],
                options={
                    "constraints": [
                        models.UniqueConstraint(fields=("concept", "feature", "origin", "norm_set"), name="observation_once"),
                        models.UniqueConstraint(
                            fields=("concept", "feature"), condition=models.Q(norm_set=None), name="verdict_once"
                        ),
                        models.CheckConstraint(
                            condition=models.Q(origin="listed", is_true=True, norm_set__isnull=False)
                            | models.Q(origin="verified", frequency=None),
                            name="listed_is_true_and_verified_has_no_frequency",
                        ),
                    ]
                },
            ),
        ]),
        ChangeRows(make_sets),
        ChangeModels([
            migrations.DeleteModel("SetAsideEntry"),
            migrations.DeleteModel("CalibrationEntry"),
            migrations.DeleteModel("Entry"),
            migrations.RemoveField("concept", "listers"),
            migrations.RemoveField("source", "listers"),
            migrations.CreateModel(
                "Entry",
                [
                    key(),
                    ("concept", models.ForeignKey("norms.concept", CASCADE, related_name="entries", db_index=False)),
                    ("feature", models.ForeignKey("norms.feature", CASCADE, related_name="entries")),
                    ("listing", observation_link()),
                    ("judgement", observation_link()),
                    ("origin", models.CharField(choices=ORIGINS, max_length=8)),
                    ("is_true", models.BooleanField(default=True)),
                    ("frequency", models.FloatField(null=True)),
                    ("type", models.CharField(blank=True, default="", max_length=300)),
                    ("norm_set", models.ForeignKey("norms.normset", CASCADE, null=True, related_name="entries", db_index=False)),
                ],
                options={
                    "verbose_name_plural": "entries",
                    "constraints": [models.UniqueConstraint(fields=("concept", "feature"), name="entry_once")],
                },
            ),
        ]),
        ChangeRows(derive_entries),
        # Its table is the one that `norms_site` makes.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    "ApiToken",
                    [
                        key(),
                        ("name", models.CharField(max_length=100)),
                        ("sha256", models.CharField(max_length=64, unique=True)),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("used_at", models.DateTimeField(null=True)),
                        ("user", models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="api_tokens")),
                    ],
                    options={"db_table": "norms_site_apitoken", "ordering": ["-id"]},
                )
            ]
        ),
    ]
