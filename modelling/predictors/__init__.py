"""Feature2Vec and its rivals, behind one interface. Only training imports torch."""

from modelling.predictors import model_file
from modelling.predictors.base import Predictor
from modelling.predictors.baselines import Frequency, Plsr50, Plsr120
from modelling.predictors.confidence import Calibration
from modelling.predictors.ensemble import Ensemble
from modelling.predictors.feature2vec import Feature2Vec
from modelling.predictors.mlp import Mlp
from modelling.predictors.settings import ModelSettings
from norms.errors import UserError
from norms.matrix import FeatureInfo

__all__ = ["DEFAULT_MODEL", "MODEL_NAMES", "ModelSettings", "Predictor", "create_predictor", "load_predictor"]

_MODELS: dict[str, type[Predictor]] = {
    Frequency.name: Frequency,
    Plsr50.name: Plsr50,
    Plsr120.name: Plsr120,
    Mlp.name: Mlp,
    Feature2Vec.name: Feature2Vec,
    Ensemble.name: Ensemble,
}
MODEL_NAMES = tuple(_MODELS)
DEFAULT_MODEL = Ensemble.name


def create_predictor(name: str, settings: ModelSettings | None = None) -> Predictor:
    if name not in _MODELS:
        raise UserError(f"There is no model called “{name}”: choose one of {', '.join(MODEL_NAMES)}.")
    return _MODELS[name](settings or ModelSettings())


def load_predictor(data: bytes) -> Predictor:
    """Return the model that `Predictor.to_bytes` stored."""
    header, weights = model_file.unpack(data)
    try:
        predictor = create_predictor(header["model"], ModelSettings(**header["settings"]))
        predictor.features = tuple(FeatureInfo(*feature) for feature in header["features"])
        predictor.calibration = Calibration(**header["calibration"]) if header["calibration"] else None
    except (KeyError, TypeError):
        raise UserError(model_file.DAMAGED) from None
    predictor.weights = weights
    return predictor
