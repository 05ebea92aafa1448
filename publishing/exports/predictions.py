"""What the model in use has learnt: its predictions and its feature vectors. Neither is ever mixed with the norms."""

from collections.abc import Iterator

from modelling.models import Run, Setup
from modelling.predictors.selection import choose_questions
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import project_suggestions
from norms.errors import UserError
from norms.formats.writers.table import Column, Row, Table, rounded
from norms.formats.writers.vectors import write_vectors
from norms.models import Project
from norms.progress import Progress, silent
from norms.stimuli.concepts import CONCEPT
from publishing.exports.norms import FEATURE
from publishing.exports.options import ExportOptions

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
    """This may load a text encoder, so the web process leaves it to the worker."""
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
