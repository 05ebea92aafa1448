from dataclasses import dataclass

from norms.errors import UserError

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-mpnet-base-v2"


@dataclass(frozen=True)
class ModelSettings:
    """What a lab may change about training. A model ignores the settings that do not concern it."""

    seed: int = 0
    epochs: int = 120
    weight_by_frequency: bool = False
    #: What an accepted pair weighs beside a listed one, and a rejected pair beside a drawn negative.
    verified_weight: float = 1.0
    device: str = "cpu"
    #: The sentence-transformers model through which the ensemble reads definitions and wordings; "" turns it off.
    text_encoder: str = DEFAULT_TEXT_ENCODER

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**31:
            raise UserError(f"The seed must be a whole number from 0 to {2**31 - 1:,}.")
        if self.epochs < 1:
            raise UserError("Training needs at least one epoch.")
        if not 0 < self.verified_weight < float("inf"):
            raise UserError("The weight of a verdict must be a number above 0.")
