from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.actions.verdicts import locked, recount
from annotation.models import Protocol, Study
from annotation.rule import State
from norms.actions.history import record
from norms.models import Project


@transaction.atomic
def change_protocol(*, project: Project, by: User, **values: Any) -> None:
    """A new rule holds for every pair that is still undecided."""
    protocol = Protocol.of(project)
    changed = [name for name, value in values.items() if getattr(protocol, name) != value]
    if not changed:
        return
    Protocol.objects.filter(pk=protocol.pk).update(**values)
    protocol.refresh_from_db()
    if {"answers_needed", "answers_at_most"}.intersection(changed):
        undecided = project.proposals.filter(state__in=[State.OPEN, State.PAUSED, State.DISPUTED])
        list(locked(undecided).values_list("pk"))
        undecided.update(answers_needed=protocol.answers_needed, answers_at_most=protocol.answers_at_most)
        undecided.filter(state=State.OPEN, yes=0, no=0, unsure=0).update(wanted=protocol.answers_needed)
        recount(undecided.exclude(yes=0, no=0, unsure=0))
    names = ", ".join(name.replace("_", " ") for name in changed)
    record(project, by, f"changed the study’s settings ({names}); they are now: {protocol}")


@transaction.atomic
def create_study(*, project: Project, by: User, **details: Any) -> Study:
    study = project.studies.create(**details)
    record(project, by, f"opened the study link “{study}”")
    return study


@transaction.atomic
def change_study(*, study: Study, by: User, **details: Any) -> None:
    Study.objects.filter(pk=study.pk).update(**details)
    change = f"set the study link “{study}” to {details['state']}" if "state" in details else f"changed “{study}”"
    record(study.project, by, change)
