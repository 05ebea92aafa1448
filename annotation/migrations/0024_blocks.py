import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from norms.migrations._operations import ChangeModels


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0023_language_model_coder'),
        ('modelling', '0006_terms'),
        ('norms', '0012_estimates'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        ChangeModels([
            migrations.CreateModel(
                name='AuditedCell',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('chance', models.FloatField()),
                    ('verdict', models.BooleanField(null=True)),
                ],
            ),
            migrations.CreateModel(
                name='Block',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=60)),
                    ('state', models.CharField(choices=[('draft', 'not started'), ('asking', 'asking'), ('paused', 'paused'), ('closed', 'closed')], default='draft', max_length=10)),
                    ('ending', models.CharField(blank=True, choices=[('target', 'the audit showed that the target was reached'), ('budget', 'the budget was used up'), ('no gain', 'more answers would have changed too few verdicts'), ('exhausted', 'no cell was left to ask about'), ('by hand', 'a researcher decided so')], max_length=10)),
                    ('feature_choice', models.JSONField(default=dict)),
                    ('budget', models.PositiveIntegerField(default=0)),
                    ('target', models.PositiveSmallIntegerField(null=True)),
                    ('stops_early', models.BooleanField(default=True)),
                    ('answers_each', models.PositiveSmallIntegerField(default=1)),
                    ('language_model', models.CharField(blank=True, max_length=255)),
                    ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ],
                options={
                    'ordering': ['id'],
                },
            ),
            migrations.CreateModel(
                name='BlockFeature',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('position', models.PositiveIntegerField()),
                ],
            ),
            migrations.CreateModel(
                name='BlockFill',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('arrays', models.BinaryField()),
                    ('method', models.JSONField(default=dict)),
                    ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ],
            ),
            migrations.CreateModel(
                name='BlockJudging',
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
                ],
            ),
            migrations.CreateModel(
                name='BlockRound',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('is_closing', models.BooleanField(default=False)),
                    ('size', models.PositiveIntegerField()),
                    ('reserve', models.PositiveIntegerField(default=0)),
                    ('last_vote', models.BigIntegerField(default=0)),
                    ('expected_changes', models.FloatField(null=True)),
                    ('answers', models.PositiveIntegerField()),
                    ('known_true', models.PositiveIntegerField()),
                    ('filled_true', models.PositiveIntegerField()),
                    ('filled_false', models.PositiveIntegerField()),
                    ('expected_errors', models.FloatField()),
                    ('population', models.BinaryField(default=bytes)),
                ],
                options={
                    'ordering': ['id'],
                },
            ),
            migrations.CreateModel(
                name='BlockUpdate',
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
                ],
            ),
            migrations.CreateModel(
                name='BlockWord',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ],
            ),
            migrations.CreateModel(
                name='PlannedScreen',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('by_feature', models.BooleanField()),
                ],
            ),
            migrations.AddField(
                model_name='offlinescreen',
                name='feature',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.feature'),
            ),
            migrations.AlterField(
                model_name='audit',
                name='kind',
                field=models.CharField(choices=[('machine', 'Machine'), ('second coder', 'Second Coder'), ('block', 'Block')], max_length=15),
            ),
            migrations.AlterField(
                model_name='offlinescreen',
                name='concept',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='offline_screens', to='norms.concept'),
            ),
            migrations.AlterField(
                model_name='proposal',
                name='reason',
                field=models.CharField(choices=[('likely', 'Proposed by the model'), ('unlikely', 'A low-scoring pair'), ('new', 'A suggested new feature'), ('suggested', 'Sent straight to verification'), ('write-in', 'Written in'), ('rare', 'Listed by too few people'), ('block', 'A cell of a block'), ('check', 'A check question')], default='likely', max_length=10),
            ),
            migrations.AddConstraint(
                model_name='offlinescreen',
                constraint=models.CheckConstraint(condition=models.Q(('concept', None), ('feature', None), _connector='XOR'), name='word_or_feature'),
            ),
            migrations.AddField(
                model_name='auditedcell',
                name='audit',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cells', to='annotation.audit'),
            ),
            migrations.AddField(
                model_name='auditedcell',
                name='proposal',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audited_cells', to='annotation.proposal'),
            ),
            migrations.AddField(
                model_name='block',
                name='created_by',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
            ),
            migrations.AddField(
                model_name='block',
                name='project',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='norms.project'),
            ),
            migrations.AddField(
                model_name='block',
                name='run',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='modelling.run'),
            ),
            migrations.AddField(
                model_name='blockfeature',
                name='block',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='features', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockfeature',
                name='feature',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.feature'),
            ),
            migrations.AddField(
                model_name='blockfill',
                name='block',
                field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockjudging',
                name='block',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judgings', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockjudging',
                name='created_by',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
            ),
            migrations.AddField(
                model_name='blockjudging',
                name='project',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project'),
            ),
            migrations.AddField(
                model_name='blockround',
                name='audit',
                field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='block_round', to='annotation.audit'),
            ),
            migrations.AddField(
                model_name='blockround',
                name='block',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockupdate',
                name='block',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='updates', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockupdate',
                name='created_by',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
            ),
            migrations.AddField(
                model_name='blockupdate',
                name='project',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='norms.project'),
            ),
            migrations.AddField(
                model_name='blockword',
                name='block',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='words', to='annotation.block'),
            ),
            migrations.AddField(
                model_name='blockword',
                name='concept',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='block_words', to='norms.concept'),
            ),
            migrations.AddField(
                model_name='blockword',
                name='match',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.wordmatch'),
            ),
            migrations.AddField(
                model_name='plannedscreen',
                name='round',
                field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='screens', to='annotation.blockround'),
            ),
            migrations.AddField(
                model_name='proposal',
                name='screen',
                field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='proposals', to='annotation.plannedscreen'),
            ),
            migrations.AddIndex(
                model_name='proposal',
                index=models.Index(condition=models.Q(('screen__isnull', False)), fields=['screen'], name='proposals_by_screen'),
            ),
            migrations.AddConstraint(
                model_name='block',
                constraint=models.UniqueConstraint(models.F('project'), django.db.models.functions.text.Lower('name'), name='block_name_once'),
            ),
            migrations.AddConstraint(
                model_name='blockjudging',
                constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('block',), name='one_block_judging'),
            ),
            migrations.AddConstraint(
                model_name='blockround',
                constraint=models.UniqueConstraint(condition=models.Q(('is_closing', True)), fields=('block',), name='one_closing_round'),
            ),
            migrations.AddConstraint(
                model_name='blockupdate',
                constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['queued', 'running'])), fields=('block',), name='one_block_update'),
            ),
            migrations.AddConstraint(
                model_name='blockword',
                constraint=models.CheckConstraint(condition=models.Q(('concept', None), ('match', None), _connector='XOR'), name='concept_or_match'),
            ),
        ]),
    ]
