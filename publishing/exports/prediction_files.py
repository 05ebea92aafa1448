import hashlib
from tempfile import TemporaryFile

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Count, Sum

from modelling.models import Setup
from modelling.suggestions.sources import suggestions_version
from norms import jobs
from norms.errors import UserError
from norms.formats.writers.delimited import write_delimited
from norms.models import Entry, Project
from publishing.exports import ExportOptions
from publishing.exports.demo import marked
from publishing.exports.predictions import prediction_table, run_in_use
from publishing.job_files import stored
from publishing.models import PredictionFile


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
    """Of all that predictions depend on: the model in use, the words, features, entries and suggestions."""
    run = Setup.objects.filter(project=project).values_list("run", flat=True).first()
    words = project.concepts.active().order_by("pk").values_list("label", "definition", "stand_in")
    features = project.features.order_by("pk").values_list("label", "wording", "retired", "merged_into")
    entries = Entry.objects.filter(concept__project=project)
    known = entries.aggregate(count=Count("pk"), all=Sum("pk"))
    inputs = (run, list(words), list(features), known, suggestions_version(project))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
