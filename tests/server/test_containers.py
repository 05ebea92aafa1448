"""What can be checked of the container files without a Docker engine."""

import re
import subprocess
import tomllib

import yaml

from tests.reference import ROOT

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def test_every_documented_setting_reaches_the_containers():
    documented = set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/server.md").read_text(), re.MULTILINE))
    fixed_by_the_image = {"NORMSMITH_HOME", "NORMSMITH_FILES", "NORMSMITH_CACHE", "NORMSMITH_PYTHON"}
    for name in ("web", "worker", "backup"):
        assert documented - {*SERVICES[name]["environment"], *SERVICES[name]["build"]["args"]} == fixed_by_the_image


def test_the_image_gets_every_package():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    let_in = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert {*build["packages"], *build["force-include"]} - let_in == set()


def test_the_backup_service_waits_for_the_night_and_outlasts_a_failed_backup():
    stand_ins = """
        nights=0
        date() { [ "$1" = +%s ] && echo $((22 * 3600)) || echo Mon; }
        sleep() { echo "sleep $1"; nights=$((nights + 1)); [ $nights -le 2 ]; }
        normsmith() { echo "$@"; return 1; }
    """
    script = stand_ins + SERVICES["backup"]["command"][0].replace("$$", "$")
    output = subprocess.run([*SERVICES["backup"]["entrypoint"], script], capture_output=True, text=True).stdout
    assert output.splitlines()[:4] == [f"sleep {5 * 3600}", "backup --output /backups/Mon.zip"] * 2
