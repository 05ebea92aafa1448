"""One request to an endpoint that has OpenAI's chat API.

OpenAI's own library is not used: it adds headers from the environment to a request for any host, and sends a request
again after a timeout, although the first may be running still and is paid for.
"""

import ipaddress
import os
import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from modelling.language_model.site_settings import KEY_VARIABLE, REASONING_TOKENS
from modelling.models import LanguageModel, Reply
from norms.errors import UserError
from norms.formats.report import counted

RETRIES = 3
#: With these statuses a server says that it did not do the work. A gateway's timeout, 504, says no such thing.
RETRIED_STATUSES = (408, 409, 429, 500, 502, 503, 529)
CONNECT_SECONDS, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 1.0, 60
MOST_CHARACTERS, MOST_QUOTED = 50_000, 300
#: A shorter key, such as “ollama”, is a placeholder, and hiding it would garble replies.
SHORTEST_SECRET = 8
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_NOT_A_COMPLETION = "The endpoint’s answer is no chat completion: check the address, which usually ends in /v1."
_LOCAL_DOMAINS = (".localhost", ".local", ".internal")

_REASONING_START = re.compile(r"<think(?:ing)?>|\[THINK\]")
_REASONING_END = re.compile(r"</think(?:ing)?>|\[/THINK\]")
#: How reasoning opens when the chat template holds its opening tag, so that the reply has none.
_THINKING_ALOUD = re.compile(
    r"\s*(?:(?:okay|ok|alright|hmm+|first|so), |let me |let[’']s |(?:i|we) need to |the user |thinking process)",
    re.IGNORECASE,
)

Message = dict[str, str]


class Completion(NamedTuple):
    text: str
    outcome: str
    model: str
    tokens: int = 0
    #: Whether the server says that the model reasoned, apart from the text.
    has_reasoned: bool = False


def answer_in(text: str, *, is_cut_off: bool) -> str:
    """Return a reply without the model's reasoning. A reply that never got past its reasoning has no answer."""
    *reasoning, answer = _REASONING_END.split(text)
    if is_cut_off and not reasoning and _THINKING_ALOUD.match(answer):
        return ""
    return _REASONING_START.split(answer)[0]


def may_use_proxy(address: str) -> bool:
    """Whether the address is a hosted one. A proxy could read plain HTTP, and has no business on the local network."""
    parts = urlsplit(address)
    host = parts.hostname or ""
    try:
        is_local = not ipaddress.ip_address(host).is_global
    except ValueError:
        is_local = "." not in host or host.endswith(_LOCAL_DOMAINS)
    return parts.scheme == "https" and not is_local


class Endpoint:
    """Sends prompts to the address that the admin set, and follows no redirect. Several threads may share one."""

    def __init__(self, settings: LanguageModel, *, temperature: float = 1, max_tokens: int = 0) -> None:
        """Set up the client. A reply may be as long as `max_tokens` or the site's limit, whichever is more."""
        self._settings, self._key = settings, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} holds a character that no key has: copy the key again.")
        self._temperature, self._max_tokens = temperature, max(max_tokens, settings.max_tokens)
        # What the replies so far have shown of the server and its model.
        self._rejected: set[str] = set()
        self._model_reasons = False
        self._client = httpx2.Client(
            base_url=settings.address,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(settings.timeout, connect=CONNECT_SECONDS),
            # A client that is given a transport takes no proxy from the environment.
            transport=None if may_use_proxy(settings.address) else httpx2.HTTPTransport(),
        )

    @property
    def longest_wait(self) -> float:
        """Return the seconds that all tries may take. The client's timeout starts again with every byte."""
        return (RETRIES + 1) * (self._settings.timeout + LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        self._client.close()

    def complete(self, messages: Sequence[Message]) -> Completion:
        """Return the model's reply. Raise UserError, without the key, for what would stop the next request too."""
        had_room = self._model_reasons
        first = self._request(messages)
        if had_room or not _ran_out_while_reasoning(first):
            return first
        self._model_reasons = True
        second = self._request(messages)
        return second._replace(tokens=first.tokens + second.tokens)

    def _options(self) -> dict[str, Any]:
        # Local servers know the older name of the limit, and some hosted models only the newer one.
        limit_name = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
        options: dict[str, Any] = {limit_name: self._max_tokens, "temperature": self._temperature}
        if self._model_reasons:  # Ollama switches reasoning off when asked. Elsewhere it needs room.
            options |= {limit_name: self._max_tokens + REASONING_TOKENS, "reasoning_effort": "none"}
        return {name: value for name, value in options.items() if name not in self._rejected}

    def _request(self, messages: Sequence[Message]) -> Completion:
        options = self._options()
        response = self._post({"model": self._settings.model, "messages": messages, **options})
        if response.is_success:
            return self._read(_json_of(response))
        error = _error_of(response)
        if error.get("code") in _FILTERED:
            return Completion("", Reply.Outcome.REFUSED, self._settings.model)
        if response.status_code in (400, 422) and (option := _rejected_option(error, options)):
            self._rejected.add(option)
            return self._request(messages)
        raise UserError(self._explain(response.status_code, error))

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        """Send the request, and send it again only where the server cannot have done the work."""
        for tries in range(RETRIES):
            pause = FIRST_PAUSE_SECONDS * 2**tries
            try:
                response = self._post_once(body)
            except _NotReached:
                pass
            else:
                if response.status_code not in RETRIED_STATUSES:
                    return response
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = int(asked)
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
        return self._post_once(body)

    def _post_once(self, body: dict[str, Any]) -> httpx2.Response:
        try:
            return self._client.post("chat/completions", json=body)
        except httpx2.ReadTimeout:
            seconds = counted(self._settings.timeout, "second")
            raise UserError(
                f"The language model did not answer within {seconds}: the site’s admin can allow it longer."
            ) from None
        except httpx2.RequestError:
            raise _NotReached(
                "The language model could not be reached: check that it is running, and its address."
            ) from None

    def _read(self, body: object) -> Completion:
        choices = _part(body, "choices")
        if not isinstance(choices, list):
            raise UserError(_NOT_A_COMPLETION)
        choice = choices[0] if choices else None
        message, finish_reason = _part(choice, "message"), _part(choice, "finish_reason")
        content, refusal = _part(message, "content"), self._text(_part(message, "refusal"))
        chunks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        text = "".join(self._text(_part(one, "text")) for one in chunks if _part(one, "type") == "text")
        if refusal or finish_reason == "content_filter":
            text, outcome = refusal or text, Reply.Outcome.REFUSED
        elif finish_reason == "length":
            outcome = Reply.Outcome.CUT_OFF
        else:
            outcome = Reply.Outcome.COMPLETE if text.strip() else Reply.Outcome.EMPTY
        reasoning = [
            _part(message, "reasoning"),
            _part(message, "reasoning_content"),
            _part(body, "usage", "completion_tokens_details", "reasoning_tokens"),
            *(_part(one, "thinking") for one in chunks),
        ]
        tokens = _part(body, "usage", "total_tokens")
        return Completion(
            text=text[:MOST_CHARACTERS],
            outcome=outcome,
            model=self._text(_part(body, "model"))[:255] or self._settings.model,
            tokens=tokens if isinstance(tokens, int) and 0 < tokens < 2**31 else 0,
            has_reasoned=any(reasoning),
        )

    def _text(self, value: object) -> str:
        """Return text that a database can store, without the key, should the endpoint repeat that."""
        text = value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
        return (text.replace(self._key, "[hidden]") if len(self._key) >= SHORTEST_SECRET else text)[:MOST_CHARACTERS]

    def _explain(self, status: int, error: dict[str, Any]) -> str:
        model, said = self._settings.model, self._text(error.get("message"))[:MOST_QUOTED]
        # Neither 401 nor 403 is quoted, since hosts repeat a part of the key.
        if status == 401:
            return f"The endpoint refused the key (401): set {KEY_VARIABLE}, and restart Normsmith."
        if status == 403 and (error.get("code") == "model_not_found" or model in said):
            return f"The account may not use the model “{model}” (403): allow it at the host, or name another model."
        if status == 403:
            return f"The endpoint forbids this request (403): check that the key may use “{model}”, and from here."
        if error.get("code") == "insufficient_quota":
            return "The account at the endpoint has no credit left."
        if status == 429:
            return "The endpoint’s rate limit is still exceeded after several tries: wait, or send fewer at once."
        if status == 404:
            return f"The endpoint has no model “{model}”, or its address lacks the ending /v1."
        return f"The endpoint answered with status {status}" + (f": “{said}”" if said else ".")


class _NotReached(UserError):
    pass


def _ran_out_while_reasoning(completion: Completion) -> bool:
    if completion.outcome != Reply.Outcome.CUT_OFF:
        return False
    answer = answer_in(completion.text, is_cut_off=True)
    return completion.has_reasoned or answer != completion.text or not answer.strip()


def _rejected_option(error: dict[str, Any], options: dict[str, Any]) -> str | None:
    """Return the option that the request can do without, and that the server may have stumbled on."""
    name, code = error.get("param"), error.get("code")
    if name in ("max_tokens", "temperature") and code in ("unsupported_parameter", "unsupported_value"):
        return name if name in options else None
    # Servers that do not know this one each say so in their own words.
    return "reasoning_effort" if "reasoning_effort" in options else None


def _json_of(response: httpx2.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return None


def _error_of(response: httpx2.Response) -> dict[str, Any]:
    """Return the error's details, which servers put under "error", at the top, or in one string."""
    body = _json_of(response)
    error = _part(body, "error") or body
    return error if isinstance(error, dict) else {"message": error}


def _part(value: object, *names: str) -> Any:
    """Return the part at this path, or None: any part of a response may be missing or something else."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value
