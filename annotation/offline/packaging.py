"""An export as a zip for one host, with the steps that put it there."""

import zipfile
from tempfile import TemporaryFile
from typing import IO, Any

from django.db import models
from django.template.loader import render_to_string

from annotation.models import OfflineExport
from annotation.offline import jspsych, qualtrics
from annotation.offline.contents import picture_name, pictures_of, study_contents
from annotation.studies.recruiters import conventions_of, missing_setting
from annotation.work.background import screens_anyone
from norms.errors import UserError


class Host(models.TextChoices):
    QUALTRICS = "qualtrics", "Qualtrics"
    JATOS = "jatos", "JATOS or MindProbe"
    PAVLOVIA = "pavlovia", "Pavlovia"
    COGNITION = "cognition", "cognition.run"
    DATAPIPE = "datapipe", "Any web space, with DataPipe"
    WEB = "web", "Web space that runs PHP"
    COMPUTER = "computer", "A computer in the lab"


def package_name(export: OfflineExport, host: str) -> str:
    return f"{export.project.slug}-export-{export.number}-{host}.{'jzip' if host == Host.JATOS else 'zip'}"


def write_package(export: OfflineExport, host: str, datapipe_id: str = "", picture_address: str = "") -> IO[bytes]:
    if host != Host.COMPUTER and (missing := missing_setting(export.study)):
        raise UserError(missing)
    # cognition.run has no folders.
    picture_folder = "" if host == Host.COGNITION else "pictures/"
    if host == Host.QUALTRICS:
        contents = study_contents(export, picture_address.rstrip("/") + "/")
        files = qualtrics.survey_files(contents)
    else:
        contents = study_contents(export, picture_folder)
        files = jspsych.experiment_files(contents, host, datapipe_id)
    folder = f"{export.code}/" if host == Host.JATOS else ""
    package = TemporaryFile()  # noqa: SIM115  (the response closes it)
    with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(folder + name, text)
        if host == Host.JATOS:
            archive.writestr(f"{export.code}.jas", jspsych.jatos_study(export.code, f"Normsmith {export}"))
        for picture in pictures_of(export):
            with picture.file.open() as file:
                archive.writestr(folder + picture_folder + picture_name(picture.pk), file.read(), zipfile.ZIP_STORED)
    package.seek(0)
    return package


def host_steps(export: OfflineExport, host: str) -> str:
    """Render the steps for the export's page. They are in no package, since a host would show them to anyone."""
    contents = study_contents(export, "")
    context: dict[str, Any] = {
        "export": export,
        "study": contents,
        "query": conventions_of(export.study).query,
        "has_pictures": export.screens.exclude(picture=None).exists(),
        "screens_out": screens_anyone(export.design.background_questions),
        "addresses": {outcome: qualtrics.piped_address(contents, outcome) for outcome in contents["endings"]},
        "version": jspsych.JSPSYCH_VERSION,
    }
    return render_to_string(f"offline/hosts/{host}.html", context)
