"""Files through the REST API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from modelling.models.spaces import ProjectSpace
from norms.formats.word_pairs import parse_word_pairs
from norms.jobs import perform_now
from tests.exports.exported import by_pair, exported, rows_of

pytestmark = pytest.mark.postgresql

NORMS = b"thing,says,n,group,note\notter,swims,9,A,x\notter,flies,2,B,y\nseal,swims,14,A,z\n"
READING = {"concept": "thing", "feature": "says", "frequency": "n", "where": ["group=A"], "ignore": ["note"]}


def test_norms_are_imported_with_their_options_once_and_can_be_taken_back(api, project):
    before = exported(project)
    done = api.json("POST", "imports", {"file": NORMS, "citation": "Us (2020)", **READING}, 202)
    assert (done["state"], done["stored"], done["report"]["new_pairs"]) == ("done", True, 2)
    assert by_pair(exported(project))["seal", "swims"]["production_frequency"] == "14"
    assert api.json("POST", "imports", {"file": NORMS, **READING}, 202)["report"]["new_pairs"] == 0
    api.json("DELETE", f"imports/{done['id']}", status=400)
    source = api.json("GET", "sources")["items"][-1]
    assert (source["name"], source["citation"]) == ("sent.csv", "Us (2020)")
    assert api.send("DELETE", f"sources/{source['id']}").status_code == 204
    assert exported(project) == before


def test_a_preview_stores_nothing_until_it_is_confirmed(api, project):
    before = exported(project)
    first, second = (api.json("POST", "imports", {"file": NORMS, "preview": True, **READING}, 202) for _ in "12")
    assert (first["stored"], first["report"]["new_pairs"], exported(project)) == (False, 2, before)
    assert api.send("DELETE", f"imports/{second['id']}").status_code == 204
    assert [api.json("POST", f"imports/{first['id']}/confirm", status=202)["stored"] for _ in "12"] == [True, True]
    assert [each["id"] for each in api.json("GET", "imports")["items"]] == [first["id"]]


def test_a_bad_file_or_field_is_refused_and_a_worker_reports_the_same(api, project, monkeypatch):
    bad = b"concept,feature,frequency\notter,swims,9\nseal,swims,many\nyak,moos,3\n"
    refusal = api.json("POST", "imports", {"file": bad}, 400)["error"]
    assert "Line 3" in refusal
    assert "min-frequency" in api.json("POST", "imports", {"file": NORMS, "min-frequency": 5}, 422)["error"]
    assert "kind" in api.json("POST", "imports", {"file": NORMS, "kind": "poems"}, 422)["error"]
    assert not project.uploads.exists()
    monkeypatch.setattr("workflows.importing.uploads._QUICK_BYTES", 0)
    waiting = api.json("POST", "imports", {"file": bad}, 202)
    assert waiting["state"] == "queued"
    perform_now(project.uploads.get())
    failed = api.json("GET", f"imports/{waiting['id']}")
    assert (failed["state"], failed["error"], failed["stored"]) == ("failed", refusal, False)


def test_the_other_kinds_of_file_go_in_too(api, project):
    judgements = {"kind": "judgements", "file": b"concept,feature,verdict\ndog,buoyant,true\ncat,buoyant,false\n"}
    api.json("POST", "imports", {**judgements, "feature_map": SimpleUploadedFile("map", b"buoyant,floats\n")}, 202)
    assert by_pair(exported(project))["dog", "floats"]["origin"] == "verified"
    answers = b"participant,concept,answer\n1,otter,swims\n2,otter,has fur\n"
    assert api.json("POST", "imports", {"kind": "answers", "file": answers}, 202)["report"]["new_lists"] == 2
    added = api.json("POST", "words/file", {"file": b"word,definition\nmango,a fruit\n"})["added"]
    assert [word["definition"] for word in added] == ["a fruit"]
    report = api.json("POST", "imports", {"kind": "variables", "file": b"word,AoA\nmango,7\nyeti,9\n"}, 202)["report"]
    assert report["unmatched_words"] == ["yeti"]
    assert api.json("GET", "variables")["items"][-1] | {"description": ""} == {
        "name": "AoA",
        "type": "number",
        "concepts": 1,
        "origins": ["sent.csv"],
        "description": "",
    }
    assert api.json("PUT", "variables/language", {"language": "de-AT"}) == {"language": "de"}
    vectors = api.json("POST", "spaces/file", {"file": b"2 2\ndog 1 0\ncat 0 1\n"}, 202)
    corpus = api.json("POST", "spaces/corpus", {"file": b"the dog barks\n", "window": 2}, 202)
    assert api.json("GET", f"spaces/{vectors['id']}")["kind"] == "file"
    assert ProjectSpace.objects.get(pk=corpus["id"]).settings["window"] == 2
    assert "not ready" in api.json("POST", f"spaces/{corpus['id']}/choose", status=400)["error"]


def test_pairs_and_the_numeric_matrix_come_out(api, project):
    primes = b"prime,target\ndog,cat\n"
    given = api.send("POST", "word-pairs", {"file": primes, "values": "binary"}).getvalue()
    assert given == exported(project, "pairs", pairs=parse_word_pairs(primes), values="binary")
    assert rows_of(given)[0]["cosine"] == "0.8"
    assert api.send("GET", "exports/pairs?min_cosine=0.5").getvalue() == exported(project, "pairs", min_cosine=0.5)
    binary = api.send("GET", "exports/numeric-matrix?values=binary").getvalue()
    assert binary == exported(project, "numeric-matrix", values="binary")


def test_a_large_file_needs_a_token_before_any_of_it_is_read(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    large = {"file": b"concept,feature\n" + b"".join(b"otter,feature %d\n" % n for n in range(100))}
    assert api.json("POST", "imports", large, 202)["stored"]
    assert Client().post(f"{api.base}imports", CONTENT_LENGTH=str(2**24)).status_code == 401
    assert api.post(f"{api.base}imports", CONTENT_LENGTH=str(251 * 2**20)).status_code == 413
