"""The report as one table, with a figure in each row."""

from collections.abc import Iterator
from typing import NamedTuple

from norms.measures.fitness.agreement import Agreement
from norms.measures.fitness.estimates import Estimate
from norms.measures.fitness.estimation import Estimation
from norms.measures.fitness.groups import DISTINGUISHING, FEATURES, Comparison
from norms.measures.fitness.report import Fitness


class FitnessRow(NamedTuple):
    section: str
    subset: str
    measure: str
    statistic: str
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    finding: str | None = None
    concept: str | None = None
    other_concept: str | None = None


def fitness_rows(fitness: Fitness) -> Iterator[FitnessRow]:
    for summary in fitness.groups:
        yield FitnessRow("groups", summary.group.value, "concepts", "count", summary.concepts)
    if fitness.groups or fitness.waiting:
        yield FitnessRow("groups", "nothing collected", "concepts", "count", fitness.waiting)
    yield from _comparisons("true pairs", fitness.measures)
    yield from _comparisons("listed pairs", fitness.listed_measures)
    yield from _comparisons("feature types", fitness.types)
    if found := fitness.classification:
        about = ("classifier", "new words against imported concepts")
        yield from _estimate(*about, "all measures", "auc", found.auc)
        yield FitnessRow(*about, found.clearest, "mean_imported", found.imported_mean)
        yield FitnessRow(*about, found.clearest, "mean_new", found.new_mean)
    for agreement in fitness.calibration:
        yield from _calibration(agreement)
    if fitness.estimation:
        yield from _threshold(fitness.estimation)
        yield from _accuracy(fitness.estimation)
    if halves := fitness.reliability:
        yield FitnessRow("reliability", "all lists", "concepts", "count", halves.words)
        yield FitnessRow("reliability", "all lists", "lists", "count", halves.lists)
        yield FitnessRow("reliability", "all lists", "listers", "fewest", halves.fewest_listers)
        yield FitnessRow("reliability", "all lists", "listers", "most", halves.most_listers)
        yield from _estimate("reliability", "all lists", "frequencies", "split_half", halves.frequencies)
        yield from _estimate("reliability", "all lists", "cosines", "split_half", halves.cosines)
    for rated in fitness.ratings:
        for subset in rated.subsets:
            name = f"{rated.name}: {subset.name}"
            yield FitnessRow("ratings", name, "pairs", "count", subset.pairs)
            yield from _estimate("ratings", name, "binary cosines", "spearman_rho", subset.binary)
            yield from _estimate("ratings", name, "cosines", "spearman_rho", subset.by_frequency)
    yield from _words(fitness)


def _estimate(section: str, subset: str, measure: str, statistic: str, found: Estimate | None) -> Iterator[FitnessRow]:
    if found:
        yield FitnessRow(section, subset, measure, statistic, found.value, found.low, found.high, found.n)


def _comparisons(section: str, comparisons: list[Comparison]) -> Iterator[FitnessRow]:
    for comparison in comparisons:
        for own in comparison.groups:
            about = (section, own.group.value, comparison.measure)
            quartiles = zip(("lower_quartile", "median", "upper_quartile"), own.quartiles, strict=True)
            for statistic, value in (("mean", own.mean), ("sd", own.sd), *quartiles):
                if value is not None:
                    yield FitnessRow(*about, statistic, value, n=own.n)
            for row in _estimate(*about, "hedges_g", own.effect):
                yield row._replace(finding=own.finding and own.finding.value)


def _calibration(agreement: Agreement) -> Iterator[FitnessRow]:
    about, cosines = ("calibration", agreement.procedure.value), "binary " * (not agreement.by_frequency) + "cosines"
    yield FitnessRow(*about, "concepts", "count", agreement.concepts)
    if agreement.drawn is not None:
        yield FitnessRow(*about, "concepts", "drawn_at_random", agreement.drawn, n=agreement.concepts)
    yield from _estimate(*about, FEATURES, "recovered", agreement.recovered)
    yield from _estimate(*about, "shared features", "recovered", agreement.recovered_shared)
    yield from _estimate(*about, DISTINGUISHING, "recovered", agreement.recovered_distinguishing)
    yield from _estimate(*about, "taxonomic features", "recovered", agreement.recovered_taxonomic)
    yield from _estimate(*about, FEATURES, "in_imported", agreement.in_imported)
    yield from _estimate(*about, "frequencies in both", "pearson_r", agreement.frequencies_in_both)
    yield from _estimate(*about, "frequencies in either", "pearson_r", agreement.frequencies_in_either)
    for paired in agreement.measures:
        yield FitnessRow(*about, paired.measure, "mean_imported", paired.imported, n=len(paired.points))
        yield FitnessRow(*about, paired.measure, "mean_again", paired.again, n=len(paired.points))
        yield from _estimate(*about, paired.measure, "mean_difference", paired.difference)
        yield from _estimate(*about, paired.measure, "pearson_r", paired.correlation)
    yield from _estimate(*about, f"{cosines} within the sample", "pearson_r", agreement.cosines_within)
    yield from _estimate(*about, f"{cosines} with other concepts", "pearson_r", agreement.cosines_with_others)


def _threshold(estimation: Estimation) -> Iterator[FitnessRow]:
    about = ("threshold", f"of {estimation.reference} listers")
    yield FitnessRow(*about, "threshold", "usual", estimation.usual_threshold)
    yield FitnessRow(*about, "threshold", "in_use", estimation.threshold)
    if (bridge := estimation.bridge) and bridge.equated:
        yield from _estimate(*about, "threshold", "equated", bridge.equated_threshold)
        means = {"imported": bridge.known_features, "at_usual": bridge.as_it_stands.features}
        for name, mean in (means | {"at_equated": bridge.equated.features}).items():
            yield FitnessRow(*about, FEATURES, f"mean_{name}", mean, n=len(bridge.words))


def _accuracy(estimation: Estimation) -> Iterator[FitnessRow]:
    if not (accuracy := estimation.accuracy):
        return
    about = ("estimates", "hidden listers")
    figures = [
        ("listers", "mean_kept", accuracy.kept_listers),
        ("listers", "mean_hidden", accuracy.hidden_listers),
        ("estimated frequencies", "mean_cosine", accuracy.cosine_of_estimates),
        ("counts", "mean_cosine", accuracy.cosine_of_counts),
        ("intervals", "coverage", accuracy.coverage),
    ]
    for measure, statistic, value in figures:
        yield FitnessRow(*about, measure, statistic, value, n=accuracy.words)
    yield from _estimate(*about, "estimated frequencies", "gain_in_cosine", accuracy.gain)


def _words(fitness: Fitness) -> Iterator[FitnessRow]:
    if not fitness.new_groups:
        return
    if thin := fitness.thin:
        yield FitnessRow("thin words", "all", FEATURES, "threshold", thin.fewest_features)
        for summary in fitness.new_groups:
            yield FitnessRow("thin words", summary.group.value, "concepts", "count", summary.thin, n=summary.concepts)
        for word in thin.words:
            cause = word.cause.value if word.cause else None
            for measure, count in ((FEATURES, word.features), (DISTINGUISHING, word.distinguishing)):
                yield FitnessRow(
                    "thin words", word.group.value, measure, "count", count, finding=cause, concept=word.label
                )
    section = "indistinguishable pairs"
    yield FitnessRow(section, "with a new word", "pairs", "count", fitness.alike.count)
    yield FitnessRow(section, "of two imported concepts", "pairs", "count", fitness.alike.imported_count)
    for pair in fitness.alike.pairs:
        row = FitnessRow(section, "with a new word", "binary cosines", "nearest", pair.cosine)
        yield row._replace(concept=pair.label, other_concept=pair.other_label)
