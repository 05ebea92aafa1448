import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0020_estimates'),
        ('norms', '0012_estimates'),
    ]

    operations = [
        migrations.CreateModel(
            name='ChosenRoute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(max_length=30)),
                ('size', models.PositiveSmallIntegerField()),
                ('words', models.PositiveIntegerField()),
                ('concept_ids', models.JSONField(default=list)),
                ('awaits_round', models.BooleanField(default=False)),
                ('chosen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='norms.project')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.study')),
            ],
        ),
    ]
