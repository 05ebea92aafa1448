"""The routes to new norms side by side: verify only, few lists with estimates, and the full number of lists."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import NamedTuple

from modelling.coder.review import STEPS_A_GROUP, USUAL_GROUPS_A_LIST, USUAL_SECONDS_A_STEP
from modelling.planning.cost import ASSUMED_SECONDS_A_LIST, ASSUMED_SECONDS_AN_ANSWER, Sitting, pay_each
from modelling.planning.quality import ListingForecast, ListingQuality, assumed_forecast, found_by_verifying
from norms.errors import UserError
from norms.formats.limits import MAX_WORDS

USUAL_LISTERS, USUAL_QUESTIONS = 8, 12
QUESTIONS = (3, 6, 9, 12, 15, 18, 24, 30, 36, 48)
MOST_HOURLY_RATE, MOST_WORDS_EACH = 1_000_000, 1000


class Assumption(NamedTuple):
    value: float
    meaning: str
    least: float = 0
    most: float = inf


#: By the name of a field of `Figures`.
ASSUMED = {
    "hourly_rate": Assumption(9.0, "pay for an hour", most=MOST_HOURLY_RATE),
    "words_each": Assumption(10, "words for each person", 1, MOST_WORDS_EACH),
    "seconds_a_list": Assumption(ASSUMED_SECONDS_A_LIST, "seconds to write a list"),
    "groups_a_list": Assumption(USUAL_GROUPS_A_LIST, "groups of answers that a coder checks, for each list"),
    "seconds_a_group": Assumption(STEPS_A_GROUP * USUAL_SECONDS_A_STEP, "seconds to check a group"),
    "seconds_an_answer": Assumption(ASSUMED_SECONDS_AN_ANSWER, "seconds to verify a proposal"),
    "answers_a_question": Assumption(3, "people who verify each proposal", 1),
    "check_every": Assumption(5, "words to verify, for each that holds check questions"),
    "unlikely_share": Assumption(0.2, "share of low-scoring proposals, which keep raters blind", most=1),
    "overlap": Assumption(0.4, "share of a new word’s features that the model proposes first", most=1),
    "features_a_word": Assumption(13.4, "features of a known word", 1),
}


class Method(StrEnum):
    VERIFY = "verify only"
    ESTIMATE = "few lists and estimates"
    COUNT = "full lists"


class Figures(NamedTuple):
    """What a project knows of itself. `ASSUMED` says what each figure is, and stands in for None."""

    hourly_rate: float | None = None
    words_each: int | None = None
    seconds_a_list: float | None = None
    groups_a_list: float | None = None
    seconds_a_group: float | None = None
    seconds_an_answer: float | None = None
    answers_a_question: int | None = None
    check_every: int | None = None
    unlikely_share: float | None = None
    overlap: float | None = None
    features_a_word: float | None = None


class Basis(NamedTuple):
    name: str
    value: float
    meaning: str
    is_assumed: bool


@dataclass(frozen=True)
class Route:
    method: Method
    #: The questions, or the lists, for each word.
    size: int
    people: int
    words_each: int
    minutes_each: int
    pay_each: float
    #: Without the recruiter's fee.
    cost: float
    coding_hours: float
    #: The share of the pairs that the reference number of listers would give.
    features_found: float
    #: Of the frequencies with those listers' counts. Verdicts give no frequencies.
    cosine: float | None = None
    #: The target for directed listing that spends about as much.
    precision: float | None = None

    @property
    def name(self) -> str:
        return route_name(self.method, self.size)

    @property
    def coding_minutes(self) -> float:
        return 60 * self.coding_hours


@dataclass(frozen=True)
class Plan:
    words: int
    bridge_words: int
    #: The number of listers whose norms the quality is measured against.
    reference: int
    #: For each method, the size that suits the budget and the target best.
    routes: list[Route]
    #: The one of those to take; None if none is within the budget and reaches the target.
    advised: Route | None
    #: Every size of every method, for plotting quality against cost.
    curve: list[Route]
    basis: list[Basis]

    def figure(self, name: str) -> float:
        return next(figure.value for figure in self.basis if figure.name == name)

    def route(self, method: str, size: int) -> Route:
        for route in self.curve:
            if (route.method, route.size) == (method, size):
                return route
        raise UserError("The plan has no such route: look at the plan again, and choose one of its routes.")


def route_name(method: str, size: int) -> str:
    if method == Method.VERIFY:
        return f"Verify {size} proposals"
    return f"{size} lists and estimates" if method == Method.ESTIMATE else f"{size} lists"


def plan_routes(
    words: int,
    *,
    budget: float | None = None,
    target: float | None = None,
    figures: Figures | None = None,
    forecast: ListingForecast | None = None,
    bridge_words: int = 0,
) -> Plan:
    """Plan norms for so many new words. `target` is the share of features to find, from 0 to 1.

    `bridge_words` are known words that are collected again beside them.
    """
    figures = figures or Figures()
    _check(words, budget, target, figures)
    forecast = forecast or assumed_forecast()
    basis = _basis(figures, forecast)
    values = {figure.name: figure.value for figure in basis}
    curve = [_verifying(words + bridge_words, questions, values) for questions in QUESTIONS]
    reference = forecast.by_listers[-1].listers
    curve += [_listing(words + bridge_words, quality, reference, values) for quality in forecast.by_listers]

    by_method = ([route for route in curve if route.method == method] for method in Method)
    routes = [_best(sizes, budget, target) for sizes in by_method if sizes]
    advised = _best(routes, budget, target)
    is_possible = (budget is None or advised.cost <= budget) and advised.features_found >= (target or 0)
    return Plan(words, bridge_words, reference, routes, advised if is_possible else None, curve, basis)


def _check(words: int, budget: float | None, target: float | None, figures: Figures) -> None:
    if not 1 <= words <= MAX_WORDS:
        raise UserError(f"Give a number of words from 1 to {MAX_WORDS:,}.")
    if budget is not None and not 0 <= budget < inf:
        raise UserError("Give a budget of 0 or more.")
    if target is not None and not 0 < target <= 1:
        raise UserError("Give the target as a share of the features, above 0 and up to 1, such as 0.8.")
    for name, value in figures._asdict().items():
        _, meaning, least, most = ASSUMED[name]
        if value is not None and not least <= value <= most:
            allowed = f"of {least} or more" if most == inf else f"from {least} to {most:,}"
            raise UserError(f"Give a number {allowed} for the {meaning}.")


def _basis(figures: Figures, forecast: ListingForecast) -> list[Basis]:
    basis = [
        Basis(name, ASSUMED[name].value if value is None else value, ASSUMED[name].meaning, value is None)
        for name, value in figures._asdict().items()
    ]
    meaning = "features in a list, and with them how far listers agree"
    basis.insert(3, Basis("features_a_list", forecast.features_a_list, meaning, not forecast.words))
    return basis


def _verifying(words: int, questions: int, values: dict[str, float]) -> Route:
    sitting = Sitting(int(values["words_each"]), int(values["check_every"]))
    seconds = questions * values["seconds_an_answer"]
    work = _work(words, int(values["answers_a_question"]), seconds, sitting, values["hourly_rate"])
    likely = questions * (1 - values["unlikely_share"])
    found = found_by_verifying(likely, values["overlap"], values["features_a_word"])
    return Route(Method.VERIFY, questions, *work, coding_hours=0.0, features_found=found)


def _listing(words: int, quality: ListingQuality, reference: int, values: dict[str, float]) -> Route:
    sitting = Sitting(int(values["words_each"]))
    groups = words * quality.listers * values["groups_a_list"]
    return Route(
        Method.COUNT if quality.listers == reference else Method.ESTIMATE,
        quality.listers,
        *_work(words, quality.listers, values["seconds_a_list"], sitting, values["hourly_rate"]),
        coding_hours=groups * values["seconds_a_group"] / 3600,
        features_found=quality.features_found,
        cosine=quality.cosine,
        precision=quality.precision,
    )


def _work(
    words: int, people_a_word: int, seconds_a_word: float, sitting: Sitting, hourly_rate: float
) -> tuple[int, int, int, float, float]:
    """Return the people; the words, minutes and pay of each; and the cost."""
    people, minutes = sitting.people_for([people_a_word] * words), sitting.minutes(words, seconds_a_word)
    pay = pay_each(minutes, hourly_rate)
    return people, sitting.words_among(words), minutes, pay, round(people * pay, 2)


def _best(routes: list[Route], budget: float | None, target: float | None) -> Route:
    """Choose the cheapest that reaches the target, or the best that the budget buys, or else the usual size."""
    if budget is None and target is None:
        usual = {(Method.VERIFY, USUAL_QUESTIONS), (Method.ESTIMATE, USUAL_LISTERS)}
        return next((route for route in reversed(routes) if (route.method, route.size) in usual), routes[-1])
    affordable = [route for route in routes if budget is None or route.cost <= budget]
    enough = [route for route in affordable if target is not None and route.features_found >= target]
    if enough or not affordable:
        return min(enough or routes, key=lambda route: route.cost)
    return max(affordable, key=lambda route: (route.features_found, -route.cost))
