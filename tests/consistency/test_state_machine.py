"""For a longer hunt, on new seeds: NORMSMITH_HUNT_WALKS=20 ./run test tests/consistency/test_state_machine.py"""

import os
import random
from collections import Counter

import pytest
from django.db import connection

from tests.consistency.machine import ACTIONS, ProjectMachine
from workflows.importing.norm_sets import Overlap

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]

HUNT = int(os.environ.get("NORMSMITH_HUNT_WALKS", "0"))

SEEDS = [random.randrange(10**6) for _ in range(HUNT)] or [1]
FEWEST_STEPS, MOST_TRIES = 80, 1000
# The checks take ten times as long as a step, and what disagrees seldom mends itself.
STEPS_A_CHECK = 1 if HUNT else 4

# This takes each action once, where it meets the most of the others.
TOUR = [
    ("draw_or_end_a_calibration_sample", {"seed": 0}),
    ("merge", {"duplicate": 1, "kept": 0}),
    ("take_a_screen_and_leave", {"person": 2}),
    ("answer", {"person": 0, "given": ["no", "yes"], "screens": 3}),
    ("answer_again_or_undo", {"screen": 5, "question": 0, "answer": "yes"}),
    ("import_a_pair", {"word": "wolf", "feature": "has_fur", "verdict": "false"}),
    ("import_another_study", {"words": ["dog", "plum"], "features": ["is_furry", "is_big"], "overlap": Overlap()}),
    ("choose_a_set", {"norm_set": -1}),
    ("take_back_an_import", {"from_last": 1}),
    ("take_back_an_import", {"from_last": 0}),
    ("attach_a_variable", {"word": "wolf", "value": 2}),
    ("undo_merge", {"duplicate": 0}),
    ("change_design", {"rule": (2, 3), "blind": True, "scale": "quantifiers"}),
    ("add_word", {"word": "tiger"}),
    ("add_checks", {}),
    ("import_suggestions", {"word": "tiger", "ask": True}),
    ("add_a_feature", {"word": 0, "feature": "has stripes"}),
    ("train", {"scope": "added"}),
    ("start_a_block", {"words": ["wolf", "mango", "tiger"], "answers_each": 1}),
    ("ask_about_a_cell", {"block": 0, "cell": 0, "take_back": False}),
    ("export_the_study", {"people": 1}),
    ("read_results", {"export": 0, "answer": 0, "person": 0}),
    ("free_an_export", {"export": 0}),
    ("read_a_failed_screening", {"export": 0, "person": 0}),
    ("delete_the_ids", {}),
    ("answer", {"person": 3, "given": ["most", "some"], "screens": 3}),
    ("write_in", {"screen": 3, "feature": None}),
    ("decide_write_in", {"write_in": 0, "decision": "as typed"}),
    ("rule_on_a_pair", {"pair": 0, "verdict": False}),
    ("say_the_word_is_unknown", {"screen": 0, "unknown": True}),
    ("merge", {"duplicate": 3, "kept": 0}),
    ("withdraw_or_restore_word", {"word": 1}),
    ("steer_a_block", {"block": 0, "step": "close"}),
    ("answer", {"person": 3, "given": ["most", "none"], "screens": 3}),
    ("retire_or_bring_back", {"feature": 0}),
    ("cancel_training", {"after_training": True}),
    ("go_back", {"run": 2}),
    ("exclude_or_restore_rater", {"person": 0}),
    (
        "collect_and_code_lists",
        {"words": ["plum", "dog"], "given": ["has_fur", "is_big", "is_furry", "an_animal", "a_pet"]},
    ),
    ("publish_sample", {"listers_in_30": 5, "verify_from": 1, "rule": "count"}),
    ("leave_out_or_restore_a_list", {"one": 0}),
    ("choose_between_samples", {"use_sample": True}),
    ("recode_a_group", {"word": 0, "group": 0, "to": None}),
    ("rename_or_divide", {"word": 1, "wording": "is odd", "split": False}),
    ("code_blind", {"wording": "is something else"}),
    ("publish_sample", {"listers_in_30": 5, "verify_from": 1, "rule": "estimate"}),
    ("read_free_text", {"withheld": 1}),
    ("exclude_or_erase_lister", {"person": 1, "erase": True}),
    ("undo_coding", {"word": 1}),
    ("draw_or_end_a_calibration_sample", {"seed": 0}),
    ("delete_a_phrase", {"phrase": 0}),
    ("remove_suggestions", {"source": 0}),
    ("import_lists_for_a_lookalike", {"word": "dogs", "same": True}),
    ("restrict_or_free_a_source", {"source": 0}),
    ("release", {"options": {}}),
    ("exclude_or_restore_rater", {"person": 1}),
    ("erase_participant", {"person": 0}),
    ("steer_a_block", {"block": 0, "step": "go on"}),
    ("open_a_link", {}),
    ("leave_out_or_restore_a_list", {"one": 0}),
    ("set_a_kind", {"word": 0, "kind": "verb"}),
    ("open_a_directed_link", {"precision": 0.8}),
]


def test_a_tour_of_every_action_leaves_everything_in_agreement():
    assert {name for name, _ in TOUR} == ACTIONS.keys()
    machine = ProjectMachine()
    for number, (name, arguments) in enumerate(TOUR):
        checked = connection.vendor == "sqlite" or number % STEPS_A_CHECK == 0
        assert machine.step(name, checked=checked, **arguments) is None
    machine.check()


@pytest.mark.once
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_walk_takes_every_action_and_leaves_everything_in_agreement(seed):
    random.seed(seed)  # the product's own shuffling
    chance, machine, taken = random.Random(seed), ProjectMachine(), Counter()
    for _ in range(MOST_TRIES):
        untaken = [name for name in ACTIONS if not taken[name]]
        if not untaken and taken.total() >= FEWEST_STEPS:
            machine.check()
            return
        name = chance.choice(untaken if untaken and chance.random() < 0.6 else list(ACTIONS))
        arguments = {argument: chance.choice(values) for argument, values in ACTIONS[name].items()}
        taken[name] += machine.step(name, checked=taken.total() % STEPS_A_CHECK == 0, **arguments) is None
    pytest.fail(f"These actions were refused every time: {untaken}")
