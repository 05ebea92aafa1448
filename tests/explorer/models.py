"""Real models for the small norms, each trained once."""

from django.core.files.base import ContentFile

from modelling.models import Run, Setup
from modelling.models.explorer import Calculation
from modelling.predictors import ModelSettings, create_predictor
from modelling.runs.embedding import embed_project
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.jobs import perform_now
from norms.matrix import ConceptInfo
from tests.cast import give_verdict

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_trained = {}


def use_model(project, model="feature2vec", space=DEFAULT_SPACE):
    if (model, space) not in _trained:
        opened = open_space(space)
        norms, vectors, _ = embed_project(project, opened)
        predictor = create_predictor(model, ModelSettings(text_encoder=ENCODER)).fit(norms, vectors, space=opened)
        # Encoded here, so that no worker spends its time loading the encoder.
        wolf = [ConceptInfo.from_label("wolf")]
        predictor.score(wolf, opened.embed(wolf)[0])
        _trained[model, space] = predictor.to_bytes()
    run = Run.objects.create(project=project, number=project.runs.count() + 1, model=model, space=space, state="done")
    run.weights.save("explorer.npz", ContentFile(_trained[model, space]))
    Setup.objects.filter(pk=Setup.of(project).pk).update(run=run)
    return run


def work():
    """Does what the worker would."""
    for calculation in Calculation.objects.filter(state="queued"):
        perform_now(calculation)


def judge(project, concept, feature, is_true):
    pair = {"concept": project.concepts.get(label=concept), "feature": project.features.get(label=feature)}
    give_verdict(**pair, is_true=is_true)
