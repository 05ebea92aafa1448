import io
import zipfile

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from annotation.models import OfflineQuestion, Picture
from annotation.pictures import encoding
from annotation.pictures.actions import remove_picture
from annotation.presentation.actions import set_display
from annotation.tasks.verifying.checks import draw_checks
from norms.errors import UserError
from norms_site.backups import write_backup
from tests.cast import make_concept
from tests.exports.exported import exported, released, rows_of
from tests.offline.exported import exported as export_of
from tests.pictures.drawn import give_pictures, picture, upload_zip
from tests.studies.links import Visitor, from_prolific, make_link


def show(project, stimulus, task="verify"):
    set_display(project=project, task=task, stimulus=stimulus, show_definitions=True, by=None)


def current(project):
    return {each.concept.label: each for each in project.pictures.filter(current=True)}


@pytest.mark.parametrize("format", encoding.FORMATS)
def test_any_usual_format_becomes_a_jpeg_no_larger_than_a_page_shows(format):
    shown = Image.open(io.BytesIO(encoding.as_jpeg(picture("red", format, (2048, 512)))))
    assert (shown.format, shown.size) == ("JPEG", (1024, 256))
    assert shown.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


def test_a_picture_is_turned_upright_put_on_white_and_loses_what_could_give_the_word_away():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "a wolf"})
    jpeg = encoding.as_jpeg(picture(format="JPEG", exif=exif, comment="a wolf"))
    assert (Image.open(io.BytesIO(jpeg)).size, b"wolf" in jpeg) == ((40, 60), False)
    clear = encoding.as_jpeg(picture((0, 0, 0, 0), mode="RGBA"))
    assert Image.open(io.BytesIO(clear)).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "is not a JPEG"),
        (picture(size=(500, 500))[:200], "is damaged"),
        (picture(1, size=(9000, 9000), mode="1"), "more than 64 megapixels"),
    ],
)
def test_a_file_that_is_no_usable_picture_is_refused_and_changes_nothing(project, cast, client_of, data, message):
    address = reverse("word-picture", args=[project.slug, project.concepts.get(label="dog").pk])
    assert message in client_of(cast.researcher).post(address, {"file": SimpleUploadedFile("dog.png", data)}).text
    assert not Picture.objects.exists()


def test_a_zip_is_matched_by_name_with_its_credits_and_says_what_it_left_out(project):
    make_concept(project, "bat_(animal)", added=True)
    make_concept(project, "boxer shorts", added=True)
    names = ["set/Dog.PNG", "set/dog_02.png", "boxer_shorts.png", "bat (animal).png", "bat.png", "unicorn.png"]
    files = {name: picture() for name in names} | {"__MACOSX/._cat.png": b"x", "cat.png": b"no picture"}
    upload = upload_zip(project, files | {"credits.csv": "File;Author;License\ndog.png;A museum;CC BY 4.0\n"})
    found = current(project)
    assert {label: each.attribution for label, each in found.items()} == {
        "dog": "A museum, CC BY 4.0",
        "boxer shorts": "The lab",
        "bat_(animal)": "The lab",
    }
    for name, why in [("unicorn", "no word"), ("bat.png", "sense"), ("dog_02", "another file"), ("cat", "not a JPEG")]:
        assert any(name in warning and why in warning for warning in upload.warnings if "Left out" in warning), name
    assert not upload.file
    assert upload_zip(project, {"dog.png": picture("red")}).added == 0
    assert upload_zip(project, {"dog.png": picture("red")}, replace=True).added == 1
    assert current(project)["dog"] != found["dog"]


def test_what_is_no_zip_is_refused_on_the_page(project, cast, client_of):
    sent = {"file": SimpleUploadedFile("dog.png", picture())}
    assert "not a zip file" in client_of(cast.researcher).post(reverse("pictures", args=[project.slug]), sent).text
    with pytest.raises(UserError, match="holds no files"):
        upload_zip(project, {})


@pytest.mark.postgresql
@pytest.mark.parametrize("task", settings.TASKS)
def test_a_participant_gets_only_the_pictures_handed_to_them_and_never_the_word(project, task):
    study = make_link(project, task)
    give_pictures(project, "wolf", "mango")
    show(project, "picture", task)
    visitor, stranger = from_prolific(study, "p1").consent(), Visitor(study)
    screen = visitor.task.screen()
    other = project.pictures.exclude(pk=screen["picture"]).get()
    assert not {"wolf", "mango"} & set(str(screen).lower().replace("'", " ").split())
    statuses = [
        who.client.get(f"{who.base}picture/{pk}/").status_code
        for who, pk in [(visitor, screen["picture"]), (visitor, other.pk), (stranger, screen["picture"])]
    ]
    assert statuses == [200, 404, 302]


@pytest.mark.postgresql
def test_an_answer_names_the_picture_that_was_shown_after_it_is_replaced_and_backups_hold_it(project, tmp_path):
    study = make_link(project, people_a_word=1, words_each=1)
    give_pictures(project, "wolf")
    show(project, "both")
    first = current(project)["wolf"]
    from_prolific(study, "p1").finish()
    give_pictures(project, "wolf", colour="red")
    remove_picture(concept=first.concept, by=None)
    assert {(row["picture"], row["picture_sha256"]) for row in rows_of(exported(project, "votes"))} == {
        ("wolf.png", first.sha256)
    }
    release = released(project, "1.0")
    assert "gave 4 answers to a word with its picture. They saw 1 picture in all (CC0: 1)" in release.summary["methods"]
    write_backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup, default_storage.open(first.file.name) as file:
        assert backup.read(f"files/{first.file.name}") == file.read()


@pytest.mark.parametrize("task", settings.TASKS)
def test_a_link_of_pictures_alone_admits_nobody_while_no_waiting_word_has_one(project, task):
    study = make_link(project, task)
    show(project, "picture", task)
    visitor = from_prolific(study, "p1").consent()
    assert ("no words left" in visitor.page, visitor.code, study.participations.count()) == (True, None, 0)
    give_pictures(project, "wolf")
    assert len(from_prolific(study, "p1").consent().work()) == 1


@pytest.mark.parametrize("has_picture", [False, True])
def test_a_study_of_pictures_alone_asks_checks_by_picture_or_else_by_word(project, cast, has_picture):
    study = make_link(project, design={"check_every": 2}, words_each=2)
    give_pictures(project, "wolf", "mango", *["dog"] * has_picture)
    show(project, "picture")
    draw_checks(project=project, by=cast.admin)
    rater = from_prolific(study, "p1").consent().task
    rater.answer_screen("yes")
    check = rater.answer_screen("yes")
    assert project.proposals.filter(reason="check", votes__isnull=False).exists()
    assert (bool(check["picture"]), "picture" in check["heading"]) == (has_picture, has_picture)
    export_of(study)
    asked = OfflineQuestion.objects.filter(proposal__reason="check")
    texts = {text for each in asked for text in (each.wording, each.screen.heading)}
    assert {"picture" in text for text in texts} == {has_picture}
