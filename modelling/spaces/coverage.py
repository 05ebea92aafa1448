"""How many of some concepts a space has vectors for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from norms.errors import UserError
from norms.matrix import ConceptInfo

# A space that misses more than half of the norms leaves too little to learn from.
MIN_SHARE = 0.5


@dataclass(frozen=True)
class Coverage:
    total: int
    missing: list[str]

    @classmethod
    def of(cls, concepts: Sequence[ConceptInfo], found: np.ndarray) -> Self:
        return cls(len(concepts), [concepts[row].label for row in np.flatnonzero(~found).tolist()])

    @property
    def covered(self) -> int:
        return self.total - len(self.missing)

    @property
    def enough(self) -> bool:
        return self.covered >= MIN_SHARE * self.total

    def shortfall(self, space_name: str) -> str:
        return (
            f"{space_name} has vectors for only {self.covered:,} of {self.total:,} concepts (missing: "
            f"{', '.join(self.missing[:3])}{', …' if len(self.missing) > 3 else ''}), and at least half are needed: "
            "choose a space in the norms' language, or give the missing concepts stand-in words."
        )

    def require_enough(self, space_name: str) -> None:
        if not self.enough:
            raise UserError(self.shortfall(space_name))
