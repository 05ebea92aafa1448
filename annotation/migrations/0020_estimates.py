import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import ChangeModels


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0019_coding_queue'),
        ('norms', '0012_estimates'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        ChangeModels([
            migrations.AddField(
                model_name='codingsettings',
                name='equate',
                field=models.BooleanField(default=True),
            ),
            migrations.AddField(
                model_name='codingsettings',
                name='rule',
                field=models.CharField(choices=[('estimate', 'Estimate what a full sample would list'), ('count', 'Count these listers only')], default='estimate', max_length=10),
            ),
            migrations.AddField(
                model_name='sample',
                name='equate',
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name='sample',
                name='findings',
                field=models.JSONField(null=True),
            ),
            migrations.AddField(
                model_name='sample',
                name='rule',
                field=models.CharField(choices=[('estimate', 'Estimate what a full sample would list'), ('count', 'Count these listers only')], default='count', max_length=10),
            ),
            migrations.AlterField(
                model_name='sampleword',
                name='threshold',
                field=models.FloatField(default=0),
            ),
            migrations.CreateModel(
                name='SamplePreview',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='queued', max_length=10)),
                    ('stage', models.CharField(blank=True, max_length=200)),
                    ('done', models.BigIntegerField(default=0)),
                    ('total', models.BigIntegerField(default=0)),
                    ('error', models.TextField(blank=True)),
                    ('attempts', models.PositiveSmallIntegerField(default=0)),
                    ('heartbeat', models.DateTimeField(default=django.utils.timezone.now)),
                    ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('finished_at', models.DateTimeField(null=True)),
                    ('choices', models.JSONField()),
                    ('fingerprint', models.CharField(blank=True, max_length=64)),
                    ('figures', models.JSONField(null=True)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
                options={
                    'abstract': False,
                },
            ),
        ]),
    ]
