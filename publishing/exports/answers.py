"""From what people listed to the features that it was coded as, under pseudonyms."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation.coding.samples.free_text import published_answers, unread_answers
from annotation.models import AnswerReview, Code, Coder, FeatureList, PublishedCode, RawAnswer
from annotation.tasks.listing.flags import FLAGS, flagged, flags_of
from norms.consistency import by_code_point
from norms.formats.answers import TypingCounts
from norms.formats.report import counted
from norms.formats.writers.table import Column, Row, Table, truth
from norms.labels import public_name
from norms.models import Entry, Project
from norms.models.entries import FROM_A_SAMPLE
from norms.stimuli.concepts import CONCEPT
from publishing.exports.options import ExportOptions, Withheld
from publishing.exports.votes import PICTURE, PICTURE_SHA256

_COLUMNS = [
    CONCEPT,
    Column("participant", "string", "A pseudonym, as in the votes; or the list’s number, if its file named nobody."),
    Column("position", "integer", "The answer’s place in its list, from 1."),
    Column("answer", "string", "As it was typed. An answer that names several features has a row for each."),
    Column(
        "part", "string", "The part of the answer that this row codes, without hedges and with its spelling mended."
    ),
    Column("feature", "string", "The feature’s label, after any merge. Empty if the part is discarded or not coded."),
    Column("in_norms", "boolean", "Whether the published sample lists this concept and feature in the norms."),
    Column("chosen_by", "string", "model or person. Empty if the answer is not coded yet."),
    Column("confirmed", "boolean", "Whether a person confirmed this code for this text and concept."),
    Column("coder", "string", "A pseudonym for the person who confirmed this very row."),
    Column("counted", "boolean", "False if a researcher has excluded the participant or left the list out."),
    Column("withheld", "boolean", "Whether the text is kept out of releases, since it may name a person."),
    Column("milliseconds", "integer", "The time spent typing the answer."),
    Column("pasted", "boolean", "Whether it was pasted."),
    Column("listed_at", "datetime", "When the list was stored, in UTC. Empty for an imported one."),
    Column("listing_design_version", "integer", "The design that the person listed under."),
    Column("source", "string", "The file that the list was imported from. Empty for one collected here."),
    Column("shown_as", "string", "The heading that the person saw. Empty for an imported list."),
    PICTURE,
    PICTURE_SHA256,
    Column("proposed_by", "string", "The machine that proposed the code: built-in, or a language model by its name."),
    Column("list_milliseconds", "integer", "The time spent on the whole list. Empty where it was not timed."),
    Column("untyped_answers", "integer", "How many of the list’s answers came from elsewhere. Empty if not counted."),
    Column("tab_leaves", "integer", "How often the person left the tab during the list. Empty if not counted."),
    Column("flags", "string", f"The list’s flags, of: {', '.join(flag.label for flag in FLAGS.values())}."),
    Column("left_out", "string", "Why a researcher left this one list out. Empty if nobody did."),
]
_ANSWER_FIELDS = [
    *("pk", "position", "text", "milliseconds", "pasted", "review__state"),
    *(
        "feature_list",
        "feature_list__given_at",
        "feature_list__assignment__design__version",
        "feature_list__source__name",
    ),
    *("feature_list__rater__pseudonym", "feature_list__rater__excluded", "feature_list__left_out"),
    *(
        "feature_list__assignment__heading",
        "feature_list__assignment__picture__uploaded_name",
        "feature_list__assignment__picture__sha256",
    ),
]
_CODE_FIELDS = [
    *("answer", "text", "feature__label", "feature__merged_into__label"),
    *("chosen_by_model", "is_confirmed", "confirmed_by", "coder__kind", "coder__name"),
]


class _Coded(NamedTuple):
    part: str = ""
    feature: str = ""
    chosen_by: str = ""
    confirmed: bool = False
    coder: int | None = None
    proposed_by: str = ""


def selected_lists(project: Project, options: ExportOptions) -> QuerySet[FeatureList]:
    lists = FeatureList.objects.filter(concept__project=project, concept__withdrawn=False)
    return lists.exclude(source__in=Withheld(project, options).files)


def released_answers(project: Project, options: ExportOptions) -> QuerySet[RawAnswer]:
    """Return the answers that a release holds: none, for as long as any awaits an admin's reading."""
    answers = published_answers(project).filter(feature_list__in=selected_lists(project, options))
    return answers.none() if unread_answers(project).exists() else answers


def unread_notice(project: Project) -> str:
    if not (count := unread_answers(project).count()):
        return ""
    return (
        f"The table from raw answer to feature is left out, since no admin has read {counted(count, 'answer')} "
        "that may name a person. Read them under Coding → Sample, or with `normsmith free-text`, and release again."
    )


def answer_table(project: Project, options: ExportOptions) -> Table:
    """Return every answer, with its codes as they are now."""
    return Table(_COLUMNS, _rows(project, options, for_release=False))


def released_answer_table(project: Project, options: ExportOptions) -> Table:
    """Return the answers behind the sample, with their codes as they were published."""
    return Table(_COLUMNS, _rows(project, options, for_release=True))


def _rows(project: Project, options: ExportOptions, *, for_release: bool) -> Iterator[Row]:
    lists = selected_lists(project, options)
    concepts = project.concepts.filter(pk__in=lists.values("concept")).order_by(by_code_point("key"))
    coders: dict[int, str] = {}
    for concept, label in list(concepts.values_list("pk", "label")):
        codes = _codes(concept, for_release)
        entries = Entry.objects.filter(FROM_A_SAMPLE, concept=concept)
        listed = set(entries.values_list("feature__label", flat=True))
        answers = RawAnswer.objects.filter(feature_list__in=lists.filter(concept=concept))
        rows: Any = answers.order_by("feature_list", "position").values_list(*_ANSWER_FIELDS, named=True)
        of_list = _list_cells(lists.filter(concept=concept))
        for answer in rows:
            if for_release and not (_counts(answer) and answer.pk in codes):
                continue
            for code in codes.get(answer.pk, [_Coded()]):
                coder = coders.setdefault(code.coder, f"coder-{len(coders) + 1}") if code.coder else ""
                cells = _cells(answer, code, coder, in_norms=code.feature in listed, for_release=for_release)
                yield [label, *cells, *of_list[answer.feature_list]]


def _counts(answer: Any) -> bool:
    return not (answer.feature_list__rater__excluded or answer.feature_list__left_out)


def _list_cells(lists: QuerySet[FeatureList]) -> dict[int, Row]:
    rows = flagged(lists).values_list("pk", *TypingCounts._fields, "left_out", *FLAGS, named=True)
    return {row.pk: [*row[1:4], "; ".join(flag.label for flag in flags_of(row)), row.left_out] for row in rows}


def _codes(concept: int, as_published: bool) -> dict[int, list[_Coded]]:
    """Return the codes by answer, with the main feature first."""
    codes = PublishedCode.objects.all() if as_published else Code.objects.with_confirmation()
    found = defaultdict(list)
    rows = codes.filter(concept=concept, answer__isnull=False).order_by("pk").values_list(*_CODE_FIELDS)
    for answer, text, label, kept_label, by_model, confirmed, coder, kind, name in rows:
        chosen_by = "model" if by_model else "person" if confirmed else ""
        proposed_by = f"{kind} {public_name(name)}" if kind == Coder.Kind.LANGUAGE_MODEL else kind or ""
        found[answer].append(_Coded(text, kept_label or label or "", chosen_by, confirmed, coder, proposed_by))
    return found


def _cells(answer: Any, code: _Coded, coder: str, *, in_norms: bool, for_release: bool) -> Row:
    withheld = answer.review__state in AnswerReview.HELD_BACK
    texts = [answer.text, code.part, code.feature]
    if withheld and for_release:
        # A feature that is not in the norms may be worded as this very answer was.
        texts = ["", "", code.feature if in_norms else ""]
    given_at = answer.feature_list__given_at
    return [
        answer.feature_list__rater__pseudonym or f"list-{answer.feature_list}",
        answer.position,
        *texts,
        truth(in_norms),
        code.chosen_by,
        truth(code.confirmed),
        coder,
        truth(_counts(answer)),
        truth(withheld),
        answer.milliseconds,
        truth(answer.pasted),
        given_at and f"{given_at:%Y-%m-%dT%H:%M:%SZ}",
        answer.feature_list__assignment__design__version,
        answer.feature_list__source__name,
        answer.feature_list__assignment__heading,
        answer.feature_list__assignment__picture__uploaded_name,
        answer.feature_list__assignment__picture__sha256,
        code.proposed_by,
    ]
