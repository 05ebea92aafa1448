import logging
import re

# Every token, session key and link that opens something is at least this long. Names in code are all lower case.
_TOKEN = re.compile(r"(?<![\w-])(?![a-z_]+(?![\w-]))[\w-]{32,}", re.ASCII)
_URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@]*):[^\s/]+@")
_QUERY = re.compile(r"\?[\w-]+=\S*")


def hide_secrets(text: str) -> str:
    return _TOKEN.sub("[hidden]", _QUERY.sub("?[hidden]", _URL_PASSWORD.sub(r"\1:[hidden]@", text)))


class SecretHider(logging.Formatter):
    """Works on the finished text, so that it covers tracebacks and other libraries' messages too."""

    def format(self, record: logging.LogRecord) -> str:
        return hide_secrets(super().format(record))
