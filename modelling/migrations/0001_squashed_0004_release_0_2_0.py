"""The tables of release 0.2.0, for an empty database. One of 0.1.0 takes the steps that this replaces."""

import django.db.models.deletion
import django.utils.timezone
import modelling.models.runs
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import CreateModels


class Migration(migrations.Migration):

    replaces = [
        ('modelling', '0001_initial'),
        ('modelling', '0002_held_out_checks_and_encoder_revisions'),
        ('modelling', '0003_vector_download'),
        ('modelling', '0004_suggestions'),
    ]

    initial = True

    dependencies = [
        ('norms', '0001_squashed_0009_release_0_2_0'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        CreateModels(
            operations=[migrations.CreateModel(
                name='Encoding',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('space', models.CharField(max_length=1000)),
                    ('text_sha256', models.CharField(max_length=64)),
                    ('vector', models.BinaryField()),
                    ('revision', models.CharField(blank=True, max_length=64)),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('space', 'revision', 'text_sha256'), name='text_encoded_once')],
                },
            ), migrations.CreateModel(
                name='LanguageModel',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('address', models.CharField(blank=True, max_length=500)),
                    ('model', models.CharField(blank=True, max_length=255)),
                    ('max_tokens', models.PositiveIntegerField(default=200)),
                    ('timeout', models.PositiveSmallIntegerField(default=120)),
                    ('at_once', models.PositiveSmallIntegerField(default=1)),
                ],
            ), migrations.CreateModel(
                name='ProjectSpace',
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
                    ('kind', models.CharField(choices=[('named', 'Named'), ('path', 'Path'), ('file', 'File'), ('corpus', 'Corpus')], default='named', max_length=10)),
                    ('name', models.CharField(db_index=True, max_length=1000)),
                    ('title', models.CharField(max_length=300)),
                    ('source', models.CharField(blank=True, max_length=1000)),
                    ('upload', models.FileField(blank=True, max_length=200, upload_to='')),
                    ('sha256', models.CharField(blank=True, max_length=64)),
                    ('settings', models.JSONField(default=dict)),
                    ('folder', models.CharField(blank=True, max_length=200)),
                    ('asked_from_cache', models.CharField(blank=True, max_length=50)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
                options={
                    'ordering': ['id'],
                    'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='space_once')],
                },
            ), migrations.CreateModel(
                name='Run',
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
                    ('number', models.PositiveIntegerField()),
                    ('model', models.CharField(max_length=50)),
                    ('settings', models.JSONField(default=dict)),
                    ('space', models.CharField(max_length=1000)),
                    ('snapshot_hash', models.CharField(blank=True, max_length=64)),
                    ('losses', models.JSONField(default=list)),
                    ('metrics', models.JSONField(default=dict)),
                    ('weights', models.FileField(blank=True, upload_to='models')),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('previous', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='modelling.run')),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                    ('confidence_sample', models.JSONField(default=list)),
                ],
                options={
                    'ordering': ['-number'],
                    'constraints': [models.UniqueConstraint(fields=('project', 'number'), name='run_number_once'), models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('project',), name='one_active_run')],
                },
            ), migrations.CreateModel(
                name='Calculation',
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
                    ('kind', models.CharField(choices=[('word vectors', 'Word Vectors'), ('concept vectors', 'Concept Vectors'), ('scores', 'Scores'), ('map', 'Map')], max_length=20)),
                    ('key', models.CharField(max_length=64)),
                    ('inputs', models.JSONField()),
                    ('result', models.BinaryField(default=bytes)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                    ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='modelling.run')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('run', 'key'), name='calculation_once')],
                },
            ), migrations.CreateModel(
                name='HeldOutCheck',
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
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                    ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='held_out_check', to='modelling.run')),
                ],
            ), migrations.CreateModel(
                name='Setup',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('model', models.CharField(default=modelling.models.runs.default_model, max_length=50)),
                    ('settings', models.JSONField(default=dict)),
                    ('space', models.CharField(default='en_core_web_lg', max_length=1000)),
                    ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.project')),
                    ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='modelling.run')),
                    ('new_percent', models.PositiveSmallIntegerField(default=25)),
                ],
            ), migrations.CreateModel(
                name='Simulation',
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
                    ('model_names', models.JSONField(default=list)),
                    ('settings', models.JSONField(default=dict)),
                    ('space', models.CharField(max_length=1000)),
                    ('plan', models.JSONField(default=dict)),
                    ('outcomes', models.JSONField(default=list)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
                options={
                    'ordering': ['-id'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('project',), name='one_simulation')],
                },
            ), migrations.CreateModel(
                name='SpaceComparison',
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
                    ('spaces', models.JSONField()),
                    ('english', models.BooleanField(default=True)),
                    ('own_tests', models.JSONField(default=dict)),
                    ('report', models.JSONField(default=dict)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
                options={
                    'ordering': ['-id'],
                },
            ), migrations.CreateModel(
                name='SuggestionSource',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('kind', models.CharField(choices=[('file', 'File'), ('project', 'Another project'), ('language model', 'Language model'), ('by hand', 'Researchers')], max_length=20)),
                    ('name', models.CharField(max_length=255)),
                    ('files', models.JSONField(default=list)),
                    ('citations', models.JSONField(default=list)),
                    ('terms', models.JSONField(default=list)),
                    ('removed', models.BooleanField(default=False)),
                    ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestion_sources', to='norms.project')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('project', 'kind', 'name'), name='suggestion_source_once')],
                },
            ), migrations.CreateModel(
                name='Reply',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('subject', models.CharField(max_length=64)),
                    ('word', models.TextField()),
                    ('sample', models.PositiveIntegerField()),
                    ('model', models.CharField(max_length=255)),
                    ('prompt', models.JSONField()),
                    ('text', models.TextField(blank=True)),
                    ('outcome', models.CharField(choices=[('complete', 'Complete'), ('cut off', 'Cut Off'), ('empty', 'Empty'), ('refused', 'Refused')], max_length=10)),
                    ('tokens', models.PositiveBigIntegerField(default=0)),
                    ('at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='modelling.suggestionsource')),
                ],
                options={
                    'verbose_name_plural': 'replies',
                    'indexes': [models.Index(fields=['source', 'subject', 'sample'], name='replies_by_subject')],
                },
            ), migrations.CreateModel(
                name='Suggestion',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('sample', models.PositiveIntegerField(default=1)),
                    ('phrase', models.CharField(max_length=300)),
                    ('concept', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='norms.concept')),
                    ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='modelling.suggestionsource')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('source', 'concept', 'sample', 'phrase'), name='suggestion_once')],
                },
            ), migrations.CreateModel(
                name='SuggestionJob',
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
                    ('samples', models.PositiveSmallIntegerField()),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                    ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='modelling.suggestionsource')),
                ],
                options={
                    'ordering': ['-id'],
                    'constraints': [models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('project',), name='one_active_suggestion_job')],
                },
            ), migrations.CreateModel(
                name='VectorDownload',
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
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ],
            )],
        ),
    ]
