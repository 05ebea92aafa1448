from django.db import migrations, models

from norms.migrations._operations import ChangeModels, ChangeRows


def end_stopped_participations(apps, schema_editor):
    under_way = apps.get_model("annotation", "Participation").objects.filter(state__in=["started", "at check"])
    under_way.filter(rater__excluded=True).update(state="excluded")
    under_way.filter(rater__withdrawn=True).update(state="withdrawn")


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0017_assignments_and_sets'),
    ]

    operations = [
        ChangeModels([
            migrations.RemoveField(
                model_name='offlineresult',
                name='list_number',
            ),
            migrations.AddField(
                model_name='participation',
                name='id_digest',
                field=models.CharField(blank=True, db_index=True, max_length=64),
            ),
            migrations.AddField(
                model_name='proposal',
                name='answers_agreeing',
                field=models.PositiveSmallIntegerField(db_default=1, default=1),
            ),
            migrations.AlterField(
                model_name='participation',
                name='recruiter',
                field=models.CharField(choices=[('prolific', 'Prolific'), ('sona', 'SONA'), ('connect', 'CloudResearch Connect'), ('other', 'Another, or none'), ('mturk', 'Mechanical Turk')], default='prolific', max_length=10),
            ),
            migrations.AlterField(
                model_name='participation',
                name='state',
                field=models.CharField(choices=[('started', 'Started'), ('at check', 'At Check'), ('at last checks', 'At Last Checks'), ('finished', 'Finished'), ('screened out', 'Screened Out'), ('excluded', 'Excluded'), ('withdrawn', 'Withdrawn')], default='started', max_length=15),
            ),
            migrations.AlterField(
                model_name='study',
                name='recruiter',
                field=models.CharField(choices=[('prolific', 'Prolific'), ('sona', 'SONA'), ('connect', 'CloudResearch Connect'), ('other', 'Another, or none'), ('mturk', 'Mechanical Turk')], default='prolific', max_length=10),
            ),
        ]),
        ChangeRows(end_stopped_participations),
    ]
