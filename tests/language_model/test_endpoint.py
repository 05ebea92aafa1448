"""One request, against a stand-in that answers as real servers do."""

import pytest

from modelling.language_model import endpoint
from modelling.language_model.site_settings import KEY_VARIABLE, REASONING_TOKENS
from modelling.models import LanguageModel
from norms.errors import UserError
from tests.language_model.stand_in import KEY, STALL, completion, error, stand_in_endpoint

PROMPT = [{"role": "user", "content": "Word: wolf"}]


def complete(**settings):
    LanguageModel.objects.update(**settings)
    return endpoint.Endpoint(LanguageModel.of_site()).complete(PROMPT)


def test_nothing_that_is_meant_for_another_host_is_sent(server, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    complete()
    assert server.headers == {
        "host",
        "accept",
        "accept-encoding",
        "connection",
        "user-agent",
        "content-length",
        "content-type",
    }


def test_passing_errors_are_tried_again_and_odd_replies_are_told_apart(server):
    newer_name = error(400, param="max_tokens", code="unsupported_parameter")
    for script, outcome in [
        ([error(429), error(500), completion()], "complete"),
        ([newer_name, completion()], "complete"),
        ([error(400, param="temperature", code="unsupported_value"), completion()], "complete"),
        ([completion("has f", "length")], "cut off"),
        ([completion(None, refusal="I cannot help.")], "refused"),
        ([completion("", "content_filter")], "refused"),
        ([error(400, code="content_filter")], "refused"),
        ([completion(None, "tool_calls", tool_calls=[{"id": "1"}])], "empty"),
        ([(200, {"choices": []})], "empty"),
        ([(200, {"choices": [{"message": {"content": 7}}], "usage": "much"})], "empty"),
    ]:
        server.script = list(script)
        assert (complete().outcome, server.script) == (outcome, []), script
    assert ["max_completion_tokens" in request for request in server.requests[3:5]] == [False, True]


def test_a_lasting_error_names_its_cause(server):
    for reply, message in [
        (error(401), f"set {KEY_VARIABLE}"),
        (error(403, code="model_not_found"), "may not use the model “tiny”"),
        (error(403, code="unsupported_country_region_territory"), "forbids this request"),
        ((400, {"error": "A plain string."}), "status 400: “A plain string"),
        (error(404), "no model “tiny”"),
        (error(429), "rate limit"),
        (error(429, code="insufficient_quota"), "no credit"),
        (error(307), "status 307"),
        ((200, b"<html>Welcome</html>"), "no chat completion"),
        ((200, b'{"choices": ['), "no chat completion"),
        ((200, [1]), "no chat completion"),
    ]:
        server.usual = reply
        with pytest.raises(UserError, match=message):
            complete()
    with stand_in_endpoint() as closed:
        pass
    with pytest.raises(UserError, match="could not be reached"):
        complete(address=closed.address)


def test_a_local_model_s_prompts_go_to_no_proxy(server, monkeypatch):
    with stand_in_endpoint() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.address.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        complete()
    assert (len(server.requests), proxy.requests) == (1, [])
    local = ["http://gpu.example.org", "https://localhost:8443", "https://10.0.0.7", "https://[::1]", "https://a.local"]
    assert not any(map(endpoint.may_use_proxy, local)) and endpoint.may_use_proxy("https://models.example.org/v1")


def test_content_may_come_in_chunks(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Wolves hunt."}]}
    server.usual = completion([thinking, {"type": "text", "text": "has fur\n"}, {"type": "text", "text": "howls"}, 7])
    assert complete()[:2] == ("has fur\nhowls", "complete")


def like_ollama(request):
    is_off = request.get("reasoning_effort") == "none"
    return completion("has fur") if is_off else completion("", "length", reasoning="The user wants")


def always_reasoning(request):
    """It knows no `reasoning_effort`, and its chat template holds the opening tag."""
    if "reasoning_effort" in request:
        return 422, {"detail": "Unexpected fields in the request"}
    if request["max_tokens"] < REASONING_TOKENS:
        return completion("Okay, so a wolf.\nIt hunts.\nIt", "length")
    return completion("Okay, so a wolf.\nIt hunts.\n</think>has fur")


@pytest.mark.parametrize(("model", "wasted"), [(like_ollama, 1), (always_reasoning, 2)])
def test_a_model_that_reasons_answers_under_the_default_limit(server, model, wasted):
    server.usual = model
    client = endpoint.Endpoint(LanguageModel.of_site())
    replies = [client.complete(PROMPT) for _ in range(2)]
    assert [endpoint.answer_in(reply.text, is_cut_off=False) for reply in replies] == ["has fur"] * 2
    assert ([reply.tokens for reply in replies], len(server.requests)) == ([18, 9], 2 + wasted)


def test_a_request_that_timed_out_is_not_sent_again(server):
    for reply, message in [(STALL, "did not answer within 1 second"), (error(504), "status 504")]:
        server.usual, server.requests = reply, []
        with pytest.raises(UserError, match=message):
            complete(timeout=1)
        assert len(server.requests) == 1
