"""Each file keeps its rows, and one study stands for a concept."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.models import RawAnswer
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.answers import parse_answers
from norms.formats.judgements import parse_judgements
from norms.formats.reading import parse_norms
from norms.models import Entry, Project
from norms.projects.actions import create_project
from norms.sets.summary import get_set
from norms.sources import Provenance
from tests.cast import make_concept
from tests.exports.exported import exported, rows_of
from tests.rating import propose, rater_in
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import OLDER_STANDS, Overlap, import_table
from workflows.merging import merge_features, undo_merge
from workflows.sets import choose_set, continue_set
from workflows.taking_back import take_back_import

FIRST = {("dog", "has_fur"): 20, ("dog", "barks"): 25, ("cat", "purrs"): 18}
SECOND = {("dog", "has_fur"): 90, ("dog", "is_loyal"): 70, ("owl", "hoots"): 80}
OF_CAT, OF_OWL = {("cat", "purrs"): 18}, {("owl", "hoots"): 80}


@pytest.fixture
def empty(db):
    return create_project(name="Sets", by=None)


def as_file(pairs):
    return ("concept,feature,frequency\n" + "".join(f"{c},{f},{n}\n" for (c, f), n in pairs.items())).encode()


def bring(project, name, pairs, overlap=OLDER_STANDS):
    data = as_file(pairs)
    provenance = Provenance.of(name, data)
    return import_table(project=project, table=parse_norms(data), provenance=provenance, by=None, overlap=overlap)


def frequencies(project, **options):
    rows = rows_of(exported(project, **options))
    return {(row["concept"], row["feature"]): int(row["production_frequency"]) for row in rows}


def take_back(project, name):
    take_back_import(source=project.sources.get(name=name), by=None)


def test_two_studies_are_never_blended_and_the_oldest_stands_until_another_is_chosen(empty):
    bring(empty, "first.csv", FIRST)
    report = bring(empty, "second.csv", SECOND)
    assert (report["overlapping_concepts"], report["new_pairs"]) == (1, 1)
    assert frequencies(empty) == FIRST | OF_OWL
    assert [choose_set(norm_set=get_set(empty, "second"), by=None) for _ in range(2)] == [1, 0]
    assert frequencies(empty) == SECOND | OF_CAT
    assert (frequencies(empty, set="first.csv"), frequencies(empty, set="SECOND")) == (FIRST, SECOND)


@pytest.mark.parametrize(("gone", "left"), [("first.csv", SECOND), ("second.csv", FIRST)])
@pytest.mark.parametrize("overlap", [OLDER_STANDS, Overlap(stands=True), Overlap(continues="first")])
def test_whichever_file_is_taken_back_the_other_is_whole(empty, gone, left, overlap):
    bring(empty, "first.csv", FIRST)
    bring(empty, "second.csv", SECOND, overlap)
    take_back(empty, gone)
    assert frequencies(empty) == frequencies(empty, set=empty.sources.get().name) == left
    assert set(empty.concepts.values_list("label", flat=True)) == {concept for concept, _ in left}
    assert set(empty.features.values_list("label", flat=True)) == {feature for _, feature in left}


def test_a_file_that_continues_another_stands_with_it_until_that_is_taken_back(empty):
    bring(empty, "first.csv", FIRST)
    assert bring(empty, "second.csv", SECOND, Overlap(continues="first.csv"))["new_pairs"] == 2
    assert frequencies(empty) == FIRST | SECOND
    continue_set(norm_set=get_set(empty, "second"), earlier=None, by=None)
    assert frequencies(empty) == FIRST | OF_OWL
    with pytest.raises(UserError, match="only continue a file that was imported before it"):
        continue_set(norm_set=get_set(empty, "first"), earlier=get_set(empty, "second"), by=None)


def test_files_of_one_name_are_told_apart_and_an_unknown_name_lists_the_sets(empty):
    bring(empty, "norms.csv", FIRST)
    bring(empty, "norms.csv", SECOND)
    assert frequencies(empty, set="norms.csv (2)") == SECOND
    with pytest.raises(UserError, match=r"choose one of 'norms\.csv', 'norms\.csv \(2\)'"):
        exported(empty, set="other")


def test_later_judgements_and_answers_outlive_the_first_wave(empty):
    waves = ["dog,barks,true\n", "dog,barks,true\ncat,barks,false\n"]
    for number, rows in enumerate(waves):
        table = parse_judgements(f"concept,feature,verdict\n{rows}".encode())
        import_table(project=empty, table=table, provenance=Provenance(f"judged{number}", str(number)), by=None)
    waves = ["p1,owl,hoots\np1,owl,flies\n", "p1,owl,hoots\np1,owl,flies\np2,eel,swims\n"]
    for number, rows in enumerate(waves):
        table = parse_answers(f"participant,cue,answer\n{rows}".encode(), ReadOptions())
        import_answers(project=empty, table=table, provenance=Provenance(f"listed{number}", f"a{number}"), by=None)
    take_back(empty, "judged0")
    take_back(empty, "listed0")
    assert set(Entry.objects.values_list("concept__label", "is_true")) == {("dog", True), ("cat", False)}
    answers = RawAnswer.objects.values_list("feature_list__rater__imported_id", "text", "feature_list__source__name")
    assert set(answers) == {("p1", "hoots", "listed1"), ("p1", "flies", "listed1"), ("p2", "swims", "listed1")}
    take_back(empty, "listed1")
    assert not (RawAnswer.objects.exists() or empty.raters.exists() or empty.concepts.filter(label="owl").exists())


def test_a_word_that_a_file_brought_back_is_withdrawn_again_with_the_last_file_that_has_it(empty):
    make_concept(empty, "dog", added=True, withdrawn=True)
    bring(empty, "first.csv", FIRST)
    bring(empty, "second.csv", SECOND)
    for name, state in (("first.csv", (False, False)), ("second.csv", (True, True))):
        take_back(empty, name)
        assert empty.concepts.values_list("added", "withdrawn").get(label="dog") == state


def test_a_pair_that_a_merge_makes_listed_is_not_asked_until_the_merge_is_undone(project):
    [proposal] = propose(project, ["dog"], ["is_furry"])
    listed = project.features.get(label="has_fur")
    merge_features(duplicate=listed, kept=proposal.feature, by=None)
    rater = rater_in(project, "simulated")
    assert rater.next() == {"status": "done"}
    undo_merge(duplicate=project.features.get(pk=listed.pk), by=None)
    assert [question["text"] for question in rater.screen()["questions"]] == ["is furry"]


def test_an_admin_chooses_in_the_preview_and_a_concept_s_page_shows_its_sets(project, cast, client_of):
    admin, researcher, base = client_of(cast.admin), client_of(cast.researcher), f"/p/{project.slug}/"
    page = admin.post(f"{base}import/", {"file": SimpleUploadedFile("second.csv", as_file(SECOND))}, follow=True).text
    assert "1 of its concepts is in the norms already" in page and "It continues norms.csv" in page
    confirm = f"{base}import/{project.uploads.get().pk}/confirm/"
    assert researcher.post(confirm, {"overlap": "this"}).status_code == 403
    admin.post(confirm, {"overlap": "this"})
    assert {pair: n for pair, n in frequencies(project).items() if pair[0] in ("dog", "owl")} == SECOND
    page = researcher.get(project.concepts.get(label="dog").get_absolute_url()).text
    assert 'has fur</a></th><td class="number">90</td><td class="number">19</td>' in page
    assert "It lists 12 concepts, and stands for 11" in researcher.get(f"{base}sets/").text


def test_the_commands_choose_and_export_a_set(cli, tmp_path):
    for name, pairs, options in (("first", FIRST, []), ("second", SECOND, ["--stands"])):
        (tmp_path / f"{name}.csv").write_bytes(as_file(pairs))
        report = json.loads(cli("import", tmp_path / f"{name}.csv", "--project", "Lab", "--json", *options).stdout)
    assert report["overlapping_sets"] == [{"name": "first.csv", "concepts": 1, "is_file": True}]
    cli("export", "--project", "Lab", "--set", "first.csv", "--output", tmp_path / "out.csv")
    assert len(rows_of((tmp_path / "out.csv").read_bytes())) == len(FIRST)
    assert frequencies(Project.objects.get()) == SECOND | OF_CAT


pairs = st.tuples(st.sampled_from(["dog", "cat", "owl"]), st.sampled_from(["has_fur", "barks", "flies"]))
studies = st.lists(
    st.dictionaries(pairs, st.integers(2, 30), min_size=2),
    min_size=2,
    max_size=4,
    unique_by=lambda d: frozenset(d.items()),
)


@pytest.mark.django_db
@settings(max_examples=15)
@given(studies, st.integers(0, 3))
def test_the_norms_are_each_concept_s_oldest_file_whichever_is_taken_back(files, gone):
    with transaction.atomic():
        project = create_project(name="Sets", by=None)
        for number, pairs in enumerate(files):
            bring(project, f"{number}.csv", pairs)
        take_back(project, f"{gone % len(files)}.csv")
        left = files[: gone % len(files)] + files[gone % len(files) + 1 :]
        oldest = {concept: pairs for pairs in reversed(left) for concept, _ in pairs}
        assert frequencies(project) == {
            p: n for concept, own in oldest.items() for p, n in own.items() if p[0] == concept
        }
        transaction.set_rollback(True)
