import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import ChangeModels


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0022_list_flags_and_targets'),
        ('norms', '0012_estimates'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        ChangeModels([
            migrations.CreateModel(
                name='CodingPrompt',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('is_blind', models.BooleanField()),
                    ('fields', models.JSONField()),
                    ('band', models.CharField(max_length=10)),
                    ('subject', models.CharField(max_length=64)),
                    ('is_applied', models.BooleanField(default=False)),
                    ('coder', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='prompts', to='annotation.coder')),
                    ('concept', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='coding_prompts', to='norms.concept')),
                ],
            ),
            migrations.CreateModel(
                name='LanguageModelCoding',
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
                    ('step', models.CharField(choices=[('try', 'Try'), ('count', 'Count'), ('code', 'Code'), ('restore', 'Restore')], max_length=10)),
                    ('address', models.CharField(blank=True, max_length=500)),
                    ('most_requests', models.PositiveIntegerField(default=0)),
                    ('has_prompts', models.BooleanField(default=False)),
                    ('coder', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.coder')),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
                options={
                    'ordering': ['-id'],
                },
            ),
            migrations.CreateModel(
                name='QuotedAnswer',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('answer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.rawanswer')),
                    ('prompt', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='quoted', to='annotation.codingprompt')),
                ],
            ),
            migrations.CreateModel(
                name='CoderTrial',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('results', models.JSONField()),
                    ('at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('is_in_use', models.BooleanField(default=False)),
                    ('used_at', models.DateTimeField(null=True)),
                    ('held_back', models.PositiveIntegerField(default=0)),
                    ('coder', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='trials', to='annotation.coder')),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='coder_trials', to='norms.project')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(condition=models.Q(('is_in_use', True)), fields=('project',), name='one_trial_in_use')],
                },
            ),
            migrations.AddIndex(
                model_name='codingprompt',
                index=models.Index(fields=['coder', 'is_blind', 'concept'], name='prompts_by_coder'),
            ),
            migrations.AddConstraint(
                model_name='languagemodelcoding',
                constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('project',), name='one_language_model_coding'),
            ),
        ]),
    ]
