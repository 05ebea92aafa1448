"""Hands the API's tokens to `norms`, beside the passwords that they depend on. No table changes."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("norms_site", "0003_suggestions"), ("norms", "0010_norm_sets")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("ApiToken")])]
