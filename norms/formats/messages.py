"""Messages that name an option on the command line, and read as well without it on a page."""

from typing import Self


class Flag(str):
    """The command line's way to do what a message advises, such as `--sheet`."""


class Message(str):
    """The text with each `Flag` among its parts in brackets. `without_flags` gives the text for a page."""

    page_text: str

    def __new__(cls, *parts: str) -> Self:
        message = super().__new__(cls, "".join(f" ({part})" if isinstance(part, Flag) else part for part in parts))
        message.page_text = "".join(without_flags(part) for part in parts if not isinstance(part, Flag))
        return message


def without_flags(text: str) -> str:
    return text.page_text if isinstance(text, Message) else text


def advice(text: str, flag: str) -> Message:
    """Build a sentence that ends in a way out, which the command line has a flag for."""
    return Message(text, Flag(flag), ".")


def question(cause: str, *ways_out: tuple[str, str]) -> Message:
    """Build a sentence that names a cause and then each way out, with its flag."""
    parts: list[str] = [cause]
    for at, (way, flag) in enumerate(ways_out):
        joiner = "; " if at == 0 else ", or " if at == len(ways_out) - 1 else ", "
        parts += [joiner, way, Flag(flag)]
    return Message(*parts, ".")
