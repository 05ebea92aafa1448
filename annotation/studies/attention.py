"""Attention checks of the two kinds that Prolific allows: instructed items and nonsensical ones.

They have a page of their own between two words, since a nonsensical item may offer no neutral answer.
"""

from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import AttentionCheck, Participation
from annotation.work import standing
from annotation.work.access import lock_rater

Kind = AttentionCheck.Kind
# Prolific's rule for a study of five minutes or more.
FAILS_TO_REJECT = 2


class Item(NamedTuple):
    kind: str
    wording: str
    options: list[str]
    passing: tuple[int, ...]


def item_at(position: int) -> Item:
    """Return one of the `MAX_ATTENTION_CHECKS` items, in the active language."""
    scale = [_("Strongly disagree"), _("Disagree"), _("Agree"), _("Strongly agree")]
    instruction = _("To show that you are paying attention, choose “%(answer)s” for this question.")
    return [
        Item(Kind.INSTRUCTED, instruction % {"answer": scale[0]}, scale, (0,)),
        Item(Kind.NONSENSICAL, _("I walk to the moon and back every morning."), scale, (0, 1)),
        Item(Kind.INSTRUCTED, instruction % {"answer": scale[2]}, scale, (2,)),
        Item(Kind.NONSENSICAL, _("I am more than three hundred years old."), scale, (0, 1)),
    ][position]


@transaction.atomic
def answer_check(*, participation: Participation, position: int, option: int) -> None:
    """Store the reply to the check that the person is at. The first reply stands."""
    lock_rater(participation.rater_id)
    participation.refresh_from_db()
    if participation.is_at_check and participation.checks_answered == position:
        store_reply(participation, position, option)


def store_reply(participation: Participation, position: int, option: int | None) -> None:
    """Store a reply, live or exported. A check that was passed over has no option, and is failed."""
    item = item_at(position)
    reply = {"reply": "" if option is None else item.options[option], "passed": option in item.passing}
    participation.attention_checks.create(position=position, kind=item.kind, wording=item.wording, **reply)
    standing.check_answered(participation, position)
