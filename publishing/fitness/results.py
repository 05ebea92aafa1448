"""The report as the results section of a paper. A bad figure is stated like a good one."""

from collections.abc import Callable, Iterator
from itertools import count

from norms.formats.report import counted
from norms.labels import type_name
from norms.measures.fitness.agreement import Agreement, Procedure
from norms.measures.fitness.causes import Cause
from norms.measures.fitness.estimates import FEWEST_WORDS, Estimate
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.groups import DISTINCTIVENESS, DISTINGUISHING, FEATURES, MARGIN, Distribution, Finding
from norms.measures.fitness.inputs import Group
from norms.measures.fitness.reliability import SPLITS, Reliability
from norms.measures.fitness.report import Classification, Fitness, GroupSummary
from norms.measures.fitness.similarity import RatingAgreement
from norms.measures.fitness.words import ALIKE_COSINE
from publishing.paper import Block, correlation, joined, number, paragraph, section, span, table_block, were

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
_CAUSES = {
    Cause.NOT_LISTED: "a lack of lists",
    Cause.FEW_PEOPLE: "too few listers",
    Cause.SHORT_LISTS: "short lists",
    Cause.CODING: "answers scattered over many features",
    Cause.FEW_FEATURES: "agreement on few features",
}
BASES = {Group.LISTED: "listed features", Group.VERIFIED: "true features"}


def measured(value: float, measure: str) -> str:
    return number(value, 2 if measure == DISTINCTIVENESS else 1)


_WRITERS: dict[str, Callable[[float], str]] = {
    "number": number,
    "correlation": correlation,
    "share": "{:.0%}".format,
    "threshold": "{:g}".format,
}


def estimate(found: Estimate | None, kind: str = "number") -> tuple[str, str]:
    """Write the value, and the interval in brackets. `kind` is a key of `_WRITERS`."""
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


def told_apart(found: Classification, *, past: bool = False) -> str:
    """Say how well a classifier tells the new words from the imported concepts, and by what above all."""
    verb = ("could" if past else "can") if found.can_tell else ("could not" if past else "cannot")
    text = (
        f"A cross-validated classifier {verb} tell the new words from the imported concepts "
        f"(AUC = {_with_interval(found.auc)}; chance is .50)."
    )
    if found.can_tell:
        digits = 2 if max(found.new_mean, found.imported_mean) < 1 else 1
        means = f"{number(found.new_mean, digits)} against {number(found.imported_mean, digits)}"
        text += f" They {'differed' if past else 'differ'} most clearly in {found.clearest}: {means}."
    return text


def origin_of_words(agreement: Agreement) -> str:
    """Say whether the bridge words were drawn at random."""
    if agreement.drawn == agreement.concepts:
        return "drawn at random"
    if not agreement.drawn:
        return "not drawn at random"
    return f"{agreement.drawn:,} of them drawn at random"


def groups_to_print(fitness: Fitness) -> list[GroupSummary]:
    """Return the new groups that get statistics: those with enough words, if the reference group has enough too."""
    has_enough = [summary for summary in fitness.groups if summary.concepts >= FEWEST_WORDS]
    has_reference = any(summary.group == fitness.reference for summary in has_enough)
    return [summary for summary in has_enough if summary.findings and has_reference]


def results(fitness: Fitness) -> list[Block]:
    tables = (f"Table {place}" for place in count(1))
    validity = [
        *paragraph(_accuracy(fitness.estimation)),
        *paragraph(_reliability(fitness.reliability, fitness.estimation)),
        *paragraph(map(_ratings, fitness.ratings)),
    ]
    return [
        *section("Comparability of the new words", _comparability(fitness, tables)),
        *section("Bridge words", _calibration(fitness, tables)),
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
    if fitness.classification:
        yield from paragraph([told_apart(fitness.classification, past=True)])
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
        if causes := [f"{_CAUSES[cause]} for {len(words):,}" for cause, words in thin.by_cause.items()]:
            yield f"The likely cause was {joined(causes)}."
    limit = f"a cosine of {correlation(ALIKE_COSINE)} or more"
    if fitness.alike.count:
        yield f"In {counted(fitness.alike.count, 'pair')}, a new word had {limit} with another concept."
    else:
        yield f"No new word had {limit} with another concept."
    if fitness.compared_groups and not fitness.calibration and fitness.reference == Group.IMPORTED:
        yield "No imported concept was collected again, so a difference may lie in the method or in the words."


def _calibration(fitness: Fitness, tables: Iterator[str]) -> Iterator[Block]:
    if not (agreements := fitness.calibration):
        return
    printed = [agreement for agreement in agreements if agreement.concepts >= FEWEST_WORDS]
    name = next(tables) if printed else ""
    yield from paragraph([*_choice_of_words(agreements, f" ({name})" if name else ""), *map(_recovery, agreements)])
    yield from paragraph(_threshold(fitness.estimation))
    if printed:
        yield _table_of_agreement(printed, name)


def _choice_of_words(agreements: list[Agreement], table: str) -> Iterator[str]:
    # Those that were both listed and verified are among the listed too.
    distinct = [one for one in agreements if one.procedure != Procedure.BOTH]
    words, drawn = sum(one.concepts for one in distinct), sum(one.drawn or 0 for one in distinct)
    if drawn == words:
        yield (
            "We drew imported concepts at random, withheld their rows from the model, and collected them again in the "
            f"same way as the new words{table}."
        )
        return
    yield f"We also collected {counted(words, 'word')} that the imported norms have{table}."
    chosen = f"Only {were(drawn)}" if drawn else "None was"
    yield f"{chosen} drawn at random, so their agreement may not hold for other words."


def _threshold(estimation: Estimation | None) -> Iterator[str]:
    if not (estimation and (bridge := estimation.bridge) and bridge.equated):
        return
    yield (
        "The threshold that came nearest to giving them the imported number of features was "
        f"{bridge.equated.threshold:g} of {estimation.reference} listers, "
        f"95% CI {estimate(bridge.equated_threshold, 'threshold')[1]}."
    )
    if not bridge.can_be_equated:
        yield "That is the lowest allowed, and it still left them short."
    if estimation.is_equated:
        yield f"We used it in place of {estimation.usual_threshold:g}, which evens out numbers of features by design."
    else:
        yield f"We kept the usual {estimation.usual_threshold:g}."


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
    return table_block(f"{name}. Agreement of the bridge words with their imported rows", [header, *rows], note)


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


def _accuracy(estimation: Estimation | None) -> Iterator[str]:
    accuracy = estimation.accuracy if estimation else None
    if accuracy and accuracy.gain and accuracy.words >= FEWEST_WORDS:
        yield (
            "On held-out listers, the estimated frequencies had a mean cosine of "
            f"{correlation(accuracy.cosine_of_estimates)} and the plain counts one of "
            f"{correlation(accuracy.cosine_of_counts)} (a gain of {_with_interval(accuracy.gain)}; "
            f"{counted(accuracy.words, 'word')})."
        )


def _reliability(halves: Reliability | None, estimation: Estimation | None) -> Iterator[str]:
    if halves is None or halves.words < FEWEST_WORDS:
        return
    found = {"production frequencies": halves.frequencies, "cosines between words": halves.cosines}
    if stated := [f"{correlation(r.value)} for {name}" for name, r in found.items() if r]:
        yield (
            f"Split-half reliability was {joined(stated)} (the mean of {SPLITS} random splits of "
            f"{counted(halves.lists, 'list')} for {counted(halves.words, 'word')}, with the Spearman–Brown correction)."
        )
        listers = span([halves.fewest_listers, halves.most_listers])
        is_estimated = estimation is not None and halves.fewest_listers < estimation.reference
        yield f"That is for the counts of {listers} listers a word{', and not for the estimates' * is_estimated}."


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
