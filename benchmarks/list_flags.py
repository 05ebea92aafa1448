"""How many of Buchanan's real lists the site flags, with McRae's norms in the project.

Her file has no times, so the flag for speed is tried on her lists' lengths at assumed speeds. It names no people, so
only a copy of someone else's list can be flagged as repeated.
"""

import random
import time
from collections import defaultdict

from benchmarks.coded_lists import print_header, print_row
from benchmarks.scratch import scratch_site
from norms.formats import read_norms
from norms.formats.answers import AnswerTable, read_answers
from tests.reference import MCRAE, REFERENCE

# Assumed: the seconds of thought before the first answer and before each answer, and the characters a second.
WRITERS = {"typing 40 words a minute": (2, 1, 3.3), "dictating 150": (2, 1, 12.5)}


def first_lists(table: AnswerTable, count: int | None) -> AnswerTable:
    by_word = defaultdict(list)
    for one in table.lists:
        by_word[one.concept].append(one)
    chance = random.Random(0)
    return AnswerTable(
        [one for own in by_word.values() for one in chance.sample(own, min(count or len(own), len(own)))]
    )


def measure(table: AnswerTable, name: str) -> list[str]:
    from django.db.models import F, OuterRef, Subquery

    from annotation.models import FeatureList, RawAnswer
    from annotation.tasks.listing.flags import flag_misfits, flagged, has_flag
    from norms.projects.actions import create_project
    from norms.sources import Provenance
    from workflows.importing.answers import import_answers
    from workflows.importing.norm_sets import import_table

    project = create_project(name=name, by=None)
    import_table(project=project, table=read_norms(MCRAE), provenance=Provenance.of("McRae", b"1"), by=None)
    import_answers(project=project, table=table, provenance=Provenance.of("Buchanan", b"2"), by=None)
    start = time.process_time()
    flag_misfits(project, list(project.listing_words.values_list("concept", flat=True)))
    seconds = time.process_time() - start
    lists = FeatureList.objects.filter(concept__project=project)

    def share(flag: str) -> str:
        return f"{flagged(lists).filter(has_flag([flag])).count() / len(table.lists):.1%}"

    shares = [share("misfit"), share("repeated")]
    answers = RawAnswer.objects.filter(feature_list=OuterRef("pk")).order_by("-position").values("position")[:1]
    for first, each, speed in WRITERS.values():
        lists.update(milliseconds=1000 * (first + each * Subquery(answers)) + round(1000 / speed) * F("characters"))
        shares.append(share("fast"))
    return [f"{len(table.lists):,}", *shares, f"{seconds:.1f} s"]


def main() -> None:
    table = read_answers(REFERENCE / "listing" / "buchanan_raw_answers.csv")
    print_header("lists a word", "lists", "off-topic", "repeated", *(f"fast, {name}" for name in WRITERS), "CPU")
    with scratch_site():
        for count in (8, 30, None):
            print_row(count or "all", *measure(first_lists(table, count), f"With {count}"))


if __name__ == "__main__":
    main()
