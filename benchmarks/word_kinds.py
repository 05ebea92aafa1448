"""The guess at a word's kind, against WordNet on Buchanan's cues, and on two lists that hold only objects.

A cue's kind is that of the senses that people tagged most often in WordNet's corpus. WordNet does not tell mass
nouns from count nouns, so both count as concrete. The settings were chosen on every second word. The others are
reported, or with `--tuning` those. The guess's own examples are left out.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.coded_lists import print_header, print_row
from modelling.spaces import open_space
from modelling.word_kinds.examples import EXAMPLES
from modelling.word_kinds.guessing import guess_kinds
from norms.formats import ReadOptions, read_norms
from norms.formats.words import parse_word_file
from norms.labels import CONCRETE_KINDS
from norms.matrix import ConceptInfo
from tests.reference import MCRAE, REFERENCE

CONCRETE = "concrete noun"
CLASSES = (CONCRETE, "abstract noun", "verb", "adjective")
# The lexicographer's files of animals, artefacts, the body, food, places, objects, people, plants and substances.
CONCRETE_FILES = {5, 6, 8, 13, 15, 17, 18, 20, 27}
FEWEST_TAGS, CLEAR_SHARE = 3, 2 / 3


def tagged_classes(folder: Path) -> dict[str, str]:
    """Return the class of each word that has a clear one."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word, _, sense = key.partition("%")
        part, file = map(int, sense.split(":")[:2])
        noun = CONCRETE if file in CONCRETE_FILES else "abstract noun"
        name = "other" if file == 3 else {1: noun, 2: "verb", 3: "adjective", 5: "adjective"}.get(part, "other")
        tags[word][name] += int(count)
    commonest = {word: counts.most_common(1)[0] for word, counts in tags.items()}
    return {
        word: name
        for word, (name, count) in commonest.items()
        if name in CLASSES and count >= max(FEWEST_TAGS, CLEAR_SHARE * tags[word].total())
    }


def guessed_classes(concepts: list[ConceptInfo], *, alone: bool = False) -> list[str]:
    lists = [[concept] for concept in concepts] if alone else [concepts]
    kinds = (kind for words in lists for kind in guess_kinds(words, open_space()))
    return [CONCRETE if kind in CONCRETE_KINDS else kind.value for kind in kinds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder of WordNet 3.0's cntlist.rev")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    half = slice(0 if arguments.tuning else 1, None, 2)
    truth = tagged_classes(arguments.wordnet)
    columns = ReadOptions(feature="translated", frequency="frequency_translated")
    cues = list(read_norms(REFERENCE / "buchanan" / "top words 2016.xlsx", columns).to_matrix().concepts)

    print_header("Buchanan's cues", "words", *(f"guessed {name}" for name in CLASSES))
    guesses = list(zip(cues, guessed_classes(cues), strict=True))[half]
    scored = [(truth[cue.word], guess) for cue, guess in guesses if cue.word in truth and cue.word not in EXAMPLES]
    for name in CLASSES:
        own = Counter(guess for true, guess in scored if true == name)
        print_row(name, own.total(), *(f"{own[guess] / own.total():.0%}" for guess in CLASSES))
    print(f"Right: {sum(true == guess for true, guess in scored) / len(scored):.1%} of {len(scored):,}\n")

    things = parse_word_file((REFERENCE / "things" / "Categories_final_20200131.tsv").read_bytes()).words
    objects = {
        "McRae": list(read_norms(MCRAE).to_matrix().concepts),
        "THINGS": [ConceptInfo(word.label, word.word, word.sense, word.definition) for word in things],
        "THINGS, no definitions": [ConceptInfo(word.label, word.word, word.sense) for word in things],
    }
    print_header("objects", "words", "taken for something else", "if each is added alone", "which")
    for name, concepts in objects.items():
        both = zip(concepts, guessed_classes(concepts), guessed_classes(concepts, alone=True), strict=True)
        rows = [row for row in list(both)[half] if row[0].word not in EXAMPLES]
        wrong = [concept.label for concept, guess, _ in rows if guess != CONCRETE]
        alone = sum(guess != CONCRETE for *_, guess in rows)
        print_row(name, len(rows), f"{len(wrong) / len(rows):.1%}", f"{alone / len(rows):.1%}", " ".join(wrong))


if __name__ == "__main__":
    main()
