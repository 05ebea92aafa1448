from django.db import models

from annotation.models import Assignment
from norms.models import Concept


class Cue(models.Model):
    concept = models.OneToOneField(Concept, models.CASCADE, related_name="+")
    people = models.PositiveIntegerField()

    def __str__(self):
        return str(self.concept)


class Association(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE)
    text = models.TextField()

    def __str__(self):
        return self.text
