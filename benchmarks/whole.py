"""What a lab would do, on real data: grow McRae's norms by 61 words that he has too, and compare with his own rows.

Each project starts from his other 480 concepts and some of Buchanan's lists for each word. Every default stands, and no
person checks a code. With `--earlier CHECKOUT`, that version's coding of 30 lists is scored too.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.english_lists import Frequencies, Task, count_listers, read_task, write_lists
from benchmarks.large_coding import add_lists, code
from benchmarks.scratch import scratch_site
from modelling.estimation.classifier import tell_new_from_old
from modelling.planning.routes import plan_routes
from norms.formats import ReadOptions, read_norms
from norms.measures.fitness.groups import DISTINGUISHING, FEATURES, values_of
from norms.measures.pairs import listed_measures, pair_array
from tests.reference import MCRAE

if TYPE_CHECKING:
    from norms.models import Project

MOST_FEATURES = 40


def his_rows(task: Task) -> Frequencies:
    """Return all of McRae's rows for the words, with the features that no other concept has."""
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for pair in read_norms(MCRAE, ReadOptions()).pairs:
        if pair.concept in task.lists:
            rows[pair.concept][pair.feature] = pair.frequency
    return rows


def ranked(frequencies: Mapping[str, float]) -> list[str]:
    return sorted(frequencies, key=lambda feature: (-frequencies[feature], feature))


def overlap(right: Frequencies, rankings: Mapping[str, Sequence[str]]) -> str:
    """Give the paper's measure, the share of a word's K features among its first K: for all words and each half."""
    shares = [len(right[word].keys() & rankings[word][: len(right[word])]) / len(right[word]) for word in sorted(right)]
    return f"{mean(shares):.1%} (tuning half {mean(shares[::2]):.1%}, other half {mean(shares[1::2]):.1%})"


def mean_cosine(right: Frequencies, found: Frequencies) -> float:
    def cosine(first: Mapping[str, float], second: Mapping[str, float]) -> float:
        lengths = np.linalg.norm(list(first.values())) * np.linalg.norm(list(second.values()))
        return float(sum(value * second.get(label, 0) for label, value in first.items()) / (lengths or 1))

    return mean(cosine(right[word], found[word]) for word in right)


def beside_the_others(task: Task, rows: Frequencies, types: Mapping[str, str]) -> str:
    """Describe these rows as part of one set of norms with the 480 concepts."""
    triples = [(pair.concept, pair.feature, pair.frequency) for pair in task.inventory.pairs]
    triples += [(word, feature, value) for word in task.lists for feature, value in rows[word].items()]
    ids = {label: at for at, label in enumerate([*task.inventory.concepts, *task.lists])}
    columns = {label: at for at, label in enumerate(dict.fromkeys(row[1] for row in triples))}
    pairs = pair_array((ids[word], columns[label], value, True, types[label]) for word, label, value in triples)
    old, new = ([ids[label] for label in labels] for labels in (task.inventory.concepts, task.lists))
    features, distinguishing = (
        values_of(listed_measures(pairs), new, name).mean() for name in (FEATURES, DISTINGUISHING)
    )
    auc = tell_new_from_old(pairs, old, new)
    assert auc
    return (
        f"{features:.1f} features and {distinguishing:.1f} distinguishing ones a word; "
        f"told from the others at an AUC of {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f})"
    )


def new_project(task: Task, name: str) -> "Project":
    from annotation.words.actions import add_words
    from annotation.words.matches import decide_in_bulk
    from norms.formats.words import parse_words
    from norms.projects.actions import create_project
    from norms.sources import Provenance
    from workflows.importing.norm_sets import import_table

    project = create_project(name=name, by=None)
    import_table(project=project, table=task.inventory, provenance=Provenance("norms", ""), by=None)
    add_words(project=project, words=parse_words("\n".join(task.lists)), by=None)
    decide_in_bulk(project=project, answer="different", by=None)
    return project


def predictions(project: "Project") -> dict[str, list[str]]:
    from modelling.runs.actions import create_run
    from modelling.runs.predicting import predict_words
    from norms.jobs import perform_now

    run = create_run(project=project, by=None)
    perform_now(run)
    words = dict(project.concepts.active().filter(added=True).values_list("label", "word"))
    found = predict_words(run, list(words), MOST_FEATURES)
    return {words[label]: [each.feature for each in own] for label, own in found.items()}


def with_lists(task: Task, right: Frequencies, listers: int) -> None:
    from annotation.coding.queue import work_left
    from annotation.coding.samples.publishing import publish_sample
    from norms.jobs import perform_now
    from norms.models import Entry
    from publishing.fitness.reports import current_fitness
    from publishing.fitness.results import differences

    project = new_project(task, f"{listers} lists")
    label_of = dict(project.concepts.active().filter(added=True).values_list("word", "label"))
    add_lists(project, {label_of[word]: lists[:listers] for word, lists in task.lists.items()})
    code(project)
    perform_now(publish_sample(project=project, by=None, queue=False))
    published: dict[str, dict[str, float]] = defaultdict(dict)
    entries = Entry.objects.current(project).filter(concept__added=True)
    for word, feature, estimate in entries.values_list("concept__word", "feature__label", "estimate"):
        published[word][feature] = estimate or 0
    proposed = predictions(project)
    together = {word: list(dict.fromkeys([*ranked(published[word]), *proposed[word]])) for word in right}
    route = next(each for each in plan_routes(len(right)).curve if each.cosine and each.size == listers)
    fitness = current_fitness(project)
    print(
        f"{listers} lists a word cost {route.cost:,.0f}, and the queue has {work_left(project).minutes} minutes' work"
    )
    print(f"  published pairs, then the model's proposals: overlap {overlap(right, together)}")
    print(f"  published pairs alone: overlap {overlap(right, {word: ranked(published[word]) for word in right})}")
    print(f"  cosine {mean_cosine(right, published):.3f}")
    print(f"  {beside_the_others(task, published, dict(project.features.values_list('label', 'type')))}")
    print(f"  the report: {differences(fitness, fitness.compared_groups[0])}", flush=True)


def earlier_version(task: Task, right: Frequencies, checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lists, norms, coded = (Path(folder, name) for name in ("lists.csv", "norms.csv", "coded.csv"))
        write_lists(task.lists, lists)
        with norms.open("w", newline="") as file:
            rows = ((pair.concept, pair.feature, pair.frequency) for pair in task.inventory.pairs)
            csv.writer(file).writerows([("concept", "feature", "frequency"), *rows])
        command = [sys.executable, "-m", "norms_site", "code", lists, "--inventory", norms, "--output", coded]
        subprocess.run(command, cwd=checkout, check=True, capture_output=True)  # type: ignore[arg-type]
        with coded.open(encoding="utf-8-sig", newline="") as file:
            counts = count_listers(map(tuple, list(csv.reader(file))[1:]))  # type: ignore[arg-type]
    kept = {word: {label: count for label, count in counts[word].items() if count >= 5} for word in right}
    print("The earlier version, from 30 lists")
    print(
        f"  all coded pairs by their counts: overlap {overlap(right, {word: ranked(counts[word]) for word in right})}"
    )
    print(f"  those that five gave: cosine {mean_cosine(right, kept):.3f}, {mean(map(len, kept.values())):.1f} a word")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("listers", type=int, nargs="*", default=[8, 15, 30])
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT")
    options, task = parser.parse_args(), read_task()
    right, his = his_rows(task), read_norms(MCRAE, ReadOptions())
    if options.earlier:
        earlier_version(task, right, options.earlier)
    types = {label: his.feature_info(label).type for label in his.features}
    print(f"McRae's own rows: {beside_the_others(task, right, types)}")
    with scratch_site():
        print(f"The model alone: overlap {overlap(right, predictions(new_project(task, 'No lists')))}", flush=True)
        for listers in options.listers:
            with_lists(task, right, listers)


if __name__ == "__main__":
    main()
