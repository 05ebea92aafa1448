"""The files of a jsPsych experiment. It names one release of jsPsych, and brings its own plugins."""

import json
from html import escape
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from annotation.offline.scripts import bundled, source

# Pavlovia's plugin is written for jsPsych 7, of which this is the last release.
JSPSYCH_VERSION = "7.3.4"
JSPSYCH_FILE = "dist/index.browser.min.js"
JSPSYCH_URL = f"https://unpkg.com/jspsych@{JSPSYCH_VERSION}/{JSPSYCH_FILE}"
_JSPSYCH_INTEGRITY = "sha384-XAUySaEe2MZZhTzbstOfwmVuzWlsblgOwTje2VO+r73k+MzUbgzn/AwQlxq7OdCi"
# JATOS and Pavlovia each serve their own script at this address. Pavlovia's needs jQuery.
_HOST_SCRIPTS = {
    "jatos": ["jatos.js"],
    "pavlovia": ["https://unpkg.com/jquery@2.2.4/dist/jquery.min.js", "lib/jspsych-7-pavlovia-2022.1.1.js"],
}
# JATOS lets no link start a batch unless the batch names its type.
_JATOS_WORKER_TYPES = ["Jatos", "GeneralMultiple", "GeneralSingle", "PersonalMultiple", "PersonalSingle"]
# Its body stands until the scripts have come, so that a CDN that fails or hangs leaves no blank page.
_PAGE = """<!doctype html>
<html lang="{language}" dir="{direction}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="experiment.css">
</head>
<body>
<div class="normsmith"><main>
<h1>{wait}</h1>
<p>{not_loaded}</p>
<p><a class="button" href="">{try_again}</a></p></main></div>
<script defer src="{jspsych}" integrity="{integrity}" crossorigin="anonymous"></script>
{host_scripts}<script defer src="experiment.js"></script>
</body>
</html>
"""


def experiment_files(contents: dict[str, Any], host: str, datapipe_id: str = "") -> dict[str, str]:
    study = {**contents, "host": host, "datapipeId": datapipe_id}
    script = bundled(study, ["listing.typing.js", "listing.lines.js"], ["screens.js", "hosts.js", "run.js"])
    files = {"experiment.js": script, "experiment.css": source("experiment.css")}
    if host != "cognition":
        files["index.html"] = _page(contents, host)
    if host == "web":
        closed = {"results/.htaccess": "Require all denied\n", "results/index.html": ""}
        files |= {"save.php": source("save.php"), **closed}
    return files


def jatos_study(code: str, title: str) -> str:
    """Return what JATOS needs to import the folder `code` as a study. Importing it again updates the same study."""

    def named(part: str) -> dict[str, Any]:
        return {"uuid": str(uuid5(NAMESPACE_OID, f"{code} {part}")), "title": part, "active": True}

    component = {**named("Experiment"), "htmlFilePath": "index.html", "reloadable": True}
    study = {
        "uuid": str(uuid5(NAMESPACE_OID, code)),
        "title": title,
        "groupStudy": False,
        "dirName": code,
        "componentList": [component],
        "batchList": [{**named("Default"), "allowedWorkerTypes": _JATOS_WORKER_TYPES}],
    }
    return json.dumps({"version": "3", "data": study}, indent=2)


def _page(contents: dict[str, Any], host: str) -> str:
    return _PAGE.format(
        language=escape(contents["language"]),
        direction=contents["direction"],
        title=escape(contents["texts"]["title"]),
        wait=escape(contents["texts"]["wait"]),
        not_loaded=escape(contents["texts"]["notLoaded"]),
        try_again=escape(contents["texts"]["tryAgain"]),
        jspsych=JSPSYCH_URL,
        integrity=_JSPSYCH_INTEGRITY,
        host_scripts="".join(f'<script defer src="{address}"></script>\n' for address in _HOST_SCRIPTS.get(host, [])),
    )
