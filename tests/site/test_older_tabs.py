"""A page that has been open for a while undoes nothing that was saved since."""

from django.urls import resolve, reverse

from annotation.models import Design
from annotation.models.designs import DEFAULT_PRACTICE
from norms.forms import AS_SHOWN
from norms.models import Project
from tests.cast import make_concept
from tests.site.furnished import addresses, furnish
from tests.site.html_forms import post_forms

# The filled-in values of these forms are suggestions for something new, and not stored values.
STARTS_SOMETHING = """
    build-space compare-spaces draw-calibration listing people prepare-predictions second-coder simulate
    start-from-file start-round word-pairs new-offline-export download publish-sample
"""


def form_with(client, address, field):
    return next(form for form in post_forms(client.get(address)) if field in form.values)


def save(client, form, **changes):
    return client.post(form.action, form.values | changes, follow=True, headers={"Referer": form.action})


def shows_values(form):
    visible = {control["name"] for control in form.controls if control.get("type") != "hidden"}
    return any(any(form.values.get(name, [])) for name in visible)


def test_every_form_that_shows_stored_values_sends_them_back_and_accepts_them(project, cast, client_of):
    furnish(project)
    client, unguarded, guarded = client_of(cast.admin), set(), set()
    for page in map(client.get, addresses(project).values()):
        for form in post_forms(page) if page.status_code == 200 and not page.streaming else ():
            route = resolve(form.action.partition("?")[0].partition("#")[0]).url_name
            if AS_SHOWN in form.values and route not in guarded:
                guarded.add(route)
                assert "after you opened the page" not in save(client, form).text, route
            elif shows_values(form) and AS_SHOWN not in form.values:
                unguarded.add(route)
    assert not (new := unguarded.difference(STARTS_SOMETHING.split())), f"mix EditForm into {' '.join(sorted(new))}"
    assert {"project-settings", "word", "design", "study", "edit-feature", "checks", "save-phrases"} <= guarded


def test_two_tabs_that_change_different_settings_both_stand(project, cast, client_of):
    client, address = client_of(cast.admin), reverse("design", args=[project.slug])
    older, newer = (form_with(client, address, "consent") for _ in range(2))
    del newer.values["show_scores"]
    practice = DEFAULT_PRACTICE.replace("\n", "\r\n")  # as a browser sends it
    save(client, newer, consent="Approved.\r\nBy the board.", practice="", shuffle="on", lease_minutes=30)
    save(client, older, debriefing="Thanks.", practice=practice)
    design = Design.of(project)
    assert (design.consent.splitlines(), design.debriefing) == (["Approved.", "By the board."], "Thanks.")
    assert (design.show_scores, design.shuffle, design.lease_minutes, design.practice) == (False, True, 30, "")


def test_a_setting_that_both_changed_is_refused_once_and_nothing_typed_is_lost(project, cast, client_of):
    client, address = client_of(cast.admin), reverse("project-settings", args=[project.slug])
    older, newer = (form_with(client, address, "terms") for _ in range(2))
    save(client, newer, citation="Newer (2026)", terms="CC BY")
    page = save(client, older, citation="Older (2025)")
    assert "changed to “Newer (2026)”" in page.text
    assert Project.objects.get().citation == "Newer (2026)"
    save(client, next(form for form in post_forms(page) if "terms" in form.values))
    assert Project.objects.values_list("citation", "terms").get() == ("Older (2025)", "CC BY")


def test_a_word_s_definition_and_a_feature_s_type_survive_an_older_tab(project, cast, client_of):
    client = client_of(cast.researcher)
    word, feature = make_concept(project, "wolf", added=True), project.features.earliest("pk")
    for route, record, first, second in [
        ("word", word, "definition", "stand_in"),
        ("edit-feature", feature, "type", "wording"),
    ]:
        older, newer = (form_with(client, reverse(route, args=[project.slug, record.pk]), second) for _ in range(2))
        save(client, newer, **{first: "newer"})
        save(client, older, **{second: "dog"})
        record.refresh_from_db()
        assert (getattr(record, first), getattr(record, second)) == ("newer", "dog")


def test_an_older_tab_takes_no_check_question_out(project, cast, client_of):
    client = client_of(cast.admin)
    client.post(reverse("draw-checks", args=[project.slug]))
    older, newer = (form_with(client, reverse("checks", args=[project.slug]), "approved") for _ in range(2))
    save(client, newer, approved=list(project.proposals.values_list("pk", flat=True)))
    save(client, older)
    assert set(project.proposals.values_list("state", flat=True)) == {"check"}


def test_an_older_tab_does_not_let_releases_pass_on_a_source_that_was_restricted_since(project, cast, client_of):
    project.sources.update(shareable=True)
    client, address = client_of(cast.admin), reverse("norm-sets", args=[project.slug])
    older = form_with(client, address, "shareable")
    project.sources.update(shareable=False)
    save(client, older, model_written="on")
    assert list(project.sources.values_list("shareable", "model_written")) == [(False, True)]
