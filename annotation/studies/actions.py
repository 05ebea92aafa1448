from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Study
from norms.history import record
from norms.models import Project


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
