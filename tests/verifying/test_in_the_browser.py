import pytest
from playwright.sync_api import expect

from annotation.models import Proposal, Vote
from annotation.words.actions import set_withdrawn
from norms.models import Entry, Origin
from tests.browser import PHONE, assert_accessible, sign_in
from tests.rating import propose, rater_in, set_design

# Not page.route, which now and then lets a request through to the site while the page is being left.
FAIL_ANSWERS_UNTIL_RECONNECTED = """(() => {
  const send = fetch;
  window.fetch = (path, options) =>
    path === "answer/" && !sessionStorage.reconnected ? Promise.reject(new TypeError()) : send(path, options);
})()"""


@pytest.fixture
def verifying(page, site, live_project, live_cast):
    propose(live_project, ["wolf", "mango"])
    sign_in(page, site, live_cast.researcher)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{site}/p/{live_project.slug}/verify/")
    expect(page.get_by_role("heading", name="A wolf …")).to_be_visible()
    return page


def saved_answers(page):
    expect(page.locator("#saving")).to_have_text("All saved")
    return list(Vote.objects.in_force().order_by("proposal").values_list("answer", flat=True))


def test_keys_work_on_any_layout_and_never_while_typing(verifying):
    page = verifying
    # Russian and Greek letters on the Y and N keys, AZERTY's 3, and QWERTZ's Y, which sits where QWERTY has Z.
    for key, code in [("н", "KeyY"), ("ν", "KeyN"), ('"', "Digit3"), ("y", "KeyZ")]:
        page.locator("body").dispatch_event("keydown", {"key": key, "code": code})
    page.keyboard.press("f")
    page.keyboard.type("yawns lazily 123")
    page.keyboard.press("Backspace")
    assert saved_answers(page) == ["yes", "no", "unsure", "yes"]
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added “yawns lazily 12”")).to_be_visible()


def test_a_feature_that_is_typed_but_not_added_is_saved_on_next(verifying):
    verifying.keyboard.type("yynnfhowls")
    verifying.locator("#next").click()
    expect(verifying.get_by_role("heading", name="A mango …")).to_be_visible()
    assert saved_answers(verifying) == ["yes", "yes", "no", "no", "yes"]
    assert Proposal.objects.latest("pk").feature.wording == "howls"


def test_a_double_click_or_a_held_key_answers_one_question(verifying):
    verifying.get_by_role("button", name="Yes").first.dblclick()
    for _ in range(3):
        verifying.keyboard.down("n")
    assert saved_answers(verifying) == ["yes", "no"]


def test_the_next_word_needs_no_connection_and_undo_goes_back_to_the_last(verifying):
    page = verifying
    page.keyboard.type("yynn")
    saved_answers(page)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="A mango …")).to_be_visible()
    page.keyboard.type("zy")
    expect(page.get_by_role("heading", name="A wolf …")).to_be_visible()
    expect(page.get_by_text("The site cannot be reached")).to_be_visible()
    page.context.set_offline(False)
    assert saved_answers(page) == ["yes", "yes", "no", "yes"]


@pytest.mark.parametrize("leave", ["reload", "back"])
def test_answers_that_could_not_be_sent_survive_leaving_the_page(verifying, site, leave):
    page = verifying
    page.evaluate(FAIL_ANSWERS_UNTIL_RECONNECTED)
    page.add_init_script(FAIL_ANSWERS_UNTIL_RECONNECTED)
    page.keyboard.type("yn")
    expect(page.get_by_text("The site cannot be reached")).to_be_visible()
    page.reload() if leave == "reload" else page.goto(site)
    assert not Vote.objects.exists()
    page.evaluate("sessionStorage.reconnected = true")
    if leave == "back":
        page.go_back()
    expect(page.get_by_role("img", name="saved", exact=True)).to_have_count(2)
    assert Vote.objects.count() == 2


def test_an_answer_whose_receipt_was_lost_is_sent_again_and_stored_once(verifying):
    verifying.route("**/answer/", lambda route: (route.fetch(), route.abort()), times=1)
    verifying.keyboard.press("y")
    assert (saved_answers(verifying), Vote.objects.count()) == (["yes"], 1)


def test_an_expired_sign_in_is_said_and_the_answers_are_sent_after_the_next(verifying, site, live_cast):
    verifying.context.clear_cookies(name="sessionid")
    verifying.keyboard.type("yn")
    expect(verifying.get_by_role("link", name="sign in again")).to_be_visible()
    sign_in(verifying, site, live_cast.researcher)
    assert saved_answers(verifying) == ["yes", "no"]


def test_a_participant_goes_from_link_to_completion_code_on_a_phone(page, site, live_project):
    set_design(live_project, scale="quantifiers", practice="A dog … barks | yes", background_questions="Language?")
    propose(live_project, ["wolf", "mango", "kayak"])
    study = live_project.studies.create(name="Pilot", words_each=2, completion_code="C0DE")
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/s/{study.token}/?PROLIFIC_PID=p1&STUDY_ID=s1&SESSION_ID=x1")
    assert_accessible(page)
    page.get_by_label("Language?").fill("Welsh")
    page.get_by_label("I agree to take part").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Most").check()
    assert_accessible(page)
    page.get_by_role("button", name="Check my answers").click()
    page.get_by_role("link", name="Start").click()
    page.get_by_role("button", name="I don’t know this word").click()
    for place in (1, 2):
        expect(page.get_by_text(f"Word {place} of 2")).to_be_visible()
        for question in page.locator("#questions li").all():
            question.get_by_role("button", name="Most").click()
        assert_accessible(page)
        page.get_by_role("button", name="Next").click()
    back = page.get_by_role("link", name="Return to Prolific")
    expect(back).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
    assert_accessible(page)
    assert list(Vote.objects.values_list("answer", flat=True)) == ["most"] * 8


def test_a_researcher_rules_on_a_tie_and_merges_a_duplicate(page, site, live_project, live_cast):
    set_design(live_project, answers_needed=2, answers_at_most=2)
    propose(live_project, features=["is_big"])
    for answer in ("yes", "no"):
        rater_in(live_project, f"simulated-{answer}").answer_screen(answer)
    sign_in(page, site, live_cast.researcher)
    page.goto(site + live_project.get_absolute_url())
    page.get_by_role("link", name="Rule on them").click()
    page.get_by_label("Note on wolf: is big").fill("Bigger than most dogs.")
    page.keyboard.press("Enter")
    assert_accessible(page)
    assert Proposal.objects.get().state == "disputed"
    page.get_by_role("button", name="True").click()
    expect(page.get_by_text("Nothing to rule on")).to_be_visible()

    page.get_by_role("link", name="Browse the norms").click()
    page.get_by_role("link", name="Features", exact=True).click()
    page.get_by_label("Search features").fill("big")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="is big").click()
    page.get_by_role("link", name="Edit or merge").click()
    page.get_by_role("button", name="is large").click()
    expect(page.get_by_role("row", name="wolf verified true")).to_be_visible()
    large = live_project.features.get(label="is_large")
    assert Entry.objects.current(live_project).get(origin=Origin.VERIFIED).feature_id == large.pk
    page.get_by_role("button", name="Undo the merge").click()
    expect(page.get_by_text("is a feature of its own again")).to_be_visible()


def written_in():
    pairs = Proposal.objects.filter(reason="write-in", state="accepted")
    return sorted(pairs.values_list("concept__label", "feature__wording"))


def add_feature(page, text):
    page.keyboard.press("f")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_features_added_offline_are_saved_to_their_own_words_and_undo_removes_one(verifying, live_project):
    page = verifying
    page.keyboard.type("yynn")
    saved_answers(page)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    add_feature(page, "howls")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="A mango …")).to_be_visible()
    add_feature(page, "has a stone")
    expect(page.locator("#saving")).to_have_text("Saving 2…")
    page.context.set_offline(False)
    saved_answers(page)
    assert written_in() == [("mango", "has a stone"), ("wolf", "howls")]

    add_feature(page, "is jiucy")
    expect(page.get_by_text("Added “is jiucy”")).to_be_visible()
    page.keyboard.press("z")
    saved_answers(page)
    expect(page.locator("#added li")).to_have_text(["Added “has a stone”."])
    assert (len(written_in()), live_project.features.filter(wording="is jiucy").exists()) == (2, False)


def test_the_box_comes_into_view_above_the_bar_and_offers_a_like_feature(page, site, live_project, live_cast):
    propose(live_project, features=[f"has_part_{number}" for number in range(9)])
    sign_in(page, site, live_cast.researcher)
    page.set_viewport_size({"width": 1280, "height": 850})
    page.goto(f"{site}/p/{live_project.slug}/verify/")
    expect(page.get_by_role("heading", name="A wolf …")).to_be_visible()
    page.keyboard.press("f")
    page.keyboard.type("is huge")
    like = page.get_by_role("button", name="is large")
    for shown in (page.get_by_label("Is a feature missing?").bounding_box(), like.bounding_box()):
        assert shown["y"] + shown["height"] <= page.locator(".bar").bounding_box()["y"]
    assert_accessible(page)
    like.click()
    expect(page.get_by_text("Added “is large”")).to_be_visible()
    assert written_in() == [("wolf", "is large")]


def test_an_open_page_finishes_its_screen_and_shows_a_new_design_from_the_next(verifying, live_project):
    page = verifying
    page.wait_for_load_state("networkidle")
    set_design(live_project, scale="quantifiers", instructions="Think of all of them.")
    page.keyboard.type("yynn")
    saved_answers(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="A mango …")).to_be_visible()
    expect(page.get_by_text("Think of all of them.")).to_be_visible()
    expect(page.locator("#questions")).not_to_contain_text("score")
    page.keyboard.press("m")
    saved_answers(page)
    votes = Vote.objects.order_by("pk").values_list("answer", "design__version")
    assert list(votes) == [("yes", 1), ("yes", 1), ("no", 1), ("no", 1), ("most", 2)]


def test_a_screen_that_was_taken_back_after_it_was_fetched_is_passed_over(verifying, live_project):
    page = verifying
    page.keyboard.type("yynn")
    saved_answers(page)
    page.wait_for_load_state("networkidle")
    propose(live_project, ["kayak"])
    set_withdrawn(concept=live_project.concepts.get(label="mango"), withdrawn=True, by=None)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="A kayak …")).to_be_visible()
