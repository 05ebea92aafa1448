"""The report and the files of a project whose frequencies are estimated. The listers are simulated."""

import io
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

import normsmith
from norms.measures.fitness.inputs import CodedLists
from norms.measures.fitness.reliability import split_half
from norms.projects.actions import create_project
from norms.snapshot import project_matrix
from publishing.fitness.reports import current_fitness, fitness_step
from publishing.releases.differences import differences
from tests.api.conftest import ApiClient
from tests.cast import Cast
from tests.exports.exported import by_pair, exported, released, rows_of
from tests.fitness.drawn import draw
from tests.rating import propose, rater_in
from tests.samples.test_estimates import add_coded, by_default, import_norms, simulated
from workflows.sets import choose_source, describe_source

KNOWN, NEW = (
    [f"{kind}{letter}" for letter in "abcdefghijklmnopqrst"[:size]] for kind, size in (("old", 20), ("new", 10))
)
SHARED = KNOWN[:10]


@pytest.fixture
def known(db):
    """A project with twenty imported concepts, each from 30 listers."""
    project = create_project(name="Known", by=None)
    counts = Counter((word, feature) for word, _, feature in simulated(KNOWN, 30, seed=1))
    lines = [f"{word},{feature},{count}" for (word, feature), count in counts.items() if count >= 5]
    import_norms(project, "\n".join(["concept,feature,frequency", *lines]).encode(), "known.csv")
    return project


def figures(frame):
    return {tuple(row[:4]): row.value for row in frame[frame.concept.isna()].itertuples(index=False)}


def test_chosen_words_bridge_the_sets_on_the_page_in_the_text_in_the_export_and_in_both_apis(
    known, client_of, tmp_path
):
    lists, cast = simulated(SHARED + NEW, 8, scale=0.5), Cast(known)
    add_coded(known, lists)
    by_default(known)
    fitness = current_fitness(known)
    (agreement,), threshold = fitness.calibration, fitness.estimation.threshold
    assert (agreement.concepts, agreement.drawn, 2 <= threshold < 4) == (10, 0, True)
    assert agreement.recovered.value == pytest.approx(fitness.estimation.bridge.equated.recovered.value)
    assert (fitness.classification.can_tell, fitness.classification.clearest) == (True, "mean frequency")

    page = client_of(cast.admin).get(reverse("fitness", args=[known.slug])).text
    for said in ("10 concepts, not drawn at random", "Equated threshold", "Accuracy of the estimates", "stand out"):
        assert said in page
    report = ApiClient(cast.admin, known).json("GET", "fitness")
    for said in ("None was drawn at random", f"was {threshold:g} of 30 listers", "On held-out listers", "AUC = "):
        assert said in report["results"]
    assert "to 8 listers a word, and not for the estimates" in report["results"]
    assert "been collected yet" not in page and "No imported concept" not in report["results"]

    from_api, from_file = pd.DataFrame(report["figures"]), pd.read_csv(io.BytesIO(exported(known, "fitness")))
    assert figures(from_file) == pytest.approx(figures(from_api), abs=1e-6)
    assert figures(from_file)["calibration", "listed", "concepts", "drawn_at_random"] == 0
    (tmp_path / "norms.csv").write_bytes(exported(known))
    coded = pd.DataFrame(lists, columns=["concept", "participant", "feature"])
    in_python = figures(
        normsmith.fitness(normsmith.read_norms(tmp_path / "norms.csv"), NEW, lists=coded, threshold=threshold)
    )
    for key, value in figures(from_api[from_api.section != "calibration"]).items():
        # The site's estimates have word vectors as further evidence, and its folds take the words in another order.
        is_fitted = key[0] in ("threshold", "estimates", "reliability") or key[3] == "auc"
        assert in_python[key] == pytest.approx(value, **({"rel": 0.1, "abs": 0.03} if is_fitted else {"abs": 1e-4})), (
            key
        )

    choose_source(project=known, concepts=known.concepts.filter(label=SHARED[0]), use_sample=True, by=None)
    assert current_fitness(known).calibration[0].recovered == agreement.recovered


def test_words_from_the_same_population_cannot_be_told_apart(known):
    add_coded(known, simulated(NEW, 30, seed=2))
    by_default(known)
    assert not current_fitness(known).classification.can_tell


def test_each_thin_word_gets_its_own_cause_and_remedy(known, client_of):
    people = [f"p{number}" for number in range(30)]
    scattered = [("scattered", who, f"is_thing_{who}_{rank}") for who in people for rank in range(5)]
    plain = [("plain", who, f"is_plain_{rank}") for who in people for rank in [*"abcde", f"{who}_a", f"{who}_b"]]
    few = [("few", who, f"is_few_{rank}") for who in people[:3] for rank in range(5)]
    add_coded(known, [*simulated(["short"], 30, scale=0.3), *scattered, *plain, *few])
    by_default(known, rule="count", min_listers=2)
    causes = {word.label: word.cause for word in current_fitness(known).thin.words}
    assert causes == {"short": "short lists", "scattered": "coding", "plain": "little to say", "few": "too few people"}
    rows = [row for row in rows_of(exported(known, "fitness")) if row["section"] == "thin words" and row["concept"]]
    assert {row["concept"]: row["finding"] for row in rows} == causes
    page = client_of(Cast(known).admin).get(reverse("fitness", args=[known.slug])).text
    assert [word for word in causes if f"More lists for {word}" in page] == ["few"]
    assert "Check the coding of “scattered”" in page and "list more bridge words" in page
    assert "fill out 3 thin words" in fitness_step(known).heading


def test_the_reliability_of_eight_listers_foretells_that_of_thirty():
    def reliability(listers):
        frame = pd.DataFrame(simulated(KNOWN, listers, scale=0.4))
        lists = frame.groupby([0, 1]).ngroup().to_numpy()
        return split_half(CodedLists(pd.factorize(frame[0])[0], lists, pd.factorize(frame[2])[0])).frequencies.value

    few, times = reliability(8), 30 / 8
    assert times * few / (1 + (times - 1) * few) == pytest.approx(reliability(30), abs=0.03)


def test_no_file_sets_a_count_of_eight_beside_one_of_thirty(known, tmp_path):
    add_coded(known, simulated(NEW, 8))
    by_default(known)
    first, own = released(known, "1"), by_pair(exported(known))
    pair = next(pair for pair in own if pair[0] == "newa")
    count, estimate = own[pair]["production_frequency"], own[pair]["estimated_frequency"]
    assert float(estimate) > int(count)
    assert by_pair(exported(known, "measures"))[pair]["estimated_frequency"] == estimate
    assert next(row for row in rows_of(exported(known, "matrix")) if row["concept"] == "newa")[pair[1]] == estimate
    for layout, names in {"mcrae": ["Concept", "Feature"], "cslb": ["concept", "feature"]}.items():
        data = exported(known, layout)
        row = pd.read_csv(io.BytesIO(data), sep="\t").set_index(names).loc[pair]
        assert (row.get("Prod_Freq", row.get("pf")), row.listed_by, row.listers) == (float(estimate), int(count), 8)
        copy = create_project(name=layout, by=None)
        import_norms(copy, data)
        assert project_matrix(copy).listed.sum() == pytest.approx(project_matrix(known).listed.sum())

    (tmp_path / "norms.csv").write_bytes(exported(known))
    assert normsmith.numeric_matrix(tmp_path / "norms.csv").loc[pair] == float(estimate)
    assert normsmith.numeric_matrix(tmp_path / "norms.csv", "frequency").loc[pair] == int(count)
    assert normsmith.rdm(tmp_path / "norms.csv", NEW, listers=30).attrs["noise_ceiling"] is None
    in_python = normsmith.concepts(tmp_path / "norms.csv").set_index("concept").mean_cue_validity
    on_site = pd.read_csv(io.BytesIO(exported(known, "concepts"))).set_index("concept").mean_cue_validity
    assert np.allclose(in_python, on_site[in_python.index])

    with first.open() as file, zipfile.ZipFile(file) as archive:
        assert b"Some frequencies are estimated" in archive.read("codebook.md")
    add_coded(known, simulated(["later"], 8, seed=3))
    by_default(known)
    changes = [each for each in differences(first, released(known, "2")) if each.change == "estimate changed"]
    assert changes and all(" of 8, estimated " in each.after for each in changes)


def test_the_bridge_words_file_has_the_estimates_and_a_release_none_of_a_restricted_sets_rows(known):
    draw(known, *SHARED[:5])
    add_coded(known, simulated(SHARED + NEW[:2], 8, scale=0.5))
    by_default(known)
    choose_source(project=known, concepts=known.concepts.filter(label=SHARED[-1]), use_sample=True, by=None)
    both = by_pair(exported(known, "calibration"))
    assert {concept: row["drawn_at_random"] for (concept, _), row in both.items()} == {
        word: str(word in SHARED[:5]).lower() for word in SHARED
    }
    again = {pair for pair, row in both.items() if row["frequency_again"]}
    assert all(float(both[pair]["estimate_again"]) >= int(both[pair]["frequency_again"]) for pair in again)
    only_imported = both.keys() - again
    assert {concept for concept, _ in only_imported} > {SHARED[0], SHARED[-1]}

    # One pair that the file has and one that it lacks, both put to a rater.
    asked = [min(pair for pair in only_imported if pair[0] == SHARED[0]), (SHARED[0], "is_odd")]
    propose(known, [SHARED[0]], [feature for _, feature in asked])
    rater_in(known, "simulated-rater").answer_all(lambda *_: "yes")
    describe_source(source=known.sources.get(name="known.csv"), shareable=False, by=None)
    release = released(known, "1")
    with release.open() as file, zipfile.ZipFile(file) as archive:
        tables = {name: rows_of(archive.read(name)) for name in archive.namelist() if name.endswith(".csv")}
    assert not [name for name in tables["calibration.csv"][0] if "imported" in name]
    assert {(row["concept"], row["feature"]) for row in tables["votes.csv"]} == set(asked)
    for name in tables.keys() - {"answers.csv"}:
        passed_on = {(row.get("concept"), row.get("feature")) for row in tables[name]}
        assert passed_on & only_imported <= set(asked), name
    assert "Only 5 were drawn at random" in release.summary["methods"]
