"""The routes to new norms side by side: verify only, few lists with estimates, and the full number of lists."""

from dataclasses import dataclass
from enum import StrEnum
from math import isfinite
from typing import NamedTuple

from modelling.planning import cost
from modelling.planning.quality import ListingForecast, ListingQuality, forecast_listing, found_by_verifying
from norms.errors import UserError
from norms.formats.limits import MAX_WORDS

USUAL_LISTERS, USUAL_QUESTIONS = 8, 12
QUESTIONS = (3, 6, 9, 12, 15, 18, 24, 30, 36, 48)
#: By the name of a field of `Figures`: the value where a project has none, and what it is.
ASSUMED = {
    "hourly_rate": (9.0, "pay for an hour, without the recruiter's fee"),
    "words_each": (10, "words for each person"),
    "seconds_a_list": (cost.ASSUMED_SECONDS_A_LIST, "seconds to write a list"),
    "seconds_an_answer": (cost.ASSUMED_SECONDS_AN_ANSWER, "seconds to verify a feature"),
    "answers_a_question": (3, "people who verify each feature"),
    "seconds_a_group": (4.0, "seconds to check the coding of one group of answers"),
    "overlap": (0.4, "share of a new word's features that the model proposes first"),
    "features_a_word": (13.4, "features of a known word"),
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
    seconds_an_answer: float | None = None
    answers_a_question: int | None = None
    seconds_a_group: float | None = None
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
    minutes_each: int
    cost: float
    coding_hours: float
    #: The share of the pairs that the reference number of listers would give.
    features_found: float
    #: Of the frequencies with those listers' counts. Verdicts give no frequencies.
    cosine: float | None = None
    #: The target for directed listing that spends about as much.
    precision: float | None = None


@dataclass(frozen=True)
class Plan:
    words: int
    #: For each method, the size that suits the budget and the target best.
    routes: list[Route]
    #: The one of those to take; None if none is within the budget and reaches the target.
    advised: Route | None
    #: Every size of every method, for plotting quality against cost.
    curve: list[Route]
    basis: list[Basis]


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

    `bridge_words` are known words that the listing routes collect again.
    """
    figures = figures or Figures()
    _check(words, budget, target, figures)
    forecast = forecast or forecast_listing()
    basis = _basis(figures, forecast)
    values = {figure.name: figure.value for figure in basis}
    curve = [_verifying(words, questions, values) for questions in QUESTIONS]
    reference = forecast.by_listers[-1].listers
    curve += [_listing(words + bridge_words, quality, reference, values) for quality in forecast.by_listers]

    by_method = ([route for route in curve if route.method == method] for method in Method)
    routes = [_best(sizes, budget, target) for sizes in by_method if sizes]
    advised = _best(routes, budget, target)
    is_possible = (budget is None or advised.cost <= budget) and advised.features_found >= (target or 0)
    return Plan(words, routes, advised if is_possible else None, curve, basis)


def _check(words: int, budget: float | None, target: float | None, figures: Figures) -> None:
    if not 1 <= words <= MAX_WORDS:
        raise UserError(f"Give a number of words from 1 to {MAX_WORDS:,}.")
    if budget is not None and not budget >= 0:
        raise UserError("Give a budget of 0 or more.")
    if target is not None and not 0 < target <= 1:
        raise UserError("Give the target as a share of the features, above 0 and up to 1, such as 0.8.")
    for name, value in figures._asdict().items():
        may_be_zero = name in ("hourly_rate", "overlap")
        if value is not None and not (isfinite(value) and (value > 0 or (may_be_zero and value == 0))):
            raise UserError(f"Give a number above 0 for the {ASSUMED[name][1]}.")
    if (figures.overlap or 0) > 1:
        raise UserError("Give the model's overlap as a share from 0 to 1, not as a percentage.")


def _basis(figures: Figures, forecast: ListingForecast) -> list[Basis]:
    basis = []
    for name, value in figures._asdict().items():
        assumed, meaning = ASSUMED[name]
        basis.append(Basis(name, assumed if value is None else value, meaning, value is None))
    features = round(forecast.features_a_list, 1)
    return [*basis, Basis("features_a_list", features, "features in a list", not forecast.words)]


def _verifying(words: int, questions: int, values: dict[str, float]) -> Route:
    work = _work(words, int(values["answers_a_question"]), questions * values["seconds_an_answer"], values)
    found = found_by_verifying(questions, values["overlap"], values["features_a_word"])
    return Route(Method.VERIFY, questions, *work, coding_hours=0.0, features_found=found)


def _listing(words: int, quality: ListingQuality, reference: int, values: dict[str, float]) -> Route:
    return Route(
        Method.COUNT if quality.listers == reference else Method.ESTIMATE,
        quality.listers,
        *_work(words, quality.listers, values["seconds_a_list"], values),
        coding_hours=words * quality.groups * values["seconds_a_group"] / 3600,
        features_found=quality.features_found,
        cosine=quality.cosine,
        precision=quality.precision,
    )


def _work(words: int, people_a_word: int, seconds_a_word: float, values: dict[str, float]) -> tuple[int, int, float]:
    """Return the people, the minutes of each, and the cost."""
    words_each = min(words, int(values["words_each"]))
    people = cost.people_needed([people_a_word] * words, words_each)
    minutes = cost.minutes_each(words_each, seconds_a_word)
    return people, minutes, round(people * cost.pay_each(minutes, values["hourly_rate"]), 2)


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
