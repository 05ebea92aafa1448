"""What estimating a sample's frequencies found, as plain data. `modelling.estimation` works it out."""

from dataclasses import dataclass

from norms.measures.fitness.estimates import Estimate


@dataclass(frozen=True)
class Accuracy:
    """Means over the estimated words. Few hidden listers agree little with anyone, so read the cosines side by side."""

    words: int
    kept_listers: float
    hidden_listers: float
    #: With the hidden listers' counts.
    cosine_of_estimates: float
    cosine_of_counts: float
    gain: Estimate | None
    #: The share of the hidden listers' counts that lie in their 95% intervals.
    coverage: float
    #: How often the hidden listers gave the estimated pairs, over how often they were expected to.
    observed_over_expected: float


@dataclass(frozen=True)
class Side:
    """The new norms beside the known, at one threshold."""

    threshold: float
    #: The mean number a word, and how many more that is than the known norms have.
    features: float
    difference: Estimate | None
    #: The shares of the known pairs that the new norms have too, and of the new ones that the known have.
    recovered: Estimate | None
    in_known: Estimate | None


@dataclass(frozen=True)
class Bridge:
    words: list[str]
    known_features: float
    #: The mean, over words, between the estimated frequencies and the known.
    cosine: Estimate | None
    #: Between the two frequencies of the pairs that both have.
    correlation: Estimate | None
    as_it_stands: Side
    #: The threshold at which these words are expected to have as many features as the known norms give them.
    equated_threshold: Estimate | None
    equated: Side | None
    #: False if even the lowest threshold leaves them short: then the lists are too short, or coded too finely.
    can_be_equated: bool

    @property
    def shows_a_difference(self) -> bool:
        """Whether the threshold as it stands lies outside the equated one's interval."""
        equated = self.equated_threshold
        if equated is None or equated.low is None or equated.high is None:
            return False
        return not equated.low <= self.as_it_stands.threshold <= equated.high


@dataclass(frozen=True)
class Estimation:
    reference: int
    usual_threshold: float
    threshold: float
    estimated_words: int = 0  # those with fewer listers than the reference number
    bridge: Bridge | None = None
    accuracy: Accuracy | None = None

    @property
    def is_equated(self) -> bool:
        return self.threshold != self.usual_threshold
