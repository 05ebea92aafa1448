import re

import pytest
from django.urls import reverse

from annotation.blocks.actions import ask_language_model, stop_language_model
from annotation.blocks.judging import judgements_in
from annotation.models import Vote
from norms.features import find_or_create_feature
from norms.jobs import perform_now
from norms.models import Entry
from tests.blocks.asking import answer, completed, is_true, started
from tests.cast import give_verdict
from tests.language_model.stand_in import completion

WORDINGS = ["has fur", "has no legs", "can fly"]


@pytest.mark.parametrize(
    ("reply", "judgements"),
    [
        ("1. yes\n2. no\n3. No.", {0: True, 1: False, 2: False}),
        ("Here you are:\n\n**1.** Has fur: **Yes**\n2) has no legs - yes\n- 3: false", {0: True, 1: True, 2: False}),
        ("yes\nno\nyes", {0: True, 1: False, 2: True}),
        ("yes\nno", {}),
        ("1. has fur\n2. has no legs\n3. unknown", {}),
        ("3. yes\n7. no\n0. no\n3. no\n1. n", {2: True}),
    ],
)
def test_a_reply_is_read_by_its_numbers(reply, judgements):
    assert judgements_in(reply, WORDINGS) == judgements


def judging(verdict):
    def reply(request):
        question = request["messages"][-1]["content"]
        word = re.match("Word: (.*)", question)[1].replace(" ", "_")
        features = re.findall(r"(\d+)\. (.*)", question)
        return completion("\n".join(f"{n}. {'yes' if verdict(word, wording) else 'no'}" for n, wording in features))

    return reply


@pytest.mark.parametrize(
    ("verdict", "lowest", "highest"), [(is_true, 0.8, 9), (lambda *pair: len("".join(pair)) % 2, -0.4, 0.4)]
)
def test_its_judgements_weigh_as_they_agree_with_people_and_are_never_votes(
    block, raters, server, verdict, lowest, highest
):
    answer(raters[0], screens=1000)
    counts, server.usual = (Vote.objects.count(), Entry.objects.count()), judging(verdict)
    perform_now(ask_language_model(block=block, by=None))
    method = completed(block).method
    assert (method.judged, method.compared) == (completed(block).filled.size, counts[0])
    assert lowest < method.language_model_weight < highest
    assert (Vote.objects.count(), Entry.objects.count()) == counts

    sent = len(server.requests)
    stop_language_model(block=block, by=None, keep=False)
    assert completed(block).method.language_model_weight is None
    perform_now(ask_language_model(block=block, by=None))
    assert (completed(block).method.judged, len(server.requests)) == (method.judged, sent)


def test_the_page_says_what_leaves_before_anything_does(project, cast, client_of, server):
    give_verdict(
        project.concepts.get(label="dog"), find_or_create_feature(project=project, wording="bit my aunt", by=None)
    )
    block, client = started(project, ["dog", "cat"]), client_of(cast.admin)
    address = reverse("block-language-model", args=[project.slug, block.pk])
    text = client.get(address).text
    assert "2 requests" in text and server.address in text and server.requests == []
    server.usual = judging(is_true)
    client.post(address)
    perform_now(block.judgings.get())
    assert len(server.requests) == 2 and "aunt" not in str(server.requests)
    completed(block)
    assert "What tiny is worth" in client.get(address).text
