"""A survey in Qualtrics's Advanced Text format. The format has no logic, so the lab adds that in the survey flow."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from annotation.offline.scripts import bundled
from annotation.offline.sessions import (
    ID_FIELD_COLUMN,
    SCRIPT_PREFIX,
    TYPED_ID_COLUMN,
    TYPING_COLUMN,
    WITHDRAWAL_COLUMN,
)
from annotation.studies.recruiters import ID_PLACEHOLDER
from norms.formats.surveys import EXPORT_COLUMN

LINES_A_WORD = 15
PAGE_BREAK = "[[PageBreak]]"
_SCRIPT_RULES = ("fewestPhrases", "countsTyping")
# Brackets would make a tag, and a dollar sign piped text.
_AS_TEXT = str.maketrans({"[": "&#91;", "]": "&#93;", "$": "&#36;"})


def survey_files(contents: dict[str, Any]) -> dict[str, str]:
    """Return the survey and, where people list, the script for its header."""
    files = {"survey.txt": "\n\n".join(_Survey(contents).parts()) + "\n"}
    if not contents["answers"]:
        texts = {name: contents["texts"][name].replace("$", "＄") for name in ("tooFew", "bareWords")}
        study = {"field": TYPING_COLUMN, "texts": texts, **{key: contents[key] for key in _SCRIPT_RULES}}
        files["header.html"] = f"<script>\n{bundled(study, ['listing.typing.js'], ['qualtrics.js'])}</script>\n"
    return files


def _html(text: str) -> str:
    """Put a lab's text on one line, since a line is a choice, and with nothing that Qualtrics would obey."""
    return "<br>".join(escape(text, quote=False).translate(_AS_TEXT).strip().splitlines())


def _attribute(text: str) -> str:
    return _html(text).replace('"', "&quot;")


def _numbered(tag: str, labels: Iterable[str]) -> list[str]:
    """Write choices with recode values, so that an export of numbers reads as well as one of labels."""
    items = [line for number, label in enumerate(labels, start=1) for line in (f"[[{tag}:{number}]]", _html(label))]
    return [f"[[Advanced{tag}s]]", *items]


class _Survey:
    def __init__(self, contents: dict[str, Any]) -> None:
        self.study, self.texts = contents, contents["texts"]

    def parts(self) -> Iterator[str]:
        study = self.study
        yield "[[AdvancedFormat]]"
        yield f"[[ED:{EXPORT_COLUMN}:{study['code']}]]"
        yield f"[[ED:{ID_FIELD_COLUMN}:{study['idParameter']}]]"
        yield f"[[ED:{study['idParameter']}]]"
        for place in range(0 if study["answers"] else max(map(len, study["lists"]), default=0)):
            yield from (f"[[ED:{prefix}{TYPING_COLUMN}{place + 1}]]" for prefix in ("", SCRIPT_PREFIX))
        yield "[[Block:Consent]]"
        consent = f"{study['consent']}\n\n{self.texts['howToWithdraw']}"
        yield self._choice("consent", _html(consent), [self.texts["agree"], self.texts["decline"]])
        if background := list(self._background()):
            yield from ("[[Block:Background]]", *background)
        yield from ("[[Block:Instructions]]", *self._instructions())
        for number, screens in enumerate(study["lists"], start=1):
            yield f"[[Block:List {number}]]"
            yield f"\n\n{PAGE_BREAK}\n\n".join(self._pages(number, screens))
        yield "[[Block:End]]"
        if debriefing := study["endings"]["finished"]["debriefing"]:
            yield self._question("DB", "debriefing", _html(debriefing))
        yield self._tick(WITHDRAWAL_COLUMN, _html(self.texts["withdrawAtEnd"]), self.texts["withdrawTick"])

    def _question(self, kind: str, name: str, html: str, *lines: str) -> str:
        language = f'lang="{_attribute(self.study["language"])}" dir="{self.study["direction"]}"'
        return "\n".join([f"[[Question:{kind}]]", f"[[ID:{name}]]", f"<div {language}>{html}</div>", *lines])

    def _choice(self, name: str, html: str, labels: Iterable[str]) -> str:
        return self._question("MC:SingleAnswer:Vertical", name, html, *_numbered("Choice", labels))

    def _tick(self, name: str, html: str, label: str) -> str:
        return self._question("MC:MultipleAnswer:Vertical", name, html, "[[Choices]]", _html(label))

    def _matrix(self, name: str, html: str, rows: Iterable[str]) -> str:
        answers = _numbered("Answer", (answer["label"] for answer in self.study["answers"]))
        return self._question("Matrix:SingleAnswer", name, html, "[[Choices]]", *map(self._stimulus, rows), *answers)

    def _lines(self, name: str, html: str) -> str:
        labels = (self._filled("line", number=str(number)) for number in range(1, LINES_A_WORD + 1))
        return self._question("TE:Form", name, html, "[[Choices]]", *labels)

    def _stimulus(self, text: str) -> str:
        return f'<span translate="no" dir="auto">{_html(text)}</span>'

    def _filled(self, name: str, **values: str) -> str:
        return _html(re.sub(r"%\((\w+)\)s", lambda match: values[match[1]], self.texts[name]))

    def _background(self) -> Iterator[str]:
        if self.study["typedId"]:
            yield self._question("TE:SingleLine", TYPED_ID_COLUMN, _html(self.texts["yourId"]))
        for number, question in enumerate(self.study["background"], start=1):
            notes = [
                self.texts[note]
                for note, key in [("writeNumber", "isNumber"), ("optional", "isOptional")]
                if question[key]
            ]
            name, html = f"background{number}", _html(" ".join([question["text"], *notes]))
            choices = question["choices"]
            yield self._choice(name, html, choices) if choices else self._question("TE:SingleLine", name, html)

    def _instructions(self) -> Iterator[str]:
        examples = (self._bullets(self._filled("example", word=each["word"]), each) for each in self.study["examples"])
        yield self._question("DB", "instructions", _html(self.study["instructions"]) + "".join(examples))
        if not (practice := self.study["practice"]):
            return
        if not self.study["answers"]:
            yield self._lines("practice", self._filled("tryIt", word=practice[0]["word"]))
            feedback = _html(self.texts["noWrongAnswers"]) + self._bullets(
                _html(self.texts["othersWrite"]), practice[0]
            )
        else:
            yield self._matrix("practice", _html(self.texts["practice"]), (item["statement"] for item in practice))
            feedback = "".join(
                f"<p><b>{_html(item['statement'])}</b><br>{_html(item['feedback'])}</p>" for item in practice
            )
        yield from (PAGE_BREAK, self._question("DB", "feedback", feedback))

    def _bullets(self, html: str, example: dict[str, Any]) -> str:
        return f"<p>{html}</p><ul>{''.join(f'<li>{self._stimulus(text)}</li>' for text in example['features'])}</ul>"

    def _pages(self, list_number: int, screens: list[dict[str, Any]]) -> Iterator[str]:
        for place, screen in enumerate(screens, start=1):
            yield self._word_page(screen, place)
            for check in self.study["attention"]:
                if min(check["after"], len(screens)) == place:
                    name = f"list{list_number}attention{check['number']}"
                    yield self._choice(name, _html(check["wording"]), check["options"])

    def _advice(self, screen: dict[str, Any]) -> str:
        fewest, starters = self.study["fewestPhrases"], ", ".join(f"{each} …" for each in screen["starters"])
        paragraphs = [
            _html(screen["hint"]),
            fewest and self._filled("fewestPhrases", number=str(fewest)),
            starters and f"{_html(self.texts['starters'])} {self._stimulus(starters)}",
        ]
        return "".join(f"<p>{text}</p>" for text in paragraphs if text)

    def _word_page(self, screen: dict[str, Any], place: int) -> str:
        name, html = f"w{screen['number']}", ""
        if screen["picture"]:
            image = f'src="{_attribute(screen["picture"])}" alt="{_attribute(self.texts["picture"])}"'
            html += f'<img {image} style="max-width:100%;max-height:40vh"><br>'
        html += f"<b>{self._stimulus(screen['heading'])}</b>"
        html += f"<br>{self._stimulus(screen['definition'])}" if screen["definition"] else ""
        rows = [f"{row['text']} ({row['note']})" if row["note"] else row["text"] for row in screen["rows"]]
        if not self.study["answers"]:
            # The header's script knows the page by these classes.
            question = self._lines(
                name, f'<div class="normsmith-list {name} p{place}">{html}</div>{self._advice(screen)}'
            )
        else:
            question = self._matrix(name, html, rows) if rows else self._question("DB", name, html)
        if screen["byFeature"]:
            return question
        return question + "\n\n" + self._tick(f"{name}unknown", "&nbsp;", self.texts["unknown"])


def piped_address(contents: dict[str, Any], outcome: str) -> str:
    """Return where Qualtrics is to send people at this ending, with its own placeholder for their ID."""
    return contents["endings"][outcome]["address"].replace(ID_PLACEHOLDER, f"${{e://Field/{contents['idParameter']}}}")
