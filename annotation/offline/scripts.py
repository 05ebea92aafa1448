"""Joins a study's data and its scripts into one, as a host needs them."""

import json
import re
from pathlib import Path
from typing import Any

from django.conf import settings

SOURCES = Path(__file__).parent / "experiment"
_MODULE_SYNTAX = re.compile(r"^(?:import .*\n|export )", re.MULTILINE)


def bundled(study: dict[str, Any], shared: list[str], own: list[str]) -> str:
    """Return one script that defines no global name. `shared` names modules of the site, and `own` files here."""
    # A host may put the script inside its own page, where "</script>" in a lab's text would end it.
    data = json.dumps(study).replace("<", r"\u003c")
    modules = ((settings.ASSETS / "static" / name).read_text(encoding="utf-8") for name in shared)
    parts = [f"const STUDY = {data};\n", *(_MODULE_SYNTAX.sub("", text) for text in modules), *map(source, own)]
    return "(() => {\n" + "\n".join(parts) + "})();\n"


def source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8")
