"""Fills a site that has a database of its own. `seed` runs this file there, as a process."""

import json
import subprocess
import sys
from types import SimpleNamespace

RATERS = 6


def seed(env, words):
    result = subprocess.run([sys.executable, "-m", __name__, str(words)], env=env, stdout=subprocess.PIPE, check=True)
    return SimpleNamespace(**json.loads(result.stdout))


def _fill(words):
    from django.contrib.auth.models import User
    from django.db import transaction

    from modelling.models import Setup
    from norms.people.accounts import ensure_site_admin, password_path
    from norms_site.api.actions import make_token
    from norms_site.preparing import prepare_home
    from tests.cast import make_concept, make_project
    from tests.listers import ask, lister_in, pause_coding
    from tests.rating import propose, rater_in, set_design

    prepare_home()
    with transaction.atomic():
        lab, crowd, admin = make_project("lab"), make_project("crowd"), ensure_site_admin()
        make_concept(lab, "wolf", added=True)
        Setup.objects.create(project=lab, model="feature2vec")
        set_design(crowd, check_every=0)
        propose(crowd, [f"word{n}" for n in range(words)], [f"has_part_{n}" for n in range(12)])
        people = [rater_in(lab, admin), *(rater_in(crowd, f"rater{n}") for n in range(RATERS))]
        sessions = [person.client.cookies["sessionid"].value for person in people]
        ask(crowd, [f"word{n}" for n in range(words)], 1)
        pause_coding(crowd)  # so that no worker loads an encoder for the lists
        admin.refresh_from_db()
        return {
            "admin_session": sessions[0],
            "rater_sessions": sessions[1:],
            "lister_session": lister_in(crowd, "lister").client.cookies["sessionid"].value,
            "token": make_token(user=User.objects.create_superuser("script"), name="test"),
            "study_token": crowd.studies.create(name="Crowd").token,
            "password_path": password_path(admin),
        }


if __name__ == "__main__":
    import os

    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "norms_site.settings"
    django.setup()
    print(json.dumps(_fill(int(sys.argv[1]))))
