"""The report in words: a results paragraph for a paper. A bad figure is stated like a good one."""

from collections.abc import Callable, Iterator

from norms.formats.report import counted
from norms.measures.fitness.agreement import Agreement, Procedure
from norms.measures.fitness.estimates import Estimate
from norms.measures.fitness.groups import DISTINCTIVENESS, DISTINGUISHING, FEATURES, MARGIN, Distribution, Finding
from norms.measures.fitness.inputs import Group
from norms.measures.fitness.reliability import SPLITS, Reliability
from norms.measures.fitness.report import Fitness, GroupSummary
from norms.measures.fitness.similarity import RatingAgreement
from norms.measures.fitness.words import ALIKE_COSINE

NOUNS = {Group.IMPORTED: "imported concept", Group.LISTED: "newly listed word", Group.VERIFIED: "verified-only word"}
_PROCEDURES = {
    Procedure.LISTED: "listing",
    Procedure.BOTH: "listing and verifying together",
    Procedure.VERIFIED: "verifying alone",
}
_IN_WORDS = {
    FEATURES: ("fewer features", "more features"),
    DISTINGUISHING: ("fewer distinguishing features", "more distinguishing features"),
    DISTINCTIVENESS: ("lower distinctiveness", "higher distinctiveness"),
    "density": ("lower density", "higher density"),
}


def number(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def correlation(value: float) -> str:
    """As APA style writes a number that cannot exceed 1."""
    return number(value).replace("0.", ".", 1)


def measured(value: float, measure: str) -> str:
    return number(value, 2 if measure == DISTINCTIVENESS else 1)


_WRITERS: dict[str, Callable[[float], str]] = {"number": number, "correlation": correlation, "share": "{:.0%}".format}


def estimate(found: Estimate | None, kind: str = "number") -> tuple[str, str]:
    """The value, and the interval in brackets. `kind` is number, correlation or share."""
    if found is None:
        return "", ""
    write = _WRITERS[kind]
    if found.low is None or found.high is None:
        return write(found.value), ""
    return write(found.value), f"[{write(found.low)}, {write(found.high)}]"


def differences(fitness: Fitness, summary: GroupSummary) -> str:
    """One sentence on how a group compares with the reference group."""
    assert fitness.reference, "a group has findings only where there is one"
    subject, reference = f"The {NOUNS[summary.group]}s", f"the {NOUNS[fitness.reference]}s"
    ways = [
        _IN_WORDS[measure][finding == Finding.HIGHER]
        for measure, finding in summary.findings.items()
        if finding in (Finding.LOWER, Finding.HIGHER)
    ]
    if ways:
        return f"{subject} have {_joined(ways)} than {reference}."
    if summary.is_comparable:
        return f"{subject} are within {MARGIN} standard deviations of {reference} on every measure."
    unclear = [measure for measure, finding in summary.findings.items() if finding == Finding.UNCLEAR]
    return f"{subject} could not be shown either to match or to differ from {reference} in {_joined(unclear, 'or')}."


def _sentences(fitness: Fitness) -> Iterator[str]:
    if fitness.compared_groups:
        yield from _comparison(fitness)
    if fitness.new_groups:
        yield from _words(fitness)
    if fitness.calibration:
        yield (
            "As a calibration sample, imported concepts were drawn at random, their imported rows were withheld from "
            "the model, and they were collected again in the same way as the new words."
        )
    for agreement in fitness.calibration:
        yield from _calibration(agreement)
    if fitness.compared_groups and not fitness.calibration and fitness.reference == Group.IMPORTED:
        yield "No calibration sample was collected, so a difference may lie in the method or in the words."
    if fitness.reliability:
        yield from _reliability(fitness.reliability)
    for rated in fitness.ratings:
        yield _ratings(rated)


def results_paragraph(fitness: Fitness) -> str:
    sentences = " ".join(_sentences(fitness))
    return sentences + " Unless stated otherwise, brackets hold 95% confidence intervals." * ("[" in sentences)


def _comparison(fitness: Fitness) -> Iterator[str]:
    assert fitness.reference, "a group has findings only where there is one"
    for summary in fitness.compared_groups:
        comparisons = fitness.comparisons_for(summary.group)
        reference, own = (
            {one.measure: each for one in comparisons for each in one.groups if each.group == group}
            for group in (fitness.reference, summary.group)
        )
        basis = "With every true pair counted as 1" if summary.group == Group.VERIFIED else "By their listed pairs"
        concepts = counted(reference[FEATURES].n, NOUNS[fitness.reference])
        yield f"{basis}, the {concepts} had on average {_means(reference)}."
        yield f"The {counted(summary.concepts, NOUNS[summary.group])} had {_means(own)}."
        yield differences(fitness, summary)
    types = [(own, one.measure) for one in fitness.types for own in one.groups if own.effect]
    for summary in fitness.compared_groups:
        differing = [
            f"{'less' if own.finding == Finding.LOWER else 'more'} often {name} (g = {_stated(own.effect)})"
            for own, name in types
            if own.group == summary.group and own.finding in (Finding.LOWER, Finding.HIGHER)
        ]
        if differing:
            yield f"By type, the features of the {NOUNS[summary.group]}s were {_joined(differing)}."


def _means(by_measure: dict[str, Distribution]) -> str:
    parts: list[str] = []
    for measure, own in by_measure.items():
        mean = measured(own.mean, measure)
        details = [f"SD = {measured(own.sd, measure)}"] if own.sd is not None else []
        details += [f"{'' if parts else 'Hedges’ '}g = {_stated(own.effect)}"] if own.effect else []
        text = f"{mean} {measure}" if measure in (FEATURES, DISTINGUISHING) else f"a {measure} of {mean}"
        parts.append(f"{text} ({'; '.join(details)})" if details else text)
    return _joined(parts)


def _words(fitness: Fitness) -> Iterator[str]:
    if thin := fitness.thin:
        counts = [f"{one.thin:,} of the {counted(one.concepts, NOUNS[one.group])}" for one in fitness.new_groups]
        rule = f"had fewer than {counted(thin.fewest_features, 'feature')}"
        if thin.needs_distinguishing and any(one.group == Group.VERIFIED for one in fitness.groups):
            rule += " or, if it was only verified, no distinguishing one"
        yield f"We counted a word as thin if it {rule}, which held for {_joined(counts)}."
    else:
        yield "There were too few listed concepts to compare the new words with."
    pairs = counted(fitness.alike.count, "pair") if fitness.alike.count else "no pair"
    yield f"The cosine of true features reached {correlation(ALIKE_COSINE)} for {pairs} of concepts with a new word."


def _calibration(agreement: Agreement) -> Iterator[str]:
    opening = f"For {counted(agreement.concepts, 'concept')}, {_PROCEDURES[agreement.procedure]}"
    kinds = {
        "taxonomic": agreement.recovered_taxonomic,
        "shared": agreement.recovered_shared,
        "distinguishing": agreement.recovered_distinguishing,
    }
    parts = [f"{_stated(share, 'share')} of the {kind} ones" for kind, share in kinds.items() if share]
    recovered = f"{opening} recovered {_stated(agreement.recovered, 'share')} of the imported features"
    yield f"{recovered}: {_joined(parts)}." if parts else f"{recovered}."
    if agreement.in_imported:
        yield f"Of the features collected, {_stated(agreement.in_imported, 'share')} were among the imported ones."
    for paired in agreement.measures[:1]:
        means = f"{measured(paired.again, FEATURES)} features against {measured(paired.imported, FEATURES)}"
        difference = f" (a difference of {_stated(paired.difference)})" if paired.difference else ""
        yield f"A concept had on average {means}{difference}."
    names = {FEATURES: "the number of features", DISTINGUISHING: "the number of distinguishing features"}
    correlations = {
        "the frequencies of features in both": agreement.frequencies_in_both,
        "those of features in either": agreement.frequencies_in_either,
        **{names.get(paired.measure, paired.measure): paired.correlation for paired in agreement.measures},
        "cosines within the sample": agreement.cosines_within,
        "cosines with the other imported concepts": agreement.cosines_with_others,
    }
    if stated := [f"{_stated(r, 'correlation')} for {name}" for name, r in correlations.items() if r]:
        yield f"New and imported values correlated at r = {_joined(stated)}."


def _reliability(halves: Reliability) -> Iterator[str]:
    found = {"frequencies": halves.frequencies, "cosines": halves.cosines}
    if stated := [f"{_stated(r, 'correlation')} for {name}" for name, r in found.items() if r]:
        yield (
            f"Over {counted(halves.lists, 'list')} for {counted(halves.words, 'word')}, split-half reliability was "
            f"{_joined(stated)} (Spearman–Brown corrected; the mean of {SPLITS} random splits, and the range of 95% "
            "of them)."
        )


def _ratings(rated: RatingAgreement) -> str:
    (everything, *parts), source = rated.subsets, f"the similarity ratings in {rated.name}"
    if everything.binary is None:
        return f"The {counted(everything.pairs, 'pair')} that the norms share with {source} gave no correlation."
    text = f"Over {counted(everything.pairs, 'pair')}, the cosine of true features correlated with {source} at "
    text += f"Spearman’s rho = {_stated(everything.binary, 'correlation')}"
    if by_frequency := everything.by_frequency:
        pairs = counted(by_frequency.n, "pair")
        text += f", and that of frequencies at {_stated(by_frequency, 'correlation')} over {pairs}"
    stated = [
        f"{_stated(part.binary, 'correlation')} for {counted(part.pairs, 'pair')} {part.name}"
        for part in parts
        if part.binary
    ]
    return f"{text}. The former was {_joined(stated)}." if len(stated) > 1 else f"{text}."


def _stated(found: Estimate | None, kind: str = "number") -> str:
    return " ".join(filter(None, estimate(found, kind))) or "none"


def _joined(items: list[str], word: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {word} {last}" if first else last
