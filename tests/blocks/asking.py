"""Blocks over the small norms, and simulated raters who answer them. The truth is model-written."""

from django.contrib.auth.models import User

from annotation.blocks.actions import define_block, start_block
from annotation.blocks.fills import standing_of
from annotation.blocks.updating import continue_blocks, fill_now
from annotation.models import Assignment, BlockUpdate, Design
from annotation.work import leases
from annotation.work.tasks import Replies, Reply, Submission
from modelling.models import Setup
from norms.formats import parse_words
from norms.jobs import perform_now
from norms.labels import wording_of
from tests.cast import NORMS, make_user
from tests.exports.exported import by_pair, exported

NEW_WORDS = {"wolf": "fox", "mango": "peach", "kayak": "canoe"}
WORDS = [*NEW_WORDS, *(label.replace("_", " ") for label in NORMS)]
# What people would call true, besides what is listed.
_ALSO = {"an_animal": "has_a_tail", "has_fur": "has_whiskers", "a_fruit": "is_juicy floats", "a_boat": "is_long"}


def is_true(word, feature):
    """`word` is a label, and `feature` a label or a wording."""
    listed = NORMS.get(NEW_WORDS.get(word, word), "").split()
    true = [*listed, *(label for each in listed for label in _ALSO.get(each, "").split())]
    return feature in true or feature in map(wording_of, true)


def truthfully(proposal):
    return "yes" if is_true(proposal.concept.label, proposal.feature.label) else "no"


def without_text_encoder(project):
    setup = Setup.of(project)
    setup.settings |= {"text_encoder": ""}
    setup.save()


def started(project, words=WORDS, name="", **details):
    """A block whose first round is out."""
    without_text_encoder(project)
    block, _ = define_block(project=project, words=parse_words("\n".join(words)), name=name, by=None)
    start_block(block=block, by=None, **{"budget": 180, "target": None, "stops_early": False} | details)
    fill_now(block)
    return block


def work():
    """Do what the worker would."""
    continue_blocks()
    for update in BlockUpdate.objects.filter(state="queued"):
        perform_now(update)


def simulated(project):
    return project.raters.create(user=make_user(f"simulated-rater-{User.objects.count()}"))


def answer(rater, screens=1, judge=truthfully):
    """Answer up to so many screens, each at once, and return why there was no other."""
    design = Design.of(rater.project)
    for _ in range(screens):
        assignment = leases.next_assignment(rater=rater, design=design)
        if not isinstance(assignment, Assignment):
            return assignment
        questions = assignment.questions.select_related("proposal__concept", "proposal__feature")
        replies = Replies({question.pk: Reply(judge(question.proposal), 1500) for question in questions})
        leases.submit(design.its_task, [Submission(assignment, replies, design.pk)])
    return None


def see_through(block, *raters):
    """Let the raters take turns until no question is left, with the worker at hand after each screen."""
    while None in [answer(rater) for rater in raters] or block.updates.filter(state="queued").exists():
        work()
    block.refresh_from_db()
    return block


def completed(block):
    fill_now(block)
    return standing_of(block).completed


def cells_of(block):
    fill_now(block)
    return by_pair(exported(block.project, "completed", block=block.name))
