import random

import numpy as np
import pytest
from django.urls import reverse

from annotation.audits import actions, results
from annotation.coding import decisions
from annotation.models import Audit, AuditedCode
from norms.measures.fitness.estimates import share_of
from norms.models import Feature
from tests.coding.test_decisions import LISTS, item
from tests.coding.test_queue import as_proposed
from tests.listers import code_by_text, collect
from workflows.participants import withdraw_data

pytestmark = pytest.mark.postgresql


def test_an_audit_is_blind_asks_each_text_once_and_survives_later_corrections(project, cast, client_of):
    wolf, _ = as_proposed(project)
    decisions.accept(concept=wolf, items=[item(wolf, "is grey")], by=None)
    client, address = client_of(cast.researcher), reverse("audit", args=[project.slug])
    for _ in range(2):
        client.post(address)
    audit = Audit.objects.get()
    assert (audit.population, audit.chance, audit.codes.filter(text="is grey").count()) == (12, 1, 0)
    asked = []
    while code := actions.waiting_for(project, cast.researcher, audit.kind).first():
        assert "Where they differ" not in client.get(address).text
        assert f"“{code.text}”" in client.get(f"{address}judge/").text
        asked.append(code.text)
        wording = {"wails": "howls", "is odd": ""}.get(code.text, code.text)
        client.post(reverse("code-blind", args=[project.slug, code.pk]), {"wording": wording})
    assert len(asked) == len(set(asked)) == 7
    decisions.move(concept=wolf, items=[item(wolf, "wails")], to="howls", by=None)
    assert results.reported_accuracy(project).overall == share_of(10, 12)
    assert "You can stop" in client.get(address).text

    withdraw_data(rater=wolf.lists.get(answers__text="wails").rater, by=None)
    assert not Feature.objects.filter(wording="wails").exists()
    assert results.coding_accuracy(project).overall == share_of(8, 9)


def test_the_same_seed_draws_the_same_codes_and_each_has_the_stated_chance(project, monkeypatch):
    as_proposed(project)
    monkeypatch.setattr(actions, "AUDIT_SIZE", 7)

    def draw(seed):
        return list(actions.draw_audit(project=project, by=None, seed=seed).codes.values_list("answer", flat=True))

    assert draw(1) == draw(1) != draw(2)
    _, times = np.unique([answer for seed in range(40) for answer in draw(seed)], return_counts=True)
    assert (len(times), Audit.objects.last().chance) == (14, 0.5)
    assert 10 <= times.min() <= times.max() <= 30


@pytest.mark.parametrize("accuracy", [0.6, 0.8, 0.95])
def test_the_interval_covers_the_truth_for_someone_who_stops_when_told(accuracy):
    dice, covered = np.random.default_rng(1), []
    for _ in range(300):
        right = np.cumsum(dice.random(actions.AUDIT_SIZE) < accuracy)
        found = (share_of(int(right[size - 1]), size) for size in range(results.FEWEST_JUDGED, len(right) + 1))
        last = next(one for one in found if one.high - one.low <= results.NARROW_ENOUGH)
        assert results.judgements_needed(last) == 0
        covered.append(last.low <= accuracy <= last.high)
    assert np.mean(covered) >= 0.93


def test_a_coder_who_guesses_among_each_words_features_has_a_kappa_of_zero():
    dice = random.Random(1)
    words = [[(10 * word + dice.randrange(4), 10 * word + dice.randrange(4)) for _ in range(3)] for word in range(2000)]
    _, share, kappa = results.agreement(words)
    assert (share, kappa) == (pytest.approx(0.25, abs=0.02), pytest.approx(0, abs=0.03))
    assert results.agreement([[(first, first) for first, _ in codes] for codes in words])[2] == 1


def test_a_second_coder_sees_no_code_and_a_later_rename_is_no_disagreement(project, cast, client_of):
    collect(project, LISTS)
    for concept in project.concepts.filter(label__in=LISTS):
        code_by_text(concept, {"hmm": None})
    wolf = project.concepts.get(label="wolf")
    client, address = client_of(cast.researcher), reverse("second-coder", args=[project.slug])
    for _ in range(2):
        client.post(address, {"percent": 100})
    howls = Feature.objects.get(pk=item(wolf, "howls").group)
    decisions.rename(concept=wolf, feature=howls, wording="wails", type="", by=None)
    theirs = {"furry": "has fur", "hmm": "", "big and grey": "is large", "howls": "wails"}
    drawn = list(AuditedCode.objects.all())
    assert client_of(cast.admin).post(f"{address}{drawn[0].pk}/").status_code == 404
    for code in drawn:
        assert "First coder" not in client.get(address).text
        client.post(f"{address}{code.pk}/", {"wording": theirs.get(code.text, code.text)})
    decisions.move(concept=wolf, items=[item(wolf, "furry")], to="has fur", by=None)
    # Only wolf's "has fur" is also the second coder's code for another of a word's texts.
    chance = 1 / 4 / 7
    kappa = (5 / 7 - chance) / (1 - chance)
    assert results.coder_agreements(project) == [("researcher", 7, 5 / 7, pytest.approx(kappa))]
    assert "71.4%" in client.get(address).text
