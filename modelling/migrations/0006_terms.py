from typing import Any

from django.db import migrations, models

from norms.migrations._operations import ChangeModels, ChangeRows


def mark_sources(apps: Any, schema_editor: Any) -> None:
    """A source with terms of use stays out of releases until an admin says otherwise."""
    for source in apps.get_model("modelling", "SuggestionSource").objects.all():
        source.shareable = not source.terms
        source.save(update_fields=["shareable"])


class Migration(migrations.Migration):
    dependencies = [("modelling", "0005_replies_and_chosen_spaces")]

    operations = [
        ChangeModels([
            migrations.AddField("suggestionsource", "model_written", models.BooleanField(db_default=False, default=False)),
            migrations.AddField("suggestionsource", "shareable", models.BooleanField(db_default=True, default=True)),
        ]),
        ChangeRows(mark_sources),
    ]
