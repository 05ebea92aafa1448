import pytest
from django.urls import reverse

from annotation.models import Proposal, Vote
from modelling.models import Run
from norms.errors import UserError
from norms.formats.judgements import parse_judgements
from norms.models import Concept, Entry
from norms.sources import Provenance
from tests.cast import make_concept
from tests.formats.saved import read
from tests.rating import propose, rater_in, set_design
from workflows.importing.norm_sets import import_table
from workflows.taking_back import consequences_of, take_back_import

pytestmark = pytest.mark.postgresql

OWLS = "concept,feature,pf\nowl,hoots,9\nowl,has_fur,1\ndog,digs,4\n"


def imported(project, table, name="owls.csv"):
    import_table(project=project, table=table, provenance=Provenance.of(name, name.encode()), by=None)
    return project.sources.latest("pk")


def contents(project):
    rows = (project.concepts, project.features, project.sources, Entry.objects.filter(concept__project=project))
    return [list(each.order_by("pk").values()) for each in rows]


def test_taking_back_leaves_the_project_as_it_was_and_a_second_click_does_no_harm(project, cast, client_of):
    make_concept(project, "wren", added=True)
    before = contents(project)
    source = imported(project, read(OWLS + "wren,sings,3\n"))
    address, admin = reverse("take-back-import", args=[project.slug, source.pk]), client_of(cast.admin)
    assert "Its 4 pairs will be deleted, with the 1 word" in admin.get(address).text
    assert "was taken back" in admin.post(address, follow=True).text
    assert "already been taken back" in admin.post(address, follow=True).text
    assert contents(project) == before
    assert "took back the import of owls.csv" in project.events.first().text


def test_what_depends_on_an_import_is_named_and_nothing_is_deleted(project):
    source = imported(project, read(OWLS))
    later = imported(project, read("concept,feature\nowl,hunts\n"), "more.csv")
    run = Run.objects.create(project=project, number=1, model="frequency")
    before = contents(project)
    with pytest.raises(UserError, match="“run 1”, a run"):
        take_back_import(source=source, by=None)
    assert contents(project) == before
    run.delete()
    take_back_import(source=later, by=None)
    assert consequences_of(source).dependents == []


def test_records_that_no_page_names_are_given_as_their_work(project, cast):
    propose(project)
    rater_in(project, cast.researcher).answer_all("yes")
    source = imported(project, read(OWLS))
    Concept.objects.filter(proposals__isnull=False).update(source=source)
    votes = Vote.objects.count()
    assert sorted(consequences_of(source).dependents) == [
        f"{votes} proposals about its words or answers",
        "what was listed or verified here about its words",
        "words that people have been shown",
    ]


def test_pairs_that_an_import_paused_open_again_with_their_votes(project, cast):
    set_design(project, answers_needed=3, answers_at_most=5)
    propose(project)
    rater = rater_in(project, cast.researcher)
    rater.answer_all("yes")
    proposal = Vote.objects.first().proposal
    judged = f"concept,feature,verdict\n{proposal.concept.label},{proposal.feature.label},false\n"
    source = imported(project, parse_judgements(judged.encode()))
    assert Proposal.objects.get(pk=proposal.pk).state == "paused"
    take_back_import(source=source, by=None)
    proposal.refresh_from_db()
    assert (proposal.state, proposal.yes, proposal.wanted) == ("open", 1, 2)
