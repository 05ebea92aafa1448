"""A project's spaces, through the pages. The worker's part runs here, on the rows that the pages queue."""

import gzip

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import InMemoryStorage, Storage, default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import Proposal
from annotation.tasks.verifying.rounds.actions import start_round
from modelling.models import Setup
from modelling.models.spaces import ProjectSpace, SpaceComparison
from modelling.project_spaces.opening import web_space, worker_space
from norms import jobs
from norms.matrix import ConceptInfo
from norms.models import Entry
from tests.cast import give_verdict, make_concept, make_project
from tests.spaces import planted
from tests.spaces.planted import CLASS_OF, FEATURES, NEW_WORDS, WORDS

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def project(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    project = make_project(norms={word: " ".join(FEATURES[CLASS_OF[word]]) for word in WORDS if word not in NEW_WORDS})
    for word in (*NEW_WORDS, "quokka"):
        make_concept(project, word, added=True)
    Setup.objects.update_or_create(
        project=project, defaults={"space": str(planted.saved(tmp_path / "first.vec", planted.vector_text()))}
    )
    return project


@pytest.fixture
def visit(project, cast, client_of):
    """GET, or POST with fields, as the project's admin."""

    def visit(route, *args, user=cast.admin, **fields):
        client, url = client_of(user), reverse(route, args=[project.slug, *args])
        return client.post(url, fields, follow=True) if fields else client.get(url)

    return visit


def upload(name, contents):
    return SimpleUploadedFile(name, contents if isinstance(contents, bytes) else contents.encode())


def work():
    for model in (ProjectSpace, SpaceComparison):
        for job in model.objects.filter(state="queued"):
            jobs.perform(job)


def added(visit, name="own.bin.gz", contents=gzip.compress(planted.vector_bytes())):  # noqa: B008
    visit("add-space", way="file", file=upload(name, contents))
    work()
    return ProjectSpace.objects.get(source=name)


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.glob("space*/**/*") if path.is_file()]


def test_an_upload_shows_its_coverage_and_leads_to_proposals_with_every_verdict_kept(project, visit):
    give_verdict(project.concepts.get(label="quokka"), project.features.first(), is_true=False)
    verdict = Entry.objects.latest("pk")
    listed = added(visit)
    card = visit("space-card", listed.pk).text
    assert "<strong>21</strong> of 21 concepts" in card and "<strong>3</strong> of 4 new words" in card
    assert "<p>quokka.</p>" in card

    visit("choose-space", listed.pk, go=1)
    round = start_round(project=project, by=None, model="feature2vec", queue=False)
    jobs.perform_now(round)
    assert round.run.space == listed.name
    best = Proposal.objects.filter(concept__label="grape").order_by("rank").first()
    assert best.feature.label in FEATURES["fruit"]
    assert Entry.objects.filter(pk=verdict.pk).exists()


def test_one_corpus_builds_several_spaces_and_goes_with_the_last(visit, settings, django_capture_on_commit_callbacks):
    visit("build-space", corpus=upload("texts.txt", planted.corpus_text()), documents="lines", methods=["lsa", "ppmi"])
    first = ProjectSpace.objects.get(title="texts: LSA")
    visit(
        "build-space",
        earlier=ProjectSpace.objects.get(title="texts: PPMI").pk,
        documents="lines",
        methods="lsa",
        dimensions=3,
    )
    work()
    built = ProjectSpace.objects.filter(kind="corpus")
    assert {one.title: web_space(one.name).dimensions for one in built} == {
        "texts: LSA": 43,
        "texts: PPMI": 43,
        "texts: LSA (2)": 3,
    }
    for listed in built:
        assert default_storage.exists(first.upload.name)
        with django_capture_on_commit_callbacks(execute=True):
            visit("remove-space", listed.pk, go=1)
    assert stored_files(settings) == []


def test_a_truncated_file_and_an_empty_corpus_say_so_on_the_page(visit):
    added(visit, "<b>cut.bin", planted.vector_bytes()[:-20])
    visit("build-space", corpus=upload("blank.txt", " \n"), documents="lines", methods="ppmi")
    work()
    page = visit("space").text
    assert "&lt;b&gt;cut.bin ends in the middle of a vector" in page
    assert "The corpus blank.txt has no words" in page
    assert (
        "The file is empty"
        in visit("build-space", corpus=upload("none.txt", ""), documents="lines", methods="ppmi").text
    )
    assert "Choose one corpus" in visit("build-space", documents="lines", methods="ppmi").text


def test_a_space_that_covers_too_few_concepts_cannot_be_chosen(project, visit):
    listed = added(visit, "dutch.vec", "hond 1 2\ncat 3 4\n")
    assert "too few to learn from" in visit("space").text
    assert "dutch.vec has vectors for only 1 of 21 concepts" in visit("choose-space", listed.pk, go=1).text
    assert Setup.of(project).space != listed.name


def test_only_a_site_admin_may_name_a_path_or_a_model(visit, tmp_path):
    path = planted.saved(tmp_path / "server.vec", planted.vector_text())
    assert "Add by name" not in visit("add-space").text
    assert visit("add-space", way="server", name=path).status_code == 403
    assert "Select a valid choice" in visit("add-space", way="offer", name=path).text
    assert not ProjectSpace.objects.exists()

    visit("add-space", user=User.objects.create_superuser("root"), way="server", name=path)
    work()
    path.unlink()
    assert worker_space(ProjectSpace.objects.get(kind="path").name).dimensions == 12


def test_another_projects_space_is_out_of_reach(visit):
    theirs = ProjectSpace.objects.create(project=make_project("Other"), name="theirs", title="theirs", state="done")
    assert visit("export-space", theirs.pk).status_code == 404
    assert visit("choose-space", theirs.pk, go=1).status_code == 404
    assert "Select a valid choice" in visit("compare-spaces", spaces=theirs.pk).text


def test_the_chosen_space_and_one_that_a_run_used_cannot_be_removed(project, visit):
    one, other = added(visit), added(visit, "other.bin")
    visit("choose-space", one.pk, go=1)
    assert "choose another before you remove it" in visit("remove-space", one.pk, go=1).text
    start_round(project=project, by=None, model="frequency", queue=False)
    visit("choose-space", other.pk, go=1)
    assert "a model was trained in it" in visit("remove-space", one.pk, go=1).text


def test_a_space_downloads_whole_or_for_the_projects_words(project, visit, cast, client_of):
    url = reverse("export-space", args=[project.slug, added(visit).pk])
    client = client_of(cast.researcher)
    assert client.get(url, {"words": "all", "format": "binary"}).getvalue() == planted.vector_bytes()
    assert client.get(url).getvalue().startswith(b"24 12\napple ")


def test_a_comparison_shows_a_table_and_saves_a_plot(visit):
    spaces = [added(visit, "zz long name.bin").pk, added(visit, "few.vec", "cat 1 2\n").pk]
    assert "needs columns headed" in visit("compare-spaces", spaces=spaces, synonyms=upload("q.csv", "a,b,c\n")).text
    visit("compare-spaces", spaces=spaces, synonyms=upload("quiz.csv", "word,answer,other\ncat,dog,saw\n"))
    work()
    comparison = SpaceComparison.objects.get()
    rows = visit("space-comparison", comparison.pk).context["panels"]
    assert list(rows) == ["Held-out overlap", "Coverage", "quiz.csv"]
    assert [bar.text for bar in rows["Held-out overlap"]] == [bar.text for bar in rows["quiz.csv"]] == ["100.0%", "–"]
    assert visit("space-comparison-plot", comparison.pk, "png").content.startswith(b"\x89PNG")


def test_the_list_takes_one_query_for_each_space(project, visit, cast, client_of, django_assert_max_num_queries):
    for number in range(5):
        added(visit, f"{number}.bin")
    client, url = client_of(cast.admin), reverse("space", args=[project.slug])
    with django_assert_max_num_queries(8 + 6):
        client.get(url)


class TestWebAndWorkerWithSeparateCaches:
    @pytest.fixture
    def on(self, monkeypatch, tmp_path):
        return lambda machine: monkeypatch.setenv("NORMSMITH_CACHE", str(tmp_path / machine))

    def test_a_table_is_copied_to_the_storage_only_when_the_web_has_another_cache(self, project, on, settings):
        name = Setup.of(project).space
        on("worker")
        assert web_space(name) is None
        work()
        assert web_space(name) and stored_files(settings) == []

        on("web")
        assert web_space(name) is None
        on("worker")
        work()
        on("web")
        assert web_space(name).near_spellings("hamer") == ["hammer"]

    def test_a_new_words_contextual_vector_comes_through_the_database(self, db, on):
        wombat = [ConceptInfo.from_label("wombat")]
        on("worker")
        worker_space(SENTENCE_MODEL).embed([ConceptInfo.from_label("cat")])
        on("web")
        assert not web_space(SENTENCE_MODEL).can_embed(wombat)
        on("worker")
        vectors, _ = worker_space(SENTENCE_MODEL).embed(wombat)
        on("web")
        assert (web_space(SENTENCE_MODEL).embed(wombat)[0] == vectors).all()

    def test_a_storage_that_is_no_disk_serves_too(self, visit, on, settings):
        settings.STORAGES = {**settings.STORAGES, "default": {"BACKEND": f"{__name__}.RemoteStorage"}}
        on("worker")
        listed = added(visit)
        on("web")
        assert web_space(listed.name).dimensions == 12


class RemoteStorage(Storage):
    """Django's in-memory storage without its `path`, which an object store does not have either."""

    def __init__(self):
        self.files = InMemoryStorage()
        self._open, self._save, self.exists = self.files._open, self.files._save, self.files.exists
        self.listdir, self.delete = self.files.listdir, self.files.delete
