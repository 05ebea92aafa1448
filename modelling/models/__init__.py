from modelling.models import explorer, spaces  # noqa: F401
from modelling.models.runs import Run, Setup
from modelling.models.simulations import Simulation

__all__ = ["Run", "Setup", "Simulation"]
