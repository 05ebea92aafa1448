"""A state machine over the real actions. To add one, write a method under `@action`, and put it in the test's tour.

An action names the values that each argument can take. It takes plain numbers and `pick`s with them, so that its steps
do not depend on the order in which the product shuffles its questions.
"""

import zipfile
from contextlib import suppress
from itertools import combinations, cycle, permutations, product
from uuid import uuid4

import numpy as np
from django.utils import timezone

from annotation.audits import actions as audits
from annotation.blocks import actions as blocks
from annotation.blocks.defining import FeatureChoice
from annotation.blocks.grid import Grid
from annotation.blocks.updating import fill_now
from annotation.coding import codebook, decisions, write_ins
from annotation.coding.groups import word_groups
from annotation.coding.samples.free_text import review_answers, unread_answers
from annotation.models import FeatureList, RawAnswer, Reason, WriteIn
from annotation.offline.exporting import free_export, make_export
from annotation.studies.links import create_directed_study, create_study
from annotation.studies.payment import delete_ids
from annotation.tasks.verifying.checks import approve_checks, draw_checks
from annotation.tasks.verifying.rounds.actions import cancel_round, start_round, use_earlier_run
from annotation.tasks.verifying.suggested.questions import add_feature, ask_all
from annotation.tasks.verifying.verdicts import rule_on
from annotation.words.actions import add_words, resolve_spelling, set_withdrawn
from annotation.words.kinds import set_kinds
from annotation.words.lookalikes import waiting_flags
from annotation.words.matches import decide_in_bulk
from modelling.models import Suggestion
from norms.errors import UserError
from norms.formats import parse_words
from norms.formats.answers import parse_answers
from norms.formats.reading import parse_norms
from norms.formats.variables import parse_variables
from norms.jobs import perform_now
from norms.sets.summary import named_sets
from norms.sources import Provenance
from norms.variables.attaching import attach_variables
from publishing.fitness.calibration import draw_sample, end_calibration
from tests.consistency.invariants import INVARIANTS, Observed, assert_no_job_failed, release_agrees
from tests.consistency.lab import Lab
from tests.exports.exported import imported, released
from tests.listers import ask, code_by_text
from tests.offline.exported import as_csv, read, trials
from tests.rating import set_design
from tests.samples.published import publish
from tests.suggestions.suggested import suggest
from workflows import merging
from workflows.importing.answers import import_answers
from workflows.importing.norm_sets import Overlap, import_table
from workflows.participants import set_excluded, set_left_out, withdraw_data
from workflows.sets import choose_set, choose_source, describe_source
from workflows.suggestions import delete_phrases, remove_source
from workflows.taking_back import take_back_import

WORDS = ["wolf", "mango", "tiger", "plum", "dog"]
FEATURES = ["has_fur", "is_furry", "an_animal", "a_pet", "is_big"]
OVERLAPS = [Overlap(), Overlap(stands=True), Overlap(continues="norms.csv")]
RULES = [(1, 1), (2, 3), (3, 3), (1, 2)]

numbers = range(12)
words, booleans = WORDS, [False, True]
answers = ["yes", "no", "most", "some", "unsure"]


def pick(items, number):
    items = list(items)
    if not items:
        raise UserError("There is nothing to choose from.")
    return items[number % len(items)]


ACTIONS = {}


def action(**choices):
    """Register a step. The product may refuse it with a UserError, as it would a user."""

    def register(method):
        ACTIONS[method.__name__] = choices
        return method

    return register


class ProjectMachine:
    def __init__(self):
        """Start a study, since faults need verdicts to show."""
        self.lab = Lab()
        self.project, self.admin = self.lab.project, self.lab.admin
        add_words(project=self.project, words=parse_words("wolf\nmango"), by=self.admin)
        self.train(scope="all")
        for _ in range(3):
            self.lab.enrol()
        self.answer(person=1, given=["yes", "yes", "no"], screens=2)

    def step(self, name, *, checked=True, **arguments):
        """Take an action, check that everything agrees, and return the product's refusal if there was one."""
        print(name, arguments)
        try:
            getattr(self, name)(**arguments)
        except UserError as error:
            return error
        finally:
            assert_no_job_failed()
        return self.check() if checked else None

    def check(self):
        seen = Observed(self.lab)
        for check in INVARIANTS:
            check(seen)

    @action(word=words, feature=FEATURES, verdict=["", "true", "false"])
    def import_a_pair(self, word, feature, verdict):
        row = f"{word},{feature},verified,,{verdict}" if verdict else f"{word},{feature},listed,5,"
        imported(f"concept,feature,origin,production_frequency,verdict\n{row}\n".encode(), self.project.name)

    @action(words=list(combinations(WORDS, 2)), features=list(combinations(FEATURES, 2)), overlap=OVERLAPS)
    def import_another_study(self, words, features, overlap):
        rows = "".join(f"{word},{feature},{len(feature)}\n" for word in words for feature in features)
        data = f"concept,feature,frequency\n{rows}".encode()
        provenance = Provenance.of(f"study-{self.project.events.count()}.csv", data)
        import_table(
            project=self.project, table=parse_norms(data), provenance=provenance, by=self.admin, overlap=overlap
        )

    @action(norm_set=numbers)
    def choose_a_set(self, norm_set):
        choose_set(norm_set=pick(named_sets(self.project).values(), norm_set), by=self.admin)

    @action(from_last=range(3))
    def take_back_an_import(self, from_last):
        take_back_import(source=pick(self.project.sources.files().order_by("-pk"), from_last), by=self.admin)

    @action(word=words, value=range(1, 4))
    def attach_a_variable(self, word, value):
        data = f"word,AoA\n{word},{value}\n".encode()
        table, provenance = parse_variables(data), Provenance.of("aoa.csv", data)
        attach_variables(project=self.project, table=table, provenance=provenance, by=self.admin)

    @action(word=words)
    def add_word(self, word):
        add_words(project=self.project, words=parse_words(word), by=self.admin)

    @action(word=numbers)
    def withdraw_or_restore_word(self, word):
        concept = pick(self.project.concepts.filter(added=True).order_by("pk"), word)
        set_withdrawn(concept=concept, withdrawn=not concept.withdrawn, by=self.admin)

    @action(scope=["added", "all", "listed"])
    def train(self, scope):
        perform_now(start_round(project=self.project, by=self.admin, queue=False, scope=scope, per_word=4))

    @action(word=words, ask=booleans)
    def import_suggestions(self, word, ask):
        source = suggest(self.project, {word: ["has stripes", "has fur", "is big"]})
        if ask:
            ask_all(source=source, by=self.admin)

    @action(word=numbers, feature=[*FEATURES, "has stripes"])
    def add_a_feature(self, word, feature):
        add_feature(concept=pick(self.project.concepts.order_by("pk"), word), phrase=feature, by=self.admin)

    @action(phrase=numbers)
    def delete_a_phrase(self, phrase):
        suggestion = pick(Suggestion.objects.filter(source__project=self.project).order_by("pk"), phrase)
        delete_phrases(source=suggestion.source, ids=[suggestion.pk], by=self.admin)

    @action(source=numbers)
    def remove_suggestions(self, source):
        remove_source(source=pick(self.project.suggestion_sources.order_by("pk"), source), by=self.admin)

    @action(after_training=booleans)
    def cancel_training(self, after_training):
        round = start_round(project=self.project, by=self.admin, queue=False)
        if after_training:
            perform_now(round.run)
        cancel_round(project=self.project, by=self.admin)

    @action(run=numbers)
    def go_back(self, run):
        perform_now(use_earlier_run(run=pick(self.project.runs.filter(state="done"), run), by=self.admin))

    @action(person=numbers, given=list(product(answers, repeat=3)), screens=range(1, 4))
    def answer(self, person, given, screens):
        person, next_answers = pick(self.lab.people, person), cycle(given)
        for _ in range(screens):
            if screen := person.next_screen():
                for question in screen["questions"]:
                    person.answer(screen, question, next(next_answers))

    @action(person=numbers)
    def take_a_screen_and_leave(self, person):
        person = pick(self.lab.people, person)
        person.next_screen()
        person.record.assignments.filter(expires_at__isnull=False).update(expires_at=timezone.now())

    @action(screen=numbers, question=numbers, answer=[*answers, "undo"])
    def answer_again_or_undo(self, screen, question, answer):
        person, screen = self._shown(screen)
        person.answer(screen, pick(screen["questions"], question), answer)

    @action(screen=numbers, unknown=booleans)
    def say_the_word_is_unknown(self, screen, unknown):
        person, screen = self._shown(screen)
        person.send("unknown/", assignment=screen["assignment"], unknown=unknown)

    @action(screen=numbers, feature=[None, *FEATURES])
    def write_in(self, screen, feature):
        person, screen = self._shown(screen)
        text = feature or f"quirk{person.record.pk}x{len(person.traces)}x"
        if not feature:
            person.traces.append(text)
        person.send("write-in/", assignment=screen["assignment"], text=text, design=screen["design"], token=uuid4())

    @action(write_in=numbers, decision=["as typed", "decline", *FEATURES])
    def decide_write_in(self, write_in, decision):
        if not WriteIn.objects.filter(state="waiting").exists():  # a random walk may go long without one
            self.write_in(screen=-1 - write_in, feature=None)
        suggestion = pick(WriteIn.objects.filter(state="waiting").order_by("pk"), write_in)
        if decision == "decline":
            write_ins.decline_write_in(suggestion=suggestion, by=self.admin)
        else:
            wording = suggestion.text if decision == "as typed" else decision
            write_ins.accept_write_in(suggestion=suggestion, wording=wording, by=self.admin)

    @action(pair=numbers, verdict=[None, *booleans])
    def rule_on_a_pair(self, pair, verdict):
        proposal = pick(self.project.proposals.exclude(reason=Reason.CHECK).order_by("-yes", "-no", "pk"), pair)
        rule_on(proposal=proposal, verdict=verdict, note="", by=self.admin)

    @action(duplicate=numbers, kept=numbers)
    def merge(self, duplicate, kept):
        unmerged = self.project.features.unmerged().order_by("pk")
        duplicate = pick(unmerged, duplicate)
        merging.merge_features(duplicate=duplicate, kept=pick(unmerged.exclude(pk=duplicate.pk), kept), by=self.admin)

    @action(duplicate=numbers)
    def undo_merge(self, duplicate):
        merging.undo_merge(duplicate=pick(self.project.features.merged().order_by("pk"), duplicate), by=self.admin)

    @action(feature=numbers)
    def retire_or_bring_back(self, feature):
        feature = pick(self.project.features.order_by("pk"), feature)
        codebook.set_retired(feature=feature, retired=not feature.retired, by=self.admin)

    @action(person=numbers)
    def exclude_or_restore_rater(self, person):
        person = pick(self.lab.people, person)
        rater = self.project.raters.get(pk=person.record.pk)
        person.traces.append(reason := f"Lives at number{rater.pk}x")
        set_excluded(rater=rater, excluded=not rater.excluded, reason=reason, by=self.admin)

    @action(person=numbers)
    def erase_participant(self, person):
        person = pick(self.lab.people[1:], person)
        withdraw_data(rater=person.record, by=self.admin)
        self.lab.erased.append(person)
        with suppress(UserError):  # the study may have no questions left
            self.lab.enrol()

    @action()
    def open_a_link(self):
        create_study(project=self.project, by=self.admin, name="Paid")

    @action(export=numbers, person=range(0, 3))
    def read_a_failed_screening(self, export, person):
        """The person may have passed in a session that has been read already."""
        export = pick(self.project.offline_exports.order_by("pk"), export)
        read(self.project, as_csv(trials(export, participant=f"offline-{person}", outcome="screened", words=0)))

    @action()
    def delete_the_ids(self):
        delete_ids(study=self.lab.study, by=self.admin)

    @action(rule=RULES, blind=booleans, scale=["yes-no", "quantifiers"])
    def change_design(self, rule, blind, scale):
        preset = "Blind study" if blind else "Lab review"
        set_design(self.project, preset, answers_needed=rule[0], answers_at_most=rule[1], scale=scale)

    @action()
    def add_checks(self):
        draw_checks(project=self.project, by=self.admin)
        drawn = self.project.proposals.filter(reason=Reason.CHECK).values_list("pk", flat=True)
        approve_checks(project=self.project, approved=list(drawn), by=self.admin)

    @action(options=[{}, {"collected_only": True}])
    def release(self, options):
        release = released(self.project, str(self.project.releases.count()), **options)
        with release.open() as file, zipfile.ZipFile(file) as files:
            release_agrees(Observed(self.lab), release, files, shareable_only=True, **options)

    @action(source=numbers)
    def restrict_or_free_a_source(self, source):
        files = self.project.sources.with_data().order_by("pk")
        source = pick([*files, *self.project.suggestion_sources.order_by("pk")], source)
        describe_source(source=source, shareable=not source.shareable, by=self.admin)

    @action(word=["dogs", "pears", "fox (animal)"], same=booleans)
    def import_lists_for_a_lookalike(self, word, same):
        data = f"concept,participant,answer\n{word},p{self.project.events.count()},has fur\n".encode()
        provenance = Provenance.of("lists.csv", data)
        import_answers(project=self.project, table=parse_answers(data), provenance=provenance, by=self.admin)
        decide_in_bulk(project=self.project, answer="same" if same else "different", by=self.admin)
        for flag in waiting_flags(self.project):
            resolve_spelling(concept=flag.concept, is_right=not same, by=self.admin)

    @action(words=list(combinations(WORDS, 2)), given=list(permutations(FEATURES)))
    def collect_and_code_lists(self, words, given):
        """Three people's lists overlap. Each has an answer that names someone, and is sent twice."""
        concepts = ask(self.project, words, len(self.lab.listers) + 3)
        for start in range(3):
            self.lab.add_lister()
            person = self.lab.listers[-1]
            person.traces.append(f"aunt{person.record.pk}x")
            texts = [label.replace("_", " ") for label in given[start : start + 3]] + [f"my {person.traces[0]}"]
            while screen := person.next_screen():
                for _ in range(2):
                    person.send("answer/", assignment=screen["assignment"], design=screen["design"], text=texts)
        for concept in concepts:
            code_by_text(concept, by=self.admin)

    @action(word=numbers, group=numbers, to=[None, *FEATURES])
    def recode_a_group(self, word, group, to):
        concept = pick(self.project.listing_words.filter(listers__gt=0).order_by("pk"), word).concept
        group = pick(word_groups(concept).groups, group)
        items = [decisions.Item(group.feature_id, text.text) for text in group.texts]
        decisions.move(concept=concept, items=items, to=to, by=self.admin)

    @action(word=numbers, wording=["is odd", "is quaint", "has fur"], split=booleans)
    def rename_or_divide(self, word, wording, split):
        concept = pick(self.project.listing_words.filter(listers__gt=0).order_by("pk"), word).concept
        answer = pick(RawAnswer.objects.filter(feature_list__in=concept.lists.counted()).order_by("pk"), word)
        decisions.split_again(concept=concept, answer_id=answer.pk, parts=[answer.text, "is its own"], by=self.admin)
        code_by_text(concept, by=self.admin)
        if not split:
            feature = pick(self.project.features.filter(codes__answer=answer, codes__text="is its own"), 0)
            decisions.rename(concept=concept, feature=feature, wording=wording, type="", by=self.admin)

    @action(wording=["", "has fur", "is something else"])
    def code_blind(self, wording):
        audits.draw_for_second_coder(project=self.project, coder=self.lab.second_coder, percent=30)
        code = audits.waiting_for(self.project, self.lab.second_coder, "second coder").first()
        audits.judge(code=code, wording=wording, by=self.lab.second_coder)

    @action(word=numbers)
    def undo_coding(self, word):
        concept = pick(self.project.listing_words.filter(listers__gt=0).order_by("pk"), word).concept
        step = pick(filter(None, [decisions.last_step(concept)]), 0)
        decisions.undo(concept=concept, step_id=step.pk, by=self.admin)

    @action(listers_in_30=[5, 25], verify_from=range(0, 3), rule=["count", "estimate"])
    def publish_sample(self, listers_in_30, verify_from, rule):
        publish(self.project, rule, listers_in_30=listers_in_30, verify_from=verify_from)

    @action(use_sample=booleans)
    def choose_between_samples(self, use_sample):
        choose_source(project=self.project, concepts=self.project.concepts.all(), use_sample=use_sample, by=self.admin)

    @action(withheld=range(0, 3))
    def read_free_text(self, withheld):
        read = list(unread_answers(self.project).order_by("pk").values_list("pk", flat=True))
        review_answers(project=self.project, read=read, withheld=read[:withheld], by=self.admin)

    @action(person=numbers, erase=booleans)
    def exclude_or_erase_lister(self, person, erase):
        person = pick(self.lab.listers, person)
        rater = self.project.raters.get(pk=person.record.pk)
        if erase:
            withdraw_data(rater=rater, by=self.admin)
            self.lab.erased.append(person)
        else:
            set_excluded(rater=rater, excluded=not rater.excluded, reason="Pasted", by=self.admin)

    @action(one=numbers)
    def leave_out_or_restore_a_list(self, one):
        chosen = pick(FeatureList.objects.filter(concept__project=self.project).order_by("pk"), one)
        set_left_out(feature_list=chosen, reason="" if chosen.left_out else "nonsense", by=self.admin)

    @action(word=numbers, kind=["count noun", "verb"])
    def set_a_kind(self, word, kind):
        concept = pick(self.project.concepts.filter(added=True).order_by("pk"), word)
        set_kinds(project=self.project, kinds={concept.pk: kind}, by=self.admin)

    @action(precision=[0.8, 1])
    def open_a_directed_link(self, precision):
        words = self.project.concepts.filter(added=True)
        create_directed_study(project=self.project, concepts=words, precision=precision, name="Lists", by=self.admin)

    @action(people=range(1, 4))
    def export_the_study(self, people):
        make_export(study=self.lab.study, words=2, people_each=people, by=self.admin)

    @action(export=numbers, answer=[0, -2], person=range(0, 3))
    def read_results(self, export, answer, person):
        export = pick(self.project.offline_exports.order_by("pk"), export)
        name = f"offline-{person}"
        read(self.project, as_csv(trials(export, export.design.answers[answer], session=name, participant=name)))

    @action(export=numbers)
    def free_an_export(self, export):
        free_export(export=pick(self.project.offline_exports.order_by("pk"), export), by=self.admin)

    @action(seed=numbers)
    def draw_or_end_a_calibration_sample(self, seed):
        if not end_calibration(project=self.project, by=self.admin):
            draw_sample(project=self.project, size=1, listers=0, seed=seed, by=self.admin)

    @action(words=list(combinations(WORDS, 3)), answers_each=[1, 3])
    def start_a_block(self, words, answers_each):
        block, _ = blocks.define_block(project=self.project, words=parse_words("\n".join(words)), by=self.admin)
        features = FeatureChoice(from_all_words=True)
        blocks.start_block(block=block, by=self.admin, features=features, budget=12, answers_each=answers_each)
        fill_now(block)

    @action(block=numbers, step=["update", "update", "pause", "close", "go on", "delete"])
    def steer_a_block(self, block, step):
        """The worker is left behind by every other action, as a slow one would be."""
        block = pick(self.project.blocks.started(), block)
        if step == "delete":
            blocks.delete_block(block=block, by=self.admin)
            return
        if step == "go on":
            blocks.go_on(block=block, by=self.admin, budget=block.budget + 6, target=None, stops_early=False)
        elif step != "update":
            {"pause": blocks.pause_block, "close": blocks.close_block}[step](block=block, by=self.admin)
        fill_now(block)

    @action(block=numbers, cell=numbers, take_back=booleans)
    def ask_about_a_cell(self, block, cell, take_back):
        block = pick(self.project.blocks.started(), block)
        grid = Grid.of_block(block)
        row, column = pick(np.argwhere(~grid.known & ~grid.unaskable), cell)
        place = {"block": block, "concept_id": grid.concepts[row].pk, "feature_id": grid.features[column].pk}
        blocks.ask_about_cell(by=self.admin, **place)
        if take_back:
            blocks.take_back_cell(by=self.admin, **place)

    def _shown(self, number):
        return pick([(person, screen) for person in self.lab.people for screen in person.screens], number)
