"""Lets a test look for text in a page, however the template's lines are wrapped."""

import re

import pytest
from django.http import HttpResponse

_AROUND_BLOCKS = re.compile(r" ?(</?(?:p|div|h\d|ul|ol|li|d[ltd]|t[rhd]|section|button|summary|option)\b[^>]*>) ?")


def unwrapped(response):
    text = response.content.decode(response.charset)
    if "html" not in response.get("Content-Type", ""):
        return text
    return _AROUND_BLOCKS.sub(r"\1", re.sub(r"[ \n]+", " ", text).replace(" >", ">"))


@pytest.fixture(autouse=True)
def _pages_read_unwrapped(monkeypatch):
    monkeypatch.setattr(HttpResponse, "text", property(unwrapped))
