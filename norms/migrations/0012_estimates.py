from django.db import migrations, models

from norms.migrations._operations import ChangeModels


class Migration(migrations.Migration):

    dependencies = [
        ('norms', '0011_terms_and_word_matches'),
    ]

    operations = [
        ChangeModels([
            migrations.AddField(
                model_name='entry',
                name='estimate',
                field=models.FloatField(null=True),
            ),
            migrations.AddField(
                model_name='observation',
                name='estimate',
                field=models.FloatField(null=True),
            ),
            migrations.AddField(
                model_name='observation',
                name='estimate_high',
                field=models.PositiveIntegerField(null=True),
            ),
            migrations.AddField(
                model_name='observation',
                name='estimate_low',
                field=models.PositiveIntegerField(null=True),
            ),
            migrations.AddField(
                model_name='setconcept',
                name='reference_listers',
                field=models.PositiveIntegerField(null=True),
            ),
        ]),
    ]
