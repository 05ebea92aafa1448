"""The report as the results section of a paper. A bad figure is stated like a good one."""

from collections.abc import Callable, Iterator
from itertools import count

from norms.formats.report import counted
from norms.labels import type_name
from norms.measures.fitness.agreement import Agreement, Procedure
from norms.measures.fitness.estimates import FEWEST_WORDS, Estimate
from norms.measures.fitness.groups import DISTINCTIVENESS, DISTINGUISHING, FEATURES, MARGIN, Distribution, Finding
from norms.measures.fitness.inputs import Group
from norms.measures.fitness.reliability import SPLITS, Reliability
from norms.measures.fitness.report import Fitness, GroupSummary
from norms.measures.fitness.similarity import RatingAgreement
from norms.measures.fitness.words import ALIKE_COSINE
from publishing.paper import Block, correlation, joined, number, paragraph, section, table_block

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
BASES = {Group.LISTED: "listed features", Group.VERIFIED: "true features"}


def measured(value: float, measure: str) -> str:
    return number(value, 2 if measure == DISTINCTIVENESS else 1)


_WRITERS: dict[str, Callable[[float], str]] = {"number": number, "correlation": correlation, "share": "{:.0%}".format}


def estimate(found: Estimate | None, kind: str = "number") -> tuple[str, str]:
    """Write the value, and the interval in brackets. `kind` is number, correlation or share."""
    if found is None:
        return "", ""
    write = _WRITERS[kind]
    if found.low is None or found.high is None:
        return write(found.value), ""
    return write(found.value), f"[{write(found.low)}, {write(found.high)}]"


def differences(fitness: Fitness, summary: GroupSummary, *, past: bool = False) -> str:
    """Say in one sentence how a group compares with the reference group."""
    assert fitness.reference, "a group has findings only where there is one"
    subject, reference = "They" if past else f"The {NOUNS[summary.group]}s", f"the {NOUNS[fitness.reference]}s"
    ways = [
        _IN_WORDS[measure][finding == Finding.HIGHER]
        for measure, finding in summary.findings.items()
        if finding in (Finding.LOWER, Finding.HIGHER)
    ]
    if ways:
        return f"{subject} {'had' if past else 'have'} {joined(ways)} than {reference}."
    if summary.is_comparable:
        margin = f"within {MARGIN} standard deviations of {reference}"
        return f"{subject} {'were' if past else 'are'} {margin} on every measure."
    unclear = [measure for measure, finding in summary.findings.items() if finding == Finding.UNCLEAR]
    return f"{subject} could not be shown either to match or to differ from {reference} in {joined(unclear, 'or')}."


def groups_to_print(fitness: Fitness) -> list[GroupSummary]:
    """Return the new groups that get statistics: those with enough words, if the reference group has enough too."""
    has_enough = [summary for summary in fitness.groups if summary.concepts >= FEWEST_WORDS]
    has_reference = any(summary.group == fitness.reference for summary in has_enough)
    return [summary for summary in has_enough if summary.findings and has_reference]


def results(fitness: Fitness) -> list[Block]:
    tables = (f"Table {place}" for place in count(1))
    validity = [*paragraph(_reliability(fitness.reliability)), *paragraph(map(_ratings, fitness.ratings))]
    return [
        *section("Comparability of the new words", _comparability(fitness, tables)),
        *section("Calibration", _calibration(fitness.calibration, tables)),
        *section("Reliability and validity", validity),
    ]


def _comparability(fitness: Fitness, tables: Iterator[str]) -> Iterator[Block]:
    printed = groups_to_print(fitness)
    for summary in fitness.compared_groups:
        if summary in printed:
            name = next(tables)
            yield from paragraph(_comparison(fitness, summary, name))
            yield _table_of_means(fitness, summary, name)
        else:
            yield from paragraph(_small_group(fitness, summary))
    if printed:
        note = "Each group’s bars sum to 100%, with the far tail in the last. A triangle marks the mean."
        yield Block("figure", "Figure 1. The measures’ distributions in each group.", note=note)
    if fitness.new_groups:
        yield from paragraph(_words(fitness))


def _features(fitness: Fitness, group: Group) -> tuple[Distribution, Distribution]:
    """Return the reference group's numbers of features, and this group's."""
    reference, own = next(one.groups for one in fitness.comparisons_for(group) if one.measure == FEATURES)
    return reference, own


def _mean_features(fitness: Fitness, summary: GroupSummary) -> str:
    reference, own = _features(fitness, summary.group)
    mean = f"{number(own.mean, 1)} {BASES[own.group]} on average" if own.n > 1 else f"{own.mean:g} {BASES[own.group]}"
    return (
        f"The {counted(own.n, NOUNS[own.group])} had {mean}, "
        f"against {number(reference.mean, 1)} for the {counted(reference.n, NOUNS[reference.group])}"
    )


def _small_group(fitness: Fitness, summary: GroupSummary) -> Iterator[str]:
    yield f"{_mean_features(fitness, summary)}."
    yield "There were too few words for a statistical comparison."


def _comparison(fitness: Fitness, summary: GroupSummary, table: str) -> Iterator[str]:
    yield f"{_mean_features(fitness, summary)} ({table}, Figure 1)."
    yield differences(fitness, summary, past=True)
    ways = []
    for finding, word in ((Finding.HIGHER, "more"), (Finding.LOWER, "less")):
        types = [
            type_name(one.measure)
            for one in fitness.types
            for own in one.groups
            if own.group == summary.group and own.finding == finding
        ]
        if types:
            ways.append(f"{word} often of the type{'s' * (len(types) > 1)} {joined(f'“{name}”' for name in types)}")
    if ways:
        yield f"Their features were {', and '.join(ways)}."


def _table_of_means(fitness: Fitness, summary: GroupSummary, name: str) -> Block:
    reference, own = _features(fitness, summary.group)
    rows = [["Measure", *(_heading(each.group, each.n) for each in (reference, own)), "g [95% CI]"]]
    for comparison in fitness.comparisons_for(summary.group):
        if len(comparison.groups) == 2:
            means = [_mean_and_sd(each, comparison.measure) for each in comparison.groups]
            rows.append([comparison.measure.capitalize(), *means, _stated(comparison.groups[1].effect)])
    basis = "Every true pair counts as 1" if summary.group == Group.VERIFIED else "Only listed pairs count"
    note = f"Means, with standard deviations in brackets, and Hedges’ g. {basis}."
    return table_block(f"{name}. {NOUNS[own.group].capitalize()}s and {NOUNS[reference.group]}s", rows, note)


def _heading(name: str, size: int) -> str:
    return f"{name.capitalize()} (n\u00a0=\u00a0{size:,})"


def _mean_and_sd(own: Distribution, measure: str) -> str:
    return measured(own.mean, measure) + ("" if own.sd is None else f" ({measured(own.sd, measure)})")


def _words(fitness: Fitness) -> Iterator[str]:
    if thin := fitness.thin:
        counts = [f"{one.thin:,} of the {counted(one.concepts, NOUNS[one.group])}" for one in fitness.new_groups]
        rule = f"had fewer than {counted(thin.fewest_features, 'feature')}"
        if thin.needs_distinguishing and any(one.group == Group.VERIFIED for one in fitness.groups):
            rule += " or, if it was only verified, no distinguishing one"
        yield f"We counted a word as thin if it {rule}, which held for {joined(counts)}."
    limit = f"a cosine of {correlation(ALIKE_COSINE)} or more"
    if fitness.alike.count:
        yield f"In {counted(fitness.alike.count, 'pair')}, a new word had {limit} with another concept."
    else:
        yield f"No new word had {limit} with another concept."
    if fitness.compared_groups and not fitness.calibration and fitness.reference == Group.IMPORTED:
        yield "No calibration sample was collected, so a difference may lie in the method or in the words."


def _calibration(agreements: list[Agreement], tables: Iterator[str]) -> Iterator[Block]:
    if not agreements:
        return
    printed = [agreement for agreement in agreements if agreement.concepts >= FEWEST_WORDS]
    name = next(tables) if printed else ""
    opening = (
        "We drew imported concepts at random, withheld their rows from the model, and collected them again in the "
        f"same way as the new words{f' ({name})' if name else ''}."
    )
    yield from paragraph([opening, *map(_recovery, agreements)])
    if printed:
        yield _table_of_agreement(printed, name)


def _recovery(agreement: Agreement) -> str:
    recovered = f"{agreement.recovered.value:.0%}" if agreement.recovered else "none"
    few = ", but these are too few for further statistics" * (agreement.concepts < FEWEST_WORDS)
    concepts = counted(agreement.concepts, "concept")
    return f"For {concepts}, {_PROCEDURES[agreement.procedure]} recovered {recovered} of the imported features{few}."


def _table_of_agreement(agreements: list[Agreement], name: str) -> Block:
    columns = list(map(_agreement_cells, agreements))
    header = ["Measure", *(_heading(one.procedure, one.concepts) for one in agreements)]
    titles = dict.fromkeys(title for cells in columns for title in cells)
    rows = [[title, *(cells.get(title, "–") for cells in columns)] for title in titles]
    note = "Brackets hold 95% confidence intervals. Shared and distinguishing features are not taxonomic."
    return table_block(f"{name}. Agreement of the calibration sample with its imported rows", [header, *rows], note)


def _agreement_cells(agreement: Agreement) -> dict[str, str]:
    shares = {
        "Imported features recovered": agreement.recovered,
        "… taxonomic": agreement.recovered_taxonomic,
        "… shared": agreement.recovered_shared,
        "… distinguishing": agreement.recovered_distinguishing,
        "Collected features among the imported": agreement.in_imported,
    }
    names = {FEATURES: "the number of features", DISTINGUISHING: "the number of distinguishing features"}
    correlations = {
        "frequencies, of features in both": agreement.frequencies_in_both,
        "frequencies, of features in either": agreement.frequencies_in_either,
        **{names.get(paired.measure, paired.measure): paired.correlation for paired in agreement.measures},
        "cosines within the sample": agreement.cosines_within,
        "cosines with other concepts": agreement.cosines_with_others,
    }
    cells = {title: _stated(share, "share") for title, share in shares.items() if share}
    if agreement.measures:
        cells["Difference in the number of features"] = _stated(agreement.measures[0].difference)
    return cells | {f"r for {title}": _stated(r, "correlation") for title, r in correlations.items() if r}


def _reliability(halves: Reliability | None) -> Iterator[str]:
    if halves is None or halves.words < FEWEST_WORDS:
        return
    found = {"production frequencies": halves.frequencies, "cosines between words": halves.cosines}
    if stated := [f"{correlation(r.value)} for {name}" for name, r in found.items() if r]:
        yield (
            f"Split-half reliability was {joined(stated)} (the mean of {SPLITS} random splits of "
            f"{counted(halves.lists, 'list')} for {counted(halves.words, 'word')}, with the Spearman–Brown correction)."
        )


def _ratings(rated: RatingAgreement) -> str:
    everything, source = rated.subsets[0], f"the similarity ratings in {rated.name}"
    if everything.binary is None or everything.pairs < FEWEST_WORDS:
        return f"The norms share {counted(everything.pairs, 'pair')} with {source}, which gave no usable correlation."
    text = f"Over {counted(everything.pairs, 'pair')}, the cosine of true features correlated with {source} at "
    text += f"Spearman’s rho = {_with_interval(everything.binary)}"
    if (by_frequency := everything.by_frequency) and by_frequency.n >= FEWEST_WORDS:
        pairs = counted(by_frequency.n, "pair")
        text += f"; over {pairs}, that of frequencies did so at {_with_interval(by_frequency)}"
    return f"{text}."


def _with_interval(r: Estimate) -> str:
    return ", 95% CI ".join(filter(None, estimate(r, "correlation")))


def _stated(found: Estimate | None, kind: str = "number") -> str:
    return " ".join(filter(None, estimate(found, kind))) or "–"
