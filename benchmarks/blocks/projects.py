"""Blocks in a project, with simulated raters who go through the site's own leases. Django must be set up first."""

import resource
import time
from dataclasses import asdict

import numpy as np
from django.db import transaction

from annotation.blocks import actions
from annotation.blocks.accuracy import audit_results, closing_audit
from annotation.blocks.defining import FeatureChoice
from annotation.blocks.grid import Grid
from annotation.blocks.updating import fill_now, request_update
from annotation.models import Block, BlockUpdate, PlannedScreen, Proposal, Reason
from benchmarks.blocks.replaying import f1, leuven, similarity_correlation
from benchmarks.blocks.speed import simulated_block
from benchmarks.load.long_writes import report
from benchmarks.load.measuring import running_site
from benchmarks.load.seeding import member
from modelling import completion
from modelling.runs.actions import create_run
from norms import bulk
from norms.formats.words import given_words
from norms.jobs import perform_now
from norms.labels import label_key
from norms.models import Concept, Feature, NormSet, Observation, Origin, Project, Role
from norms.projects.actions import create_project
from norms.sets.entries import derive_entries
from tests.blocks.asking import answer, completed, simulated, work
from tests.cast import observe

#: One in so many of Leuven's animals is a new word, with nothing listed.
NEW_WORD_EVERY = 4
LISTED_A_FEATURE = 2


def project_with(name: str, words_and_features: completion.Block, listed: np.ndarray) -> Project:
    """Make a project with these words, and with the listed pairs as its norms."""
    project = create_project(name=name, by=None)
    norm_set = NormSet.objects.create(project=project, name="listed.csv", sha256="0" * 64)
    concepts = Concept.objects.bulk_create(
        Concept(project=project, key=label_key(one.label), added=not row.any(), **asdict(one))
        for one, row in zip(words_and_features.concepts, listed, strict=True)
    )
    features = Feature.objects.bulk_create(
        Feature(project=project, key=label_key(one.label), **asdict(one)) for one in words_and_features.features
    )
    pairs = ({"concept": concepts[row], "feature": features[column]} for row, column in np.argwhere(listed))
    observe([Observation(origin=Origin.LISTED, **pair) for pair in pairs], norm_set)
    return project


def started(project: Project, *, trained: bool) -> Block:
    if trained:
        with transaction.atomic():
            run = create_run(project=project, by=None)
        perform_now(run)
    words = given_words(project.concepts.order_by("pk").values_list("label", flat=True))
    block, _ = actions.define_block(project=project, words=words, by=None)
    actions.start_block(block=block, by=None, features=FeatureChoice())
    fill_now(block)
    return block


def replay_leuven(number: int, *, trained: bool) -> None:
    """Let one rater answer a block under the default settings. Up to two of their words are listed for each feature."""
    animals, _, (rater,) = leuven([number])
    draws = np.random.default_rng(0).random(rater.answers.shape) * rater.answers
    draws[::NEW_WORD_EVERY] = 0
    listed = (draws > 0) & (draws >= np.sort(draws, axis=0)[-LISTED_A_FEATURE])
    block = started(project_with(f"Leuven {number}", animals, listed), trained=trained)
    row_of, column_of = ({one.label: n for n, one in enumerate(own)} for own in (animals.concepts, animals.features))

    def judge(proposal: Proposal) -> str:
        return "yes" if rater.answers[row_of[proposal.concept.label], column_of[proposal.feature.label]] else "no"

    person, screens = simulated(block.project), 0
    while answer(person, judge=judge) is None:
        screens += 1
        work()
    result = completed(block)
    own = np.ix_(
        [row_of[one.label] for one in result.grid.concepts], [column_of[one.label] for one in result.grid.features]
    )
    answers, truth, verdict, asked = rater.answers[own], rater.truth[own], result.verdict, block.questions.count()
    print(f"Rater {number}: {verdict.shape}, {block.rounds.count() - 1} rounds, ended by {block.ending}")
    print(f"  {asked:,} questions, {asked / verdict.size:.1%} of the cells, in screens of {asked / screens:.1f}")
    for name, score in (("F1", f1), ("correlation", similarity_correlation)):
        reached, from_all = score(verdict, truth), score(answers, truth)
        print(f"  {name} {reached:.3f}, which is {reached / from_all:.1%} of {from_all:.3f} from every answer")
    audit = closing_audit(audit_results(block, result.grid))
    assert audit and audit.accuracy
    right = (verdict & answers).sum()
    for name, true_value in (("matrix_precision", right / verdict.sum()), ("matrix_recall", right / answers.sum())):
        value, low, high = getattr(audit.accuracy, name)
        print(f"  {name}: the closing audit says {value:.3f} [{low:.3f}, {high:.3f}], and it is {true_value:.3f}")


def large_block(words: int, features: int, *, trained: bool) -> Block:
    """Make a block of which a quarter is answered. The verdicts are written straight into the tables."""
    cells, true = simulated_block(words, features)
    listed = np.zeros_like(true)
    listed[np.random.default_rng(0).random(true.shape).argmax(axis=0), np.arange(features)] = True
    block = started(project_with("Large", cells, listed), trained=trained)
    actions.pause_block(block=block, by=None)
    grid = Grid.of_block(block)
    audit = block.project.audits.create(kind="block")
    counts = dict.fromkeys(("size", "answers", "known_true", "filled_true", "filled_false", "expected_errors"), 0)
    round = block.rounds.create(audit=audit, **counts)
    columns = [[one.label for one in cells.features].index(feature.label) for feature in grid.features]
    rows, places = np.nonzero(cells.answered[:, columns] & ~grid.known)
    pairs = list(zip(grid.concept_ids[rows].tolist(), grid.feature_ids[places].tolist(), strict=True))
    verdicts = true[:, columns][rows, places].tolist()
    with transaction.atomic():
        screens = PlannedScreen.objects.bulk_create(PlannedScreen(round=round, by_feature=False) for _ in pairs[::20])
        bulk.insert_like(
            Proposal(project=block.project, reason=Reason.BLOCK, wanted=0),
            ("concept_id", "feature_id", "screen_id", "state"),
            ((*pair, screens[n // 20].pk, "accepted" if verdicts[n] else "rejected") for n, pair in enumerate(pairs)),
        )
        judged = ((*pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True))
        bulk.insert_like(Observation(origin=Origin.VERIFIED), ("concept_id", "feature_id", "is_true"), judged)
        derive_entries(grid.concept_ids.tolist())
    actions.go_on(block=block, by=None, budget=words * features, target=None, stops_early=False)
    fill_now(block)
    return block


def time_an_update(block: Block) -> None:
    """Update the block in this process while a simulated rater answers it on a real site."""

    def update() -> None:
        # So large a reserve makes the next round due, with all of this one still to be replaced: the worst case.
        with transaction.atomic():
            block.rounds.filter(pk=block.rounds.last().pk).update(reserve=block.budget)
            job = request_update(block, queue=False)
            BlockUpdate.objects.filter(pk=job.pk).update(heartbeat="2100-01-01T00:00Z")  # the worker leaves it alone
        before = time.thread_time()
        perform_now(job)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"  {time.thread_time() - before:.1f} s of processor time, and {peak:.2f} GiB at most so far")

    print(f"{block.questions.count():,} questions so far")
    with running_site() as site:
        [browser] = site.browsers([member(block.project, "rater", Role.PARTICIPANT)])
        for _ in range(2):  # so that each web process has loaded its code
            for question in browser.next_word():
                browser.answer(question)
        report("nothing (the baseline)", lambda: time.sleep(5), browser)
        report("an update", update, browser)
