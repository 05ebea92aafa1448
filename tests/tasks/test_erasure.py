"""Erasure reaches every table and stored file that can hold a person's data."""

from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, models

from annotation.coding import decisions
from annotation.coding.codebook import reword_feature, set_retired
from annotation.coding.write_ins import accept_write_in
from annotation.models import Rater, RawAnswer, Vote, WriteIn
from modelling.language_model import batches
from modelling.models import Reply
from norms.erasure import Deleted
from norms.models import Upload
from tests.language_model.stand_in import server  # noqa: F401
from tests.language_model.trials import answering, let_it_code, passed_trial
from tests.listers import code_by_text, collect
from tests.offline.exported import as_csv, read, trials
from tests.offline.exported import exported as export_of
from tests.studies.links import from_prolific, make_link
from workflows.importing.uploads import start_upload
from workflows.merging import merge_features
from workflows.participants import set_excluded, withdraw_data


def links(model):
    return [field for field in model._meta.concrete_fields if field.is_relation and field.related_model is not model]


def leads_to_a_person(model, seen=()):
    others = (field.related_model for field in links(model) if field.related_model not in seen)
    return model is Rater or any(leads_to_a_person(other, (*seen, model)) for other in others)


def is_deleted(model):
    cascading = (field.related_model for field in links(model) if field.remote_field.on_delete is models.CASCADE)
    return isinstance(getattr(model, "erasure", None), Deleted) or any(map(is_deleted, cascading))


def test_every_record_that_leads_to_a_person_or_holds_a_file_says_what_erasure_does_to_it():
    def has_file(model):
        return any(isinstance(field, models.FileField) for field in model._meta.concrete_fields)

    at_risk = [model for model in apps.get_models() if leads_to_a_person(model) or has_file(model)]
    assert {Vote, RawAnswer, Upload} < set(at_risk)
    assert [model.__name__ for model in at_risk if not (hasattr(model, "erasure") or is_deleted(model))] == []


def places_that_hold(text):
    found = [
        path.name
        for path in Path(settings.MEDIA_ROOT).rglob("*")
        if path.is_file() and text.encode() in path.read_bytes()
    ]
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            found += [table] * (text in repr(cursor.fetchall()))
    return found


def test_nothing_that_a_person_gave_is_left_in_any_table_or_file(project, cast, django_capture_on_commit_callbacks):
    design = {"background_questions": "Your town?"}
    listing, verifying = (make_link(project, task, design=design, attention_checks=1) for task in ("list", "verify"))
    lister = from_prolific(listing, "canary-id").consent(background_0="canary town")
    lister.task.hand_in(screen := lister.task.screen(), ["like my canary aunt"])
    code_by_text(project.concepts.get(label=screen["heading"]), by=cast.admin)
    rater = from_prolific(verifying, "canary-id").consent(background_0="canary town").task
    screen = rater.answer_screen("yes")
    for text in ("bit my canary", "scared my canary"):
        rater.call("write-in/", assignment=screen["assignment"], text=text)
    accept_write_in(suggestion=WriteIn.objects.earliest("pk"), wording="bit my canary", by=cast.admin)
    results = as_csv(trials(export_of(listing), ["a canary saw it"], participant="canary-id"))
    start_upload(project=project, file=SimpleUploadedFile("canary-id.csv", results), by=cast.admin, kind="results")
    read(project, results)
    person = project.raters.get()
    set_excluded(rater=person, excluded=True, reason="Keeps a canary", by=cast.admin)
    assert len(places_that_hold("canary")) > 8

    with django_capture_on_commit_callbacks(execute=True):
        withdraw_data(rater=person, by=None)
    assert places_that_hold("canary") == []
    again = start_upload(project=project, file=SimpleUploadedFile("canary.csv", results), by=None, kind="results")
    assert (again.is_stored, places_that_hold("canary")) == (True, [])


@pytest.mark.parametrize("change", ["renamed", "renamed in place", "renamed twice", "reworded", "merged", "retired"])
def test_a_feature_from_an_erased_answer_goes_whatever_has_been_done_to_it(project, cast, change):
    person, _ = collect(project, {"wolf": [["bit canary", "howls"], ["howls"]]})
    wolf = project.concepts.get(label="wolf")
    code_by_text(wolf, by=cast.admin)

    def feature():
        return wolf.codes.get(text="bit canary").feature

    renamings = {
        "renamed": ["bit aunt canary"],
        "renamed in place": ["Bit canary"],
        "renamed twice": ["bit aunt canary", "howls"],
    }
    for wording in renamings.get(change, []):
        decisions.rename(concept=wolf, feature=feature(), wording=wording, type="", by=cast.admin)
    for wording in ["nipped canary", "chased canary", "bites"] if change == "reworded" else []:
        reword_feature(feature=feature(), wording=wording, type="", by=cast.admin)
    if change == "merged":
        merge_features(duplicate=feature(), kept=project.features.get(label="has_fur"), by=cast.admin)
    if change == "retired":
        set_retired(feature=feature(), retired=True, by=cast.admin)
    withdraw_data(rater=person.record, by=None)
    assert places_that_hold("canary") == []
    assert [code.feature.wording for code in wolf.codes.all()] == ["howls"]


@pytest.mark.parametrize("moment", ["afterwards", "while a reply is on its way"])
def test_erasure_reaches_the_prompts_and_replies_that_quote_a_person(project, server, monkeypatch, moment):  # noqa: F811
    person, _ = collect(project, {"wolf": [["bit canary"], ["howls", "has fur"]]})
    collect(project, {"mango": [["is sweet"]]})
    server.usual = answering({"bit canary": "has bit canary"})

    def erase_and_store(batch, item, *rest, store=batches._store):
        if item.fields["text"] == "bit canary":
            withdraw_data(rater=person.record, by=None)
        return store(batch, item, *rest)

    if moment != "afterwards":
        monkeypatch.setattr(batches, "_store", erase_and_store)
    let_it_code(passed_trial(project))
    if moment == "afterwards":
        assert sum("canary" in str(reply.prompt) for reply in Reply.objects.all()) > 1  # as a candidate too
        withdraw_data(rater=person.record, by=None)
    assert "canary" in str(server.requests)
    assert places_that_hold("canary") == []
    assert Reply.objects.filter(title="mango").exists()
