import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import FeatureList, ListingWord, RawAnswer
from annotation.tasks.listing.words import ask_for_lists
from annotation.words.actions import resolve_spelling
from annotation.words.lookalikes import waiting_flags
from annotation.words.matches import decide_matches, take_back, waiting_matches
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.answers import parse_answers
from norms.models import Project
from norms.models.imports import Upload
from norms.sources import Provenance
from tests.listers import code_by_text
from tests.reference import REFERENCE
from workflows.importing.answers import import_answers
from workflows.participants import withdraw_data
from workflows.taking_back import take_back_import

pytestmark = pytest.mark.postgresql

SURVEY = "subject,word,answer\nann,owl,hoots\nann,owl,Has wings\nann,Dog,digs\nbo,owl,hunts\n"
LONGER = SURVEY + "bo,dog,begs\ncy,owl,flies\n"


def imported(project, content, **options):
    data, options = content.encode(), ReadOptions(**options)
    provenance = Provenance.of("survey.csv", data, options=options)
    return import_answers(project=project, table=parse_answers(data, options), provenance=provenance, by=None)


def stored():
    rows = RawAnswer.objects.order_by("feature_list", "position")
    return list(rows.values_list("feature_list__rater__imported_id", "feature_list__concept__label", "text"))


def listers():
    return dict(ListingWord.objects.values_list("concept__label", "listers"))


def test_lists_are_stored_as_typed_with_their_people_and_new_words(project):
    imported(project, SURVEY)
    assert stored() == [
        ("ann", "owl", "hoots"),
        ("ann", "owl", "Has wings"),
        ("ann", "dog", "digs"),
        ("bo", "owl", "hunts"),
    ]
    assert listers() == {"owl": 2, "dog": 1}
    assert list(project.concepts.filter(added=True).values_list("label", flat=True)) == ["owl"]


def test_a_longer_export_adds_only_its_new_lists_and_the_same_one_nothing(project):
    added = [imported(project, content)["new_lists"] for content in (SURVEY, SURVEY, LONGER, LONGER, SURVEY)]
    assert added == [3, 0, 2, 0, 0]
    assert (project.raters.count(), project.sources.count(), listers()) == (3, 3, {"owl": 3, "dog": 2})


def test_the_same_id_with_other_lists_is_another_person(project):
    imported(project, SURVEY)
    imported(project, "subject,word,answer\nann,owl,is wise\n")
    assert (project.raters.filter(imported_id="ann").count(), listers()["owl"]) == (2, 3)


def test_without_participants_only_another_export_of_the_same_survey_is_a_repeat(project):
    first = "cue,answer\nowl,hoots\nowl,hoots\nowl,hunts\n"
    other_study = "cue,answer\nowl,hoots\nowl,is wise\n"
    added = [imported(project, content)["new_lists"] for content in (first, first, first + "owl,hoots\n", other_study)]
    assert added == [3, 0, 1, 2]
    assert listers() == {"owl": 6}


def test_an_erased_person_leaves_nothing_and_does_not_come_back(project):
    imported(project, SURVEY)
    withdraw_data(rater=project.raters.get(imported_id="ann"), by=None)
    assert imported(project, LONGER + "ann,cat,purrs\n")["new_lists"] == 2
    assert {person for person, *_ in stored()} == {"bo", "cy"}
    assert not project.raters.filter(imported_id="ann").exists()


def test_the_same_file_read_in_another_way_is_refused(project):
    content = 'subject,word,answer\nann,owl,"hoots, hunts"\n'
    imported(project, content)
    with pytest.raises(UserError, match="was read in another way"):
        imported(project, content, split="none")


def test_a_word_that_is_spelt_like_a_concept_is_asked_about_and_its_lists_follow_the_answer(project):
    report = imported(project, "subject,cue,answer\nann,bat,hits balls\nann,bear (verb),carry\n")
    assert "'bat' could be 'bat (baseball)'" in report["warnings"][-1] and report["words_to_check"] == 2
    bat, bear = waiting_matches(project)
    decisions = {bat.pk: project.concepts.get(label="bat_(baseball)").pk, bear.pk: None}
    for _ in range(2):
        decide_matches(project=project, decisions=decisions, by=None)
    assert imported(project, "subject,cue,answer\nann,bat,hits balls\nbo,bat,is long\n")["new_lists"] == 1
    assert listers() == {"bat": 0, "bat_(baseball)": 2, "bear (verb)": 1}
    assert [word.label for word in project.concepts.active().filter(added=True)] == ["bear (verb)"]
    for match in (bat, bear):
        take_back(match=match, by=None)
    assert listers() == {"bat": 1, "bat_(baseball)": 1, "bear (verb)": 1}
    assert {match.label for match in waiting_matches(project)} == {"bat", "bear (verb)"}


def test_a_plural_or_a_misspelling_in_a_file_of_answers_is_flagged_and_keeps_its_lists(project):
    survey = "subject,cue,answer\nann,dogs,bark\nann,squirel,climbs\n"
    imported(project, survey)
    flags = list(waiting_flags(project))
    assert {flag.concept.label: flag.suggestion for flag in flags} == {"dogs": "dog", "squirel": "squirrel"}
    for flag in flags:
        resolve_spelling(concept=flag.concept, is_right=False, by=None)
    assert imported(project, survey + "bo,squirel,hops\n")["new_lists"] == 1
    assert listers() == {"dogs": 0, "dog": 1, "squirrel": 2}


def test_an_import_with_open_or_answered_questions_about_its_words_can_be_taken_back(project, cli, tmp_path):
    words = project.concepts.count()
    (tmp_path / "survey.csv").write_text("cue,answer\nbat,hits balls\ndogs,bark\n")
    cli("import-answers", tmp_path / "survey.csv", "--project", project.name, "--matches", "same")
    assert listers() == {"bat": 0, "bat_(baseball)": 1, "dogs": 1}
    take_back_import(source=project.sources.get(name="survey.csv"), by=None)
    assert (project.concepts.count(), listers(), project.word_matches.count()) == (words, {}, 0)


def test_lists_that_a_person_has_coded_stay_with_their_word(project, cast):
    imported(project, "cue,answer\ndogs,bark\n")
    dogs = project.concepts.get(label="dogs")
    code_by_text(dogs, by=cast.admin)
    with pytest.raises(UserError, match="undo that coding"):
        resolve_spelling(concept=dogs, is_right=False, by=None)
    assert listers() == {"dogs": 1} and waiting_flags(project)


def test_an_import_of_answers_is_taken_back_until_something_depends_on_it(project):
    words = project.concepts.count()
    imported(project, SURVEY)
    imported(project, LONGER)
    first, second = project.sources.order_by("pk")[1:]
    take_back_import(source=second, by=None)
    assert listers() == {"owl": 2, "dog": 1}
    ask_for_lists(project=project, concepts=project.concepts.filter(label="owl"), listers=5, by=None)
    with pytest.raises(UserError, match="the choice of its words for listing"):
        take_back_import(source=first, by=None)
    ListingWord.objects.update(wanted=0)
    take_back_import(source=first, by=None)
    assert (stored(), listers(), project.raters.count(), project.concepts.count()) == ([], {}, 0, words)


def test_a_project_starts_from_a_file_of_answers(cast, client_of):
    client, file = client_of(cast.researcher), SimpleUploadedFile("Birds.csv", SURVEY.encode())
    assert (
        "Import 3 lists" in client.post(reverse("start-from-file"), {"file": file, "kind": "answers"}, follow=True).text
    )
    upload = Upload.objects.get()
    page = client.post(reverse("confirm-upload", args=[upload.project.slug, upload.pk]), follow=True)
    assert "Imported 3 lists" in page.text
    assert FeatureList.objects.filter(concept__project__name="Birds").count() == 3


def test_the_command_makes_the_project_and_counts_the_file(cli, tmp_path):
    (tmp_path / "survey.csv").write_text(SURVEY)
    for _ in range(2):
        found = json.loads(cli("import-answers", tmp_path / "survey.csv", "--project", "Birds", "--json").stdout)
        assert (found["concepts"], found["lists"], found["answers"]) == (2, 3, 4)
    assert Project.objects.get().raters.count() == 2


@pytest.mark.reference
def test_all_of_buchanan_s_lists_go_in(cli):
    cli("import-answers", REFERENCE / "listing/buchanan_raw_answers.csv", "--project", "Buchanan")
    assert FeatureList.objects.counted().count() == 16_544
