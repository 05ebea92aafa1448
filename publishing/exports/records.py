"""Tables of what was done to the data: the merges of features, and the designs and pictures that people saw."""

from django.db.models import Q, QuerySet

from annotation.models import Assignment, Design, FeatureList, Picture
from norms.consistency import by_code_point
from norms.formats.writers.table import Column, Table, truth
from norms.models import Feature, Project
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE, WORDING
from publishing.exports.options import ExportOptions, Withheld, selected_pairs, selected_votes
from publishing.exports.votes import DESIGN_VERSION, KEPT_FEATURE, PICTURE, PICTURE_SHA256

_MERGE_COLUMNS = [
    FEATURE._replace(description="The label of the feature that was merged into another."),
    WORDING,
    KEPT_FEATURE,
    Column("kept_wording", "string", "The kept feature in plain words."),
]
_DESIGN_COLUMNS = {
    "version": DESIGN_VERSION._replace(description="The version, as votes.csv names it."),
    "scale": Column("scale", "string", "yes-no, or quantifiers (all, most, some, none). Both offer unsure."),
    "show_scores": Column("scores_shown", "boolean", "Whether raters saw the model’s confidence and reasons."),
    "shuffle": Column("shuffled", "boolean", "Whether words and questions came in random order."),
    "answers_needed": Column("answers_needed", "integer", "The answers that a pair needed."),
    "answers_at_most": Column("answers_at_most", "integer", "The most that were asked for where raters disagreed."),
    "check_every": Column("check_every", "integer", "One screen in this many was for check questions; 0 for none."),
    "wording": Column("wording", "string", "The pattern of each statement."),
    "instructions": Column("instructions", "string", "The instructions to raters."),
    "language": Column("language", "string", "The language of the pages, as a BCP 47 tag."),
    "stimulus": Column("stimulus", "string", "word, picture or both."),
    "show_definitions": Column("definitions_shown", "boolean", "Whether a word came with its definition."),
}
_PICTURE_COLUMNS = {
    "concept__label": CONCEPT,
    "uploaded_name": PICTURE,
    "sha256": PICTURE_SHA256,
    "credit": Column("credit", "string", "Who made it."),
    "licence": Column("licence", "string", "The terms under which it may be used."),
}


def selected_merges(project: Project, options: ExportOptions) -> QuerySet[Feature]:
    merged = project.features.merged()
    if Withheld(project, options).has_norms:
        in_use = selected_pairs(project, options).values("feature")
        return merged.filter(merged_into__in=in_use)
    return merged


def merge_table(project: Project, options: ExportOptions) -> Table:
    merged = selected_merges(project, options).order_by(by_code_point("key"))
    rows = merged.values_list("label", "wording", "merged_into__label", "merged_into__wording")
    return Table(_MERGE_COLUMNS, map(list, rows))


def used_designs(project: Project, options: ExportOptions) -> QuerySet[Design]:
    return project.designs.filter(pk__in=selected_votes(project, options).values("design")).order_by("version")


def design_table(project: Project, options: ExportOptions) -> Table:
    rows = used_designs(project, options).values_list(*_DESIGN_COLUMNS)
    cells = ([truth(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows)
    return Table(list(_DESIGN_COLUMNS.values()), cells)


def shown_pictures(project: Project, options: ExportOptions) -> QuerySet[Picture]:
    pictures = project.pictures.filter(concept__withdrawn=False)
    votes, lists = selected_votes(project, options), FeatureList.objects.filter(concept__project=project)
    assigned = Assignment.objects.filter(feature_list__in=lists)
    voted_on, listed = (rows.filter(picture__isnull=False).values("picture") for rows in (votes, assigned))
    return pictures.filter(Q(pk__in=voted_on) | Q(pk__in=listed))


def picture_table(project: Project, options: ExportOptions) -> Table:
    pictures = shown_pictures(project, options).order_by(by_code_point("concept__key"), "pk")
    return Table(list(_PICTURE_COLUMNS.values()), map(list, pictures.values_list(*_PICTURE_COLUMNS)))
