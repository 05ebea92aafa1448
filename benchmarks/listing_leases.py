"""The time to hand a lister their next word among 5,000, on a link of equal shares and on one with a target."""

import random
import time
from statistics import median

from benchmarks.coded_lists import print_header, print_row
from benchmarks.scratch import scratch_site

WORDS, PEOPLE, WORDS_EACH = 5000, 6, 5


def main() -> None:
    from annotation.models import ListingWord, Study
    from annotation.studies.enrolment import enrol
    from annotation.studies.recruiters import RecruiterIds
    from annotation.work import leases
    from annotation.work.tasks import Replies, Reply, Submission
    from modelling.spaces import open_space
    from norms.models import Concept
    from norms.projects.actions import create_project

    project, chance = create_project(name="Leases", by=None), random.Random(0)
    vocabulary = open_space().vocabulary.first(30_000)  # type: ignore[attr-defined]
    names = [word for word in vocabulary if word.isalpha() and word.islower()][1000 : 1000 + WORDS]
    concepts = Concept.objects.bulk_create(Concept(project=project, label=n, key=n, word=n, added=True) for n in names)
    ListingWord.objects.bulk_create(
        ListingWord(project=project, concept=each, listers=5, coded_lists=5, listings=30, repeats=chance.randrange(40))
        for each in concepts
    )

    def lease_times(study: Study, person: int) -> list[float]:
        participation = enrol(study=study, design=study.design, ids=RecruiterIds(f"{study.pk}-{person}"), background={})
        rater, design, times = participation.rater, study.design, []
        rater.participation = participation
        for _ in range(WORDS_EACH):
            start = time.perf_counter()
            held = leases.next_assignment(rater=rater, design=design)
            times.append(time.perf_counter() - start)
            assert not isinstance(held, leases.NoWork)
            leases.submit(design.its_task, [Submission(held, Replies({1: Reply("is a word")}), design.pk)])
            ListingWord.objects.filter(concept=held.concept).update(listers=6)
        return times

    links = {"equal shares": (8, {}), "a target, first lists": (8, {"target_precision": 0.9})}
    links["a target, further lists"] = (5, {"target_precision": 0.9})
    times: dict[str, list[float]] = {name: [] for name in links}
    for person in range(PEOPLE):  # in turns, so that a busy machine slows each alike
        for name, (wanted, details) in links.items():
            ListingWord.objects.update(wanted=wanted)
            times[name] += lease_times(project.studies.get_or_create(name=name, task="list", **details)[0], person)
    print_header("link", "next word", "beside equal shares")
    for name, own in times.items():
        print_row(name, f"{1000 * median(own):.1f} ms", f"{median(own) / median(times['equal shares']):.2f}")


if __name__ == "__main__":
    with scratch_site():
        main()
