"""Simulated raters, who time their own requests."""

import json
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

CSRF = "a" * 32
SECONDS_AN_ANSWER = 2
ARRIVING_SECONDS = 10

Timings = defaultdict[str, list[float]]


class Browser:
    def __init__(self, port: int, base: str, session: str, timings: Timings) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.base, self.timings = base, timings
        self.cookie = f"sessionid={session}; csrftoken={CSRF}"

    def request(self, kind: str, path: str, fields: dict[str, Any] | None = None) -> bytes:
        """A POST where there are fields. Its time goes under `kind`, or under "errors"."""
        headers = {"Cookie": self.cookie, "X-CSRFToken": CSRF, "Content-Type": "application/x-www-form-urlencoded"}
        start = time.perf_counter()
        try:
            method, body = ("GET", None) if fields is None else ("POST", urlencode(fields).encode())
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            status, reply = response.status, response.read()
        except (OSError, HTTPException):
            self.connection.close()
            status = 0
        self.timings[kind if status == 200 else "errors"].append(1000 * (time.perf_counter() - start))
        return reply if status == 200 else b"{}"

    def next_word(self) -> list[dict[str, Any]]:
        screen = json.loads(self.request("next", self.base + "next/", {})).get("screen", {})
        return [question | {"design": screen["design"]} for question in screen.get("questions", [])]

    def answer(self, question: dict[str, Any]) -> None:
        answer = "yes" if random.random() < 0.9 else "no"
        fields = {"question": question["id"], "answer": answer, "token": uuid4(), "milliseconds": 2000}
        self.request("answer", self.base + "answer/", fields | {"design": question["design"]})

    def work(self, start: float, end: float) -> None:
        """Keeps to the clock, so that a slow server gets no rest."""
        due, questions = start, []
        while due < end:
            time.sleep(max(0, due - time.monotonic()))
            if questions:
                self.answer(questions.pop())
            questions = questions or self.next_word()
            due += SECONDS_AN_ANSWER


def run_crowd(browsers: list[Browser], seconds: int) -> float:
    """Returns the answers a second once everyone has arrived."""
    start, answers = time.monotonic(), browsers[0].timings["answer"]
    steady = start + ARRIVING_SECONDS + SECONDS_AN_ANSWER
    with ThreadPoolExecutor(len(browsers)) as pool:
        working = [pool.submit(b.work, start + random.uniform(0, ARRIVING_SECONDS), steady + seconds) for b in browsers]
        time.sleep(steady - time.monotonic())
        before = len(answers)
        for future in working:
            future.result()
    return (len(answers) - before) / (time.monotonic() - steady)
