"""Starting the demo project, and the job that fills it. Each step can be run again, if the worker is interrupted."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.blocks.actions import define_block, start_block
from annotation.blocks.defining import FeatureChoice
from annotation.blocks.planning import is_due
from annotation.blocks.updating import fill_now
from annotation.coding.proposing import start_coding
from annotation.coding.samples.publishing import publish_sample
from annotation.models import Assignment, Block, DemoFilling, Design, Rater, Sample
from annotation.work import leases
from annotation.work.tasks import Replies, Reply, Submission
from modelling.models import Setup
from norms import jobs
from norms.access import projects_of
from norms.formats import parse_words
from norms.formats.answers import parse_answers
from norms.models import Goal, JobState, Project, Role
from norms.models.jobs import ACTIVE_STATES
from norms.progress import Progress
from norms.projects.actions import create_project, free_name, lock_project
from workflows.demo import contents
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import import_table

NAME = "Model-written demo"
BLOCK_WORDS = """
    dog cat horse cow sheep pig rabbit fox bear lion deer mouse robin eagle owl duck chicken penguin salmon shark
    dolphin frog zebra tiger goat squirrel swan whale
"""
BLOCK_FEATURES = FeatureChoice(fewest_words=3, most_features=36)
BLOCK_BUDGET = 350
_MILLISECONDS_AN_ANSWER = 2500


@transaction.atomic
def start_demo(*, by: User | None, name: str = "", queue: bool = True) -> DemoFilling:
    """Make the project and have the worker fill it. A second click gives the one that the first made."""
    own = projects_of(by).filter(role=Role.ADMIN).values("pk") if by else Project.objects.values("pk")
    earlier = DemoFilling.objects.filter(project__in=own, project__name__istartswith=name or NAME).last()
    if earlier:
        return fill_demo(project=earlier.project, by=by, queue=queue)
    project = create_project(name=name or free_name(NAME), by=by, is_demo=True, goal=Goal.EXTEND)
    table, provenance = contents.listed_norms()
    import_table(project=project, table=table, provenance=provenance, by=by)
    # The text encoder is a large download, and these few concepts do as well without.
    setup = Setup.of(project)
    setup.settings |= {"text_encoder": ""}
    setup.save(update_fields=["settings"])
    return fill_demo(project=project, by=by, queue=queue)


@transaction.atomic
def fill_demo(*, project: Project, by: User | None, queue: bool = True) -> DemoFilling:
    """Return the job that has filled the project or is filling it. After a failure, start another."""
    lock_project(project)
    fillings = DemoFilling.objects.filter(project=project)
    if job := fillings.filter(state__in=[*ACTIVE_STATES, JobState.DONE]).first():
        return job
    fillings.delete()
    job = DemoFilling.objects.create(project=project, created_by=by)
    if queue:
        jobs.enqueue(job)
    return job


def perform_filling(attempt: jobs.Attempt[DemoFilling]) -> None:
    project, progress = attempt.job.project, attempt.progress
    progress("Simulating people’s lists", 0, 0)
    answers = contents.simulated_answers()
    provenance = contents.provenance("simulated lists", answers)
    import_answers(project=project, table=parse_answers(answers), provenance=provenance, by=None)
    jobs.perform_now(start_coding(project=project, by=None, queue=False), progress)
    if not Sample.objects.filter(project=project, state=JobState.DONE).exists():
        jobs.perform_now(publish_sample(project=project, by=None, queue=False), progress)
    _answer_block(project.blocks.first() or _start_block(project), progress)
    with attempt.finishing():
        pass


@transaction.atomic
def _start_block(project: Project) -> Block:
    words = parse_words("\n".join(BLOCK_WORDS.split()))
    block, _ = define_block(project=project, words=words, name="Animals", by=None)
    start_block(block=block, by=None, features=BLOCK_FEATURES, budget=BLOCK_BUDGET, target=None, stops_early=False)
    return block


def _answer_block(block: Block, progress: Progress) -> None:
    """Let simulated raters take turns at the block's screens until its closing audit is answered."""
    design, raters = Design.of(block.project), [_simulated_rater(block.project, number) for number in (1, 2, 3)]
    fill_now(block, progress)
    while any([_answer_screen(rater, design) for rater in raters]) or is_due(block):  # noqa: C419
        progress("Simulating a block’s raters", block.questions.exclude(votes=None).count(), block.budget)
        if is_due(block):
            fill_now(block)
    fill_now(block)


def _simulated_rater(project: Project, number: int) -> Rater:
    # A space is in no name that a person can choose, and nobody can sign in to an inactive account.
    user, _ = User.objects.get_or_create(username=f"simulated rater {number}", defaults={"is_active": False})
    return project.raters.get_or_create(user=user)[0]


def _answer_screen(rater: Rater, design: Design) -> bool:
    assignment = leases.next_assignment(rater=rater, design=design)
    if not isinstance(assignment, Assignment):
        return False
    replies = {}
    for pk, word, feature in assignment.questions.values_list(
        "pk", "proposal__concept__label", "proposal__feature__label"
    ):
        replies[pk] = Reply("yes" if contents.simulated_verdict(word, feature) else "no", _MILLISECONDS_AN_ANSWER)
    leases.submit(design.its_task, [Submission(assignment, Replies(replies), design.pk)])
    return True
