"""A project with something on every page, and the address of each route in it."""

from django.urls import reverse

from annotation.models import FeatureList, WriteIn
from annotation.offline.exporting import make_export
from annotation.tasks.verifying.checks import draw_checks
from annotation.tasks.verifying.rounds.actions import start_round
from annotation.tasks.verifying.suggested.questions import add_feature
from norms.jobs import perform_now
from norms.models import Role
from norms.people.members import invite
from tests.blocks.asking import started
from tests.cast import make_concept, make_user
from tests.listers import ask, code_by_text, collect
from tests.rating import rater_in, set_design, take_part
from tests.samples.published import publish
from tests.site.routes import routes

BLOCK_ROUTES = " ".join(name for name, _ in routes() if "block" in name or name == "ask-about-cell")


def add_work(project, batch, words):
    """More of everything that pages list: words, a round, raters, ties, write-ins, lists, links."""
    for word in words:
        make_concept(project, word, added=True, definition=f"what people call a {word}")
    add_feature(concept=project.concepts.get(label=words[0]), phrase=f"has a mark {batch}", by=None)
    perform_now(start_round(project=project, by=None, model="frequency", queue=False, per_word=6))
    for number in range(2):
        rater = rater_in(project, f"simulated-{project.pk}-{batch}-{number}")
        rater.answer_all(lambda _, text, number=number: "no" if len(text) % (2 + number) else "yes")
        assignment = rater.record.assignments.filter(concept__label__in=words).earliest("pk").pk
        rater.call("write-in/", assignment=assignment, text=f"is thing {number}")
    listed = {word: [["is a thing", f"is thing {batch}"], ["is a thing", "my aunt has one"]] for word in words[:1]}
    collect(project, listed)
    code_by_text(project.concepts.get(label=words[0]))
    # The others may all be of the coded word.
    rater.call("write-in/", assignment=assignment, text=f"still waits {batch}")
    publish(project)
    admin = make_user(f"admin-{project.pk}-{batch}", project, Role.ADMIN)
    invite(project=project, role=Role.PARTICIPANT, days=1, uses=1, by=admin)
    draw_checks(project=project, by=admin)
    study = project.studies.order_by("pk").first() or project.studies.create(name="Pilot")
    take_part(study, f"p{batch}", background={"Language?": "Welsh"})


def furnish(project):
    set_design(project, answers_needed=2, answers_at_most=2, check_every=0, practice="A dog … barks | yes")
    add_work(project, 0, ["wolf", "mango"])
    ask(project, ["wolf"], 3)
    started(project, ["dog", "cat", "pear", "wolf"])
    make_export(study=project.studies.create(name="Pool", task="list"), words=1, people_each=1, by=None)


def addresses(project, ids_from=None):
    """By route name. Where the project has no such record, the id is one that no record has."""
    source = ids_from or project
    proposal, study = source.proposals.filter(reason="likely").order_by("pk").first(), source.studies.earliest("pk")
    records = {
        "concept concept-measures word withdraw-word restore-word word-spelling": proposal.concept,
        "feature feature-measures ask-feature edit-feature retire-feature merge-feature undo-merge": proposal.feature,
        "rater exclude-rater erase-rater": source.raters.earliest("pk"),
        "rule": proposal,
        "add-feature": proposal.concept,
        "suggestion-source ask-all-suggestions remove-suggestion-source": source.suggestion_sources.earliest("pk"),
        "delete-phrases": source.suggestion_sources.earliest("pk"),
        "describe-suggester": source.suggestion_sources.earliest("pk"),
        "word-picture remove-picture": proposal.concept,
        "listing-word set-listers code-word decide-codes coded-answers": source.listing_words.earliest("pk").concept,
        "leave-out-list": FeatureList.objects.filter(concept__project=source).earliest("pk"),
        "coded-feature": source.features.get(wording="is a thing"),
        "take-back-import choose-set describe-file describe-source": source.sources.earliest("pk"),
        "decide-write-in": WriteIn.objects.filter(concept__project=source).earliest("pk"),
        "study set-study-state returned-submissions private-file delete-ids new-offline-export": study,
        BLOCK_ROUTES: source.blocks.earliest("pk"),
        "change-member password-link": source.memberships.latest("pk"),
        "withdraw-invitation": source.invitations.earliest("pk"),
    }
    ids = {name: record.pk for names, record in records.items() for name in names.split()}
    values = {"slug": project.slug, "concept": proposal.concept_id, "feature": proposal.feature_id, "number": 1}
    found = {}
    for name, parameters in routes():
        token = source.invitations.earliest("pk").token if name == "join" else study.token
        own = {"pk": ids.get(name, 999_999), "token": token, "uidb64": "x", "format": "long"}
        found[name] = reverse(name, kwargs={parameter: (values | own)[parameter] for parameter in parameters})
    return found
