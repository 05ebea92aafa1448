from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('norms', '0013_word_kinds'),
    ]

    operations = [
        migrations.AddField(
            model_name='project',
            name='goal',
            field=models.CharField(blank=True, choices=[('extend', 'More words like your norms'), ('from nothing', 'Norms from nothing'), ('matrix', 'A complete matrix for a stimulus set'), ('predictions', 'Predictions only')], db_default='', default='', max_length=20),
        ),
    ]
