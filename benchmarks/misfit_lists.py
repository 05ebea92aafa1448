"""The flag for lists that do not fit their word: its false alarms on real lists, and the planted ones that it finds.

The settings were chosen on every second word. The others are reported, or with `--tuning` those.
"""

import random
import string
import sys
from collections import defaultdict

from benchmarks.coded_lists import print_header, print_row
from modelling.estimation.misfits import TypedList, find_misfits
from norms.formats import ReadOptions, read_norms
from norms.formats.answers import read_answers
from norms.matrix import NormMatrix
from tests.reference import MCRAE, REFERENCE

SEEDS = 5


def measure(lists: list[TypedList], norms: NormMatrix | None, listers: int, tuning: bool) -> list[str]:
    by_word = defaultdict(list)
    for one in lists:
        by_word[one.concept].append(one)
    words = sorted(by_word)
    scored = words[0::2] if tuning else words[1::2]
    real = alarms = planted = swapped_found = named = nonsense_found = 0
    for seed in range(SEEDS):
        chosen = random.Random(seed)
        study = [one for word in words for one in chosen.sample(by_word[word], min(listers, len(by_word[word])))]
        real += sum(one.concept in scored for one in study)
        alarms += sum(study[flag.position].concept in scored for flag in find_misfits(study, norms))

        victims = chosen.sample(scored, len(scored) // 2)
        unused = sorted(set(lists) - set(study)) or lists
        sources = [chosen.choice([one for one in unused if one.concept != word]) for word in victims]
        swapped = [one._replace(concept=word) for word, one in zip(victims, sources, strict=True)]
        # The list moves, so it no longer stands under its own word.
        rest = sorted(set(study) - set(sources))
        flags = [flag for flag in find_misfits(swapped + rest, norms) if flag.position < len(victims)]
        planted += len(victims)
        swapped_found += len(flags)
        named += sum(flag.fits == sources[flag.position].concept for flag in flags)

        nonsense = [
            TypedList(word, "planted", ["".join(chosen.choices(string.ascii_lowercase, k=5)) for _ in range(5)])
            for word in victims
        ]
        nonsense_found += sum(flag.position < len(victims) for flag in find_misfits(nonsense + study, norms))
    shares = (f"{count / planted:.0%}" for count in (swapped_found, named, nonsense_found))
    return [f"{alarms / real:.1%} of {real // SEEDS:,}", *shares]


def main() -> None:
    typed = read_answers(REFERENCE / "listing" / "buchanan_raw_answers.csv").lists
    buchanan = [TypedList(one.concept, str(one.line), one.answers) for one in typed]
    typed = read_answers(REFERENCE / "listing" / "kremer_german_coded.csv", ReadOptions(ignore=("gold",))).lists
    german = [TypedList(one.concept, one.participant, one.answers) for one in typed]
    print_header("lists", "a word", "real lists flagged", "another word's found", "and it is named", "nonsense found")
    for name, lists, norms in (("Buchanan", buchanan, read_norms(MCRAE).to_matrix()), ("German", german, None)):
        for listers in (8, 30):
            print_row(name, listers, *measure(lists, norms, listers, "--tuning" in sys.argv))


if __name__ == "__main__":
    main()
