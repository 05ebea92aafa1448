import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from norms import jobs
from norms.models import Entry, NormSet, Observation, Project
from norms.models.imports import Upload
from tests.formats.saved import CLEAN, zipped
from tests.rating import set_design
from workflows.importing.reading_form import ReadingForm


@pytest.fixture
def client(cast, client_of):
    return client_of(cast.researcher)


def file(content, name="our norms.csv"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def send(client, project, content):
    page = client.post(reverse("import", args=[project.slug]), {"file": file(content)}, follow=True)
    return page.text, Upload.objects.latest("pk")


def post(client, route, upload, **fields):
    return client.post(reverse(route, args=[upload.project.slug, upload.pk]), fields, follow=True).text


def on_screen(upload):
    """What the page's form sends if nothing is touched."""
    upload.refresh_from_db()
    fields = {field.name: field.value() for field in ReadingForm(upload)}
    return {"reading": upload.report["reading"], **{name: value for name, value in fields.items() if value}}


def test_nothing_is_stored_until_the_preview_is_confirmed_and_then_only_once(client, project):
    page, upload = send(client, project, CLEAN)
    assert "Import 4 pairs" in page and "of its concepts are in the norms already" in page
    assert project.sources.count() == 1
    for _ in range(2):
        assert "Imported 4 pairs" in post(client, "confirm-upload", upload, citation="Us, 2025")
    assert NormSet.objects.get(citation="Us, 2025", created_by__username="researcher").observations.count() == 4
    assert not default_storage.exists(upload.file.name)


def test_columns_can_be_corrected_on_the_preview(client, project):
    page, upload = send(client, project, "wolf,7,howls\nwolf,3,hunts\n")
    assert "Cannot tell which columns" in page
    roles = {"column_1": "concept", "column_2": "frequency", "column_3": "feature"}
    assert "--" not in page.split("<main")[1]
    assert "Import 2 pairs" in post(client, "upload", upload, **on_screen(upload) | roles)
    post(client, "confirm-upload", upload)
    assert Entry.objects.get(feature__label="howls").frequency == 7


def test_bad_rows_are_all_shown_as_text_and_cannot_be_imported(client, project):
    page, upload = send(client, project, CLEAN + "dog,sits,<b>\n,runs,2\n")
    assert "2 rows cannot be read" in page and "&lt;b&gt;" in page and "has no concept" in page
    assert "has not been read yet" in post(client, "confirm-upload", upload)


def test_a_packed_file_waits_for_the_worker(client, project):
    page, upload = send(client, project, zipped({"norms.csv": CLEAN}))
    assert "No worker is running" in page
    jobs.perform_now(upload)
    assert "Import 4 pairs" in client.get(upload.get_absolute_url()).text


def test_discarding_a_first_file_takes_its_empty_project_along(client, project):
    client.post(reverse("start-from-file"), {"file": file("nonsense")})
    upload = Upload.objects.get(project__name="our norms")
    assert "was discarded" in post(client, "discard-upload", upload)
    assert list(Project.objects.all()) == [project]


def test_judgements_come_in_with_their_feature_table(client, project):
    files = {"judgements-file": file("object,furry,wet\ncat,1,0\n"), "judgements-feature_map": file("furry,has_fur\n")}
    client.post(reverse("upload-judgements", args=[project.slug]), files)
    post(client, "confirm-upload", Upload.objects.get())
    verified = Observation.objects.filter(origin="verified").values_list("feature__label", "is_true")
    assert set(verified) == {("has_fur", True), ("wet", False)}


def test_another_project_s_upload_is_not_found(client, project):
    client.post(reverse("start-from-file"), {"file": file(CLEAN)})
    assert client.get(reverse("upload", args=[project.slug, Upload.objects.get().pk])).status_code == 404


WOLVES = "concept,feature,pf\nwolf,howls,9\nwolf,hunts,2\n"


def test_a_setting_changed_without_reading_again_is_shown_before_it_is_stored(client, project):
    _, upload = send(client, project, WOLVES)
    page = post(client, "confirm-upload", upload, **on_screen(upload), min_frequency=5, citation="Us, 2025")
    assert "You changed a setting" in page and "Import 1 pair" in page and "Us, 2025" in page
    assert project.sources.count() == 1
    shown = on_screen(upload)
    for _ in range(2):
        assert "Imported 1 pair" in post(client, "confirm-upload", upload, **shown)
    assert project.sources.latest("pk").citation == "Us, 2025"


def test_a_tab_that_shows_an_older_reading_imports_nothing(client, project):
    _, upload = send(client, project, WOLVES)
    first_tab = on_screen(upload)
    post(client, "upload", upload, **first_tab, min_frequency=5)
    assert "has been read again" in post(client, "confirm-upload", upload, **first_tab)
    assert project.sources.count() == 1


def test_the_orientation_on_the_page_is_the_reading_s_and_can_be_turned_both_ways(client, project):
    _, upload = send(client, project, ",wolf,owl\nhas sharp teeth,3,0\nflies at night,0,4\n")
    assert on_screen(upload)["orientation"] == "transposed"
    for orientation, words in (("matrix", "down the side"), ("transposed", "across the top")):
        page = post(client, "upload", upload, **on_screen(upload) | {"orientation": orientation})
        assert f"Read as a matrix with the concepts {words}" in page
        assert on_screen(upload)["orientation"] == orientation


@pytest.mark.parametrize(
    ("content", "question", "answer", "result"),
    [
        ("cue,feature\n" + "owl,hoots\n" * 3, "again and again", {"frequencies": "rows"}, "Import 1 pair"),
        ("cue,feature\n" + "owl,hoots\n" * 3, "again and again", {"frequencies": "none"}, "Import 1 pair"),
        ('vp,cue,answer\na,owl,"hoots, hunts"\n', "several answers", {"split": "auto"}, "Import 2 pairs"),
        ("cue,feature,x y\nowl,hoots,7\nowl,hunts,3\n", "may hold", {"column_3": "ignore"}, "Import 2 pairs"),
        ("cue,feature,label\nowl,hoots,1\nowl,boils,0\n", "as judgements", {"kind": "judgements"}, "1 as false"),
        (
            "land,cue,feature,pf\nX,owl,hoots,2\nX,owl,hunts,3\nY,owl,hoots,4\nY,owl,flies,5\n",
            "into samples",
            {"where_column": "1", "where_value": "Y"},
            "Import 2 pairs",
        ),
    ],
)
def test_each_question_can_be_answered_on_the_page(client, project, content, question, answer, result):
    page, upload = send(client, project, content)
    assert question in page and "(--" not in page and "import-judgements" not in page
    assert result in post(client, "upload", upload, **on_screen(upload) | answer)
    assert "Imported" in post(client, "confirm-upload", upload, **on_screen(upload))


VOTES = "rater,cue,feature,vote\na,owl,hoots,yes\nb,owl,hoots,no\nc,owl,hoots,yes\na,owl,sings,no\n"


def test_a_change_of_rule_after_the_preview_is_shown_before_anything_is_stored(client, project):
    client.post(reverse("upload-judgements", args=[project.slug]), {"judgements-file": file(VOTES)})
    upload = Upload.objects.get()
    shown = on_screen(upload)
    set_design(project, answers_needed=3, answers_at_most=5)
    assert "so nothing was imported" in post(client, "confirm-upload", upload, **shown)
    assert "Imported 1 pair" in post(client, "confirm-upload", upload, **on_screen(upload))
    assert list(Observation.objects.filter(origin="verified").values_list("is_true", "yes", "no", "unsure")) == [
        (True, 2, 1, 0)
    ]


def test_the_command_decides_votes_for_a_new_project_too(cli, tmp_path):
    (tmp_path / "votes.csv").write_text(VOTES)
    cli("import-judgements", str(tmp_path / "votes.csv"), "--project", "Votes", "--participant", "rater")
    assert set(Observation.objects.values_list("feature__label", "is_true", "no")) == {
        ("hoots", True, 1),
        ("sings", False, 1),
    }


@pytest.mark.parametrize(("second_person", "projects"), [("researcher", ["Ours"]), ("admin", ["Ours", "Ours 2"])])
def test_a_first_file_that_could_not_be_read_does_not_keep_the_name(client, cast, client_of, second_person, projects):
    client.post(reverse("start-from-file"), {"file": file("nonsense"), "name": "Ours"})
    again = client_of(getattr(cast, second_person))
    assert (
        "Import 4 pairs"
        in again.post(reverse("start-from-file"), {"file": file(CLEAN), "name": "Ours"}, follow=True).text
    )
    assert list(Project.objects.filter(name__startswith="Ours").values_list("name", flat=True)) == projects


def test_a_project_whose_name_has_two_spaces_is_deleted_by_the_name_that_the_page_shows(project, cast, client_of):
    Project.objects.update(name="Lab  norms")
    client_of(cast.admin).post(reverse("delete-project", args=[project.slug]), {"name": "Lab norms"})
    assert not Project.objects.exists()
