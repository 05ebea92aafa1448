"""Makes Django's translation speak for a design: the lab's own strings first, then the catalogue, then Django's."""

import gettext
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, cast
from zlib import crc32

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import trans_real

from annotation.languages.catalogue import PLACEHOLDER, base_language, catalogue_for
from annotation.models import Design
from norms.models import Role

# Templates do not escape a translation, and fill it with %. A lab's string gets look-alikes that stay text.
_AS_TEXT = str.maketrans('<>"%', "‹›”％")
_OPENING_QUOTE = re.compile(r'(?<!\S)"')
_design_in_use: ContextVar[Design | None] = ContextVar("design_in_use", default=None)


# Django's own, which is here so that a lab can reword it, or give it in a language that Django lacks.
REQUIRED = translation.gettext_noop("This field is required.")


class PageLanguage(NamedTuple):
    code: str
    direction: str


def language_of(design: Design) -> PageLanguage:
    usual = "rtl" if base_language(design.language) in settings.LANGUAGES_BIDI else "ltr"
    return PageLanguage(design.language, design.direction or usual)


def translate(design: Design, english: str) -> str:
    """Return one participant-facing string in the design's language, with nothing to activate."""
    if own := design.texts.get(english):
        own = _OPENING_QUOTE.sub("“", own).translate(_AS_TEXT)
        for match in PLACEHOLDER.finditer(english):
            own = own.replace(f"{{{match[1]}}}", match[0])
        return own
    return catalogue_for(design.language).get(english, english)


class DesignTranslation(gettext.NullTranslations):
    """Translates for the design in use, if there is one.

    Django activates a translation only by a language's code, and each design needs one of its own. So Django stays in
    English, which has no catalogue and hands every string on to this, its fallback.
    """

    def gettext(self, message: str) -> str:
        if (design := _design_in_use.get()) is None:
            return message
        translated = translate(design, message)
        if translated != message or message in catalogue_for(design.language):
            return translated
        with _djangos_own(design):
            return translation.gettext(message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        """Use Django's catalogue. Our strings are worded to need no plural, so that a lab can override each."""
        if (design := _design_in_use.get()) is None:
            return super().ngettext(msgid1, msgid2, n)
        with _djangos_own(design):
            return translation.ngettext(msgid1, msgid2, n)


trans_real.translation(settings.LANGUAGE_CODE).add_fallback(DesignTranslation())


@contextmanager
def _djangos_own(design: Design) -> Iterator[None]:
    """Switch to Django's catalogue for the design's language, which has what its forms say."""
    known = dict(settings.LANGUAGES)
    codes = [code for code in (design.language.lower(), base_language(design.language)) if code in known]
    with in_language_of(None), translation.override(codes[0] if codes else settings.LANGUAGE_CODE):
        yield


@contextmanager
def in_language_of(design: Design | None) -> Iterator[None]:
    """Translate for this design, as in text that is made outside a participant's request."""
    token = _design_in_use.set(design)
    try:
        yield
    finally:
        _design_in_use.reset(token)


def use_language(request: HttpRequest, design: Design) -> None:
    """Put the rest of this request in the design's language, unless it is a researcher's."""
    if getattr(request, "role", Role.PARTICIPANT) < Role.RESEARCHER:
        _design_in_use.set(design)
        cast(Any, request).page_language = language_of(design)


def language_middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """End what `use_language` began, since the same thread goes on to serve other people."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with in_language_of(None):
            return get_response(request)

    return middleware


def script_texts() -> dict[str, str]:
    """Return the task pages' scripts' strings in the active language. The scripts fill the placeholders."""
    return {
        "place": _("Word %(place)s of %(total)s"),
        "picturePlace": _("Picture %(place)s of %(total)s"),
        "pagePlace": _("Page %(place)s of %(total)s"),
        "picture": _("Picture"),
        "savingCount": _("Saving %(count)s…"),
        "allSaved": _("All saved"),
        "saved": _("saved"),
        "saving": _("saving"),
        "notSaved": _("not saved"),
        "unanswered": _("unanswered"),
        "answerRefused": _(
            "An answer could not be saved, because its question is no longer yours. Please reload the page."
        ),
        "listRefused": _("A list could not be saved, because its word is no longer yours."),
        "savingFeature": _("Saving “%(feature)s”…"),
        "featureRefused": _("“%(feature)s” was not added."),
        "featureAdded": _("Added “%(feature)s”."),
        "featureSuggested": _("Thank you. A researcher will look at “%(feature)s”."),
        "line": _("Feature %(number)s"),
        "fewestPhrases": _("Write at least %(number)s short phrases, rather than single words."),
        "starters": _("Ways to begin:"),
        "tooFew": _(
            "Can you think of more? Please aim for %(number)s. If nothing comes to mind, press the button again."
        ),
        "bareWords": _(
            "Please write short phrases, since a single word can mean many things. To keep your list as it is, press "
            "the button again."
        ),
    }


def texts_version(design: Design) -> int:
    """Return a number that changes when a page that is open would read differently, and so has to be loaded again."""
    return crc32(repr((design.language, design.direction, design.stimulus, design.texts)).encode())
