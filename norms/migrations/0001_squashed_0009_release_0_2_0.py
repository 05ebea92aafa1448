"""The tables of release 0.2.0, for an empty database. One of 0.1.0 takes the steps that this replaces."""

import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import norms.models.imports
import norms.models.projects
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import CreateModels


class Migration(migrations.Migration):

    replaces = [
        ('norms', '0001_initial'),
        ('norms', '0002_own_citation'),
        ('norms', '0003_feature_origin'),
        ('norms', '0004_invitation_makers'),
        ('norms', '0005_word_match_effect'),
        ('norms', '0006_upload_kinds'),
        ('norms', '0007_samples_as_sources'),
        ('norms', '0008_word_variables'),
        ('norms', '0009_calibration_sample'),
    ]

    initial = True

    dependencies = [
        # Django's own migrations are far quicker before there are other models to render.
        ('auth', '0012_alter_user_first_name_max_length'),
        ('contenttypes', '0002_remove_content_type_name'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        CreateModels(
            operations=[migrations.CreateModel(
                name='Project',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=100)),
                    ('slug', models.SlugField(max_length=110, unique=True)),
                    ('description', models.TextField(blank=True, max_length=5000)),
                    ('citation', models.TextField(blank=True, help_text='How others should cite these norms.', max_length=5000)),
                    ('terms', models.TextField(blank=True, help_text='What others may do with them.', max_length=5000)),
                    ('is_sample', models.BooleanField(default=False)),
                    ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('frequency_language', models.CharField(blank=True, db_default='', default='', max_length=10)),
                ],
                options={
                    'ordering': ['name'],
                    'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('name'), name='project_name_once', violation_error_message='Another project has this name.')],
                },
            ), migrations.CreateModel(
                name='Event',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('text', models.TextField()),
                    ('at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='norms.project')),
                ],
                options={
                    'ordering': ['-id'],
                },
            ), migrations.CreateModel(
                name='Feature',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=300)),
                    ('key', models.TextField()),
                    ('wording', models.TextField(max_length=600)),
                    ('type', models.CharField(blank=True, max_length=300)),
                    ('retired', models.BooleanField(default=False)),
                    ('merged_into', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='duplicates', to='norms.feature')),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='features', to='norms.project')),
                    ('origin', models.CharField(choices=[('imported', 'Imported'), ('listed here', 'Listed Here'), ('written in', 'Written In'), ('suggested', 'Suggested')], default='imported', max_length=15)),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('project', 'key'), name='feature_once'), models.CheckConstraint(condition=models.Q(('merged_into', models.F('id')), _negated=True), name='feature_not_merged_into_itself')],
                },
            ), migrations.CreateModel(
                name='Invitation',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('role', models.PositiveSmallIntegerField(choices=[(1, 'Participant'), (2, 'Researcher'), (3, 'Admin')])),
                    ('token', models.CharField(default=norms.models.projects.new_token, max_length=50, unique=True)),
                    ('uses_left', models.PositiveIntegerField(default=1)),
                    ('expires_at', models.DateTimeField()),
                    ('withdrawn', models.BooleanField(default=False)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='norms.project')),
                    ('closed_to', models.ManyToManyField(related_name='closed_invitations', to=settings.AUTH_USER_MODEL)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ],
            ), migrations.CreateModel(
                name='Membership',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('role', models.PositiveSmallIntegerField(choices=[(1, 'Participant'), (2, 'Researcher'), (3, 'Admin')])),
                    ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='norms.project')),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='member_once')],
                },
            ), migrations.CreateModel(
                name='Source',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=255)),
                    ('sha256', models.CharField(max_length=64)),
                    ('citation', models.TextField(blank=True)),
                    ('terms', models.TextField(blank=True)),
                    ('report', models.JSONField(default=dict)),
                    ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='norms.project')),
                    ('kind', models.CharField(choices=[('file', 'File'), ('sample', 'Sample')], db_default='file', default='file', max_length=10)),
                    ('listers', models.PositiveIntegerField(blank=True, null=True)),
                ],
            ), migrations.CreateModel(
                name='Concept',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=300)),
                    ('key', models.TextField()),
                    ('word', models.CharField(max_length=300)),
                    ('sense', models.CharField(blank=True, max_length=300)),
                    ('definition', models.TextField(blank=True)),
                    ('stand_in', models.CharField(blank=True, max_length=300)),
                    ('added', models.BooleanField(default=False)),
                    ('withdrawn', models.BooleanField(default=False)),
                    ('extra', models.JSONField(blank=True, default=dict)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='concepts', to='norms.project')),
                    ('source', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='concepts', to='norms.source')),
                    ('listers', models.PositiveIntegerField(blank=True, null=True)),
                    ('calibrating', models.BooleanField(db_default=False, default=False)),
                    ('drawn_at', models.DateTimeField(blank=True, null=True)),
                ],
                options={
                    'constraints': [models.UniqueConstraint(fields=('project', 'key'), name='concept_once'), models.CheckConstraint(condition=models.Q(('added', True), ('withdrawn', False), _connector='OR'), name='only_added_words_withdraw')],
                },
            ), migrations.CreateModel(
                name='CalibrationEntry',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('origin', models.CharField(choices=[('listed', 'Listed'), ('verified', 'Verified')], max_length=8)),
                    ('is_true', models.BooleanField(default=True)),
                    ('frequency', models.FloatField(null=True)),
                    ('listers', models.PositiveIntegerField(null=True)),
                    ('concept', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='calibration_entries', to='norms.concept')),
                    ('feature', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.feature')),
                ],
                options={
                    'verbose_name_plural': 'calibration entries',
                    'constraints': [models.UniqueConstraint(fields=('concept', 'feature', 'origin'), name='calibration_entry_once')],
                },
            ), migrations.CreateModel(
                name='Entry',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('origin', models.CharField(choices=[('listed', 'Listed'), ('verified', 'Verified')], max_length=8)),
                    ('is_true', models.BooleanField(default=True)),
                    ('frequency', models.FloatField(null=True)),
                    ('line', models.PositiveIntegerField(null=True)),
                    ('type', models.CharField(blank=True, db_default='', default='', max_length=300)),
                    ('extra', models.JSONField(null=True)),
                    ('yes', models.PositiveIntegerField(null=True)),
                    ('no', models.PositiveIntegerField(null=True)),
                    ('unsure', models.PositiveIntegerField(null=True)),
                    ('round', models.PositiveIntegerField(null=True)),
                    ('concept', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='norms.concept')),
                    ('feature', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='norms.feature')),
                    ('source', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='entries', to='norms.source')),
                ],
                options={
                    'verbose_name_plural': 'entries',
                    'constraints': [models.UniqueConstraint(fields=('concept', 'feature', 'origin'), name='entry_once'), models.CheckConstraint(condition=models.Q(models.Q(('is_true', True), ('origin', 'listed'), ('source__isnull', False)), models.Q(('frequency', None), ('origin', 'verified')), _connector='OR'), name='listed_is_true_and_verified_has_no_frequency')],
                },
            ), migrations.CreateModel(
                name='SetAsideEntry',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('frequency', models.FloatField(null=True)),
                    ('line', models.PositiveIntegerField(null=True)),
                    ('type', models.CharField(blank=True, max_length=300)),
                    ('extra', models.JSONField(null=True)),
                    ('concept', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='set_aside_entries', to='norms.concept')),
                    ('feature', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.feature')),
                    ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='set_aside_entries', to='norms.source')),
                ],
                options={
                    'verbose_name_plural': 'set-aside entries',
                    'constraints': [models.UniqueConstraint(fields=('concept', 'feature'), name='set_aside_entry_once')],
                },
            ), migrations.CreateModel(
                name='Upload',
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
                    ('kind', models.CharField(default='norms', max_length=20)),
                    ('name', models.CharField(max_length=255)),
                    ('file', models.FileField(blank=True, upload_to=norms.models.imports.upload_path)),
                    ('options', models.JSONField(default=dict)),
                    ('feature_map', models.JSONField(default=dict)),
                    ('citation', models.TextField(blank=True)),
                    ('terms', models.TextField(blank=True)),
                    ('made_project', models.BooleanField(default=False)),
                    ('confirmed', models.BooleanField(default=False)),
                    ('report', models.JSONField(default=dict)),
                    ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project')),
                ],
            ), migrations.CreateModel(
                name='VariableRow',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=300)),
                    ('key', models.TextField()),
                    ('line', models.PositiveIntegerField()),
                    ('cells', models.JSONField()),
                    ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='variable_rows', to='norms.source')),
                ],
                options={
                    'indexes': [models.Index(fields=['source', 'key'], name='variable_rows_by_word')],
                },
            ), migrations.CreateModel(
                name='WordMatch',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('label', models.CharField(max_length=300)),
                    ('word', models.CharField(max_length=300)),
                    ('sense', models.CharField(blank=True, max_length=300)),
                    ('definition', models.TextField(blank=True)),
                    ('extra', models.JSONField(default=dict)),
                    ('concept', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.concept')),
                    ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='word_matches', to='norms.project')),
                    ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.source')),
                    ('effect', models.JSONField(null=True)),
                ],
            ), migrations.CreateModel(
                name='Worker',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=300, unique=True)),
                    ('heartbeat', models.DateTimeField()),
                ],
            )],
        ),
    ]
