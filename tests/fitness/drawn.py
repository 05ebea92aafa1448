"""A calibration sample of chosen concepts, and what was collected for it."""

from unittest import mock

from norms.sets.calibration import collected_pairs
from publishing.fitness.calibration import draw_sample


def draw(project, *labels, listers=0):
    ids = list(project.concepts.filter(label__in=labels).values_list("pk", flat=True))
    with mock.patch("random.Random.sample", return_value=ids):
        return draw_sample(project=project, size=len(ids), listers=listers, by=None)


def collected(project, origin):
    labels = dict(project.features.values_list("pk", "wording"))
    pairs = collected_pairs(project.concepts.all())
    return {labels[pair.feature]: pair.frequency or pair.is_true for pair in pairs if pair.origin == origin}
