"""Ways to get norms in and out, for these tests."""

import csv
import io

from annotation.tasks.verifying.rounds.actions import start_round
from modelling.predictors import ModelSettings
from modelling.runs.actions import change_setup
from norms.formats.reading import parse_norms
from norms.jobs import perform_now
from norms.sources import Provenance
from publishing.exports import ExportOptions, export_project
from publishing.releases.actions import start_release
from workflows.importing.norm_sets import import_to_named_project


def exported(project, format="long", **options):
    return b"".join(export_project(project, format, ExportOptions(**options)).chunks)


def rows_of(data, separator=","):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))


def by_pair(data):
    rows = rows_of(data)
    pairs = {(row["concept"], row["feature"]): row for row in rows}
    assert len(pairs) == len(rows), "a pair comes twice"
    return pairs


def imported(data, name="Imported", **credit):
    provenance = Provenance.of("theirs.csv", data, **credit)
    return import_to_named_project(name=name, table=parse_norms(data), provenance=provenance, by=None)[0]


def released(project, name, **details):
    release = start_release(project=project, name=name, by=None, queue=False, **details)
    perform_now(release)
    return release


def trained(project):
    change_setup(project=project, by=None, model="frequency", settings=ModelSettings(text_encoder=""))
    round = start_round(project=project, by=None, queue=False)
    perform_now(round)
    return round
