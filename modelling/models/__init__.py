from modelling.models import explorer, spaces  # noqa: F401
from modelling.models.runs import Run, Setup

__all__ = ["Run", "Setup"]
