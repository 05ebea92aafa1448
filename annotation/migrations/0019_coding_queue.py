import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import ChangeModels, ChangeRows


def carry_over(apps, schema_editor):
    words = apps.get_model("annotation", "CodingWord").objects
    steps = apps.get_model("annotation", "CodingStep").objects.filter(concept=models.OuterRef("concept"))
    words.update(awaits_recount=True, edited_at=models.Subquery(steps.order_by("-at").values("at")[:1]))
    words.filter(list_changes__gt=models.F("list_changes_coded")).update(awaits_coding=True)
    for pk in list(words.values_list("pk", flat=True)):
        hints = words.values_list("hints", flat=True).get(pk=pk)
        # A group was only called sure or not. These are the shares of right codes that were measured for each.
        chances = {feature: 0.96 if hint[0] else 0.79 for feature, hint in hints.items()}
        hints = {key: [chances[key], *hint[1:], round(1 - chances[key], 2)] for key, hint in hints.items()}
        words.filter(pk=pk).update(hints=hints)

    second_codes = apps.get_model("annotation", "SecondCode").objects
    audits, audited = (apps.get_model("annotation", name) for name in ("Audit", "AuditedCode"))
    for project, coder in sorted(set(second_codes.values_list("project", "coder"))):
        audit = audits.objects.create(project_id=project, created_by_id=coder, kind="second coder")
        audited.objects.bulk_create(
            audited(
                audit=audit,
                answer_id=old.answer_id,
                text=old.text,
                feature_id=old.first_feature_id,
                judgement_id=old.feature_id,
                judged_by_id=coder if old.coded_at else None,
                judged_at=old.coded_at,
            )
            for old in second_codes.filter(project=project, coder=coder).order_by("pk")
        )


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0018_participant_standing"),
        ("norms", "0010_norm_sets"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        ChangeModels([
            migrations.AddField(
                model_name="codechange",
                name="answer",
                field=models.ForeignKey(
                    null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.rawanswer"
                ),
            ),
            migrations.AddField(
                model_name="codechange",
                name="removed",
                field=models.JSONField(null=True),
            ),
            migrations.AddField(
                model_name="codingstep",
                name="former_key",
                field=models.TextField(db_index=True, null=True),
            ),
            migrations.AddField(
                model_name="codingword",
                name="awaits_coding",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="codingword",
                name="awaits_recount",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="codingword",
                name="edited_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="codingword",
                name="failure",
                field=models.TextField(blank=True),
            ),
            migrations.AddField(
                model_name="codingword",
                name="unchecked_codes",
                field=models.PositiveIntegerField(default=0),
            ),
            migrations.AlterField(
                model_name="codechange",
                name="code",
                field=models.ForeignKey(
                    null=True, on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="annotation.code"
                ),
            ),
            migrations.AlterField(
                model_name="codingstep",
                name="at",
                field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
            ),
            migrations.AlterField(
                model_name="codingstep",
                name="feature",
                field=models.ForeignKey(
                    null=True, on_delete=django.db.models.deletion.CASCADE, related_name="renamings", to="norms.feature"
                ),
            ),
            migrations.CreateModel(
                name="Audit",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    (
                        "kind",
                        models.CharField(choices=[("machine", "Machine"), ("second coder", "Second Coder")], max_length=15),
                    ),
                    ("seed", models.BigIntegerField(null=True)),
                    ("population", models.PositiveIntegerField(null=True)),
                    ("chance", models.FloatField(null=True)),
                    ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                    (
                        "created_by",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.PROTECT,
                            related_name="+",
                            to=settings.AUTH_USER_MODEL,
                        ),
                    ),
                    (
                        "project",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="audits", to="norms.project"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="CodeGroup",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("listers", models.PositiveIntegerField()),
                    ("codes", models.PositiveIntegerField()),
                    ("confirmed", models.PositiveIntegerField()),
                    ("expected_change", models.FloatField(null=True)),
                    (
                        "concept",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="code_groups",
                            to="norms.concept",
                        ),
                    ),
                    (
                        "feature",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="code_groups", to="norms.feature"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="Coder",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    (
                        "kind",
                        models.CharField(
                            choices=[("built-in", "Built In"), ("language model", "Language Model")], max_length=20
                        ),
                    ),
                    ("name", models.CharField(max_length=300)),
                    ("version", models.CharField(max_length=20)),
                    ("prompt", models.TextField(blank=True)),
                    (
                        "project",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="coders", to="norms.project"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="AuditedCode",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("text", models.TextField()),
                    ("was_sure", models.BooleanField(default=False)),
                    ("judged_at", models.DateTimeField(null=True)),
                    (
                        "answer",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.rawanswer"
                        ),
                    ),
                    (
                        "audit",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="codes", to="annotation.audit"
                        ),
                    ),
                    (
                        "feature",
                        models.ForeignKey(
                            null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="norms.feature"
                        ),
                    ),
                    (
                        "judged_by",
                        models.ForeignKey(
                            db_index=False,
                            null=True,
                            on_delete=django.db.models.deletion.PROTECT,
                            related_name="+",
                            to=settings.AUTH_USER_MODEL,
                        ),
                    ),
                    (
                        "judgement",
                        models.ForeignKey(
                            null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="norms.feature"
                        ),
                    ),
                    (
                        "other_feature",
                        models.ForeignKey(
                            null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="norms.feature"
                        ),
                    ),
                    (
                        "coder",
                        models.ForeignKey(
                            db_index=False,
                            null=True,
                            on_delete=django.db.models.deletion.RESTRICT,
                            related_name="+",
                            to="annotation.coder",
                        ),
                    ),
                ],
            ),
            migrations.AddField(
                model_name="code",
                name="coder",
                field=models.ForeignKey(
                    db_index=False,
                    null=True,
                    on_delete=django.db.models.deletion.RESTRICT,
                    related_name="+",
                    to="annotation.coder",
                ),
            ),
            migrations.AddField(
                model_name="publishedcode",
                name="coder",
                field=models.ForeignKey(
                    db_index=False,
                    null=True,
                    on_delete=django.db.models.deletion.RESTRICT,
                    related_name="+",
                    to="annotation.coder",
                ),
            ),
            migrations.CreateModel(
                name="CodingExample",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("concept", models.TextField()),
                    ("text", models.TextField()),
                    ("features", models.JSONField()),
                    (
                        "source",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="coding_examples", to="norms.source"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="DuplicatePair",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("score", models.FloatField()),
                    ("is_distinct", models.BooleanField(default=False)),
                    (
                        "duplicate",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="+", to="norms.feature"
                        ),
                    ),
                    (
                        "kept",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="+", to="norms.feature"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="DuplicateSearch",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    (
                        "state",
                        models.CharField(
                            choices=[
                                ("queued", "Queued"),
                                ("running", "Running"),
                                ("done", "Done"),
                                ("failed", "Failed"),
                                ("cancelled", "Cancelled"),
                            ],
                            db_index=True,
                            default="queued",
                            max_length=10,
                        ),
                    ),
                    ("stage", models.CharField(blank=True, max_length=200)),
                    ("done", models.BigIntegerField(default=0)),
                    ("total", models.BigIntegerField(default=0)),
                    ("error", models.TextField(blank=True)),
                    ("attempts", models.PositiveSmallIntegerField(default=0)),
                    ("heartbeat", models.DateTimeField(default=django.utils.timezone.now)),
                    ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ("finished_at", models.DateTimeField(null=True)),
                    (
                        "created_by",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.PROTECT,
                            related_name="+",
                            to=settings.AUTH_USER_MODEL,
                        ),
                    ),
                    (
                        "project",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="norms.project"
                        ),
                    ),
                ],
                options={
                    "ordering": ["-id"],
                },
            ),
            migrations.CreateModel(
                name="ExpectationFit",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("basis", models.TextField()),
                    ("features", models.JSONField()),
                    (
                        "project",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE, related_name="expectation_fits", to="norms.project"
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="Expectation",
                fields=[
                    ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                    ("confidences", models.BinaryField()),
                    (
                        "concept",
                        models.OneToOneField(
                            on_delete=django.db.models.deletion.CASCADE, related_name="expectation", to="norms.concept"
                        ),
                    ),
                    (
                        "fit",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="words",
                            to="annotation.expectationfit",
                        ),
                    ),
                ],
            ),
            migrations.AddIndex(
                model_name="codegroup",
                index=models.Index(
                    condition=models.Q(("expected_change__isnull", False)), fields=["-expected_change"], name="coding_queue"
                ),
            ),
            migrations.AddConstraint(
                model_name="codegroup",
                constraint=models.UniqueConstraint(fields=("concept", "feature"), name="code_group_once"),
            ),
            migrations.AddConstraint(
                model_name="duplicatepair",
                constraint=models.UniqueConstraint(fields=("kept", "duplicate"), name="duplicate_pair_once"),
            ),
            migrations.AddConstraint(
                model_name="duplicatesearch",
                constraint=models.UniqueConstraint(
                    condition=models.Q(("state__in", ["queued", "running"])),
                    fields=("project",),
                    name="one_duplicate_search",
                ),
            ),
        ]),
        ChangeRows(carry_over),
        ChangeModels([
            migrations.RemoveField(
                model_name="codingword",
                name="groups_sure",
            ),
            migrations.RemoveField(
                model_name="codingword",
                name="list_changes",
            ),
            migrations.RemoveField(
                model_name="codingword",
                name="list_changes_coded",
            ),
            migrations.DeleteModel(
                name="SecondCode",
            ),
        ]),
    ]
