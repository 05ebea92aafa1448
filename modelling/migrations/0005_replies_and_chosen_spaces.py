import django.db.models.deletion
from django.db import migrations, models
from django.db.models import OuterRef, Subquery

from norms.migrations._operations import ChangeModels, ChangeRows


def copy_from_sources(apps, schema_editor):
    source = apps.get_model("modelling", "SuggestionSource").objects.filter(pk=OuterRef("source"))
    apps.get_model("modelling", "Reply").objects.update(
        project=Subquery(source.values("project")), asked_model=Subquery(source.values("name"))
    )


def mark_chosen_spaces(apps, schema_editor):
    choices = apps.get_model("norms", "Event").objects.filter(text__startswith="chose the vector space ")
    apps.get_model("modelling", "Setup").objects.filter(project__in=choices.values("project")).update(
        space_is_chosen=True
    )


def project_field(**options):
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name="replies",
        to="norms.project",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("modelling", "0004_suggestions")]

    operations = [
        migrations.RemoveIndex("reply", "replies_by_subject"),
        migrations.RenameField("reply", "word", "title"),
        ChangeModels([
            migrations.AddField("reply", "project", project_field(null=True)),
            migrations.AddField(
                "reply", "purpose", models.CharField(default="suggestions", max_length=30), preserve_default=False
            ),
            migrations.AddField(
                "reply", "asked_model", models.CharField(default="", max_length=255), preserve_default=False
            ),
        ]),
        ChangeRows(copy_from_sources),
        ChangeModels([
            migrations.AlterField("reply", "project", project_field()),
            migrations.RemoveField("reply", "source"),
            migrations.AlterField(
                "reply",
                "outcome",
                models.CharField(
                    choices=[
                        ("complete", "Complete"),
                        ("cut off", "Cut Off"),
                        ("empty", "Empty"),
                        ("refused", "Refused"),
                        ("unusable", "Unusable"),
                    ],
                    max_length=10,
                ),
            ),
            migrations.AddIndex("reply", models.Index(fields=["project", "purpose", "subject"], name="replies_by_purpose")),
            migrations.AddField("suggestionsource", "deleted_phrases", models.JSONField(default=dict)),
            migrations.AddField("setup", "space_is_chosen", models.BooleanField(default=False)),
        ]),
        ChangeRows(mark_chosen_spaces),
    ]
