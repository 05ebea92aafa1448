import unicodedata

import pytest
from django.db import transaction
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from norms.labels import label_key
from norms.models import Entry, NormSet, Observation
from norms.projects.actions import create_project
from tests.cast import make_concept, make_feature, observe
from tests.exports.exported import by_pair, exported, imported

AWKWARD = (
    "true|FALSE|NA|null|nan|total|concept|feature|origin|listed|verified|1|007|1e5|=1+1|'=x|-|<r>a</r>|_x0041_|a;b"
)
# In a matrix, import cannot always tell these from a lab's own headings and totals. The other formats take them.
HEADINGS = {"concept", "feature", "total", "n", "N"}
letters = st.sampled_from("=+-@'\",;\t\n |01_(") | st.characters(codec="utf-8", exclude_characters="\0\ufeff")
# As every label in a project is: import and the forms trim and normalise them.
labels = st.sampled_from(AWKWARD.split("|")) | (
    st.text(letters, max_size=8).map(lambda text: unicodedata.normalize("NFC", text).strip()).filter(bool)
)
# A frequency, None for a listed pair without one, or a verdict.
states = st.sampled_from([1.0, 28.0, 0.125, 1234.0, None, True, False])


@st.composite
def norms(draw):
    concepts, features = (draw(st.lists(labels, min_size=1, max_size=3, unique_by=label_key)) for _ in range(2))
    return draw(st.dictionaries(st.tuples(st.sampled_from(concepts), st.sampled_from(features)), states, min_size=1))


def project_of(pairs):
    project = create_project(name="Original", by=None)
    rows = []
    concepts = {label: make_concept(project, label) for label in {concept for concept, _ in pairs}}
    for (concept, feature), state in pairs.items():
        judged = isinstance(state, bool)
        details = {"origin": "verified", "is_true": state} if judged else {"origin": "listed", "frequency": state}
        rows.append(Observation(concept=concepts[concept], feature=make_feature(project, feature), **details))
    observe(rows, NormSet.objects.create(project=project, name="norms.csv"))
    return project


def stored(project):
    entries = Entry.objects.current(project)
    return set(entries.values_list("concept__label", "feature__label", "origin", "is_true", "frequency"))


@pytest.mark.django_db
@pytest.mark.parametrize("format", ["long", "matrix", "mcrae", "cslb", "xlsx"])
def test_export_then_import_gives_the_same_norms_for_any_labels(format):
    @settings(max_examples=6 if format == "xlsx" else 30)  # a workbook is read in a process of its own
    @example({("=cat", "'=x"): 3.0, ("<r>a</r>", "_x0041_"): True, ("NA", "true"): False, ("007", "a\nb"): None})
    @given(norms())
    def comes_back(pairs):
        assume(format != "matrix" or HEADINGS.isdisjoint(label for pair in pairs for label in pair))
        with transaction.atomic():
            project = project_of(pairs)
            assert stored(imported(exported(project, format, include_false=True))) == stored(project)
            transaction.set_rollback(True)

    comes_back()


def test_a_matrix_whose_labels_hold_other_separators_comes_back(db):
    project = project_of({("a;b", ";"): 1.0, ("c|d;", ";"): True})
    assert stored(imported(exported(project, "matrix"))) == stored(project)


def test_votes_verdicts_types_and_definitions_come_back_too(studied):
    before = exported(studied, include_false=True)
    again = exported(imported(before), include_false=True)
    first, second = ({pair: {**row, "source": ""} for pair, row in by_pair(data).items()} for data in (before, again))
    assert second == first
