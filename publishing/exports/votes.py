"""Every vote, under pseudonyms."""

from collections.abc import Iterator
from typing import Any

from annotation.rule import VoteStatus
from modelling.suggestions.sources import source_names
from norms.formats.writers.table import Column, Row, Table, truth
from norms.models import Project
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE, RULING
from publishing.exports.options import ExportOptions, Withheld, selected_votes
from publishing.exports.pairs import BATCH

PICTURE = Column("picture", "string", "The picture that was shown, by the name that it was uploaded under.")
PICTURE_SHA256 = Column("picture_sha256", "string", "The checksum of that picture as it was shown, re-encoded.")
KEPT_FEATURE = Column("kept_feature", "string", "The feature’s label in the norms: after any merge.")
DESIGN_VERSION = Column("design_version", "integer", "The design that the rater answered under. Empty if not recorded.")
_COLUMNS = [
    CONCEPT,
    FEATURE._replace(description="The feature’s label, as it was asked: before any merge."),
    Column("rater", "string", "A pseudonym, which stays the same within the project."),
    Column("answer", "string", "yes, no, unsure, all, most, some or none; or undo, which takes back an answer."),
    Column("counted", "boolean", "Whether it counts towards its pair’s verdict. If not, `status` says why."),
    Column("current", "boolean", "False once the rater has changed or undone the answer."),
    Column("rater_excluded", "boolean", "Whether a researcher has excluded the rater."),
    Column("rater_kind", "string", "member (of the project) or participant (through a study link)."),
    Column("wording", "string", "The statement that the rater saw."),
    Column("milliseconds", "integer", "How long the answer took."),
    Column("answered_at", "datetime", "When it was stored, in UTC."),
    Column(
        "reason",
        "string",
        "Why the pair was asked: likely, unlikely (a low score), new (a suggested feature that the norms lacked), "
        "suggested (sent straight to verification), rare (listed by few), block (a cell of a matrix that "
        "a model completes), write-in or check.",
    ),
    Column("expected", "boolean", "The right answer to a check question."),
    RULING,
    Column("round", "integer", "The round that asked about the pair."),
    Column("run", "integer", "The training run that proposed it."),
    Column("model_score", "number", "That run’s score for the pair: a prediction, not a probability."),
    Column("status", "string", f"Why it counts or does not: {', '.join(VoteStatus.values)}."),
    KEPT_FEATURE,
    Column("answers_needed", "integer", "The answers that the pair needs for a verdict."),
    Column("answers_at_most", "integer", "The most answers that count for the pair."),
    DESIGN_VERSION,
    Column("scores_shown", "boolean", "Whether that design showed the model’s scores. Empty if not recorded."),
    Column("suggested_by", "string", "The sources that suggested the pair, with semicolons between."),
    PICTURE,
    PICTURE_SHA256,
    Column("answers_agreeing", "integer", "The fewest answers that must agree for a verdict."),
]
_FIELDS = [
    *("picture__uploaded_name", "picture__sha256"),
    *("answer", "current", "status", "wording", "milliseconds", "at", "design__version", "design__show_scores"),
    *("rater__pseudonym", "rater__excluded", "rater__study"),
    *("proposal__concept__label", "proposal__feature__label", "proposal__feature__merged_into__label"),
    *("proposal__reason", "proposal__expected", "proposal__ruling", "proposal__score"),
    *("proposal__round__number", "proposal__round__run__number"),
    *("proposal__answers_needed", "proposal__answers_at_most", "proposal__answers_agreeing", "proposal__suggested_by"),
]


def vote_table(project: Project, options: ExportOptions) -> Table:
    return Table(_COLUMNS, _rows(project, options))


def _rows(project: Project, options: ExportOptions) -> Iterator[Row]:
    votes: Any = selected_votes(project, options).order_by("pk").values_list(*_FIELDS, named=True)
    names, withheld = source_names(project), Withheld(project, options).suggesters
    for vote in votes.iterator(BATCH):
        yield [
            vote.proposal__concept__label,
            vote.proposal__feature__label,
            vote.rater__pseudonym,
            vote.answer,
            truth(vote.status == VoteStatus.COUNTED),
            truth(vote.current),
            truth(vote.rater__excluded),
            "participant" if vote.rater__study else "member",
            vote.wording,
            vote.milliseconds,
            f"{vote.at:%Y-%m-%dT%H:%M:%SZ}",
            vote.proposal__reason,
            truth(vote.proposal__expected),
            truth(vote.proposal__ruling),
            vote.proposal__round__number,
            vote.proposal__round__run__number,
            vote.proposal__score,
            vote.status,
            vote.proposal__feature__merged_into__label or vote.proposal__feature__label,
            vote.proposal__answers_needed,
            vote.proposal__answers_at_most,
            vote.design__version,
            truth(vote.design__show_scores),
            "; ".join(names[key] for key in vote.proposal__suggested_by.split() if key not in withheld),
            vote.picture__uploaded_name,
            vote.picture__sha256,
            vote.proposal__answers_agreeing,
        ]
