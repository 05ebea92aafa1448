"""What the model in use has learnt: its predictions and its feature vectors. Neither is ever mixed with the norms."""

import hashlib
from collections.abc import Iterator
from tempfile import TemporaryFile

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Count, Sum

from modelling.models import Run, Setup
from modelling.predictors.selection import choose_questions
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import project_suggestions, suggestions_version
from norms import jobs
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Column, Row, Table, rounded
from norms.formats.writers.vectors import write_vectors
from norms.models import Entry, Project
from norms.progress import Progress, silent
from norms.stimuli.concepts import CONCEPT
from publishing.exports.credits import marked
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions
from publishing.models import PredictionFile, stored

_WORDS_AT_ONCE = 2000
_COLUMNS = [
    CONCEPT,
    FEATURE,
    Column("origin", "string", "Always predicted: no person has listed or verified the pair."),
    Column("rank", "integer", "Its place by score among the concept’s undecided features."),
    Column("score", "number", "The model’s score. It orders features, and is not a probability."),
    Column("chance_listed", "number", "The calibrated chance that people would list it, if the run is calibrated."),
    Column("model", "string", "The kind of model."),
    Column("run", "integer", "The training run."),
]


def run_in_use(project: Project) -> Run:
    setup = Setup.objects.filter(project=project).select_related("run").first()
    if not (setup and setup.run):
        raise UserError("This project has no model yet: train one first.")
    return setup.run


def prediction_table(project: Project, options: ExportOptions, progress: Progress = silent) -> Table:
    """Predict for every word. This may load a text encoder, so the web process leaves it to the worker."""
    run = run_in_use(project)
    predictor = predictor_of(run)
    norms, vectors, _ = embed_project(project, worker_space(run.space, progress), for_training=False)
    retired = set(project.features.filter(retired=True).values_list("label", flat=True))
    words, suggestions = range(len(norms.concepts)), project_suggestions(project)

    def rows() -> Iterator[Row]:
        for start in words[::_WORDS_AT_ONCE]:
            progress("Predicting", start, len(words))
            some = words[start : start + _WORDS_AT_ONCE]
            chosen = choose_questions(
                predictor, norms, vectors, some, per_word=options.top, retired=retired, suggestions=suggestions
            )
            for found in chosen:
                scores = rounded(found.score, 4), None if found.confidence is None else rounded(found.confidence, 4)
                yield [
                    norms.concepts[found.row].label,
                    found.feature,
                    "predicted",
                    found.rank,
                    *scores,
                    run.model,
                    run.number,
                ]

    return Table(_COLUMNS, rows())


def feature_vectors(project: Project, options: ExportOptions) -> Iterator[bytes]:
    predictor = predictor_of(run_in_use(project))
    return write_vectors([feature.label for feature in predictor.features], predictor.feature_vectors)


@transaction.atomic
def start_predictions(*, project: Project, top: int, raw: bool, by: User | None) -> PredictionFile:
    run_in_use(project)
    try:
        job = PredictionFile.objects.create(project=project, top=top, raw=raw, created_by=by)
    except IntegrityError:
        raise UserError("Predictions are already being prepared: wait for them to finish.") from None
    jobs.enqueue(job)
    return job


def write_predictions(attempt: jobs.Attempt[PredictionFile]) -> None:
    job = attempt.job
    inputs = _inputs_digest(job.project)  # first, so that a change while it is written marks the file as out of date
    table = marked(prediction_table(job.project, ExportOptions(top=job.top), attempt.progress), job.project)
    with TemporaryFile() as file:
        file.writelines(write_delimited(table, raw=job.raw))
        with stored(file, "predictions", "csv") as name, attempt.finishing(file=name, inputs_digest=inputs):
            pass
    for older in PredictionFile.objects.filter(project=job.project, pk__lt=job.pk):
        older.delete()


def is_out_of_date(job: PredictionFile) -> bool:
    return job.inputs_digest != _inputs_digest(job.project)


def _inputs_digest(project: Project) -> str:
    """Hash all that predictions depend on: the model in use, the words, features, entries and suggestions."""
    run = Setup.objects.filter(project=project).values_list("run", flat=True).first()
    words = project.concepts.active().order_by("pk").values_list("label", "definition", "stand_in")
    features = project.features.order_by("pk").values_list("label", "wording", "retired", "merged_into")
    entries = Entry.objects.filter(concept__project=project)
    known = entries.aggregate(count=Count("pk"), all=Sum("pk"))
    inputs = (run, list(words), list(features), known, suggestions_version(project))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
