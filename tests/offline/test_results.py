"""Results as participants, votes and lists, whatever has happened to the project since the export."""

import json

import pytest

from annotation.models import Assignment, FeatureList, RawAnswer, Vote
from annotation.offline.exporting import free_export, list_progress, still_held
from annotation.rule import State
from annotation.studies.payment import owed_by
from annotation.words.actions import set_withdrawn
from norms.errors import UserError
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.cast import make_project
from tests.exports.exported import imported
from tests.offline.exported import as_csv, exported, files_of, read, trials
from tests.rating import rater_in, set_design
from workflows.merging import merge_features
from workflows.participants import set_excluded, withdraw_data

pytestmark = pytest.mark.postgresql


def states(project):
    return set(project.proposals.values_list("state", "wanted", "held"))


def three_people(export, answer="yes"):
    return as_csv(*(trials(export, answer, participant=f"P{number}") for number in range(3)))


def test_results_end_holds_one_person_at_a_time_and_twice_change_nothing(verifying):
    project, export = verifying.project, exported(verifying)
    set_design(project, scale="quantifiers")
    people = [trials(export, lambda text: "yes" if "fur" in text else "no", participant=f"P{n}") for n in range(3)]
    assert read(project, as_csv(people[0]))["answers"] == 8
    assert states(project) == {(State.OPEN, 2, 2)}
    report = read(project, as_csv(*people))
    assert [report[name] for name in ("participants", "already_read", "decided")] == [2, 1, 8]
    assert states(project) == {(State.ACCEPTED, 0, 0), (State.REJECTED, 0, 0)}
    assert set(Vote.objects.values_list("design", "milliseconds")) == {(export.design_id, 1200)}
    events = project.events.count()
    assert not read(project, as_csv(*people, separator=";"))["is_new"]
    assert (Vote.objects.count(), project.events.count()) == (24, events)
    participation = verifying.participations.get(participant_id="P0")
    assert (participation.finished_at - participation.started_at).seconds == 300
    text = write_methods(ReleaseFacts(project)).text
    assert "3 raters gave 24 answers" in text
    assert "raw agreement was 100.0%" in text
    assert "3 participants answered in a jsPsych experiment" in text


def test_a_session_read_halfway_is_completed_later_and_one_id_is_one_person(verifying):
    project, export = verifying.project, exported(verifying)
    half = read(project, as_csv(trials(export, participant="P", session="s", outcome="", words=1)))
    assert (half["unfinished"], states(project)) == (1, {(State.OPEN, 2, 2), (State.OPEN, 3, 3)})
    assert read(project, as_csv(trials(export, participant="P", session="s")))["answers"] == 4
    again = read(project, as_csv(trials(export, "no", participant="P")))
    assert (again["answers"], project.raters.count()) == (0, 1)
    assert "their earlier answers stand" in again["warnings"][-1]
    # Their second go used up a place, which someone else may now fill.
    assert states(project) == {(State.OPEN, 2, 1)}


def test_an_exclusion_or_an_unknown_word_frees_a_place_for_the_next_export(verifying, cast):
    project, export = verifying.project, exported(verifying)
    read(project, as_csv(trials(export, participant="P0"), trials(export, participant="P1"), trials(export, None)))
    assert states(project) == {(State.OPEN, 1, 0)}
    rater = verifying.participations.get(participant_id="P0").rater
    set_excluded(rater=rater, excluded=True, reason="Too fast", by=cast.admin)
    assert [each.missing for each in list_progress(export)] == [1]
    second = exported(verifying, people_each=2)
    assert read(project, as_csv(trials(second), trials(second)))["decided"] == 8


def test_the_erased_do_not_come_back_with_the_same_file(verifying):
    project, export = verifying.project, exported(verifying)
    data = three_people(export)
    read(project, data)
    withdraw_data(rater=verifying.participations.get(participant_id="P0").rater, by=None)
    assert not read(project, data)["is_new"]
    assert (Vote.objects.count(), states(project)) == (16, {(State.OPEN, 1, 0)})
    assert not verifying.participations.filter(participant_id="P0")


def test_someone_who_withdraws_on_the_host_is_erased_here(verifying):
    project, export = verifying.project, exported(verifying)
    read(project, as_csv(trials(export, session="early", outcome="", words=1)))
    gone = as_csv(*(trials(export, session=name, outcome="withdrawn", words=1) for name in ("early", "never read")))
    assert (read(project, gone)["withdrawn"], Vote.objects.count(), project.raters.count()) == (2, 0, 1)
    assert not read(project, gone)["is_new"]


def test_late_results_after_freeing_count_up_to_the_maximum(verifying):
    project, export = verifying.project, exported(verifying)
    free_export(export=export, by=None)
    for number in range(3):
        rater_in(project, f"member-{number}").answer_all("yes")
    read(project, three_people(export))
    assert states(project) == {(State.ACCEPTED, 0, 0)}
    assert (Vote.objects.counted().count(), Vote.objects.filter(status="past-maximum").count()) == (40, 8)


def test_results_after_a_merge_a_withdrawal_and_an_import_are_all_kept(verifying, cast):
    project, export = verifying.project, exported(verifying)
    by_label = {feature.label: feature for feature in project.features.all()}
    merge_features(duplicate=by_label["floats"], kept=by_label["has_fur"], by=None)
    mango = project.concepts.get(label="mango")
    set_withdrawn(concept=mango, withdrawn=True, by=cast.admin)
    imported(b"concept,feature,production_frequency\nwolf,a_fruit,5\n", project.name)
    assert still_held(export) == "2 pairs"
    assert read(project, three_people(export, "no"))["answers"] == 24
    assert Vote.objects.counted().count() == 12
    set_withdrawn(concept=mango, withdrawn=False, by=cast.admin)
    assert (Vote.objects.counted().count(), states(project)) == (24, {(State.REJECTED, 0, 0)})


def test_lists_are_stored_as_typed_and_counted(listing):
    project, export = listing.project, exported(listing)
    typed = [" =has, “fur”", "howls"]
    data = as_csv(trials(export, typed, participant="P"), trials(export, []), trials(export, None))
    assert read(project, data)["answers"] == 4
    assert set(project.listing_words.values_list("listers", "held")) == {(1, 0)}
    assert sorted(FeatureList.objects.values_list("state", flat=True)) == sorted(["empty", "listed"] * 2)
    assert Assignment.objects.filter(word_unknown=True).count() == 2
    wolf = RawAnswer.objects.filter(feature_list__concept__label="wolf").order_by("position")
    assert [answer.text for answer in wolf] == typed
    assert not read(project, data)["is_new"]


def test_results_of_another_project_are_refused_and_odd_ones_left_out(verifying):
    project, export = verifying.project, exported(verifying)
    with pytest.raises(UserError, match="not results of an export of"):
        read(make_project("Other"), three_people(export))
    report = read(project, as_csv(trials(export, "undo"), trials(export), trials(export, outcome="", words=0)))
    assert (report["participants"], len(report["warnings"])) == (1, 2)


@pytest.mark.parametrize("answer", ["most", "1", "YES?"])
def test_an_answer_off_the_scale_is_not_stored(verifying, answer):
    report = read(verifying.project, as_csv(trials(exported(verifying), answer)))
    assert (Vote.objects.count(), "cannot have written" in report["warnings"][0]) == (0, True)


def screened(session, reply):
    """Add a reply to the one background question, and end there if it is None."""
    consent, *rest = session
    if reply is None:
        return [consent, rest[-1] | {"response": json.dumps({"outcome": "screened", "screenedBy": 1})}]
    return [consent, consent | {"screen": "background", "response": json.dumps({"background": [reply]})}, *rest]


@pytest.mark.parametrize("on_another_link", [False, True])
@pytest.mark.parametrize("uploads", [[[0, 1]], [[1, 0]], [[0], [1]], [[1], [0]]])
def test_a_second_try_at_the_screening_does_not_count_in_any_order_of_the_files(verifying, uploads, on_another_link):
    project = verifying.project
    set_design(project, background_questions="Age | number | 18+")
    first = exported(verifying, words=1)
    second = exported(project.studies.create(name="Second") if on_another_link else verifying)
    tries = [screened(trials(first, participant="P"), None), screened(trials(second, participant="P"), "30")]
    for upload in uploads:
        read(project, as_csv(*(tries[number] for number in upload)))
    assert not Vote.objects.counted().exists()
    assert (owed_by(second.study).finished, owed_by(second.study).screened_out) == ([], ["P"])
    assert not read(project, as_csv(*tries))["is_new"]


def test_someone_excluded_midway_is_not_listed_as_finished_until_they_are_restored(verifying):
    project, export = verifying.project, exported(verifying)
    read(project, as_csv(trials(export, participant="P", session="s", outcome="", words=1)))
    set_excluded(rater=project.raters.get(), excluded=True, reason="Too fast", by=None)
    whole = as_csv(trials(export, participant="P", session="s"))
    assert "not listed as finished" in read(project, whole)["warnings"][0]
    assert (owed_by(verifying).stopped, read(project, whole)["is_new"]) == (["P"], False)
    set_excluded(rater=project.raters.get(), excluded=False, reason="", by=None)
    read(project, whole)
    assert (owed_by(verifying).finished, Vote.objects.counted().count()) == (["P"], 8)


def test_another_session_of_someone_who_was_erased_does_not_bring_their_id_back(verifying):
    project, export = verifying.project, exported(verifying)
    read(project, as_csv(trials(export, participant="P")))
    withdraw_data(rater=project.raters.get(), by=None)
    assert not read(project, as_csv(trials(export, participant="P")))["is_new"]
    assert (Vote.objects.count(), verifying.participations.get().participant_id) == (0, "")


def test_no_package_is_written_for_people_who_could_get_no_credit(verifying):
    verifying.recruiter = "sona"
    with pytest.raises(UserError, match="SONA could grant no credit"):
        files_of(exported(verifying), "jatos")


def test_the_pages_preview_several_files_and_then_store_them(verifying, cast, client_of, tmp_path):
    project, client = verifying.project, client_of(cast.admin)
    page = client.post(f"/p/{project.slug}/study/links/{verifying.pk}/export/", {"words": 2, "people_each": 3}).url
    for host in ("qualtrics", "jatos", "pavlovia", "cognition", "web", "computer"):
        assert client.get(page, {"host": host}).status_code == 200
        assert b"".join(client.get(page, {"host": host, "download": 1}).streaming_content).startswith(b"PK")
    assert "field is required" in client.get(page, {"host": "datapipe", "download": 1}).text
    export = project.offline_exports.get()
    paths = [tmp_path / f"P{number}.csv" for number in range(3)]
    for path in paths:
        path.write_bytes(as_csv(trials(export, participant=path.stem)))
    with paths[0].open("rb") as file:
        preview = client.post(f"/p/{project.slug}/study/offline/results/", {"files": file}, follow=True)
    assert (preview.context["report"]["answers"], Vote.objects.count()) == (8, 0)
    stored = client.post(f"{project.uploads.get().get_absolute_url()}confirm/", follow=True)
    assert ("The results are stored" in stored.text, Vote.objects.count()) == (True, 8)
    assert "P0" not in project.uploads.get().name


def test_the_command_reads_a_folder(verifying, cli, tmp_path):
    export = exported(verifying)
    for number in range(3):
        (tmp_path / f"{number}.csv").write_bytes(as_csv(trials(export)))
    command = ("import-results", tmp_path, "--project", verifying.project.name)
    assert "Stored 24 answers of 3 participants, which decided 8 pairs." in cli(*command).output
    assert "nothing changed" in cli(*command).output
