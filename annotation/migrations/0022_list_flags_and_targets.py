import django.core.validators
from django.db import migrations, models
from django.db.models.functions import Coalesce, Least, Length, Trim

from norms.migrations._operations import ChangeModels, ChangeRows


def sum_up_answers(apps, schema_editor):
    """Give each stored list its length, and the time of its lines. Stored designs keep every new option off."""
    answers = apps.get_model("annotation", "RawAnswer").objects.filter(feature_list=models.OuterRef("pk"))

    def total(value):
        return models.Subquery(answers.values("feature_list").annotate(total=models.Sum(value)).values("total"))

    lists = apps.get_model("annotation", "FeatureList").objects
    lists.update(characters=Coalesce(total(Length(Trim("text"))), 0))
    timed = lists.filter(models.Exists(answers.filter(milliseconds__gt=0)))
    timed.update(milliseconds=Least(total("milliseconds"), 86_400_000))


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0021_chosen_route'),
    ]

    operations = [
        ChangeModels([
            migrations.AddField(
                model_name='design',
                name='counts_typing',
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name='design',
                name='fewest_phrases',
                field=models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(20)]),
            ),
            migrations.AddField(
                model_name='design',
                name='instructs_by_kind',
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name='design',
                name='offers_starters',
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='better_word',
                field=models.TextField(blank=True),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='characters',
                field=models.PositiveIntegerField(default=0),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='fits_word',
                field=models.BooleanField(default=True),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='left_out',
                field=models.CharField(blank=True, choices=[('too fast', 'too fast'), ('not typed', 'not typed'), ('looked up', 'looked up'), ('another word', 'about another word or sense'), ('nonsense', 'nonsense'), ('repeated', 'repeated'), ('other', 'another reason')], max_length=15),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='milliseconds',
                field=models.PositiveIntegerField(null=True),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='tab_leaves',
                field=models.PositiveSmallIntegerField(null=True),
            ),
            migrations.AddField(
                model_name='featurelist',
                name='untyped_answers',
                field=models.PositiveSmallIntegerField(null=True),
            ),
            migrations.AddField(
                model_name='listingword',
                name='coded_lists',
                field=models.PositiveIntegerField(default=0),
            ),
            migrations.AddField(
                model_name='listingword',
                name='listings',
                field=models.PositiveIntegerField(default=0),
            ),
            migrations.AddField(
                model_name='listingword',
                name='repeats',
                field=models.PositiveIntegerField(default=0),
            ),
            migrations.AddField(
                model_name='offlinescreen',
                name='kind',
                field=models.CharField(blank=True, max_length=15),
            ),
            migrations.AddField(
                model_name='study',
                name='target_precision',
                field=models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0.5), django.core.validators.MaxValueValidator(1)]),
            ),
        ]),
        ChangeRows(sum_up_answers),
    ]
