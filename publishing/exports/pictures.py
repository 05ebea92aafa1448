"""The pictures that answers were given to."""

from django.db.models import Q, QuerySet

from annotation.models import Assignment, FeatureList, Picture
from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Table
from norms.models import Project
from norms.stimuli.concepts import CONCEPT
from publishing.exports.options import ExportOptions, selected_votes

PICTURE = Column("picture", "string", "The picture that was shown, by the name that it was uploaded under.")
PICTURE_SHA256 = Column("picture_sha256", "string", "The checksum of that picture as it was shown, re-encoded.")
_COLUMNS = {
    "concept__label": CONCEPT,
    "uploaded_name": PICTURE,
    "sha256": PICTURE_SHA256,
    "credit": Column("credit", "string", "Who made it."),
    "licence": Column("licence", "string", "The terms under which it may be used."),
}


def shown_pictures(project: Project, options: ExportOptions) -> QuerySet[Picture]:
    pictures = project.pictures.filter(concept__withdrawn=False)
    votes, lists = selected_votes(project, options), FeatureList.objects.filter(concept__project=project)
    assigned = Assignment.objects.filter(feature_list__in=lists)
    voted_on, listed = (rows.filter(picture__isnull=False).values("picture") for rows in (votes, assigned))
    return pictures.filter(Q(pk__in=voted_on) | Q(pk__in=listed))


def picture_table(project: Project, options: ExportOptions) -> Table:
    pictures = shown_pictures(project, options).order_by(by_code_point("concept__key"), "pk")
    return Table(list(_COLUMNS.values()), map(list, pictures.values_list(*_COLUMNS)))
