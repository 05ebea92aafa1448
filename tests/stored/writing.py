"""`python -m tests.stored.writing` keeps what this version stores, in a folder of its name. Run it once a release.

The norms are the tests' own model-written ones, and the raters are simulated.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import django

from norms.version import VERSION

HERE = Path(__file__).parent
PROJECT = "Lab norms"
EXPORTS = {"long.csv": ["--include-false"], "votes.csv": ["--format", "votes"]}


def fill_home():
    from django.conf import settings
    from django.db import connection

    from annotation.tasks.verifying.rounds.actions import start_round
    from annotation.tasks.verifying.verdicts import rule_on
    from modelling.models import Setup
    from norms.jobs import perform_now
    from norms.people.accounts import ensure_site_admin
    from norms_site.preparing import prepare_home
    from publishing.fitness.calibration import draw_sample
    from tests.cast import make_project
    from tests.pictures.drawn import give_pictures
    from tests.site.furnished import furnish
    from workflows.demo.actions import start_demo

    settings.ALLOWED_HOSTS.append("testserver")
    prepare_home()
    project = make_project(PROJECT)
    furnish(project)
    give_pictures(project, "wolf")
    draw_sample(project=project, size=1, seed=0, by=None)
    rule_on(proposal=project.proposals.filter(state="disputed")[0], verdict=True, note="Kept.", by=ensure_site_admin())
    Setup.objects.filter(project=project).update(settings={"text_encoder": ""})
    for model in ("feature2vec", "ensemble"):
        perform_now(start_round(project=project, by=None, model=model, queue=False))
    perform_now(start_demo(by=None, queue=False))  # for its estimates, queue and closed block
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM django_session")
        cursor.execute("VACUUM")
    model_files = {run.model: run.weights.path for run in project.runs.all()}
    connection.close()  # while it is open, later writes stay in SQLite's log and out of the file that is kept
    return model_files


def scores_of(model_file):
    from modelling.predictors import load_predictor
    from modelling.spaces import open_space
    from norms.matrix import ConceptInfo

    predictor, words = load_predictor(model_file.read_bytes()), [ConceptInfo.from_label("tiger")]
    scores = predictor.score(words, open_space().embed(words)[0])[0].tolist()
    return {feature.label: score for feature, score in zip(predictor.features, scores, strict=True)}


def main():
    folder = HERE / VERSION
    folder.mkdir()  # what a release wrote is never written again
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(NORMSMITH_HOME=home, DJANGO_SETTINGS_MODULE="norms_site.settings", DATABASE_URL="")
        django.setup()
        from tests.servers import home_environment, normsmith

        for model, path in fill_home().items():
            copy = Path(shutil.copy(path, folder / f"{model}.npz"))
            copy.with_suffix(".json").write_text(json.dumps(scores_of(copy), indent=1) + "\n")
        commands = [
            ["export", "--project", PROJECT, "--output", folder / name, *more] for name, more in EXPORTS.items()
        ]
        for command in [
            ["release", "first", "--project", PROJECT],
            *commands,
            ["backup", "--output", folder / "backup.zip"],
        ]:
            result = normsmith(*command, env=home_environment(home))
            assert result.returncode == 0, result.stderr
        with tempfile.TemporaryDirectory() as kept:
            shutil.copy(Path(home, "normsmith.sqlite3"), kept)
            shutil.copytree(Path(home, "files"), Path(kept, "files"))
            shutil.make_archive(str(folder / "home"), "zip", kept)


if __name__ == "__main__":
    main()
