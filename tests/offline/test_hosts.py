"""What the experiment sends to each host, and what survives a reload or a closed tab.

PHP is real. The other hosts are stand-ins that do what their own source or docs describe.
"""

import json
import time

import pytest
import requests
from playwright.sync_api import expect

from annotation.models import RawAnswer
from annotation.offline.jspsych import JSPSYCH_URL
from annotation.offline.result_files import parse_results, zipped
from annotation.studies.payment import owed_by
from annotation.work.designs import change_design
from tests.local_servers import file_server
from tests.offline.exported import exported, php_host, read, unpack

# Each stand-in adds what it is sent to `sent`, which outlasts a reload.
SEND = "const send = (data) => (localStorage.sent = JSON.stringify([...JSON.parse(localStorage.sent ?? '[]'), data]));"
JATOS = """window.jatos = {
  onLoad: (start) => start(),
  urlQueryParameters: Object.fromEntries(new URLSearchParams(location.search)),
  batchSession: { get: () => 0, set: async () => {} },
  submitResultData: async (data) => send(data),
  endStudyWithoutRedirect: async () => (localStorage.hasEnded = true),
};"""
PAVLOVIA = """window.jsPsychPavlovia = class {
  constructor(jsPsych) { this.jsPsych = jsPsych; }
  async trial(display, { command, dataFilter, errorCallback }) {
    if (command === "init") addEventListener("beforeunload", (event) => event.preventDefault());
    else if (window.isDown) errorCallback("No connection");
    else send(dataFilter(this.jsPsych.data.get().csv()));
    this.jsPsych.getDisplayElement().innerHTML = "";
    this.jsPsych.finishTrial();
  }
};"""
COGNITION = """const init = initJsPsych;
initJsPsych = (options) => init({ ...options, on_data_update: (row) => send(JSON.stringify([row])) });"""
DATAPIPE = """<?php
$sent = json_decode(file_get_contents('php://input'), true);
if (isset($sent['filename'])) file_put_contents(__DIR__ . '/' . $sent['filename'], $sent['data']);
echo '{"condition": 0}';
"""


@pytest.fixture
def export(listing):
    change_design(project=listing.project, by=None, task="list", background_questions="Age | number | 18+", practice="")
    return exported(listing)


@pytest.fixture
def hosted(export, tmp_path):
    """Put the experiment and a host's own script in a folder, and give its address."""
    with file_server(tmp_path) as address:

        def host(name, script):
            unpack(export, name, tmp_path)
            folder = export.code if name == "jatos" else ""
            (tmp_path / folder / "host.js").write_text(SEND + script)
            scripts = "".join(f'<script src="{each}"></script>' for each in (JSPSYCH_URL, "host.js", "experiment.js"))
            (tmp_path / folder / "index.html").write_text(f'<!doctype html><meta charset="utf-8"><body>{scripts}')
            return f"{address}/{folder}/index.html?PROLIFIC_PID="

        yield host


def press(page, name):
    page.get_by_role("button", name=name).click()


def begin(page, address, age="30"):
    page.goto(address)
    page.get_by_label("I have read this").check()
    press(page, "Continue")
    page.get_by_label("Age").fill(age)
    press(page, "Continue")
    if age == "30":
        press(page, "Start")


def write(page, place):
    expect(page.get_by_text(f"Word {place} of 2")).to_be_visible()
    page.get_by_label("Feature 1").fill(f"is thing {place}")
    for _ in ("reminded to list more", "handed in"):
        press(page, "Next word")
    expect(page.get_by_text(f"Word {place} of 2")).to_be_hidden()


def sent(page):
    return json.loads(page.evaluate("localStorage.sent ?? '[]'"))


def saved_in(folder, text):
    """Return the folder's files as one upload, once one holds this text."""
    for _ in range(300):
        files = [(path.name, path.read_bytes()) for path in folder.glob("results-*")]
        if any(text.encode() in data for _, data in files):
            return zipped(files)
        time.sleep(0.1)
    pytest.fail(f"Nothing was saved that holds {text}")


def test_php_saves_as_it_goes_and_gives_nothing_out_and_a_closed_tab_resumes(page, php, export, tmp_path):
    project, results = export.project, tmp_path / "results"
    unpack(export, "web", tmp_path)
    with php_host(php, tmp_path) as address:
        begin(page, f"{address}?PROLIFIC_PID=p1")
        page.get_by_label("Feature 1").evaluate("""(line) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text", "has fur\\r\\n\\r\\n<?php echo 1 ?>");
          line.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""")
        for _ in ("reminded to list more", "handed in"):
            press(page, "Next word")
        assert read(project, saved_in(results, "has fur"))["unfinished"] == 1
        assert set(RawAnswer.objects.values_list("text", "pasted")) == {("has fur", True), ("<?php echo 1 ?>", True)}
        page.close()
        page = page.context.new_page()
        page.goto(f"{address}?PROLIFIC_PID=p1")
        write(page, 2)
        for _ in range(2):
            expect(page.get_by_text(export.study.completion_code, exact=True)).to_be_visible()
            page.reload()
        assert "is thing" not in page.evaluate("JSON.stringify(localStorage)")
        # This server, like Debian's Apache, ignores .htaccess.
        [file] = results.glob("results-*")
        reply = requests.get(f"{address}results/{file.name}", timeout=10)
        assert (reply.status_code, reply.text) == (404, "")
        late = {"session": file.stem.removeprefix("results-"), "step": 4, "data": "held up"}
        assert requests.post(f"{address}save.php", json=late, timeout=10).ok
        assert (read(project, file.read_bytes())["answers"], owed_by(export.study).finished) == (1, ["p1"])

        begin(page, f"{address}?PROLIFIC_PID=leaver")
        write(page, 1)
        read(project, saved_in(results, "leaver"))
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Stop and withdraw")
        assert read(project, saved_in(results, "withdrawn"))["withdrawn"] == 1
        assert not any(b"leaver" in path.read_bytes() for path in results.iterdir())


def test_cognition_run_is_sent_no_reply_that_was_screened_out_and_a_reload_gives_no_second_try(page, hosted):
    address = hosted("cognition", COGNITION)
    page.goto(address + "decliner")
    press(page, "I do not consent")
    begin(page, address + "young", age="17.25")
    for _ in range(2):
        expect(page.get_by_text("it ends here for you")).to_be_visible()
        rows = "\n".join(sent(page))
        page.reload()
    assert ("decliner" in rows, "17.25" in rows) == (False, False)
    sessions = parse_results(rows.encode()).sessions
    assert [(each.outcome, each.participant_id) for each in sessions] == [("declined", ""), ("screened", "young")]


def test_pavlovia_is_tried_again_asks_nothing_on_leaving_and_hears_nothing_of_someone_who_declines(page, hosted):
    address, dialogs = hosted("pavlovia", PAVLOVIA), []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    page.goto(address + "decliner")
    press(page, "I do not consent")
    expect(page.get_by_text("You are not taking part")).to_be_visible()
    begin(page, address + "p1")
    page.evaluate("window.isDown = true")
    write(page, 1), write(page, 2)
    expect(page.get_by_text("could not be sent")).to_be_visible()
    page.evaluate("window.isDown = false")
    press(page, "Try again")
    expect(page.get_by_text("all your answers are saved")).to_be_visible()
    page.reload()
    [session] = parse_results("".join(sent(page)).encode()).sessions
    assert (session.participant_id, len(session.screens), len(sent(page)), dialogs) == ("p1", 2, 1, [])


def test_jatos_is_sent_each_word_and_its_run_ends_only_on_the_way_back(page, hosted, export):
    export.study.return_url = "#returned"
    begin(page, hosted("jatos", JATOS) + "p1")
    write(page, 1), write(page, 2)
    expect(page.get_by_text("all your answers are saved")).to_be_visible()
    assert [len(parse_results(each.encode()).sessions[0].screens) for each in sent(page)] == [1, 2]
    assert page.evaluate("localStorage.hasEnded") is None
    page.get_by_role("link", name="Return to Prolific").click()
    page.wait_for_url("**#returned")
    assert page.evaluate("localStorage.hasEnded")


def test_datapipe_is_sent_the_answers_of_a_page_that_is_left(page, php, export, tmp_path):
    unpack(export, "datapipe", tmp_path, datapipe_id="abc123")
    script = tmp_path / "experiment.js"
    script.write_text(script.read_text().replace("https://pipe.jspsych.org/api", "api.php"))
    (tmp_path / "api.php").write_text(DATAPIPE)
    with php_host(php, tmp_path) as address:
        begin(page, f"{address}?PROLIFIC_PID=p1")
        write(page, 1)
        page.context.unroute_all()  # an intercepted request does not outlive its page
        page.goto("about:blank")
        assert read(export.project, saved_in(tmp_path, "is thing 1"))["answers"] == 1


def test_a_lab_s_computer_saves_an_unfinished_session_before_the_next_person_starts(page, hosted, export):
    address = hosted("computer", "")
    begin(page, address)
    write(page, 1)
    page.reload()
    with page.expect_download() as download:
        press(page, "Start for the next participant")
    expect(page.get_by_role("heading", name="Before you start")).to_be_visible()
    assert read(export.project, download.value.path().read_bytes())["answers"] == 1


def test_a_page_that_cannot_start_says_why(page, export, tmp_path):
    export.study.recruiter, export.study.return_url = "sona", "https://lab.example/?survey_code={id}"
    unpack(export, "web", tmp_path)
    with file_server(tmp_path) as address:
        page.goto(f"{address}/?id=%25SURVEY_CODE%25")
        expect(page.get_by_text("did not bring your ID")).to_be_visible()
        page.route(JSPSYCH_URL, lambda route: route.abort())
        page.goto(f"{address}/?id=1")
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        expect(page.get_by_text("could not be loaded")).to_be_visible()
