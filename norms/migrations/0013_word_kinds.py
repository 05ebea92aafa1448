from django.db import migrations, models

from norms.migrations._operations import ChangeModels


class Migration(migrations.Migration):

    dependencies = [
        ('norms', '0012_estimates'),
    ]

    operations = [
        ChangeModels([
            migrations.AddField(
                model_name='concept',
                name='kind',
                field=models.CharField(blank=True, choices=[('count noun', 'count noun'), ('mass noun', 'mass noun'), ('abstract noun', 'abstract noun'), ('verb', 'verb'), ('adjective', 'adjective')], db_default='', default='', max_length=15),
            ),
            migrations.AddField(
                model_name='concept',
                name='kind_is_chosen',
                field=models.BooleanField(db_default=False, default=False),
            ),
        ]),
    ]
