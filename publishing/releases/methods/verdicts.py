"""How answers became verdicts, and how far raters agreed."""

from collections.abc import Iterator

from annotation.tasks.verifying.quality.agreement import Agreement, Estimate
from norms.formats.report import counted
from norms.measures.fitness.estimates import FEWEST_WORDS
from publishing.paper import correlation, joined, were
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import GWET_AC1, KRIPPENDORFF_ALPHA, Bibliography


def outcomes(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if facts.outcomes["decided"]:
        yield from _outcome(facts.outcomes)
    if undecided := facts.outcomes["undecided"]:
        opening = "Another" if facts.outcomes["decided"] else "So far,"
        yield f"{opening} {were(undecided, 'pair')} answered but left undecided."


def rules(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if facts.outcomes["decided"]:
        yield from _rules(facts)


def agreement(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if facts.answers:
        yield _agreement(facts.study["agreement"], bibliography)


def _outcome(outcomes: dict[str, int]) -> Iterator[str]:
    decided = f"Of {counted(outcomes['decided'], 'decided pair')} on {counted(outcomes['words'], 'concept')}"
    accepted = f"{outcomes['accepted']:,} ({outcomes['accepted'] / outcomes['decided']:.1%})"
    yield f"{decided}, the verdict was true for {accepted} and false for {outcomes['rejected']:,}."
    kinds = []
    if outcomes["unlikely"]:
        kinds.append(counted(outcomes["unlikely"], "deliberately low-scoring pair"))
    if outcomes["write_ins"]:
        kinds.append(f"{counted(outcomes['write_ins'], 'pair')} that raters wrote in")
    if outcomes["rare"]:
        kinds.append(f"{counted(outcomes['rare'], 'pair')} that too few people had listed")
    if outcomes["of_blocks"]:
        kinds.append(f"{counted(outcomes['of_blocks'], 'pair')} that served to complete a matrix")
    if outcomes["listed_here"]:
        kinds.append(f"{counted(outcomes['listed_here'], 'pair')} that the listing task gave too, counted as listed")
    if outcomes["in_sources"]:
        kinds.append(f"{counted(outcomes['in_sources'], 'pair')} already in a source, where the imported row stands")
    if outcomes["calibration"]:
        kinds.append(f"{counted(outcomes['calibration'], 'pair')} of the calibration sample, kept out of the norms")
    if kinds:
        yield f"These include {joined(kinds)}."


def _rules(facts: ReleaseFacts) -> Iterator[str]:
    ways = [(pairs, _rule(needed, most, agreeing)) for needed, most, agreeing, pairs in facts.rules]
    if rulings := facts.outcomes["rulings"]:
        ways.append((rulings, "a researcher’s ruling"))
    if len(ways) == 1:
        yield f"Each pair was decided by {ways[0][1]}."
    else:
        yield f"Of the decided pairs, {joined(f'{were(pairs)} decided by {way}' for pairs, way in ways)}."
    if any(most > 1 for _, most, *_ in facts.rules):
        yield "An answer of unsure counted as an abstention."


def _rule(needed: int, most: int, agreeing: int) -> str:
    if most == 1:
        return "a single rater"
    if needed == 1:
        return f"a single rater (up to {most} where the first was unsure)"
    more = f" (up to {most} where they disagreed)" if most > needed else ""
    fewest = f", at least {agreeing} of whom agreed" if agreeing > 1 else ""
    return f"a strict majority of {needed} raters{more}{fewest}"


def _agreement(agreement: Agreement, bibliography: Bibliography) -> str:
    if not (raw := agreement["raw"]):
        return "No pair had two yes-or-no answers, so agreement between raters was not measured."
    pairs = f"Over the {counted(agreement['pairs'], 'pair')} with two or more yes-or-no answers"
    opening = f"{pairs} (checks and write-ins apart), raw agreement was {raw['value']:.1%}"
    if agreement["pairs"] < FEWEST_WORDS:
        return f"{opening}; they are too few for a statistic that allows for chance."
    return (
        f"{opening}, 95% bootstrap CI [{raw['low']:.1%}, {raw['high']:.1%}]. Krippendorff’s alpha was "
        f"{_estimate(agreement['alpha'])}, and Gwet’s AC1 was {_estimate(agreement['ac1'])}"
        f"{bibliography.cite(KRIPPENDORFF_ALPHA, GWET_AC1)}."
    )


def _estimate(estimate: Estimate | None) -> str:
    if estimate is None:
        return "undefined"
    return f"{correlation(estimate['value'])} [{correlation(estimate['low'])}, {correlation(estimate['high'])}]"
