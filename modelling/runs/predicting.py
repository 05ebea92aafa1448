"""Predictions for any word, in the project or not. It may load a text encoder, so it is not for the web process."""

from collections.abc import Sequence

from modelling.models import Run
from modelling.predictors.selection import Prediction, rank_features
from modelling.project_spaces.opening import worker_space
from modelling.runs.actions import predictor_of
from modelling.runs.embedding import embed_project
from modelling.suggestions.sources import project_suggestions
from norms.labels import label_key
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent


def predict_words(
    run: Run, words: Sequence[str], top: int, progress: Progress = silent, *, new: bool = False
) -> dict[str, list[Prediction]]:
    """Return predictions by word as typed, for the words that have a vector.

    A project's concept brings its definition and verdicts.

    With `new`, only suggested features that the project lacks.
    """
    own = {concept.key: concept.info for concept in run.project.concepts.active().defer("extra")}
    guests = {label_key(word): ConceptInfo.from_label(word) for word in words if label_key(word) not in own}
    space = worker_space(run.space, progress)
    norms, vectors, _ = embed_project(run.project, space, list(guests.values()), for_training=False)
    concepts = own | guests
    labels = {word: concepts[label_key(word)].label for word in words}
    rows = {word: norms.row_of[label] for word, label in labels.items() if label in norms.row_of}
    progress("Predicting", 0, 0)
    retired = set(run.project.features.filter(retired=True).values_list("label", flat=True))
    suggestions = project_suggestions(run.project, set(labels.values()))
    ranked = rank_features(
        predictor_of(run),
        norms,
        vectors,
        list(rows.values()),
        top=top,
        retired=retired,
        suggestions=suggestions,
        new=new,
    )
    return dict(zip(rows, ranked, strict=True))
