from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('publishing', '0003_fitness_report'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='blocks',
            field=models.JSONField(default=list),
        ),
    ]
