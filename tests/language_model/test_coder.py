"""The language model as coder, with a scripted stand-in and the real built-in coder."""

import pytest
from django.urls import reverse

from annotation.audits import actions as audits
from annotation.coding import decisions
from annotation.coding.groups import word_groups
from annotation.coding.samples.free_text import review_answers
from annotation.language_model import actions
from annotation.language_model.standing import standing_of
from annotation.models import Code, CodingPrompt, LanguageModelCoding, RawAnswer
from modelling.coder.prompts import INSTRUCTIONS_TEXT
from modelling.coder.revision import BANDS, CodingWork
from modelling.language_model.site_settings import set_language_model
from modelling.models import Reply
from norms.errors import UserError
from norms.jobs import perform_now
from norms.models import Feature
from norms.projects.actions import delete_project
from tests.api.conftest import ApiClient
from tests.coding.test_decisions import frequencies, item
from tests.coding.test_proposing import one_more_list, propose
from tests.exports.exported import exported, released, rows_of
from tests.language_model.stand_in import completion, error
from tests.language_model.trials import answering, let_it_code, passed_trial, question_in
from tests.listers import code_by_text, collect
from tests.samples.published import publish
from workflows.participants import set_excluded
from workflows.taking_back import take_back_import

pytestmark = pytest.mark.postgresql
# Slang for "has fur" that no built-in coder could know.
ODD = "piano harbour lemon tuesday velvet compass ladder pepper marble thunder ticket candle basket mirror".split()  # noqa: SIM905


def texts_sent(server):
    return [question_in(request)["text"] for request in server.requests]


def models_codes():
    return set(Code.objects.filter(coder__kind="language model").values_list("text", "feature__wording"))


def test_from_the_trial_to_its_codes_and_back_nothing_is_paid_for_twice(project, cast, client_of, server, monkeypatch):
    monkeypatch.setattr(actions, "FEWEST_TEXTS", 10)
    monkeypatch.setattr("annotation.language_model.views.FEWEST_TEXTS", 10)
    monkeypatch.setattr("modelling.coder.revision.LIKELY", 0)
    monkeypatch.setattr("modelling.coder.revision.SURE", 0)  # one band, so that a few texts make a trial
    client, address = client_of(cast.admin), reverse("language-model-coder", args=[project.slug])

    def press(step, **fields):
        client.post(address, {"step": step, **fields})
        perform_now(LanguageModelCoding.objects.first())
        return " ".join(client.get(address).text.split())

    collect(project, {"wolf": [[word, "has fur"] for word in ODD[:2]] + [ODD[2:]]})
    propose(project)
    assert "A trial needs 10 texts" in client.get(address).text
    for code in audits.draw_audit(project=project, by=None).codes.all():
        audits.judge(code=code, wording="has fur", by=cast.admin)
    one_more_list(project, "wolf", ["saddle"])
    propose(project)
    before, server.usual = list(Code.objects.values()), answering(dict.fromkeys([*ODD, "saddle"], "has fur"))
    page = " ".join(client.get(address).text.split())
    assert page.index("sends participants’ answers") < page.index("at most 15 requests")
    assert not server.requests

    page = press("try", most_requests=15)
    sure = next(each for each in standing_of(project).comparisons if each.work == CodingWork.SURE)
    assert (sure.cases, sure.blind, sure.built_in_right, sure.mended, sure.spoiled) == (15, 15, 1, 14, 0)
    assert ("model is better" in page, "<strong>1 request</strong>" in page) == (True, True)
    assert list(Code.objects.values()) == before

    page, wolf = press("code", most_requests=1), project.concepts.get(label="wolf")
    assert (frequencies(wolf), "15 unconfirmed codes are a language model’s" in page) == ({"has fur": 4}, True)
    assert Code.objects.get(text="saddle").coder.prompt == INSTRUCTIONS_TEXT
    assert {code.coder.kind for code in Code.objects.filter(text="has fur")} == {"built-in"}
    assert not Feature.objects.filter(wording__contains="saddle").exists()

    rows = rows_of(exported(project, "answers"))
    assert {row["proposed_by"] for row in rows if row["part"] == "saddle"} == {"language model tiny"}
    assert {row["proposed_by"] for row in rows if row["part"] == "has fur"} == {"built-in"}
    publish(project)
    methods = released(project, "1.0").summary["methods"]
    assert "The language model tiny changed 15 of the 17 codes" in methods
    assert "before the language model’s changes" in methods

    press("try", most_requests=15)
    press("off")
    assert (models_codes(), frequencies(wolf)["has fur"]) == (set(), 2)
    press("code", most_requests=0)
    assert frequencies(wolf) == {"has fur": 4}
    assert sorted(texts_sent(server)) == sorted([*ODD, "has fur", "saddle"])


def test_its_codes_outlast_later_lists_and_peoples_decisions_stand_over_them(project, server):
    collect(project, {"wolf": [["has fur", "piano", "lemon ladder"], ["has fur", "velvet", "howls"], ["compass"]]})
    propose(project)
    wolf = project.concepts.get(label="wolf")
    trial = passed_trial(project)
    perform_now(actions.count_texts(project=project, by=None))
    decisions.accept(concept=wolf, items=[item(wolf, "howls")], by=None)
    assert standing_of(project).unsent.requests == 5
    split = {"lemon": "eats lemons", "ladder": "has fur"}
    unquoted = {"fur": "has fur"}
    server.usual = answering({"piano": "has fur", "velvet": "has fur", "lemon ladder": split, "compass": unquoted})
    let_it_code(trial)
    made = {("piano", "has fur"), ("velvet", "has fur"), ("lemon", "eats lemons"), ("ladder", "has fur")}
    assert (models_codes(), "howls" in texts_sent(server)) == (made, False)
    assert Code.objects.get(text="compass").coder.kind == "built-in"

    decisions.move(concept=wolf, items=[item(wolf, "velvet")], to="is soft", by=None)
    decisions.accept(concept=wolf, items=[item(wolf, "lemon")], by=None)
    asked = len(server.requests)
    one_more_list(project, "wolf", ["piano", "velvet", "lemon ladder"])
    propose(project)
    found = frequencies(wolf)
    assert [found[wording] for wording in ("has fur", "is soft", "eats lemons")] == [3, 2, 2]
    assert set(Code.objects.filter(text="ladder").values_list("feature__wording", "coder__name")) == {
        ("has fur", "tiny")
    }
    assert Code.objects.filter(text="piano", coder__name="tiny").count() == 2
    assert len(server.requests) == asked
    assert next(group for group in word_groups(wolf).groups if group.listers == 3).hint.probability < 0.95


def test_no_prompt_holds_an_answer_that_may_name_a_person(project, cast, server):
    lists = [
        ["has fur", "bit my aunt edna", "howls"],
        ["has fur", "howls", "looks like Zebulon"],
        ["has fur", "bit my aunt edna", "chased quentin"],
        ["bit an aunt", "scared rupert", "looks like zebulon"],
        ["eats gophers"],
    ]
    *_, last = collect(project, {"wolf": lists})
    propose(project)

    def answer(text):
        return RawAnswer.objects.get(text=text).pk

    review_answers(project=project, read=[answer("chased quentin")], withheld=[answer("chased quentin")], by=None)
    server.usual, trial = answering({}), passed_trial(project)
    perform_now(actions.count_texts(project=project, by=None))
    assert standing_of(project).unsent.held_back == 3
    assert "rupert" in str(list(CodingPrompt.objects.values()))
    # What is withheld or excluded after the count is not sent either.
    review_answers(project=project, read=[answer("scared rupert")], withheld=[answer("scared rupert")], by=None)
    set_excluded(rater=last.record, excluded=True, reason="Hasty", by=None)
    perform_now(actions.use_model(project=project, most_requests=100, by=None))
    let_it_code(trial)
    assert {"has fur", "howls", "bit an aunt"} <= set(texts_sent(server))
    sent = str([question_in(request) for request in server.requests]).lower()
    assert [name for name in ("edna", "my aunt", "zebulon", "quentin", "rupert", "gopher") if name in sent] == []


def test_a_trial_shows_neither_coder_the_decisions_and_corrections_alone_prove_nothing(project, server, monkeypatch):
    monkeypatch.setattr(actions, "FEWEST_TEXTS", 10)
    collect(project, {"wolf": [["has fur", *ODD[:10]], ["howls", "has fur"]]})
    wolf = project.concepts.get(label="wolf")
    code_by_text(wolf, {"howls": "serenades nightly", **dict.fromkeys(ODD, "has fur")})
    server.usual = answering(dict.fromkeys(ODD, "has fur"))
    perform_now(actions.try_model(project=project, most_requests=12, by=None))
    standing = standing_of(project)
    bands = [each for each in standing.comparisons if each.work in BANDS]
    assert (sum(each.mended for each in bands), sum(each.built_in_right for each in bands)) == (10, 2)
    assert ("serenades" in str(server.requests), standing.unsent) == (False, None)
    with pytest.raises(UserError, match="was not better"):
        actions.use_model(project=project, most_requests=100, by=None)


def test_the_api_sends_no_more_than_was_agreed_and_goes_on_after_a_failure(project, cast, server):
    api, path = ApiClient(cast.admin, project), "coding/language-model"
    assert "has not been tried" in str(api.send("POST", path, {"most_requests": 9}).json())
    collect(project, {"wolf": [["has fur", "piano"], ["has fur", "howls"]]})
    passed_trial(project)
    api.json("POST", f"{path}/count", status=202)
    perform_now(LanguageModelCoding.objects.first())
    found = api.json("GET", path)
    assert (found["unsent"]["requests"], found["comparisons"][0]["built_in"]["value"]) == (3, 0.5)
    assert "now takes 3 requests" in str(api.send("POST", path, {"most_requests": 2}).json())

    def code():
        api.json("POST", path, {"most_requests": 3}, 202)
        return LanguageModelCoding.objects.first()

    job = code()
    set_language_model(by=None, address=f"{server.address}/other")
    with pytest.raises(UserError, match="another address"):
        perform_now(job)
    assert not server.requests
    server.script, server.usual = [completion("I cannot say."), error(401)], answering({"piano": "has fur"})
    with pytest.raises(UserError, match="refused the key"):
        perform_now(code())
    assert api.json("GET", path)["unsent"]["requests"] == 2
    perform_now(code())
    assert [api.json("GET", path)[name] for name in ("model_in_use", "codes")] == ["tiny", 1]
    set_language_model(by=None, address="")
    api.json("DELETE", path, status=202)
    perform_now(LanguageModelCoding.objects.first())
    assert [api.json("GET", path)[name] for name in ("model_in_use", "codes")] == [None, 0]


@pytest.mark.parametrize("what", ["import", "project"])
def test_the_prompts_go_with_the_import_that_they_quote_or_its_project(project, server, cli, tmp_path, what):
    (tmp_path / "answers.csv").write_text("participant,concept,answer\np1,wolf,has fur\np2,wolf,piano\n")
    cli("import-answers", tmp_path / "answers.csv", "--project", project.slug)
    server.usual = answering({"piano": "has fur"})
    let_it_code(passed_trial(project))
    assert Reply.objects.count() == 2
    if what == "import":
        take_back_import(source=project.sources.latest("pk"), by=None)
    else:
        delete_project(project=project, typed_name=project.name)
    assert (Reply.objects.count(), CodingPrompt.objects.count()) == (0, 0)
