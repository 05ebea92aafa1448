"""A sample in exports, releases and the methods text."""

import zipfile
from collections import Counter

import pytest

from annotation.coding import decisions
from annotation.coding.samples.free_text import published_answers, review_answers, unread_answers
from annotation.coding.samples.publishing import publish_sample
from annotation.models import Recount
from modelling.coder import get_language
from modelling.coder.personal import personal_answers
from norms import jobs
from norms.errors import UserError
from norms.formats.answers import parse_answers
from norms.sources import Provenance
from publishing.exports import ExportOptions
from publishing.releases.actions import start_release
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.exports.exported import by_pair, exported, imported, released, rows_of
from tests.listers import code_by_text
from tests.samples.published import publish
from workflows.importing.answers import import_answers
from workflows.participants import set_excluded
from workflows.taking_back import take_back_import

pytestmark = pytest.mark.postgresql
ELSEWHERE = b"concept,participant,answer\notter,a,swims\notter,a,has fur\notter,b,swims\notter,b,is playful\n"


def files_of(release):
    with release.open() as file, zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def import_otters(project):
    provenance = Provenance.of("otters.csv", ELSEWHERE, "Otter Lab 2020", "Ask first.")
    import_answers(project=project, table=parse_answers(ELSEWHERE), provenance=provenance, by=None)
    return project.sources.get(name="otters.csv")


def test_what_was_listed_here_stays_when_imported_rows_are_left_out(project, listers):
    publish(project)
    imported(b"concept,feature,origin,verdict\nwolf,has_fur,verified,false\nwolf,floats,verified,true\n", project.name)
    own = by_pair(exported(project, collected_only=True, include_false=True))
    assert {(row["wording"], row["production_frequency"], row["listers"], row["verdict"]) for row in own.values()} == {
        ("has fur", "3", "4", ""),
        ("furry", "2", "4", ""),
        ("howls", "2", "4", ""),
    }
    summary = released(project, "own", collected_only=True).summary
    assert (summary["listed"], summary["verified"]) == (3, 0)
    assert "holds 3 listed pairs and 0 verified" in summary["methods"]


def test_a_release_traces_each_frequency_to_its_answers_once_an_admin_has_read_the_free_text(project, listers, cast):
    publish(project, verify_from=1)
    unread = released(project, "unread")
    assert "answers.csv" not in files_of(unread)
    assert "no admin has read 1 answer" in unread.summary["notices"][-1]
    personal, other = unread_answers(project).get(), published_answers(project).get(text="is grey")
    read = [personal.pk, other.pk]
    review_answers(project=project, read=read, withheld=read, by=cast.admin)
    assert {proposal.feature.wording for proposal in project.proposals.all()} == {"hunts", "howls"}
    wolf, furry = project.concepts.get(label="wolf"), project.features.get(wording="furry")
    decisions.move(concept=wolf, items=[decisions.Item(furry.pk, "furry")], to="has fur", by=cast.admin)

    files = files_of(released(project, "read"))
    assert not [name for name, data in files.items() if b"edna" in data.lower() or b"grey" in data]
    answers = rows_of(files["answers.csv"])
    assert Counter(row["withheld"] for row in answers) == {"false": 15, "true": 2}
    given = {(row["concept"], row["feature"], row["participant"]) for row in answers if row["in_norms"] == "true"}
    listed = {
        pair: int(row["production_frequency"]) for pair, row in by_pair(files["norms.csv"]).items() if row["listers"]
    }
    assert Counter(row[:2] for row in given) == listed
    words = [(row["concept"], row["listers"], row["in_norms"]) for row in rows_of(files["listed_words.csv"])]
    assert words == [("dog", "4", "false"), ("wolf", "4", "true")]
    today = {row["answer"]: (row["feature"], row["coder"]) for row in rows_of(exported(project, "answers"))}
    assert today["furry"] == ("has_fur", "coder-1") and personal.text in today


def test_the_methods_text_tells_of_the_lists_as_they_were_published(project, listers, cast):
    import_otters(project)
    assert [row["feature"] for row in rows_of(exported(project, "answers")) if row["concept"] == "otter"] == [""] * 4
    assert b"otter" not in exported(project, "answers", collected_only=True)
    code_by_text(project.concepts.get(label="otter"))
    publish(project, min_listers=2)
    set_excluded(rater=listers[3], excluded=True, reason="Too quick.", by=cast.admin)
    facts = ReleaseFacts(project, ExportOptions())
    text = write_methods(facts).text
    for sentence in [
        "5 participants gave 18 answers in 8 lists for 3 words, with 2 to 3 for each word.",
        "2 were imported from otters.csv (Otter Lab 2020).",
        "the lists of another 1 participant (Too quick: 1).",
        "A person confirmed or chose every code.",
        "at least 2 and at least 5 in 30 of the word’s listers.",
        "For 1 concept that a source lists too",
        "This gave the norms 3 listed pairs.",
    ]:
        assert sentence in text
    assert "sample version" not in text and facts.word_lists == []


@pytest.mark.parametrize(
    "start", [lambda p: Recount.objects.create(project=p), lambda p: publish_sample(project=p, by=None, queue=False)]
)
def test_a_release_waits_for_work_that_is_changing_the_norms(project, listers, start):
    earlier, release = start(project), start_release(project=project, name="1", by=None, queue=False)
    jobs.perform(release)
    assert release.state == "queued"
    jobs.perform_now(release)
    earlier.refresh_from_db()
    assert earlier.finished_at < release.finished_at


def test_imported_answers_can_be_taken_back_until_a_person_has_coded_them(project, cast):
    features, source = project.features.count(), import_otters(project)
    otter = project.concepts.get(label="otter")
    code_by_text(otter, by=cast.admin)
    with pytest.raises(UserError, match="coding that someone has done"):
        take_back_import(source=source, by=None)
    # As the worker leaves them.
    otter.codes.update(confirmed_at=None, confirmed_by=None, chosen_by_model=True)
    decisions.CodingStep.objects.all().delete()
    take_back_import(source=source, by=None)
    assert (project.features.count(), project.coding_words.count(), project.raters.count()) == (features, 0, 0)


@pytest.mark.parametrize(
    ("language", "personal", "harmless"),
    [
        (
            "en",
            ["my sister has one", "like Edna", "Edna", "ask a.b@example.org", "call 020 7946 0000"],
            ["has 4 legs", "in Africa", "a Zebra is wild"],
        ),
        ("de", ["gehört meiner Tante", "hat Peter auch"], ["hat vier Beine", "lebt in Afrika"]),
    ],
)
def test_answers_that_may_name_a_person_are_picked_out(language, personal, harmless):
    lists = [personal + harmless, ["Has stripes", "Africa, Afrika"], ["africa", "afrika"]]
    found = personal_answers(lists, "zebra", get_language(language))
    assert [lists[place][position] for place, position in found] == personal
