"""How each recruiter sends people to a study link, and takes them back."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from annotation.models import Participation, Recruiter, Study
from norms.errors import UserError

ID_PLACEHOLDER = "{id}"
PROLIFIC_COMPLETION_URL = "https://app.prolific.com/submissions/complete"
_ID = re.compile(r"[\w.@+=:~-]{1,100}")
# What stands in a link that was opened outside the recruiter's site.
_UNFILLED = re.compile(r"\{|\$\{|\[|%")
_SURVEY_CODE = re.compile(r"([?&]survey_code=)[^&#]*", re.IGNORECASE)


class Conventions(NamedTuple):
    # The names of the query parameters, in the order of `RecruiterIds`.
    parameters: tuple[str, ...]
    # What the lab adds to the link when it gives it to the recruiter.
    query: str = ""
    # Where people know their own ID, they are asked for it if the link brings none, and it must match this pattern.
    typed_id: str = ""


CONVENTIONS: dict[str, Conventions] = {
    Recruiter.PROLIFIC: Conventions(
        ("PROLIFIC_PID", "SESSION_ID", "STUDY_ID"),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        typed_id="[0-9A-Za-z]{24}",
    ),
    Recruiter.SONA: Conventions(("id",), "?id=%SURVEY_CODE%"),
    Recruiter.CONNECT: Conventions(("participantId", "assignmentId", "projectId"), typed_id=r"[0-9A-Za-z\-]{1,100}"),
}


class RecruiterIds(NamedTuple):
    participant_id: str = ""
    submission_id: str = ""
    recruiter_study_id: str = ""


class Ending(NamedTuple):
    """What someone takes back to their recruiter."""

    code: str = ""
    url: str = ""
    label: str = ""


def conventions_of(study: Study) -> Conventions:
    if study.recruiter in CONVENTIONS:
        return CONVENTIONS[study.recruiter]
    return Conventions((study.id_parameter,), f"?{study.id_parameter}=") if study.id_parameter else Conventions(())


def ids_in(query: Mapping[str, str], study: Study) -> RecruiterIds:
    given = {name.casefold(): value for name, value in query.items()}
    values = [given.get(name.casefold(), "").strip() for name in conventions_of(study).parameters]
    values = ["" if _UNFILLED.match(value) else value for value in values]
    if not all(map(is_id, filter(None, values))):
        raise UserError(_("The ID in this link is damaged. Open the study again from the site that sent you."))
    ids = RecruiterIds(*values)
    return ids._replace(participant_id=usual_spelling(ids.participant_id, study))


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def usual_spelling(participant_id: str, study: Study) -> str:
    """Return an ID in its recruiter's letter case, since people may type it in either."""
    if study.recruiter == Recruiter.PROLIFIC and re.fullmatch(conventions_of(study).typed_id, participant_id):
        return participant_id.lower()
    return participant_id.upper() if study.recruiter in (Recruiter.CONNECT, Recruiter.MTURK) else participant_id


def missing_setting(study: Study) -> str:
    """Say what an admin must set before people can be paid or credited, or nothing. Until then nobody starts."""
    if study.recruiter == Recruiter.MTURK:
        return "Mechanical Turk has closed: choose another recruiter in the link’s settings."
    if study.recruiter == Recruiter.SONA and ID_PLACEHOLDER not in study.return_url:
        return "SONA could grant no credit: give its client-side completion URL as the link’s return address."
    return ""


def screened_out_advice(study: Study) -> str:
    """Tell someone who is screened out what to do, where the link has no address for them.

    Prolific lets a study send people back unpaid only when it validates Prolific's own prescreeners.
    """
    if study.recruiter == Recruiter.PROLIFIC:
        return _("Please message the researcher on Prolific about payment for your time.")
    return _("If a recruitment site sent you, please return or cancel the study there.")


def return_address(study: Study) -> str:
    """Return the address for those who finish. It may hold `ID_PLACEHOLDER`, or be empty."""
    if study.recruiter == Recruiter.PROLIFIC and not study.return_url:
        return f"{PROLIFIC_COMPLETION_URL}?{urlencode({'cc': study.completion_code})}"
    return study.return_url


def completion(participation: Participation) -> Ending:
    study, participant_id = participation.study, participation.participant_id
    back = way_back(study, return_address(study), participant_id)
    if study.recruiter == Recruiter.SONA and back.url:
        return back._replace(label=_("Get my credit"))  # SONA has nowhere to enter a code
    return back._replace(code=study.completion_code)


def way_back(study: Study, address: str, participant_id: str) -> Ending:
    if not address or (ID_PLACEHOLDER in address and not participant_id):
        return Ending()
    site = urlsplit(address).hostname if study.recruiter == Recruiter.OTHER else Recruiter(study.recruiter).label
    url = address.replace(ID_PLACEHOLDER, quote(participant_id, safe=""))
    return Ending(url=url, label=_("Return to %(site)s") % {"site": site})


def checked_address(address: str, recruiter: str) -> str:
    """Check a return address as the lab pasted it, and return it with `ID_PLACEHOLDER` where the ID goes."""
    if not address:
        return ""
    address = re.sub(r"\{id\}|%7Bid%7D", ID_PLACEHOLDER, address, flags=re.IGNORECASE)
    if recruiter == Recruiter.SONA:
        address = _sona_address(address)
    try:
        URLValidator(["https", "http"])(address)
    except ValidationError:
        raise UserError("Give the whole address, starting with https://.") from None
    if stray := re.search(r"\{[^}]*\}", address.replace(ID_PLACEHOLDER, "")):
        raise UserError(f"Nothing would fill in {stray[0]}: write {ID_PLACEHOLDER} where the participant’s ID goes.")
    return address


def _sona_address(address: str) -> str:
    """Put our placeholder for the survey code where SONA shows XXXX, or a survey tool's own."""
    if "sonaapi.svc" in address.lower():
        raise UserError("This is SONA’s server-side completion URL: paste the client-side one, which stands above it.")
    if "credit_token=" in address.lower() and not _SURVEY_CODE.search(address):
        address += "&survey_code="
    return _SURVEY_CODE.sub(rf"\1{ID_PLACEHOLDER}", address)
