import json
import zipfile

import pandas as pd
import pytest
import wordfreq
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import normsmith
from annotation.words.actions import add_words, set_withdrawn
from norms.errors import UserError
from norms.formats import parse_words
from norms.formats.variables import parse_variables
from norms.matrix import ConceptInfo
from norms.models import VariableRow
from norms.projects.actions import delete_project
from norms.sources import Provenance
from norms.stimuli.lexical import lexical_variables
from norms.variables.attaching import attach_variables
from tests.cast import make_concept
from tests.exports.exported import exported, imported, released, rows_of
from tests.reference import REFERENCE
from workflows.taking_back import take_back_import

pytestmark = pytest.mark.postgresql

AOA = b"Word,AoA,length\nDOG,2.8,x\nbat,4.5,y\nwolf,5,z\nunicorn,4.8,z\n"
OF_0_1_0 = """concept word sense definition added feature_count non_taxonomic_count distinguishing_count
    mean_distinctiveness mean_cue_validity intercorrelational_density correlated_pairs binary_feature_count
    binary_non_taxonomic_count binary_distinguishing_count binary_mean_distinctiveness
    binary_intercorrelational_density binary_correlated_pairs"""


def attach(project, data, **credit):
    provenance = Provenance.of("aoa.csv", data, **credit)
    return attach_variables(project=project, table=parse_variables(data), provenance=provenance, by=None)


def column(project, name, **options):
    return {row["concept"]: row[name] for row in rows_of(exported(project, "concepts", **options)) if row[name]}


def test_a_table_joins_by_word_or_label_names_the_unmatched_and_serves_later_words(project):
    make_concept(project, "bat_(animal)", added=True)
    report = attach(project, AOA + b"bat (animal),3.9,w\ncat,3,v\ncat,4,v\n")
    assert (report["matched"], report["unmatched_words"]) == (3, ["wolf", "unicorn"])
    assert {"cat", "fox"} < set(report["missing_concepts"])
    assert column(project, "AoA") == {"dog": "2.8", "bat_(baseball)": "4.5", "bat_(animal)": "3.9"}
    assert (column(project, "length")["dog"], column(project, "imported_length")["dog"]) == ("3", "x")
    wolf = make_concept(project, "wolf", added=True)
    assert column(project, "AoA")["wolf"] == "5"
    set_withdrawn(concept=wolf, withdrawn=True, by=None)
    assert "wolf" not in column(project, "AoA")


def test_a_second_table_fills_gaps_or_gets_a_column_of_its_own_and_can_be_taken_back(project):
    attach(project, AOA)
    assert attach(project, b"word,AoA\ndog,2.8\ncat,3.1\n")["new_values"] == 1
    assert attach(project, b"word,AoA\ndog,30\n")["variables"] == ["AoA_2"]
    assert (column(project, "AoA")["dog"], column(project, "AoA")["cat"]) == ("2.8", "3.1")
    assert column(project, "AoA_2") == {"dog": "30"}
    sources = project.sources.count()
    assert attach(project, b"word,AoA\ndog,30\n")["new_values"] == 0
    with pytest.raises(UserError, match="No word of this table"):
        attach(project, b"word,AoA\nyeti,9\n")
    assert project.sources.count() == sources
    take_back_import(source=project.sources.latest("pk"), by=None)
    assert b"AoA_2" not in exported(project, "concepts")
    delete_project(project=project, typed_name=project.name)
    assert not VariableRow.objects.exists()


def test_the_words_box_keeps_the_columns_of_words_that_the_project_has_and_says_so(project):
    words = parse_words("word\tAoA\ndog\t2,8\nwolf\t5\n")
    assert "became word variables: 'AoA'" in add_words(project=project, words=words, by=None).warnings[-1]
    assert column(project, "AoA") == {"dog": "2.8", "wolf": "5"}
    assert column(project, "imported_AoA", imported_columns=True) == {"wolf": "5"}
    sources = project.sources.count()
    add_words(project=project, words=words, by=None)
    assert project.sources.count() == sources


def test_the_concept_table_keeps_its_columns_and_adds_types_length_and_frequency(studied):
    for label in ("ice-cream_cone", "xqzzyv"):
        make_concept(studied, label, added=True)
    rows = {row["concept"]: row for row in rows_of(exported(studied, "concepts"))}
    assert list(rows["dog"])[:18] == OF_0_1_0.split()
    names = ["type_taxonomic_count", "type_other_count", "binary_type_taxonomic_count", "binary_type_other_count"]
    assert [[rows[word][name] for name in names] for word in ("dog", "wolf")] == [list("2324"), ["", "", "0", "2"]]
    assert [rows[word]["length"] for word in ("bat_(baseball)", "ice-cream_cone")] == ["3", "12"]
    assert float(rows["bat_(baseball)"]["zipf"]) == wordfreq.zipf_frequency("bat", "en")
    assert rows["xqzzyv"]["zipf"] == ""


def test_the_commands_attach_list_and_choose_the_language(project, cli, tmp_path):
    (tmp_path / "aoa.csv").write_bytes(AOA)
    said = cli("import-variables", tmp_path / "aoa.csv", "--project", project.name, "--ignore", "length").output
    assert "Attached 'AoA' to 2 concepts" in said
    assert "'unicorn'" in said
    assert "choose from" in cli("variables", "--project", project.name, "--language", "xx", status=1).output
    listed = json.loads(cli("variables", "--project", project.name, "--language", "da-DK", "--json").stdout)
    assert [each["name"] for each in listed] == ["length", "zipf", "AoA"]
    project.refresh_from_db()
    assert float(column(project, "zipf")["dog"]) == wordfreq.zipf_frequency("dog", "da")


def test_a_table_goes_from_the_page_to_a_release_that_credits_it(project, cast, client_of):
    client = client_of(cast.researcher)
    sent = {"kind": "variables", "file": SimpleUploadedFile("aoa.csv", AOA)}
    assert "Attach 2 variables" in client.post(reverse("import", args=[project.slug]), sent, follow=True).text
    confirm = reverse("confirm-upload", args=[project.slug, project.uploads.get().pk])
    assert "Attached 4 values" in client.post(confirm, {"citation": "Ek, A. (2012). Ages."}, follow=True).text
    assert "2 of 12" in client.get(reverse("variables", args=[project.slug])).text
    unmatched = client.get(reverse("unmatched-words", args=[project.slug, project.sources.latest("pk").pk]))
    problems = {row["word"]: row["problem"] for row in rows_of(unmatched.getvalue())}
    assert (problems["cat"], problems["wolf"], len(problems)) == ("not in the table", "not in the project", 12)
    with released(project, "1").open() as file, zipfile.ZipFile(file) as files:
        assert files.read("concepts.csv") == exported(project, "concepts")
        methods, readme = (files.read(name).decode() for name in ("methods.md", "README.md"))
    assert "wordfreq (Speer, 2022)" in methods
    assert "aoa.csv (Ek, 2012)" in methods
    assert "SUBTLEX" in readme


@pytest.mark.reference
@pytest.mark.once
def test_mcraes_own_variables_and_counts_by_type_are_those_that_he_published(db):
    path = REFERENCE / "mcrae/CONCS_FEATS_concstats_brm.txt"
    theirs = pd.read_csv(path, sep="\t").groupby("Concept").first()
    ours = pd.DataFrame(rows_of(exported(imported(path.read_bytes()), "concepts"))).set_index("concept")
    notebook = normsmith.concepts(path).set_index("concept")
    assert list(notebook.columns) == list(ours.columns)
    same = {name: name for name in ("Familiarity", "KF", "ln(BNC)", "Length_Syllables", "ColtheartN")}
    same |= {
        "type_visual_colour_count": "Num_Vis_Col",
        "type_sound_count": "Num_Sound",
        "type_taxonomic_count": "Num_Tax",
    }
    for frame in (ours, notebook):
        for name, published in same.items():
            assert frame.loc[theirs.index, name].astype(float).tolist() == theirs[published].tolist(), name


def test_a_phrase_has_the_frequency_of_its_closed_spelling_or_none():
    words = ["house_fly", "housefly", "fire-truck", "firetruck", "kitchen_table_leg"]
    zipf = lexical_variables(list(map(ConceptInfo.from_label, words)), "en")[1].values
    assert zipf["house_fly"] == zipf["housefly"] == 1.8
    assert zipf["fire-truck"] == zipf["firetruck"] and "kitchen_table_leg" not in zipf
