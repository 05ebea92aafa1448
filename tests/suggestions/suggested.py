from annotation.tasks.verifying.verdicts import rule_on
from modelling.suggestions.actions import add_suggestions
from norms.formats.suggestions import Suggestion


def suggest(project, lists, name="colleague.csv", **credit):
    """Stores one list for each word, and gives the source."""
    rows = [Suggestion(word, phrase, 1) for word, phrases in lists.items() for phrase in phrases]
    report = add_suggestions(project=project, kind="file", name=name, rows=rows, by=None, **credit)
    return project.suggestion_sources.get(pk=report["source_id"])


def decide(proposals, verdict, by):
    for proposal in proposals.filter(state="open").order_by("pk"):
        rule_on(proposal=proposal, verdict=verdict, note="", by=by)


def asked(project, **where):
    return set(project.proposals.filter(**where).values_list("concept__label", "feature__label"))
