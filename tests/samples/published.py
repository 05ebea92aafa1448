"""Model-written lists, coded and published, for the tests of samples."""

from annotation.coding.samples.publishing import publish_sample
from norms.jobs import perform_now
from norms.models import Entry, Origin
from tests.listers import code_by_text, collect

# The project's file lists "dog" too.
LISTS = {
    "wolf": [["has fur", "furry", "howls"], ["has fur", "howls", "is grey"], ["has fur", "hmm"], ["hunts", "furry"]],
    "dog": [["howls", "wags"], ["wags", "has fur"], ["wags", "has fur"], ["bit my aunt Edna"]],
}


def coded(project, lists=LISTS):
    """Returns the listers' records."""
    listers = collect(project, lists)
    for concept in project.concepts.filter(label__in=lists):
        code_by_text(concept, {"hmm": None})
    return [lister.record for lister in listers]


def publish(project, rule="count", **choices):
    """Publishes by counting unless told otherwise, since those norms can be worked out by hand."""
    sample = publish_sample(project=project, by=None, queue=False, rule=rule, **choices)
    perform_now(sample)
    return sample


def listed(project, word):
    entries = Entry.objects.current(project).filter(concept__label=word, origin=Origin.LISTED)
    return dict(entries.values_list("feature__wording", "frequency"))
