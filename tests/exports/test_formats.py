import io
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import openpyxl
import pandas as pd
import pytest
from django.db import connections

from annotation.tasks.verifying.verdicts import recount
from norms.errors import UserError
from norms.formats import ReadError
from norms.formats.reading import parse_norms
from norms.formats.writers import delimited
from norms.models import Entry
from publishing.exports import FORMATS, export_project
from tests.blocks.asking import started
from tests.cast import give_verdict, make_concept, make_project
from tests.exports.exported import by_pair, exported, imported, rows_of, trained
from workflows.merging import merge_features

CONTRACT = ["concept", "feature", "origin", "production_frequency", "yes", "no", "unsure", "round"]
FORMULAS = b"concept,feature,frequency\n=cat,+purrs,3\n=cat,'=1+1,2\n@dog,-barks,1.5\nNA,null,4\ncaf\xc3\xa9,007,1\n"


def cells(row, names=CONTRACT[2:7]):
    return [row[name] for name in names]


def test_the_long_table_holds_each_true_pair_once_with_its_origin_and_votes(studied):
    pairs = by_pair(exported(studied))
    assert list(pairs["dog", "has_fur"])[:8] == CONTRACT
    assert "verdict" not in pairs["dog", "has_fur"]
    assert cells(pairs["cat", "has_fur"]) == ["listed", "19", "", "", ""]
    assert cells(pairs["dog", "has_fur"]) == ["listed", "19", "3", "0", "0"]
    assert cells(pairs["dog", "a_pet"]) == ["listed", "16", "1", "2", "0"]
    assert cells(pairs["wolf", "is_wild"]) == ["verified", "", "2", "1", "0"]
    assert [feature for concept, feature in pairs if concept == "wolf"] == ["has_fur", "is_wild"]


def test_include_false_adds_the_rejected_pairs_and_a_verdict(studied):
    verdicts = {pair: row["verdict"] for pair, row in by_pair(exported(studied, include_false=True)).items()}
    assert verdicts.keys() - by_pair(exported(studied)).keys() == {("wolf", "floats")}
    asked = [("wolf", "floats"), ("wolf", "has_fur"), ("dog", "a_pet"), ("cat", "a_pet")]
    assert [verdicts[pair] for pair in asked] == ["false", "true", "false", ""]


def test_a_matrix_tells_listed_verified_false_and_never_asked_apart(studied):
    rows = {row["concept"]: row for row in rows_of(exported(studied, "matrix", include_false=True))}
    assert cells(rows["wolf"], ["has_fur", "floats", "a_bird", "is_red"]) == ["verified", "rejected", "", ""]
    assert rows["dog"]["a_pet"] == "16"
    assert b"rejected" not in exported(studied, "matrix")
    assert rows_of(exported(imported(b"concept,feature\ndog,barks\n"), "matrix")) == [
        {"concept": "dog", "barks": "listed"}
    ]


@pytest.mark.parametrize("format", ["long", "xlsx", "matrix", "mcrae", "cslb"])
def test_additions_only_holds_no_listed_pair_even_one_that_was_verified(studied, format):
    pairs = parse_norms(exported(studied, format, collected_only=True)).pairs
    assert [pair[:4] for pair in pairs] == [
        ("dog", "has_whiskers", None, True),
        ("wolf", "has_fur", None, True),
        ("wolf", "is_wild", None, True),
    ]


def test_additions_only_leaves_out_the_votes_on_listed_pairs_and_is_refused_for_measures(studied):
    votes = rows_of(exported(studied, "votes", collected_only=True))
    assert {row["feature"] for row in votes if row["concept"] == "dog"} == {"has_whiskers"}
    with pytest.raises(UserError, match="cosines has no collected-only option"):
        exported(studied, "cosines", collected_only=True)


def test_merged_features_come_out_once_and_withdrawn_words_not_at_all(studied):
    merge_features(
        duplicate=studied.features.get(label="has_whiskers"), kept=studied.features.get(label="has_fur"), by=None
    )
    merge_features(
        duplicate=studied.features.get(label="is_juicy"), kept=studied.features.get(label="is_green"), by=None
    )
    studied.concepts.filter(label="wolf").update(withdrawn=True)
    pairs = by_pair(exported(studied))
    assert not {"wolf", "has_whiskers", "is_juicy"} & {label for pair in pairs for label in pair}
    assert pairs["cat", "has_fur"]["production_frequency"] == "19"
    assert cells(pairs["peach", "is_green"], ["production_frequency", "wording"]) == ["18", "is green"]


def test_formulas_are_guarded_unless_the_export_is_raw(db):
    project = imported(FORMULAS)
    assert {("'=cat", "'+purrs"), ("'=cat", "'=1+1"), ("'@dog", "'-barks")} < by_pair(exported(project)).keys()
    assert "'+purrs" in rows_of(exported(project, "matrix"))[0]
    assert exported(project).startswith(b"\xef\xbb\xbfconcept,")
    assert exported(project, raw=True).startswith(b"concept,")
    frame = pd.read_csv(io.BytesIO(exported(project, raw=True)), keep_default_na=False, na_values=[""])
    assert list(frame.concept) == ["=cat", "=cat", "@dog", "café", "NA"]
    assert list(frame.production_frequency) == [3, 2, 1.5, 1, 4]


def test_a_workbook_stores_labels_as_text_and_names_its_sources(db):
    book = openpyxl.load_workbook(io.BytesIO(exported(imported(FORMULAS, citation="Them (2020)"), "xlsx")))
    stored = {cell.value: cell.data_type for row in book["norms"] for cell in row}
    assert [stored[value] for value in ("=cat", "=1+1", "007", 1.5)] == ["s", "s", "s", "n"]
    assert ("Its citation", "Them (2020)") in book["about"].values


def test_norms_too_long_for_excel_are_refused(project, monkeypatch):
    monkeypatch.setattr("publishing.exports.workbook.MAX_ROWS", 10)
    with pytest.raises(UserError, match="rows that Excel holds"):
        exported(project, "xlsx")


def test_imported_columns_come_back_when_asked_for(db):
    project = imported(b"domain,concept,feature,pf,participant list\nanimal,dog,has fur,3,p 1 2 / 4\n")
    assert rows_of(exported(project, imported_columns=True))[0]["imported_domain"] == "animal"
    assert exported(project, "cslb", raw=True).decode().splitlines() == [
        "domain\tfeature type\tconcept\tfeature\tpf\tfeature alternatives\tparticipant list",
        "animal\t\tdog\thas fur\t3\t\tp 1 2 / 4",
    ]


def test_every_vote_comes_out_under_a_pseudonym(studied):
    first = studied.raters.earliest("pk")
    vote = first.votes.earliest("pk")
    first.votes.filter(pk=vote.pk).update(current=False)
    first.votes.create(proposal=vote.proposal, answer="undo", wording=vote.wording, token=uuid4())
    studied.raters.filter(study=None).update(excluded=True, exclusion_reason="Too fast")
    recount(studied.proposals.all())
    data = exported(studied, "votes")
    rows = rows_of(data)
    assert len(rows) == 22
    assert sum(row["counted"] == "true" for row in rows) == 13
    assert {row["rater"] for row in rows} == set(studied.raters.values_list("pseudonym", flat=True))
    assert b"PROLIFIC" not in data
    assert b"named-member" not in data
    with pytest.raises(ReadError):
        parse_norms(data)


def test_predictions_are_marked_hold_no_known_pair_and_cannot_be_imported(studied):
    with pytest.raises(UserError, match="no model yet"):
        exported(studied, "predictions")
    trained(studied)
    data = exported(studied, "predictions", top=2)
    pairs = by_pair(data)
    assert len(pairs) == 2 * studied.concepts.count()
    assert {row["origin"] for row in pairs.values()} == {"predicted"}
    assert not pairs.keys() & by_pair(exported(studied, include_false=True)).keys()
    with pytest.raises(ReadError, match="predictions"):
        parse_norms(data)
    header, *lines = exported(studied, "vectors").decode().splitlines()
    assert header == f"{len(lines)} 300"
    assert {line.split()[0]: len(line.split()) for line in lines} == dict.fromkeys(
        studied.features.values_list("label", flat=True), 301
    )


def test_the_sample_says_so_in_every_table_and_file_name(studied):
    started(studied, ["dog", "wolf"])
    studied.is_demo = True
    for format in FORMATS.keys() - {"predictions", "vectors", "xlsx", "matched", "matched-means"}:
        assert "model-written" in export_project(studied, format).filename
        assert all(line.endswith(b"model-written sample") for line in exported(studied, format).splitlines()[1:])
    assert list(rows_of(exported(studied))[0])[:8] == CONTRACT
    assert imported(exported(studied, "matrix")).is_demo


def test_an_export_shows_one_moment_and_holds_no_writer_up(transactional_db, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_SIZE", 1)
    monkeypatch.setattr("publishing.exports.pairs.BATCH", 2)
    project = make_project()
    before = exported(project, "measures")
    chunks = export_project(project, "measures").chunks
    first = next(chunks)
    with ThreadPoolExecutor(1) as elsewhere:
        assert elsewhere.submit(Entry.objects.update, frequency=1).result(20)
        elsewhere.submit(connections.close_all)
    assert first + b"".join(chunks) == before != exported(project, "measures")


def test_mcrae_s_layout_gives_a_new_word_its_type_counts_and_lengths(db):
    header = "Concept,Feature,BR_Label,Prod_Freq,Length_Letters,Feat_Length_Including_Spaces,Num_Func,Num_Tax\n"
    project = imported(
        f"{header}dog,an_animal,taxonomic,9,3,9,1,1\ndog,used_for_herding,function,6,3,16,1,1\n".encode()
    )
    give_verdict(make_concept(project, "sea_otter", added=True), project.features.get(label="an_animal"))
    rows = rows_of(exported(project, "mcrae"), "\t")
    assert cells(rows[-1], header.strip().split(",")) == ["sea_otter", "an_animal", "taxonomic", "", "8", "9", "0", "1"]
