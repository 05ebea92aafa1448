"""Coding in a project of 500 words and in one of 5,000: new lists, the pages, and the writes that listers wait for.

Buchanan's lists for 50 words are coded with McRae's other concepts, and the result is copied under other words. Each
copy has new features of its own, so the codebook grows as fast as the project.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.english_lists import read_task, write_lists
from benchmarks.pages import seconds, time_page
from benchmarks.scratch import scratch_site

if TYPE_CHECKING:
    from norms.models import Project

CODED_WORDS, NEW_LISTS = 50, 5


def add_lists(project: "Project", lists: dict[str, list[str]]) -> None:
    from norms.formats import ReadOptions
    from norms.formats.answers import parse_answers
    from norms.sources import Provenance
    from workflows.importing.answers import import_answers

    with tempfile.TemporaryDirectory() as folder:
        write_lists(lists, Path(folder, "lists.csv"))
        data = Path(folder, "lists.csv").read_bytes()
    import_answers(
        project=project, table=parse_answers(data, ReadOptions()), provenance=Provenance.of("l", data), by=None
    )


def code(project: "Project") -> None:
    from annotation.coding.proposing import start_coding
    from norms.jobs import perform_now

    perform_now(start_coding(project=project, by=None, queue=False))


def copy_words(project: "Project", originals: list[int], number: int) -> None:
    from annotation import models as annotation
    from norms.models import Concept, Feature, FeatureOrigin

    ids: dict[str, dict[int, int]] = {}

    def copy(name: str, rows: object, *suffixed: str) -> None:
        found = list(rows)  # type: ignore[call-overload]
        old = [row.pk for row in found]
        for row in found:
            row.pk = None
            for field in suffixed:
                setattr(row, field, f"{getattr(row, field)} x{number}")
            for field, new in ids.items():
                if getattr(row, f"{field}_id", None) in new:
                    setattr(row, f"{field}_id", new[getattr(row, f"{field}_id")])
            if name == "word":
                row.hints = {ids["feature"].get(int(pk), pk): hint for pk, hint in row.hints.items()}
        ids[name] = dict(zip(old, (row.pk for row in type(found[0]).objects.bulk_create(found)), strict=True))

    of_them = {"concept__in": originals}
    new_features = Feature.objects.filter(origin=FeatureOrigin.LISTED_HERE, code_groups__concept__in=originals)
    copy("feature", new_features.distinct(), "label", "key", "wording")
    copy("concept", Concept.objects.filter(pk__in=originals), "label", "key", "sense")
    copy("listing", annotation.ListingWord.objects.filter(**of_them))
    copy("word", annotation.CodingWord.objects.filter(**of_them))
    copy("expectation", annotation.Expectation.objects.filter(**of_them))
    copy("group", annotation.CodeGroup.objects.filter(**of_them))
    lists = annotation.FeatureList.objects.filter(**of_them)
    copy("feature_list", lists)
    copy("answer", annotation.RawAnswer.objects.filter(feature_list__in=lists.values("pk")))
    copy("code", annotation.Code.objects.filter(**of_them))


def report(name: str, work: Callable[[], object]) -> None:
    print(f"  {name}: {seconds(work):.2f} s", flush=True)


def measure(project: "Project", word: str, lists: list[str]) -> float:
    from django.db.models import Count

    from annotation.audits.actions import draw_audit
    from annotation.coding import decisions
    from annotation.coding.samples.publishing import publish_sample
    from annotation.models import CodeGroup, SamplePreview
    from norms.jobs import perform_now
    from norms.models import Feature
    from workflows.merging import merge_features, undo_merge

    concept = project.concepts.get(label=word)
    time_page("publish-sample", "Publish", project)
    report("the worker's preview", partial(perform_now, SamplePreview.objects.latest("pk")))
    time_page("publish-sample", "What this changes", project)
    report("publishing", partial(perform_now, publish_sample(project=project, by=None, queue=False)))
    for name, expected in (("coding", "to check"), ("coding-queue", "left"), ("coded-features", "Listers")):
        time_page(name, expected, project)
    time_page("sample", "version", project)
    time_page("project", "", project)
    time_page("code-word", "To check", project, concept.pk)
    time_page("coding-options", "holders", project, query="?q=water")
    report("drawing an audit", partial(draw_audit, project=project, by=None))

    commonest = CodeGroup.objects.values_list("feature", flat=True).annotate(words=Count("pk")).order_by("-words")
    kept, duplicate = (Feature.objects.get(pk=pk) for pk in commonest[:2])
    time_page("coded-feature", "Listers", project, kept.pk)
    new = project.features.exclude(pk__in=project.features.in_norms()).filter(code_groups__concept=concept)[0]
    rename = partial(decisions.rename, concept=concept, feature=new, type="", by=None)
    report("renaming a feature", partial(rename, wording=f"{new.wording} indeed"))

    add_lists(project, {word: lists})
    started = time.process_time()
    code(project)
    taken = time.process_time() - started
    print(f"  coding {len(lists)} new lists: {taken:.1f} s of processor time")
    report("merging the two commonest features", partial(merge_features, duplicate=duplicate, kept=kept, by=None))
    report("undoing that", partial(undo_merge, duplicate=duplicate, by=None))
    code(project)
    return taken


def main(sizes: list[int]) -> None:
    from norms.projects.actions import create_project
    from norms.sources import Provenance
    from workflows.importing.norm_sets import import_table

    task, project = read_task(), create_project(name="Large", by=None)
    import_table(project=project, table=task.inventory, provenance=Provenance("norms", ""), by=None)
    words = [word for word in task.lists if word != "mouse"][:CODED_WORDS]
    add_lists(project, {word: task.lists[word][:-NEW_LISTS] for word in words})
    code(project)
    originals, copies, times = list(project.listing_words.values_list("concept", flat=True)), 1, []
    for size, word in zip(sizes, words, strict=False):
        for number in range(copies, size // CODED_WORDS):
            copy_words(project, originals, number)
        copies = size // CODED_WORDS
        print(f"{size:,} listed words, with {project.features.count():,} features", flush=True)
        times.append(measure(project, word, task.lists[word][-NEW_LISTS:]))
    print(f"New lists cost {times[-1] / times[0]:.2f} times as much at {sizes[-1]:,} words as at {sizes[0]:,}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 5000])
    with scratch_site():
        main(parser.parse_args().sizes)
