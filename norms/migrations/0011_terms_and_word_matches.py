from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Q

from norms.migrations._operations import ChangeModels, ChangeRows


def mark_sources(apps: Any, schema_editor: Any) -> None:
    """A file with terms of use, or a copy of McRae's or CSLB's norms, stays out of releases until an admin says."""
    files = apps.get_model("norms", "Source").objects.filter(kind="file")
    files.filter(~Q(terms="") | Q(citation__icontains="10.3758/bf03192726")).update(shareable=False)
    for pk, columns in list(files.values_list("pk", "report__columns")):
        if {"WB_Maj", "Phon_1st"} <= set(columns or ()) or "feature alternatives" in (columns or ()):
            files.filter(pk=pk).update(shareable=False)
    files.filter(project__is_demo=True, name="model-written sample").update(shareable=True, model_written=True)


class Migration(migrations.Migration):
    dependencies = [("norms", "0010_norm_sets")]

    operations = [
        ChangeModels([
            migrations.AddField("source", "model_written", models.BooleanField(db_default=False, default=False)),
            migrations.AddField("source", "shareable", models.BooleanField(db_default=True, default=True)),
            migrations.AddField("upload", "model_written", models.BooleanField(db_default=False, default=False)),
            migrations.AddField("upload", "shareable", models.BooleanField(null=True)),
            migrations.AddField(
                "wordmatch",
                "provisional",
                models.ForeignKey(
                    "norms.concept", django.db.models.deletion.CASCADE, null=True, related_name="own_matches"
                ),
            ),
        ]),
        ChangeRows(mark_sources),
    ]
