import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotation.coding import decisions, duplicates, queue, words
from annotation.coding.groups import Hint, word_groups
from annotation.models import CodeGroup, CodingStep, CodingWord, RawAnswer
from norms import jobs
from norms.models import Role
from tests.browser import assert_accessible, sign_in
from tests.cast import make_user
from tests.coding.test_decisions import frequencies, item
from tests.listers import code_by_text, collect, pause_coding
from workflows.merging import merge_features

LISTS = {
    "wolf": [["howls", "is grey", "snarls"], ["howls", "is grey"], ["howls", "growls"], ["wails", "growls"]],
    "mango": [["is sweet", "is odd"], ["is sweet"], ["is sweet"], ["is juicy"]],
}


def as_proposed(project):
    """Codes each text as itself, unconfirmed, with doubts as the coder might have them."""
    collect(project, LISTS)
    wolf, mango = (project.concepts.get(label=label) for label in LISTS)
    code_by_text(wolf), code_by_text(mango)
    CodingStep.objects.all().delete()
    ids = {text: item(word, text).group for word in (wolf, mango) for own in LISTS[word.label] for text in own}
    hints = {
        ids["howls"]: Hint(0.7, 4, [ids["wails"], ids["is odd"]], 0.2, [(ids["wails"], 0.9)]),
        ids["is sweet"]: Hint(0.7, 3, [], 0.3),
        ids["growls"]: Hint(0.6, 2, [], 0.3),
        ids["is grey"]: Hint(0.99, 2, [], 0.01),
    }
    for word in (wolf, mango):
        word.codes.update(confirmed_at=None, chosen_by_model=True)
        CodingWord.objects.filter(concept=word).update(hints=hints)
        words.refresh_word(word)
    return wolf, mango


def in_queue(project):
    return [str(group) for group in queue.queued_groups(project)]


def test_the_queue_goes_across_words_by_expected_change_and_follows_decisions(project, cast):
    wolf, _ = as_proposed(project)
    assert in_queue(project) == ["wolf: howls", "mango: is sweet", "wolf: growls"]
    assert queue.work_left(project) == (3, 1, 1, False)
    assert [group.expected_change for group in queue.queued_groups(project)] == pytest.approx([0.6 + 0.9, 0.9, 0.6])
    decisions.move(concept=wolf, items=[item(wolf, "wails")], to="howls", by=cast.admin)
    assert in_queue(project)[0] == "mango: is sweet"
    statuses = {group.texts[0].text: group.status for group in word_groups(wolf).groups}
    assert (statuses["is grey"], statuses["snarls"]) == ("sure", "rare")


def test_two_people_at_once_get_different_words_and_the_time_left_follows_their_pace(project, cast):
    wolf, _ = as_proposed(project)
    for number in range(40):
        at = timezone.now() - timedelta(seconds=40 * (number // 2))
        CodingStep.objects.create(concept=wolf, user=(cast.admin, cast.researcher)[number % 2], at=at)
    assert len({queue.next_group(project, user).concept for user in (cast.admin, cast.researcher)}) == 2
    assert queue.seconds_a_step(project) == pytest.approx(40, abs=1)


def test_many_words_are_left_to_the_worker_and_leave_the_queue_meanwhile(project, monkeypatch):
    wolf, _ = as_proposed(project)
    monkeypatch.setattr(words, "MOST_LISTS_RECOUNTED_AT_ONCE", 0)
    wails, howls = (project.features.get(pk=item(wolf, text).group) for text in ("wails", "howls"))
    merge_features(duplicate=wails, kept=howls, by=None)
    assert in_queue(project) == ["mango: is sweet"]
    words.catch_up(project, however_many=True)
    assert CodeGroup.objects.get(feature=howls).listers == 4


def test_duplicates_are_merged_or_kept_apart_and_not_offered_again(project, cast, client_of):
    lists = {"wolf": [["a predator", "is fluffy"]] * 2, "lynx": [["is a predator"]] * 2, "puma": [["fluffy"]] * 2}
    collect(project, lists)
    for concept in project.concepts.filter(label__in=lists):
        code_by_text(concept)
    for concept, wording in (("lynx", "is predatory"), ("puma", "is very fluffy")):
        word = project.concepts.get(label=concept)
        decisions.move(concept=word, items=[item(word, lists[concept][0][0])], to=wording, by=None)
    jobs.perform_now(duplicates.start_search(project=project, by=None, queue=False))
    client, pairs = client_of(cast.researcher), list(duplicates.open_pairs(project))
    (pair,) = [pair for pair in pairs if "is predatory" in str(pair)]
    assert "lynx" in client.get(reverse("duplicates", args=[project.slug])).text
    choices = {f"pair-{other.pk}": "distinct" for other in pairs} | {f"pair-{pair.pk}": "first"}
    for _ in range(2):
        client.post(reverse("settle-duplicates", args=[project.slug]), {"pair": [one.pk for one in pairs], **choices})
    assert pair.kept.code_groups.count() == 2
    jobs.perform_now(duplicates.start_search(project=project, by=None, queue=False))
    assert not duplicates.open_pairs(project).exists()


def press(page, key):
    """Presses a key that saves a decision."""
    with page.expect_response(re.compile("/decide/")):
        page.keyboard.press(key)
    expect(page.locator("#saving")).to_have_text("Saved")


def test_the_queue_works_by_keyboard_and_keys_typed_during_a_save_are_text(page, site, live_project):
    pause_coding(live_project)
    wolf, mango = as_proposed(live_project)
    sign_in(page, site, make_user("lead", live_project, Role.ADMIN))
    page.goto(f"{site}/p/{live_project.slug}/coding/")
    page.get_by_role("link", name="Start checking").click()
    expect(page.locator("#asked .group")).to_be_focused()
    assert_accessible(page)
    press(page, "1")
    assert frequencies(wolf)["howls"] == 4
    press(page, "Enter")

    expect(page.get_by_role("heading", name="mango")).to_be_visible()
    held = []
    page.route("**/decide/", lambda route: held.append(route), times=1)
    page.keyboard.press("Enter")
    page.keyboard.type("mdrones and")
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.get_by_role("combobox", name="Feature")).to_have_value("drones and")
    page.keyboard.type(" hums")
    press(page, "Enter")
    assert list(CodingStep.objects.order_by("pk").values_list("action", flat=True)) == [
        "moving",
        "accepting",
        "accepting",
        "moving",
    ]
    assert (frequencies(wolf)["drones and hums"], frequencies(mango)["is sweet"]) == (2, 3)

    press(page, "z")
    expect(page.locator("#asked .group")).to_have_attribute("data-wording", "growls")
    page.keyboard.press("p")
    page.get_by_label("Its parts").fill("growls\nis grey")
    with page.expect_response(re.compile("/decide/")):
        page.get_by_role("button", name="Divide").click()
    assert [answer.codes.count() for answer in RawAnswer.objects.filter(text="growls")] == [2, 2]
    while page.locator("#asked").count():
        with page.expect_response(re.compile("/queue/")):
            page.keyboard.press("n")
        page.wait_for_timeout(100)
    expect(page.get_by_role("heading", name="You have passed over all that is left")).to_be_visible()
