import hashlib

import pytest

from norms import bulk
from norms.formats.judgements import parse_judgements
from norms.models import Concept, Entry, Event, Feature, Observation, Project, Source
from norms.sources import Provenance
from tests.cast import make_concept
from tests.formats.saved import CLEAN, PAIRS, read
from workflows.importing.norm_sets import import_table, import_to_named_project

pytestmark = pytest.mark.django_db


def bring(content, name="New"):
    provenance = Provenance.of("norms.csv", content.encode())
    return import_to_named_project(name=name, table=read(content), provenance=provenance, by=None)


def stored(project, **wanted):
    entries = Entry.objects.filter(concept__project=project, **wanted)
    return {(c, f): n for c, f, n in entries.values_list("concept__label", "feature__label", "frequency")}


def counts():
    return [model.objects.count() for model in (Project, Source, Concept, Feature, Entry, Event)]


def test_every_row_traces_back_to_its_file_and_line():
    project, report = bring(CLEAN)
    assert stored(project, origin="listed") == PAIRS
    entry = Entry.objects.get(feature__label="sells_tea")
    assert (entry.norm_set.sha256, entry.listing.line) == (hashlib.sha256(CLEAN.encode()).hexdigest(), 5)
    assert (report["concepts"], report["features"], report["new_pairs"]) == (3, 3, 4)


def test_the_same_norms_a_second_time_change_nothing():
    bring(CLEAN)
    before = counts()
    assert bring(CLEAN.replace(",", ";").replace("dog", "Dog"), "new")[1]["new_pairs"] == 0
    assert counts() == before


def test_an_import_that_fails_half_way_leaves_nothing(monkeypatch):
    def fail_after_writing(*arguments, write=bulk.insert_rows):
        write(*arguments)
        raise OSError("disk full")

    monkeypatch.setattr(bulk, "insert_rows", fail_after_writing)
    with pytest.raises(OSError, match="disk full"):
        bring(CLEAN)
    assert counts() == [0] * 6


def test_other_columns_and_each_row_s_type_are_kept_exactly():
    bring('concept,feature,pf,BR_Label,note\ncave,is_dark,5,colour,"a\\N\t""é""\nb"\nrum,is_dark,6,taste,\n')
    rows = Observation.objects.order_by("line").values_list("feature__type", "type", "extra")
    assert list(rows) == [("colour", "", {"note": 'a\\N\t"é"\nb'}), ("colour", "taste", None)]


def test_an_export_s_verified_rows_become_verified_entries_of_added_words():
    bring(
        "concept,feature,origin,production_frequency,yes,no,unsure,round,verdict,definition\n"
        "dog,barks,listed,25,,,,,,\nbow2,shoots,verified,,3,0,1,2,true,a weapon\nbow2,barks,verified,,0,3,0,1,false,\n"
    )
    rows = Observation.objects.order_by("line").values_list(
        "origin", "is_true", "frequency", "yes", "round", "concept__added"
    )
    assert list(rows) == [
        ("listed", True, 25, None, None, False),
        ("verified", True, None, 3, 2, True),
        ("verified", False, None, 0, 1, True),
    ]
    assert Concept.objects.values_list("word", "sense", "definition").get(added=True) == ("bow", "2", "a weapon")


def test_a_judgement_stands_beside_the_listed_row_that_it_contradicts(project):
    table = parse_judgements(b"concept,has_fur,floats\ndog,0,1\n")
    report = import_table(project=project, table=table, provenance=Provenance("theirs.csv", "1", "Them 2019"), by=None)
    entries = Observation.objects.filter(concept__label="dog", feature__label="has_fur")
    assert set(entries.values_list("origin", "is_true", "norm_set__citation")) == {
        ("listed", True, ""),
        ("verified", False, "Them 2019"),
    }
    assert "the listed row stands" in report["warnings"][0]


def test_a_withdrawn_word_that_gets_listed_features_comes_back_and_is_reported(project):
    make_concept(project, "wolf", added=True, withdrawn=True)
    _, report = bring("concept,feature,pf\nwolf,has_fur,3\n", project.name)
    assert project.concepts.values_list("added", "withdrawn").get(label="wolf") == (False, False)
    assert "come back with this file: 'wolf'" in report["warnings"][0]
