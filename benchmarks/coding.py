"""Automatic coding: its accuracy, the work that it leaves to a person, and its time and memory.

python -m benchmarks.coding english|examples|german|types|speed|growth

Settings were chosen on every second word in alphabetical order, the "tuning half".
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import correlation, mean, median

import click
import numpy as np

from benchmarks import english_lists
from benchmarks.coded_answers import CodedAnswer, GoldLists, b_cubed, read_coded, read_english
from benchmarks.english_lists import BUCHANAN, THRESHOLD
from benchmarks.simulated_coder import SimulatedCoder, follow_queue
from modelling.coder import AnswerList, Coding, ConfirmedCode, expectations_from, get_language, review_order
from modelling.coder.codebook import Codebook
from modelling.coder.coding import code_answers, code_lists
from modelling.coder.feature_types import FeatureTypes
from modelling.coder.records import SURE
from modelling.coder.similarity import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, PhraseEncoder, similarities
from modelling.coder.tables import answer_lists, code_table, examples_from
from modelling.coder.text import clean, plain_text
from norms.formats import ReadOptions, read_norms
from norms.formats.answers import read_answers
from norms.matrix import ConceptInfo, FeatureInfo
from normsmith._coding import fit_expectations
from tests.reference import MCRAE, REFERENCE

KREMER = REFERENCE / "listing" / "kremer_german_coded.csv"
CPN = REFERENCE / "listing" / "cpn120_spanish_coded.csv"
ACTIONS_A_WORD = (0, 5, 10, 15, 20, 26)
FOLDS = 6

Answers = Mapping[str, list[CodedAnswer]]


def halves(words: Iterable[str]) -> dict[str, list[str]]:
    ordered = sorted(words)
    return {"tuning half": ordered[::2], "other half": ordered[1::2], "all": ordered}


def show_calibration(codes: Sequence[tuple[float, bool]]) -> None:
    """Show how often codes are right beside the probability that they were given."""
    bins = defaultdict(list)
    for code in codes:
        bins[int(np.digitize(code[0], [0.5, 0.7, SURE]))].append(code)
    cells = [
        f"{mean(said for said, _ in own):.0%} said, {mean(right for _, right in own):.0%} right "
        f"({len(own) / len(codes):.0%} of codes)"
        for _, own in sorted(bins.items())
    ]
    print(f"    {'; '.join(cells)}")


def main_codes(answers: Iterable[CodedAnswer]) -> list[tuple[float, bool]]:
    return [(one.parts[0].probability, one.label in one.gold) for one in answers if one.parts and one.parts[0].group]


@click.group()
def main() -> None:
    pass


@main.command()
def english() -> None:
    """Code Buchanan's lists with McRae's other concepts as the inventory, and compare with his rows."""
    task = english_lists.read_task()
    expectations, _ = fit_expectations(task.inventory, list(map(ConceptInfo.from_label, task.lists)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lists.csv"
        for title, retyped in (("As typed", str), ("Without punctuation", english_lists.without_punctuation)):
            english_lists.write_lists({cue: map(retyped, lists) for cue, lists in task.lists.items()}, path)
            for model, expected in (("", expectations), (", with no model", None)):
                print(f"{title}{model}")
                _, rows = code_table(read_answers(path), task.inventory, expectations=expected)
                for name, words in halves(task.lists).items():
                    print(f"  {name}: {english_lists.agreement(task, english_lists.count_listers(rows), words)}")

    tidy, norms = read_english(), read_norms(MCRAE, ReadOptions())
    coding = code_answers(tidy.lists, list(map(norms.feature_info, norms.features)))
    known = [one for own in tidy.by_concept(coding).values() for one in own if one.gold[0] in norms.feature_types]
    print(f"Model-labelled answers whose feature McRae has: {mean(one.label in one.gold for one in known):.1%} get it")
    show_calibration(main_codes(known))


def nearest_neighbour(gold: GoldLists, examples: Sequence[ConfirmedCode]) -> dict[str, list[tuple[str, str]]]:
    """The baseline: return for each word's answers the label of the most similar example, and the right label."""
    language = get_language("es")
    encoder = PhraseEncoder(language, MULTILINGUAL_ENCODER, {})
    known = encoder([clean(one.text, language) or plain_text(one.text) for one in examples])
    by_word = defaultdict(list)
    for one, golds in zip(gold.lists, gold.gold, strict=True):
        by_word[one.concept.label].append((clean(one.answers[0], language) or plain_text(one.answers[0]), golds[0][0]))
    result = {}
    for word, answers in by_word.items():
        nearest = similarities(encoder([text for text, _ in answers]), known, encoder.weights).argmax(axis=1)
        result[word] = [(examples[at].features[0], right) for at, (_, right) in zip(nearest, answers, strict=True)]
    return result


@main.command()
def examples() -> None:
    """Code the Spanish answers of some words, with those of the others as examples."""
    rows = read_coded(CPN)
    words = sorted({row[1] for row in rows})
    for title, folds in (("Half the words as examples", 2), (f"{FOLDS - 1} in {FOLDS} words as examples", FOLDS)):
        answers: dict[str, list[CodedAnswer]] = {}
        baseline: dict[str, list[tuple[str, str]]] = {}
        for fold in range(folds):
            coded = set(words[fold::folds])
            gold = GoldLists.from_rows(row for row in rows if row[1] in coded)
            precedents = examples_from(row[1:] for row in rows if row[1] not in coded)
            answers |= gold.by_concept(code_answers(gold.lists, examples=precedents))
            baseline |= nearest_neighbour(gold, precedents)
        labelled = {word: [(one.label, one.gold[0]) for one in own] for word, own in answers.items()}
        print(title)
        for name, some in halves(words).items():
            scores = [
                f"B-cubed F {b_cubed(pairs[word] for word in some)[2]:.3f}, "
                f"label {mean(given == right for word in some for given, right in pairs[word]):.1%}"
                for pairs in (labelled, baseline)
            ]
            print(f"  {name}: {scores[0]}; nearest neighbour: {scores[1]}")
            show_calibration(main_codes(one for word in some for one in answers[word]))


def corrected_correlation(answers: Answers, coding: Coding, actions_a_word: float) -> float:
    """Return how the frequencies correlate with the authors' after a simulated coder has followed the queue."""
    coders = {word: SimulatedCoder(own, coding.groups[word]) for word, own in answers.items()}
    queue = review_order((group for word in answers for group in coding.groups[word]), THRESHOLD)
    follow_queue(coders, queue, actions_a_word * len(answers))
    authors, corrected = [], []
    for word, own in answers.items():
        given = Counter(feature for _, feature in {(one.lister, feature) for one in own for feature in one.gold})
        frequencies = coders[word].frequencies()
        common = [feature for feature, count in given.items() if count >= THRESHOLD]
        authors += [given[feature] for feature in common]
        corrected += [frequencies.get(feature, 0) for feature in common]
    return correlation(authors, corrected)


@main.command()
def german() -> None:
    """Code Kremer and Baroni's answers with no inventory, and let a simulated coder follow the queue."""
    gold = GoldLists.from_rows(read_coded(KREMER))
    coding = code_answers(gold.lists)
    every = gold.by_concept(coding)
    for name, words in halves(every).items():
        answers = {word: every[word] for word in words}
        precision, recall, f = b_cubed([(one.label, one.gold[0]) for one in own] for own in answers.values())
        *_, baseline = b_cubed([(one.text.lower(), one.gold[0]) for one in own] for own in answers.values())
        print(f"{name}: B-cubed F {f:.3f} (precision {precision:.3f}, recall {recall:.3f}); same text {baseline:.3f}")
        curve = (f"{actions}: {corrected_correlation(answers, coding, actions):.3f}" for actions in ACTIONS_A_WORD)
        print(f"    correlation by actions a word: {', '.join(curve)}")
        codes = []
        for word, own in answers.items():
            coder = SimulatedCoder(own, coding.groups[word])
            codes += [(part.probability, coder.is_right(part)) for one in own for part in one.parts if part.group]
        show_calibration(codes)


@main.command()
def types() -> None:
    """Type McRae's features, each tenth from the other nine."""
    norms, language = read_norms(MCRAE, ReadOptions()), get_language("en")
    features = [norms.feature_info(label) for label in sorted(norms.features)]
    random.Random(0).shuffle(features)
    for title, vectors in (
        ("With the encoder", PhraseEncoder(language, ENGLISH_ENCODER, {}).vectors),
        ("Without", None),
    ):
        pairs = []
        for fold in range(10):
            held_out = features[fold::10]
            learnt = FeatureTypes([one for place, one in enumerate(features) if place % 10 != fold], language, vectors)
            pairs += zip(learnt.types_of(held_out), (one.type for one in held_out), strict=True)
        given = [kind == right for kind, right in pairs if kind]
        print(f"{title}: {len(given) / len(pairs):.1%} get a type, and {mean(given):.1%} of those the right one")


def run_command(title: str, answers: Path, scratch: Path) -> float:
    """Run `code` with McRae's inventory and an empty cache, and return its CPU seconds."""
    arguments = ["code", answers, "--inventory", MCRAE, "--output", scratch / "out.csv"]
    environment = os.environ | {"NORMSMITH_CACHE": tempfile.mkdtemp(dir=scratch)}
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "norms_site", *arguments], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("The command failed.")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{title}: {time.perf_counter() - started:.0f} s, {seconds:.0f} s of CPU, {usage.ru_maxrss / 2**20:.2f} GiB")
    return seconds


@main.command()
def speed() -> None:
    """Time the command on all of Buchanan's lists, beside a tenth of the words."""
    with BUCHANAN.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    tenth = set(sorted({cue for cue, _ in rows})[::10])
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with (scratch / "tenth.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *(row for row in rows if row[0] in tenth)])
        small = run_command(f"{len(tenth)} words", scratch / "tenth.csv", scratch)
        large = run_command(f"all {len(rows):,} lists", BUCHANAN, scratch)
    print(f"ten times the words take {large / small:.1f} times the CPU (at most 12)")


def simulated_precedents(texts: Sequence[str], labels: Sequence[str], words: int) -> Iterator[ConfirmedCode]:
    """Give each simulated word 60 real answers, each coded as a feature that depends on the answer alone."""
    chosen = random.Random(0)
    for word in range(words):
        for place in chosen.sample(range(len(texts)), 60):
            yield ConfirmedCode(f"word {word}", texts[place], [labels[place % len(labels)]])


@main.command()
def growth() -> None:
    """Time the coding of one word's 30 lists in simulated projects of 500 and 5,000 words."""
    norms, lists = read_norms(MCRAE, ReadOptions()), answer_lists(read_answers(BUCHANAN))
    texts = [answer for one in lists for answer in one.answers if len(answer) < 40]
    cues = ["apple", "elephant", "gun", "shirt", "train"]
    own: dict[str, list[AnswerList]] = {cue: [one for one in lists if one.concept.label == cue][:30] for cue in cues}
    seconds = []
    for words in (500, 5000):
        # As in real norms, each further word brings about two features of its own.
        features = list(map(norms.feature_info, norms.features))
        features += [FeatureInfo.from_label(f"has {text}") for text in sorted(set(texts))[: 2 * (words - 500)]]
        labels = [feature.label for feature in features]
        started = time.process_time()
        codebook = Codebook(get_language("en"), features, {}, list(simulated_precedents(texts, labels, words)))
        made = time.process_time() - started
        confidences = np.random.default_rng(0).random((len(cues), len(labels))) ** 50
        expectations = expectations_from(cues, labels, confidences)
        times = []
        for cue in cues:
            code_lists(own[cue][:25], codebook, expectations=expectations)
            started = time.process_time()
            code_lists(own[cue], codebook, expectations=expectations)
            times.append(time.process_time() - started)
        seconds.append(median(times))
        print(f"{words:,} words: {seconds[-1]:.2f} s of CPU for five more lists; the codebook, once, {made:.0f} s")
    print(f"ten times the words take {seconds[1] / seconds[0]:.2f} times as long")


if __name__ == "__main__":
    main()
